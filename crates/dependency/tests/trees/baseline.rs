use locute_dependency::{BaselineOptions, Realizer, Request, Training};

use crate::toy::{conllu, corpus, plain, train, tree};

fn baseline(text: &str, lexicalized: bool, n_best: bool) -> Realizer {
    train(
        text,
        Training { baseline: Some(BaselineOptions { lexicalized, n_best }), ..Training::default() },
    )
}

#[test]
fn unseen_words_get_the_plain_suffixes_and_the_clean_up() {
    let realizer = baseline(&corpus(), true, true);
    let hinted = plain("puppy", "lick", "otter").replace("PUNCT\t_\t_", "PUNCT\t_\tlin=+1");
    assert_eq!(realizer.best(&tree(&hinted)).text(), "The puppys licked an otter .");
    let doubled = conllu(
        "_ walk VERB VerbForm=Ger 0 root; _ , PUNCT lin=+1 1 punct; _ ! PUNCT lin=+2 1 punct",
    );
    assert_eq!(realizer.best(&tree(&doubled)).text(), "Walking !");
}

#[test]
fn only_lexicalized_paths_learn_exceptions() {
    let exception = conllu("dog dog NOUN _ 0 root; galore galore ADJ _ 1 amod");
    let text = conllu("big big ADJ _ 2 amod; dog dog NOUN _ 0 root").repeat(2) + &exception;
    assert_eq!(baseline(&text, true, true).best(&tree(&exception)).text(), "Dog galore");
    assert_eq!(baseline(&text, false, true).best(&tree(&exception)).text(), "Galore dog");
}

#[test]
fn only_n_best_keeps_a_second_order_that_is_as_likely() {
    let phrase = |a: &str, b: &str| {
        conllu(&format!("{a} {a} ADJ _ 3 amod; {b} {b} ADJ _ 3 amod; dog dog NOUN _ 0 root"))
    };
    let (text, request) =
        (phrase("big", "old") + &phrase("old", "big"), Request { count: 5, ..Request::default() });
    let count = |n_best| baseline(&text, true, n_best).realize(&tree(&text), request).len();
    assert_eq!((count(true), count(false)), (2, 1));
}
