//! `locute paraphrase`, in English and on the translation example.

use assert_cmd::cargo::cargo_bin_cmd;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/translation");
const TRANSLATE: &str =
    "paraphrase -g norwegian/config.tdl --transfer transfer/config.tdl --target english";

/// Runs in the example's folder, and gives what is printed to both streams.
fn locute(words: &str, paths: &[&std::path::Path], input: &str) -> (String, String) {
    let (mut command, cache) = (cargo_bin_cmd!("locute"), tempfile::tempdir().unwrap());
    command.current_dir(EXAMPLE).env("LOCUTE_CACHE", cache.path()).write_stdin(input);
    let output = command.args(words.split(' ')).args(paths).output().unwrap();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_paraphrase_differs_from_its_input_unless_that_is_allowed() {
    let (text, messages) = locute("paraphrase", &[], "Kim gave the dog a ball.\nIt rains.\n");
    assert_eq!(text, "Kim gave a ball to the dog.\n\n");
    assert!(messages.contains("2: failed: the only wording"), "{messages}");
    assert_eq!(locute("paraphrase --allow-same", &[], "It rains.").0, "It rains.\n");
}

#[test]
fn the_voice_may_change_unless_it_is_kept() {
    let passive = "The cat was chased by the dog.";
    assert_eq!(locute("paraphrase", &[], passive).0, "The dog chased the cat.\n");
    assert_eq!(locute("paraphrase --keep-icons", &[], passive).0, "\n");
}

#[test]
fn varied_paraphrases_are_less_like_the_input() {
    let sentence = "Kim did not give the big old dog a ball.";
    let likeness =
        |words| locute::metrics::Metric::Neva.sentence(&locute(words, &[], sentence).0, sentence);
    assert!(likeness("paraphrase --varied") < likeness("paraphrase"));
}

#[test]
fn a_reranker_learns_from_references_what_the_rules_leave_open() {
    let folder = tempfile::tempdir().unwrap();
    let (lists, model) = (folder.path().join("lists"), folder.path().join("model"));
    let words = format!("{TRANSLATE} norwegian.txt --parallel norwegian.txt english.txt --lists");
    let (first_choices, messages) = locute(&words, &[&lists], "");
    assert!(
        first_choices.starts_with("The dog barks.\nA big dog chased the cat.\n"),
        "{first_choices}{messages}"
    );
    assert!(first_choices.contains("A small cat slept."));

    let (_, messages) =
        locute("rerank -r english.txt --grade neva --folds 2 -o", &[&model, &lists], "");
    let (reranked, more) =
        locute(&format!("{TRANSLATE} --reranker"), &[&model], "En liten katt sov.");
    assert_eq!(reranked, "A little cat slept.\n", "{messages}{more}");
}
