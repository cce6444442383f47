//! Training, storing and mixing.

use locute_files::{Format, Stored, StoredWriter};
use locute_lm::{
    Corpus, Model, Precision, Smoothing, State, Tokenization, Training, interpolate, tune_weights,
};

/// Sentences over about `words` words with Zipfian frequencies, each word depending on the last.
fn sentences(seed: u64, count: usize, words: usize) -> Vec<Vec<String>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let sentence = |_| {
        let mut last = 0;
        let word = |_| {
            let rank = (words as f64).powf(random.f64()) as usize;
            last = if random.bool() { rank } else { (rank + last * 7) % words };
            format!("w{last}")
        };
        (0..8).map(word).collect()
    };
    let mut all: Vec<Vec<String>> = (0..count).map(sentence).collect();
    all.iter_mut().for_each(|sentence| sentence.truncate(random.usize(1..=sentence.len())));
    all
}

fn trained(training: &Training) -> Model {
    Model::train(sentences(1, 1500, 200), training).unwrap()
}

#[track_caller]
fn assert_sums_to_one(model: &Model, tolerance: f64) {
    let words: Vec<_> = model.tokens().map(|token| model.word(token)).collect();
    for sentence in sentences(1, 1500, 200)[..12].iter().chain(&sentences(2, 12, 300)) {
        let mut state = model.start();
        for token in sentence {
            let sum: f64 =
                words.iter().map(|&word| 10_f64.powf(model.advance(state, word).0.into())).sum();
            assert!((sum - 1.0).abs() < tolerance, "{sum} before {token} in {sentence:?}");
            state = model.advance(state, model.word(token)).1;
        }
    }
}

fn scores(model: &Model) -> Vec<f32> {
    sentences(3, 200, 220).iter().map(|sentence| model.score(&sentence.join(" "))).collect()
}

/// The model after each way of storing and loading it.
fn reloaded(model: &Model) -> Vec<Model> {
    let folder = tempfile::tempdir().unwrap();
    let mut models = Vec::new();
    for name in ["model.lm", "model.arpa", "model.arpa.gz"] {
        let path = folder.path().join(name);
        if name == "model.lm" {
            model.save(&path).unwrap();
            models.push(Model::from_bytes(name, &std::fs::read(&path).unwrap()).unwrap());
        } else {
            model.unpack().save(&path, Precision::EXACT).unwrap();
        }
        models.push(Model::open(&path).unwrap().with_tokenization(model.tokenization()));
    }
    let format = Format { kind: "host", version: 1 };
    let mut host = StoredWriter::new(format);
    model.store(&mut host, "guest");
    let host = Stored::from_bytes("host", &host.into_bytes(), format).unwrap();
    models.push(Model::restore(&host, "guest").unwrap());
    models
}

#[test]
fn every_method_order_and_pruning_gives_distributions() {
    for smoothing in Smoothing::ALL {
        let base = Training { smoothing, ..Training::default() };
        for training in [
            Training { order: 1, ..base.clone() },
            Training { order: 2, ..base.clone() },
            Training { order: 20, ..base.clone() },
            Training { cutoffs: vec![0, 1, 0, 3], ..base.clone() },
            Training { cutoffs: vec![20], domain_words: vec!["w150".into()], ..base.clone() },
            Training { max_ngrams: Some(700), ..base.clone() },
            Training { max_ngrams: Some(0), ..base.clone() },
            Training { max_words: Some(3), ..base.clone() },
        ] {
            println!("{training:?}");
            assert_sums_to_one(&trained(&training), 2e-4);
        }
        assert_sums_to_one(&Model::train([["w1"]], &base).unwrap(), 1e-5);
    }
}

#[test]
fn every_stored_form_keeps_the_scores() {
    for training in [
        Training::default(),
        Training { order: 1, ..Training::default() },
        Training { max_ngrams: Some(900), ..Training::default() },
    ] {
        for (precision, tolerance) in
            [(Precision::EXACT, 1e-5), (Precision::quantized(8).unwrap(), 0.02)]
        {
            let model = Model::pack(trained(&training).unpack(), precision);
            for copy in reloaded(&model) {
                assert_sums_to_one(&copy, tolerance);
                assert_eq!(scores(&copy), scores(&model));
            }
        }
    }
}

#[test]
fn words_and_whole_sentences_score_alike() {
    for order in [1, 2, 4, 7] {
        let model = trained(&Training { order, ..Training::default() });
        for sentence in sentences(1, 1500, 200).iter().chain(&sentences(2, 200, 300)) {
            let words = model.words(&sentence.join(" "));
            let (score, state) = model.advance_over(model.start(), &words);
            assert!((score + model.finish(state) - model.score_words(&words)).abs() < 1e-4);
        }
    }
}

#[test]
fn bigram_probabilities_follow_the_definitions() {
    let text = [["a", "b"], ["a", "b"], ["a", "c"]];
    // The bigrams have counts 3, 2, 2, 1 and 1, and two of the three after `a` are `a b`.
    for (smoothing, expected) in [
        (Smoothing::WittenBell, 2.0 / 5.0),
        (Smoothing::Absolute, (2.0 - 1.0 / 3.0) / 3.0),
        (Smoothing::Linear, 2.0 / 3.0 * 7.0 / 9.0),
        (Smoothing::KneserNey, 1.0 / 3.0 + 0.5 * (0.5 / 5.0 + 0.5 / 5.0)),
    ] {
        let model =
            Model::train(text, &Training { order: 2, smoothing, ..Training::default() }).unwrap();
        let after_a = model.advance(State::EMPTY, model.word("a")).1;
        let found = 10_f32.powf(model.advance(after_a, model.word("b")).0);
        assert!((found - expected).abs() < 1e-6, "{smoothing:?}: {found}, not {expected}");
    }
}

#[test]
fn good_turing_sets_aside_the_share_of_singletons() {
    let counts = [(1, 120), (2, 40), (3, 20), (4, 10), (50, 1)];
    let words = counts.iter().flat_map(|&(count, words)| {
        (0..words).flat_map(move |word| vec![format!("{count}-{word}"); count])
    });
    let training = Training { order: 1, smoothing: Smoothing::GoodTuring, ..Training::default() };
    let model = Model::train([words], &training).unwrap();
    // The end of the sentence is one more singleton; what is set aside is shared by 193 tokens.
    let unknown = 10_f32.powf(model.advance(State::EMPTY, model.unknown()).0);
    assert!((unknown * 193.0 - 121.0 / 351.0).abs() < 1e-5);
}

#[test]
fn limits_are_kept() {
    let sizes =
        trained(&Training { max_ngrams: Some(700), ..Training::default() }).unpack().sizes();
    assert!((650..=700).contains(&sizes[1..].iter().sum::<usize>()), "{sizes:?}");

    let training = Training {
        max_words: Some(2),
        domain_words: vec!["c".into(), "z".into()],
        ..Training::default()
    };
    let model = Model::train([["a", "a", "a", "b", "b", "c"]], &training).unwrap();
    assert_eq!(
        ["a", "b", "c", "z"].map(|word| model.word(word) != model.unknown()),
        [true, false, true, false]
    );

    let training = Training { order: 3, cutoffs: vec![0, 1], ..Training::default() };
    assert_eq!(Model::train([["a", "b"], ["a", "c"]], &training).unwrap().unpack().sizes(), [6, 1]);
}

#[test]
fn states_forget_what_cannot_matter() {
    let model = Model::train(
        [["a", "x", "y"], ["b", "x", "y"]],
        &Training { order: 3, ..Training::default() },
    )
    .unwrap();
    let after = |text| model.advance_over(model.start(), &model.words(text)).1;
    assert_eq!(after("a x y"), after("b x y"));
    assert_ne!(after("a x"), after("b x"));
    assert_eq!(after("a unheard"), State::EMPTY);
}

#[test]
fn a_mixture_is_a_distribution_with_the_mean_probabilities() {
    let other = Model::train(sentences(5, 300, 400), &Training { order: 2, ..Training::default() })
        .unwrap();
    let models = [trained(&Training::default()), other];
    let mixed = Model::pack(interpolate(&models, &[3.0, 1.0]).unwrap(), Precision::EXACT);
    assert_sums_to_one(&mixed, 1e-4);
    let first = |model: &Model| 10_f32.powf(model.advance(model.start(), model.word("w1")).0);
    assert!((first(&mixed) - 0.75 * first(&models[0]) - 0.25 * first(&models[1])).abs() < 1e-6);
    assert!(interpolate(&models, &[1.0, -1.0]).is_err() && interpolate(&models, &[1.0]).is_err());

    let like_the_first: Vec<String> =
        sentences(7, 200, 200).iter().map(|words| words.join(" ")).collect();
    let weights = tune_weights(&models, &like_the_first).unwrap();
    assert!(weights[0] > 0.7 && (weights[0] + weights[1] - 1.0).abs() < 1e-9, "{weights:?}");
}

#[test]
fn text_is_normalized_as_in_the_thesis() {
    for (text, expected) in [
        (
            "We hiked up to Peter's cabin once in the mid-90's.",
            "we hiked up to peter 's cabin once in the mid - decadeersatzs .",
        ),
        (
            "37,5 1.500.000 2/3, September 8; 1860s",
            "decimalersatz decimalersatz decimalersatz , september dateersatz ; decadeersatzs",
        ),
        ("“Haven’t the U.S. dogs' É 's”", "\" haven't the u.s . dogs ' é 's \""),
        ("Standardised colours promise modelling", "standardized colors promise modeling"),
    ] {
        assert_eq!(Tokenization::Normalized.tokens(text).join(" "), expected);
    }
    let mut corpus = Corpus::new(Tokenization::Normalized);
    corpus.add_text("It costs 5 dollars.");
    let model = Model::pack(Training::default().run(corpus).unwrap(), Precision::EXACT);
    assert_eq!(model.score("it costs 1,200 DOLLARS ."), model.score("It costs 5 dollars."));
}
