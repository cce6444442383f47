use std::collections::BTreeSet;
use std::sync::LazyLock;

use locute_dependency::{Columns, Evaluation, Realizer, Request, Training};

use crate::toy::{NOUNS, conllu, corpus, crossing, marked, plain, train, tree, treebank};

static REALIZER: LazyLock<Realizer> = LazyLock::new(|| train(&corpus(), Training::default()));

fn text(conllu: &str) -> String {
    REALIZER.best(&tree(conllu)).text()
}

#[test]
fn unseen_words_are_ordered_and_inflected() {
    assert_eq!(text(&plain("puppy", "lick", "otter")), "The puppies licked an otter.");
    assert_eq!(text(&plain("goat", "lick", "cow")), "The goats licked a cow.");
}

#[test]
fn contractions_and_paired_marks_are_finished() {
    let sentence = REALIZER.best(&tree(&marked("goat", "lick", "cow")));
    assert_eq!(sentence.text(), "Goats licked au \"cow\" (twice).");
    assert_eq!(sentence.tokenized(), "Goats licked au \" cow \" ( twice ) .");
}

#[test]
fn an_article_elides_even_if_the_treebank_gives_the_elided_one_a_vaguer_tag() {
    let phrase = |article: &str, features: &str, noun: &str| {
        conllu(&format!("{article} le DET {features} 2 det; {noun} {noun} NOUN _ 0 root"))
    };
    let (plain, feminine) = ("Number=Sing", "Gender=Fem|Number=Sing");
    let example = |noun: &str| match noun.starts_with(['a', 'e', 'o']) {
        true => phrase("l'", plain, noun),
        false => phrase("la", feminine, noun),
    };
    let realizer = train(&NOUNS.map(example).concat().repeat(8), Training::default());
    let realized = |noun| realizer.best(&tree(&phrase("_", feminine, noun))).text();
    assert_eq!(["aide", "dame"].map(realized), ["l'aide", "la dame"]);
}

#[test]
fn arcs_may_cross() {
    assert_eq!(text(&crossing("goat", "lick")), "The goat arrived that licked.");
}

#[test]
fn hints_overrule_the_model() {
    let hinted = "_ kick VERB Tense=Past 0 root; _ dog NOUN lin=+2|Number=Plur 1 nsubj; _ . PUNCT lin=+1 1 punct; _ owl NOUN lin=-1|Number=Plur 1 obj";
    assert_eq!(REALIZER.best(&tree(&conllu(hinted))).tokenized(), "Owls kicked . dogs");
}

#[test]
fn neither_row_order_nor_forms_change_the_n_best() {
    let original = marked("goat", "lick", "cow");
    let request = Request { count: 20, ..Request::default() };
    let expected = REALIZER.realize(&tree(&original), request);
    assert_eq!(
        expected.iter().map(|found| found.sentence.text()).collect::<BTreeSet<_>>().len(),
        20
    );
    assert!(expected.is_sorted_by(|a, b| a.score >= b.score));
    let inputs = (0..5).map(|seed| tree(&original).scrambled(Columns::SharedTask, seed));
    for input in inputs.chain([original.replace("\tGoats\t", "\tSheep\t")]) {
        assert_eq!(REALIZER.realize(&tree(&input), request), expected);
    }
}

#[test]
fn a_huge_head_keeps_its_words_and_its_hints() {
    let dependents = (1..=600).map(|number| match number % 2 {
        0 => format!("; _ {number} NUM lin={} 1 conj", 301 - number),
        _ => "; _ very ADV _ 1 advmod".to_owned(),
    });
    let sentence = REALIZER
        .best(&tree(&conllu(&format!("_ dog NOUN _ 0 root{}", dependents.collect::<String>()))));
    assert_eq!(sentence.order.iter().collect::<BTreeSet<_>>().len(), 601);
    let hints = sentence.order.iter().map(|&node| (node, sentence.tree.words()[node].hint));
    assert!(
        hints.filter(|&(node, hint)| node == 0 || hint != 0).is_sorted_by_key(|(_, hint)| hint)
    );
}

#[test]
fn a_long_chain_needs_no_stack() {
    let rows: Vec<_> = (0..4000).map(|head| format!("_ dog NOUN _ {head} nmod")).collect();
    assert_eq!(REALIZER.best(&tree(&conllu(&rows.join(";")))).order.len(), 4000);
}

#[test]
fn a_model_is_the_same_on_any_number_of_threads_and_after_saving() {
    let folder = tempfile::tempdir().unwrap();
    let text = folder.path().join("text");
    std::fs::write(&text, "The goats licked a cow.\nA cow licked the goats.\n").unwrap();
    let files = [1, 3].map(|threads| {
        let path = folder.path().join(threads.to_string());
        let language_model = Some(locute_dependency::language_model_of(&[&text]).unwrap());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let realizer =
            pool.install(|| train(&corpus(), Training { language_model, ..Training::default() }));
        realizer.save(&path).unwrap();
        let (input, request) =
            (tree(&marked("goat", "lick", "cow")), Request { count: 5, ..Request::default() });
        assert_eq!(
            Realizer::open(&path).unwrap().realize(&input, request),
            realizer.realize(&input, request)
        );
        std::fs::read(path).unwrap()
    });
    assert!(files[0] == files[1]);
}

#[test]
fn spacing_is_conventional_where_the_treebank_records_none() {
    let realizer = train(&corpus().replace("SpaceAfter=No", "_"), Training::default());
    assert_eq!(
        realizer.best(&tree(&marked("goat", "lick", "cow"))).text(),
        "Goats licked au \"cow\" (twice)."
    );
}

#[test]
fn evaluation_counts_what_is_wrong() {
    let irregular = plain("goat", "lick", "cow").replace("\tgoats\t", "\tgeese\t");
    let figures =
        Evaluation::of(&REALIZER, &treebank(&(plain("goat", "lick", "cow") + &irregular)), true);
    assert_eq!(
        (figures.sentences, figures.exact_match, figures.inflection.round()),
        (2, 50.0, 92.0)
    );
    assert!((60.0..90.0).contains(&figures.bleu), "{figures:?}");
}

#[test]
fn marks_that_only_lemmas_have_are_dropped() {
    let word = |stem: &str| conllu(&format!("{stem}eul {stem}+eul NOUN _ 0 root"));
    let realizer = train(&NOUNS.map(word).concat().repeat(2), Training::default());
    assert_eq!(realizer.best(&tree(&conllu("_ goat+man+eun NOUN _ 0 root"))).text(), "goatmaneun");
}
