use locute_dependency::{Request, Training};

use crate::toy::{NOUNS, conllu, plain, train, tree, treebank};

/// The deep tree of [`plain`], linked to its rows.
fn deep(subject: &str, object: &str) -> String {
    conllu(&format!(
        "kick _ VERB Tense=Past|id1=3 0 ROOT; {subject} _ NOUN Definite=Def|Number=Plur|id1=2 1 A1; {object} _ NOUN Definite=Ind|Number=Sing|id1=5 1 A2"
    ))
}

#[test]
fn function_words_are_inserted_into_deep_trees_alone() {
    let pairs = NOUNS.iter().flat_map(|subject| NOUNS.map(|object| (subject, object)));
    let text: String = pairs
        .map(|(subject, object)| plain(subject, "kick", object) + &deep(subject, object))
        .collect();
    let realizer = train(&text, Training::default());
    let input = tree(&deep("goat", "otter"));
    assert_eq!(realizer.best(&input).text(), "The goats kicked an otter.");
    let understood = deep("goat", "otter").replace("\n\n", "\n4\t_\t_\tPRON\t_\t_\t1\tA3\t_\t_\n");
    assert_eq!(realizer.best(&tree(&understood)).text(), "The goats kicked an otter.");
    let bare = realizer.realize(&input, Request { insert: false, ..Request::default() });
    assert_eq!(bare[0].sentence.tokenized(), "Goats kicked otter");
    assert_eq!(
        realizer.best(&tree(&plain("goat", "kick", "otter"))).text(),
        "The goats kicked an otter."
    );
}

#[test]
fn deep_trees_need_their_shallow_ones() {
    let error = Training::default().run(&treebank(&deep("dog", "owl"))).err().unwrap();
    assert!(error.to_string().starts_with("found 1 deep trees and 0 shallow ones"));
}
