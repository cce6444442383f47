//! A toy treebank, made from patterns.

use std::fmt::Write;

use locute_dependency::{Realizer, Training, Tree, TreeReader, Treebank};

pub(crate) const NOUNS: [&str; 8] = ["dog", "owl", "cat", "eel", "pony", "ant", "spy", "hen"];
const VERBS: [&str; 4] = ["help", "kick", "follow", "push"];

/// CoNLL-U from rows of `form lemma upos features head relation [misc]`, separated by semicolons.
/// A row of `first-last form` is a multiword token.
pub(crate) fn conllu(rows: &str) -> String {
    let (mut text, mut id) = (String::new(), 0);
    for row in rows.split(';') {
        match row.split_whitespace().collect::<Vec<_>>()[..] {
            [range, form] => writeln!(text, "{range}\t{form}\t_\t_\t_\t_\t_\t_\t_\t_"),
            [form, lemma, upos, features, head, relation, ref misc @ ..] => {
                id += 1;
                let misc = misc.first().unwrap_or(&"_");
                writeln!(
                    text,
                    "{id}\t{form}\t{lemma}\t{upos}\t_\t{features}\t{head}\t{relation}\t_\t{misc}"
                )
            }
            _ => panic!("a short row: {row}"),
        }
        .unwrap();
    }
    text + "\n"
}

fn plural(noun: &str) -> String {
    noun.strip_suffix('y').map_or(format!("{noun}s"), |stem| format!("{stem}ies"))
}

const TIGHT: &str = "SpaceAfter=No";

/// "The dogs kicked an owl."
pub(crate) fn plain(subject: &str, verb: &str, object: &str) -> String {
    let (subjects, a) =
        (plural(subject), if object.starts_with(['a', 'e', 'o']) { "an" } else { "a" });
    conllu(&format!(
        "The the DET Definite=Def 2 det; {subjects} {subject} NOUN Number=Plur 3 nsubj; {verb}ed {verb} VERB Tense=Past 0 root;
         {a} a DET Definite=Ind 5 det; {object} {object} NOUN Number=Sing 3 obj {TIGHT}; . . PUNCT _ 3 punct"
    ))
}

/// "Dogs kicked au "owl" (twice).", with a contraction of *to the* and paired marks.
pub(crate) fn marked(subject: &str, verb: &str, object: &str) -> String {
    let subjects = plural(subject);
    let subjects = subjects[..1].to_uppercase() + &subjects[1..];
    conllu(&format!(
        "{subjects} {subject} NOUN Number=Plur 2 nsubj; {verb}ed {verb} VERB Tense=Past 0 root; 3-4 au; to to ADP _ 6 case;
         the the DET Definite=Def 6 det; \" \" PUNCT _ 6 punct {TIGHT}; {object} {object} NOUN Number=Sing 2 obl {TIGHT}; \" \" PUNCT _ 6 punct;
         ( ( PUNCT _ 9 punct {TIGHT}; twice twice ADV _ 2 advmod {TIGHT}; ) ) PUNCT _ 9 punct {TIGHT}; . . PUNCT _ 2 punct"
    ))
}

/// "The dog arrived that kicked.", whose relative clause crosses the verb.
pub(crate) fn crossing(subject: &str, verb: &str) -> String {
    conllu(&format!(
        "The the DET Definite=Def 2 det; {subject} {subject} NOUN Number=Sing 3 nsubj; arrived arrive VERB Tense=Past 0 root;
         that that PRON PronType=Rel 5 nsubj; {verb}ed {verb} VERB Tense=Past 2 acl:relcl {TIGHT}; . . PUNCT _ 3 punct"
    ))
}

pub(crate) fn corpus() -> String {
    let sentences = |index: usize| {
        let (subject, verb, object) = (NOUNS[index % 8], VERBS[index / 8], NOUNS[index / 3 % 8]);
        plain(subject, verb, object) + &marked(subject, verb, object) + &crossing(subject, verb)
    };
    (0..32).map(sentences).collect()
}

pub(crate) fn reader(text: impl Into<Vec<u8>>) -> TreeReader {
    TreeReader::new("input", std::io::Cursor::new(text.into()))
}

pub(crate) fn tree(text: &str) -> Tree {
    reader(text).next().unwrap().unwrap()
}

pub(crate) fn treebank(text: &str) -> Treebank {
    let mut treebank = Treebank::default();
    treebank.add(reader(text)).unwrap();
    treebank
}

pub(crate) fn train(text: &str, training: Training) -> Realizer {
    Training { epochs: 8, ..training }.run(&treebank(text)).unwrap()
}
