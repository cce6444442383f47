//! Parsing, with the built-in grammar and with a toy one that maps tokens.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use locute::grammar::Grammar;
use locute::parse::{GoldSentence, ParseProfile, ParseTreebank, Token};
use locute::rank::{CandidateLists, Training};
use locute::treebank::Split;
use locute::{Answer, Generator, Parser, Reading, Search, Status};

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn toy() -> Parser {
    let grammar = locute::compile_grammar(&in_crate("tests/tokens/config.tdl")).unwrap();
    Parser::new(Arc::new(grammar), None).unwrap()
}

fn all() -> Search {
    Search { results: usize::MAX, exact: true, strict: true, ..Search::default() }
}

/// The rules and entries of each reading.
fn names(grammar: &Grammar, readings: &[Reading]) -> Vec<String> {
    let names = |reading: &Reading| {
        reading.tree.nodes.iter().map(|node| node.name(grammar)).collect::<Vec<_>>().join(" ")
    };
    readings.iter().map(names).collect()
}

#[test]
fn tokens_keep_their_characters_through_modules_groups_and_masks() {
    let tokens = Token::split(toy().grammar(), "<b>Él</b> &amp; a@b.org won't!.").unwrap();
    let tokens: Vec<_> = tokens.iter().map(|token| (&*token.form, token.span.unwrap())).collect();
    let expected = [
        ("Él", (3, 5)),
        ("&", (10, 15)),
        ("a@b.org", (16, 23)),
        ("will", (24, 29)),
        ("not", (24, 29)),
        ("!", (29, 30)),
        (".", (30, 31)),
    ];
    assert_eq!(tokens, expected);
}

#[test]
fn tokens_are_mapped_and_words_filtered() {
    let parser = toy();
    let mut session = parser.session();
    let mut parse = |text| names(parser.grammar(), &session.parse(text, &all()).results);
    assert_eq!(parse("Hot dogs bark"), ["sentence plural hot_dog bark"]);
    assert_eq!(parse("dogs/bark"), ["sentence plural dog bark"]);
    assert_eq!(parse("7 thousand bark"), ["sentence some_number bark"]);
    for text in ["7 kg bark", "dog bark", "dogs bark bark"] {
        assert_eq!(parse(text), [""; 0], "{text}");
    }
}

#[test]
fn yy_input_brings_tags_rules_and_alternatives() {
    let parser = toy();
    let mut session = parser.session();
    let mut parse = |first: &str| {
        let text = format!(r#"{first} (9, 20, 30, 1, "bark", 0, "null")"#);
        names(parser.grammar(), &session.search_yy(&text, &all()).readings)
    };
    let wug = r#"(1, 10, 20, 1, "wug", 0, "null", "NN" 1.0)"#;
    assert_eq!(parse(wug), ["sentence some_noun bark"]);
    assert_eq!(
        parse(r#"(1, 10, 20, 1, "dogs", 0, "null", "NN" 1.0)"#),
        ["sentence plural dog bark"]
    );
    assert_eq!(parse(r#"(1, 10, 20, 1, "dog", 0, "plural")"#), ["sentence plural dog bark"]);
    assert_eq!(parse(&format!(r#"{wug} (2, 10, 20, 1, "cat", 0, "null")"#)).len(), 1);
}

#[test]
fn a_reading_has_spans_and_labels_and_generates_its_sentence() {
    let (parser, sentence) = (Parser::english(), "The dog chased a cat.");
    let mut session = parser.session();
    let reading = session.parse(sentence, &Search::default()).results.remove(0);
    assert!(reading.mrs.to_string().contains("_chase_v_1<8:14>"));
    assert!(session.labelled_tree(&reading).contains(r#"("DET" ("The"))"#));
    let answer = Generator::english().session().generate(&reading.mrs, &all());
    assert!(answer.results.iter().any(|result| result.surface == sentence));
}

#[test]
fn generic_entries_serve_only_for_unknown_words() {
    let parser = Parser::english();
    let mut session = parser.session();
    let known = session.parse("The dogs bark.", &all());
    assert!(!names(parser.grammar(), &known.results).concat().contains("generic"));
    let guessed = session.parse("Kim saw the wugs in Zorblax.", &Search::default());
    let mrs = guessed.results[0].mrs.to_string();
    assert!(mrs.contains("_n_unknown<12:16>") && mrs.contains("\"Zorblax\""), "{mrs}");
    assert_eq!((guessed.status, guessed.messages.len()), (Status::Ok, 2));
    let refused = session.parse("The wugs bark.", &Search { guesses: false, ..Search::default() });
    assert_eq!(refused.messages, ["no entry fits \"wugs\""]);
}

#[test]
fn each_input_gets_an_honest_status() {
    let parser = Parser::english();
    let mut session = parser.session();
    let long = "the dog ".repeat(200);
    for (text, status) in
        [("dog the", Status::Failed), (" ", Status::Invalid), (&long, Status::Invalid)]
    {
        let answer = session.parse(text, &Search::default());
        assert_eq!((answer.status, answer.messages.len()), (status, 1), "{text}");
    }
    assert_eq!(Answer::from(session.search_yy("(1, 0", &all())).status, Status::Invalid);
    let ambiguous = format!("Kim saw the dog{}.", " in the garden".repeat(20));
    let answer =
        session.parse(&ambiguous, &Search { time: Some(Duration::from_nanos(1)), ..all() });
    assert_eq!(
        (answer.status, &*answer.messages[0]),
        (Status::Failed, "the search reached the time limit")
    );
}

#[test]
fn the_best_readings_are_the_first_of_all() {
    let parser = Parser::english();
    let mut session = parser.session();
    let mut parse = |search| {
        names(parser.grammar(), &session.parse("Kim saw the dog in the garden.", &search).results)
    };
    let every = parse(all());
    assert!(every.len() > 1);
    assert_eq!(parse(Search::default()), every[..1]);
}

#[test]
fn the_default_search_has_room_for_a_long_sentence() {
    let sentence = format!("Kim saw the dog{}.", " in the big old garden".repeat(12));
    assert_eq!(Parser::english().session().parse(&sentence, &Search::default()).status, Status::Ok);
}

#[test]
fn a_written_profile_trains_a_model_that_repeats_its_choices() {
    let (folder, grammar) = (tempfile::tempdir().unwrap(), Arc::new(locute::english()));
    let unranked = Parser::new(grammar.clone(), None).unwrap();
    let sentence = |noun| format!("Kim saw the {noun} in the garden.");
    let (path, mut session) = (folder.path().join("gold"), unranked.session());
    let mut profile = ParseProfile::create(&path, &grammar).unwrap();
    for (id, noun) in (1..).zip(["dog", "cat", "man", "woman", "child", "book"]) {
        // Without a model the last reading would never be chosen.
        let mut answer = session.parse(&sentence(noun), &all());
        answer.results.reverse();
        profile.add(id, &sentence(noun), &[], &answer).unwrap();
    }
    profile.finish().unwrap();

    let (sentences, unusable) = GoldSentence::read(&grammar, &path, Split::All).unwrap();
    assert_eq!((sentences.len(), unusable), (6, 0));
    let treebank = ParseTreebank {
        folder: folder.path().join("treebank"),
        search: Search { results: 50, ..all() },
        sample: usize::MAX,
        max_tokens: usize::MAX,
        folds: 2,
        paths: vec!["CAT.HEAD".to_owned()],
        has_baselines: false,
        threads: 2,
    };
    treebank.build(&grammar, &sentences, |_| {}).unwrap();
    let lists = CandidateLists::open(&treebank.folder.join("parses.lists")).unwrap();
    let model = Training::default().train(&lists).unwrap().model().finish();
    let trained = Parser::new(grammar.clone(), Some(model)).unwrap();
    let best = trained.session().parse(&sentence("horse"), &Search::default()).results;
    let mut every = names(&grammar, &session.parse(&sentence("horse"), &all()).results);
    assert_eq!(names(&grammar, &best), every.split_off(every.len() - 1));
}
