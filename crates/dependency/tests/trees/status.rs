use locute_dependency::{PhraseKinds, StatusFeatures, Training};

use crate::toy::{conllu, corpus, plain, reader, train, tree, treebank};

#[test]
fn statuses_are_counted_and_mapped_to_kinds() {
    let sentence = conllu(
        "She she PRON PronType=Prs 2 nsubj Entity=(1-person-giv:act); saw see VERB _ 0 root;
         her she PRON Poss=Yes 4 nmod:poss Entity=(2-animal-new(1-person-giv:act); dog dog NOUN _ 2 obj Entity=2)",
    );
    let text = format!("# global.Entity = GRP-etype-infstat\n{}", sentence.repeat(12));
    let counts = treebank(&text).order_counts(&PhraseKinds::default());
    let [pair] = &counts.label_asymmetries()[..] else { panic!() };
    assert_eq!((&*pair.first, &*pair.second, pair.ratio, pair.total), ("giv:act", "new", 0.0, 12));
    assert_eq!(counts.precedences_from_labels(), [("PERS_PRON".into(), "POSS_DEF".into())].into());
}

#[test]
fn kinds_come_from_their_file() {
    let input = tree(&plain("dog", "kick", "owl"));
    let kinds = |kinds: &PhraseKinds| {
        let mut names: Vec<_> =
            (0..6).filter_map(|node| kinds.name_of(&input, node).map(str::to_owned)).collect();
        names.sort();
        names
    };
    assert_eq!(kinds(&PhraseKinds::default()), ["SIMPLE_DEF", "SIMPLE_INDEF"]);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "MINE upos=NOUN !>lemma=the&rel=det\n").unwrap();
    assert_eq!(kinds(&PhraseKinds::open(file.path()).unwrap()), ["MINE"]);
    std::fs::write(&file, "\nMINE noun\n").unwrap();
    assert!(
        PhraseKinds::open(file.path())
            .unwrap_err()
            .to_string()
            .ends_with(":2: expected `key=value`, found `noun`")
    );
}

#[test]
fn label_features_need_labels() {
    let training = |status| {
        Training { status: Some(status), networks: 0, ..Training::default() }
            .run(&treebank(&corpus()))
    };
    assert!(training(StatusFeatures::Labels).is_err());
    assert!(training(StatusFeatures::Syntax).is_ok());
}

#[test]
fn what_was_mentioned_comes_first() {
    let document = |given: &str, new: &str| {
        let mention = conllu(&format!("{given} {given} NOUN _ 0 root"));
        let clause = conllu(&format!(
            "met meet VERB _ 0 root; {given} {given} NOUN _ 1 obl; {new} {new} NOUN _ 1 obl"
        ));
        format!("# newdoc\n{mention}{clause}")
    };
    let text = (document("dog", "owl") + &document("owl", "dog")).repeat(20);
    let realizer = train(&text, Training { discourse: true, ..Training::default() });
    let found: Vec<_> = reader(document("goat", "cow") + &document("cow", "goat"))
        .map(|tree| realizer.best(&tree.unwrap()).text())
        .collect();
    assert_eq!(found, ["goat", "met goat cow", "cow", "met cow goat"]);
}
