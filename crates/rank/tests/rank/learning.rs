use locute_rank::{
    CandidateLists, Evaluation, FeatureKey, Measures, Outcome, Ranker, Symbol, Target, Training,
};
use serde_json::json;

use crate::{Candidate, lists_of, sample};

#[test]
fn the_default_learner_finds_hidden_weights() {
    let lists = lists_of(&sample(300, 1));
    let model = Training::default().train(&lists).unwrap().model().finish();
    let held_out = Evaluation::of(&model, &lists_of(&sample(200, 2)), 5);
    assert!(held_out.exact_match > 85.0 && held_out.random < 10.0, "{held_out:?}");
}

/// Training with settings as an experiment file would give them.
fn settings(json: serde_json::Value) -> Training {
    serde_json::from_value(json).unwrap()
}

fn exact_match(ranker: &Ranker, lists: &CandidateLists) -> f64 {
    let measures = Measures::new(lists, 1, 2, &[]);
    let outcomes = measures.outcomes(&ranker.scoring(lists).unwrap(), 0..lists.len());
    measures.summarize(&outcomes).exact_match
}

#[test]
fn every_learner_generalizes_and_ignores_the_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    let (lists, held_out) = (lists_of(&sample(150, 1)), lists_of(&sample(100, 2)));
    for json in [
        json!({"penalty": "l1"}),
        json!({"target": "counts", "sample": 6}),
        json!({"learner": "svm"}),
        json!({"learner": "svm", "penalty": "l1", "variance": 1}),
        json!({"learner": "svm", "kernel": "polynomial", "variance": 16, "sample": 6}),
        json!({"learner": "svm", "kernel": "rbf", "variance": 16, "gamma": 0.002, "sample": 6}),
        json!({"learner": "mert", "variance": 1}),
        json!({"max-features": 25}),
        json!({"max-features": 25, "selection": "grafting"}),
    ] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let path = folder.path().join(threads.to_string());
            let trained = pool.install(|| settings(json.clone()).train(&lists)).unwrap();
            trained.ranker(true).save(&path).unwrap();
            path
        });
        assert!(std::fs::read(&one).unwrap() == std::fs::read(three).unwrap(), "{json}");
        let exact = exact_match(&Ranker::open(&one).unwrap(), &held_out);
        assert!(exact > 60.0, "{json}: {exact}");
    }
}

fn weights(json: serde_json::Value, items: &[Vec<Candidate>]) -> [f32; 4] {
    let model = settings(json).train(&lists_of(items)).unwrap().model().finish();
    ["0", "1", "2", "3"].map(|f| model.weight(FeatureKey::of(&[Symbol::new("f"), Symbol::new(f)])))
}

#[test]
fn weights_are_those_that_the_equations_give() {
    // Feature 1 is seen three times in four; 2 is its twin, and 0 a reference distribution.
    let item = vec![(3.0, vec![(0, 0.5), (1, 1.0), (2, 1.0)]), (1.0, vec![])];
    let close = |mut json: serde_json::Value, expected: [f32; 4]| {
        json["tolerance"] = 0.into();
        let found = weights(json.clone(), std::slice::from_ref(&item));
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{json}: {found:?}");
    };
    let odds = 3_f32.ln();
    close(
        json!({"target": "counts", "variance": 1e9, "without": ["f 0"]}),
        [0.0, odds / 2.0, odds / 2.0, 0.0],
    );
    close(
        json!({"target": "shares", "variance": 1e9, "base": "f 0", "only": ["f 1"]}),
        [1.0, odds - 0.5, 0.0, 0.0],
    );
    // Under L1, 3 - 4p = 1/2, and one twin takes all.
    let sparse = (5_f32 / 3.0).ln();
    close(
        json!({"target": "counts", "penalty": "l1", "variance": 2, "without": ["f 0"]}),
        [0.0, sparse, 0.0, 0.0],
    );
    // (1 - w)² + w² / 2 is least at 2/3.
    close(json!({"learner": "svm", "variance": 1, "only": ["f 1"]}), [0.0, 2.0 / 3.0, 0.0, 0.0]);
}

#[test]
fn a_kernel_of_degree_one_reaches_the_linear_objective() {
    let lists = lists_of(&sample(40, 3))
        .regraded(|item| (0..item.len()).map(|c| item.grades()[c] + (c % 2) as f32).collect());
    let objective = |json| settings(json).train(&lists).unwrap().objective;
    let linear = objective(json!({"learner": "svm", "ranks": "ordinal", "variance": 0.002}));
    let kernel = objective(json!({
        "learner": "svm", "ranks": "ordinal", "variance": 0.002, "kernel": "polynomial", "degree": 1, "gamma": 1
    }));
    assert!((kernel / linear - 1.0).abs() < 0.011, "{kernel} {linear}");
}

#[test]
fn only_a_kernel_learns_exclusive_or() {
    let (one, two) = ((1, 1.0), (2, 1.0));
    let item = vec![(0.0, vec![]), (1.0, vec![one]), (1.0, vec![two]), (0.0, vec![one, two])];
    let lists = lists_of(&[item]);
    for (kernel, expected) in [("linear", 50.0), ("polynomial", 100.0), ("rbf", 100.0)] {
        let trained = settings(json!({"learner": "svm", "kernel": kernel})).train(&lists).unwrap();
        let outcome = Outcome::of(&lists.item(0), &trained.scoring.scores(&lists.item(0)), 1);
        assert_eq!(100.0 * outcome.exact, expected, "{kernel}");
    }
}

#[test]
fn minimum_error_rate_training_is_not_misled_by_an_outlier() {
    let choice = |value| vec![(1.0, vec![(0, value)]), (0.0, vec![])];
    let items = [choice(1.0), choice(1.0), choice(-50.0)];
    assert!(weights(json!({}), &items)[0] < 0.0);
    assert!(weights(json!({"learner": "mert"}), &items)[0] > 0.0);
}

#[test]
fn cut_offs_and_selections_keep_the_right_features() {
    // 0 varies in most items and tells nothing, 1 tells most, and 2 is in one item, three times.
    let mut items = vec![vec![(1.0, vec![(1, 1.0)]), (0.0, vec![])]; 3];
    items.extend(vec![vec![(1.0, vec![(0, 1.0)]), (0.0, vec![])]; 3]);
    items.extend(vec![vec![(0.0, vec![(0, 1.0)]), (1.0, vec![])]; 2]);
    items.push(vec![
        (1.0, vec![(3, 1.0)]),
        (0.0, vec![(2, 1.0)]),
        (0.0, vec![(2, 1.0)]),
        (0.0, vec![(2, 1.0)]),
    ]);
    let kept = |json| weights(json, &items).map(|weight| u8::from(weight != 0.0));
    assert_eq!(kept(json!({"min-relevance": 3})), [1, 1, 0, 0]);
    assert_eq!(kept(json!({"min-frequency": 3})), [1, 1, 1, 0]);
    assert_eq!(kept(json!({"max-features": 1, "selection": "relevance"})), [1, 0, 0, 0]);
    assert_eq!(kept(json!({"max-features": 1, "selection": "gain"})), [0, 1, 0, 0]);
    assert_eq!(kept(json!({"max-features": 1, "selection": "grafting"})), [0, 1, 0, 0]);
}

#[test]
fn tuning_finds_the_target_that_suits_the_preferred_candidates() {
    let lists = lists_of(&sample(200, 1));
    let target = |lists: CandidateLists| Training::default().train(&lists).unwrap().target;
    let with_an_arbitrary_one = lists.regraded(|item| [&[1.0], &item.grades()[1..]].concat());
    assert_eq!(target(with_an_arbitrary_one), Some(Target::Any));

    let scoring = Training::default().train(&lists).unwrap().scoring;
    let the_best_four = lists.regraded(|item| {
        let scores = scoring.scores(&item);
        let ahead = |score| scores.iter().filter(|&other| other > score).count();
        scores.iter().map(|score| f32::from(ahead(score) < 4)).collect()
    });
    assert_eq!(target(the_best_four), Some(Target::Each));
}
