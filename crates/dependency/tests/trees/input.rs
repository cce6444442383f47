use locute_dependency::{Columns, MAX_WORDS};

use crate::toy::{conllu, marked, plain, reader, tree, treebank};

#[test]
fn row_order_numbers_forms_and_columns_leave_no_trace_in_a_tree() {
    let text = marked("dog", "kick", "owl");
    let original = tree(&text);
    for seed in 0..20 {
        for columns in [Columns::Ud, Columns::SharedTask] {
            assert_eq!(tree(&original.scrambled(columns, seed)), original);
        }
    }
    assert_ne!(original.scrambled(Columns::Ud, 1), original.scrambled(Columns::Ud, 2));
    assert_eq!(tree(&text.replace("\tDogs\t", "\tXYZ\t").replace("SpaceAfter=No", "_")), original);
}

#[test]
fn the_shared_tasks_answers_are_not_features() {
    let training = conllu(
        "bark barks VERB original_id=2|Tense=Pres|Number=Sing 0 root; dog Dog NOUN original_id=1 1 nsubj",
    );
    assert_eq!(
        tree(&training),
        tree(&conllu("_ dog NOUN _ 2 nsubj; _ bark VERB Number=Sing|Tense=Pres 0 root"))
    );
    assert_eq!(treebank(&training).sentences().next().unwrap().text(), "Dog barks");
}

#[test]
fn files_as_people_save_them_read_alike() {
    let clean = plain("dog", "kick", "owl") + &marked("cat", "help", "eel");
    let untidy = format!(
        "\n# a comment\n\n{}",
        clean.replace("\n\n", "\n \n\n").replace('\n', "\r\n").trim_end()
    );
    let trees = |text: &str| reader(text).map(Result::unwrap).collect::<Vec<_>>();
    assert_eq!(trees(&untidy), trees(&clean));
    assert_eq!(trees(&clean).len(), 2);
}

#[test]
fn a_bad_tree_is_named_by_its_line_and_the_next_is_read() {
    let good = plain("dog", "kick", "owl");
    let huge = conllu(&("_ a X _ 0 root".to_owned() + &"; _ a X _ 1 dep".repeat(MAX_WORDS)));
    for (bad, expected) in [
        (
            conllu("_ a X _ 0 root; _ b X _ 3 dep; _ c X _ 3 dep").into_bytes(),
            "input:10: the tree has a cycle",
        ),
        (conllu("_ a X _ 2 dep; _ b X _ 1 dep").into(), "input:8: the tree has no root"),
        (conllu("_ a X _ 0 root; _ b X _ 0 root").into(), "input:9: the tree has a second root"),
        (conllu("_ a X _ 0 root; _ b X _ 7 dep").into(), "input:9: the head is not a word"),
        (
            conllu("_ a X _ zero root").into(),
            "input:8: expected a number as the head, found `zero`",
        ),
        (conllu("_ a X lin=left 0 root").into(), "input:8: expected a number as the `lin` hint"),
        (
            good.replace("\n\n", "\n").repeat(2).into_bytes().into_iter().chain([b'\n']).collect(),
            "input:14: the ID 1 occurs twice",
        ),
        (b"1 a b\n\n".to_vec(), "input:8: expected 10 columns separated by tabs, found 1"),
        (b"1\t\xff\n\n".to_vec(), "input:8: the line is not UTF-8"),
        (huge.into(), "input:8: the tree has more than 5000 words"),
    ] {
        let trees: Vec<_> = reader([good.as_bytes(), &bad, good.as_bytes()].concat()).collect();
        let [Ok(_), Err(error), Ok(_)] = &trees[..] else { panic!("{expected}: {trees:?}") };
        assert!(error.to_string().starts_with(expected), "{error}");
    }
}

#[test]
fn hints_count_as_in_the_shared_task() {
    let hints = |rows: &str| {
        let sentence = treebank(&conllu(rows)).sentences().next().unwrap().with_hints();
        sentence.order.iter().map(|&node| sentence.tree.words()[node].hint).collect::<Vec<_>>()
    };
    assert_eq!(
        hints(
            "a a X _ 4 punct; b b X _ 4 amod; c c X _ 4 compound; d d X _ 0 root; e e X _ 4 conj"
        ),
        [-2, 0, -1, 0, 0]
    );
    assert_eq!(
        hints("d d X _ 0 root; e e X _ 1 conj; f f X _ 1 obj; . . X _ 1 punct"),
        [0, 1, 0, 2]
    );
}

#[test]
fn a_sentence_survives_being_written_and_read() {
    let first = treebank(&format!("# sent_id = 7\n{}", marked("dog", "kick", "owl")));
    let sentence = first.sentences().next().unwrap();
    assert_eq!(sentence.text(), "Dogs kicked au \"owl\" (twice).");
    assert_eq!(treebank(&sentence.to_conllu(&[])).sentences().next().unwrap(), sentence);
}

#[test]
fn scrambled_trees_are_refused_as_a_treebank() {
    let scrambled = tree(&plain("dog", "kick", "owl")).scrambled(Columns::Ud, 1);
    assert!(treebank(&scrambled).rejected[0].to_string().contains("no word forms"));
}
