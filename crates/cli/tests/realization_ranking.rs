//! From a profile to a ranker and back to sentences, with the built-in grammar.

use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;
use tempfile::TempDir;

const PROFILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../locute/english/corpus/profile");
const NEURAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../neural/test-models/llama");
const BIG_BROWN_DOG: &str = "[ TOP: h0 INDEX: e2 [ e SF: prop TENSE: pres PROG: - PERF: - ]
    RELS: < [ _the_q LBL: h4 ARG0: x3 [ x PERS: 3 NUM: sg ] RSTR: h5 BODY: h6 ]
      [ _brown_a_1 LBL: h7 ARG0: e8 ARG1: x3 ] [ _big_a_1 LBL: h7 ARG0: e9 ARG1: x3 ]
      [ _dog_n_1 LBL: h7 ARG0: x3 ] [ _bark_v_1 LBL: h1 ARG0: e2 ARG1: x3 ] >
    HCONS: < h0 qeq h1 h5 qeq h7 > ]";

/// Standard output, or standard error if the command fails.
fn locute(folder: &TempDir, arguments: &str) -> Result<String, String> {
    let output = cargo_bin_cmd!("locute")
        .current_dir(folder)
        .args(
            arguments
                .split(' ')
                .map(|word| word.replace("PROFILE", PROFILE).replace("NEURAL", NEURAL)),
        )
        .write_stdin(BIG_BROWN_DOG)
        .output()
        .unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(out) } else { Err(err) }
}

fn json(folder: &TempDir, arguments: &str) -> Value {
    serde_json::from_str(&locute(folder, &format!("{arguments} --format json")).unwrap()).unwrap()
}

fn read(folder: &TempDir, name: impl AsRef<Path>) -> Vec<u8> {
    std::fs::read(folder.path().join(name)).unwrap()
}

#[test]
fn the_shipped_model_orders_adjectives() {
    let sentences = locute(&TempDir::new().unwrap(), "generate --all").unwrap();
    assert!(sentences.starts_with("The big brown dog barks."), "{sentences}");
    assert!(sentences.contains("The brown big dog barks."), "{sentences}");
}

#[test]
fn a_ranker_is_trained_with_no_options_and_beats_chance() {
    let folder = TempDir::new().unwrap();
    for split in ["train", "dev"] {
        locute(&folder, &format!("treebank PROFILE#{split} --exact -m none -o {split}")).unwrap();
    }
    locute(&folder, "train train -o model").unwrap();
    let figures = json(&folder, "evaluate -m model dev");
    assert!(figures["error_reduction"].as_f64().unwrap() > 50.0, "{figures}");
    assert_eq!(locute(&folder, "generate -m model").unwrap(), "The big brown dog barks.\n");
}

#[test]
fn features_are_drawn_again_with_no_search() {
    let folder = TempDir::new().unwrap();
    let run = |arguments| locute(&folder, arguments);
    run("treebank PROFILE --max-words 6 --exact -m none -j1 -o first").unwrap();
    run("treebank first -j2 -o copy").unwrap();
    assert_eq!(read(&folder, "first/0000.lists"), read(&folder, "copy/0000.lists"));

    run("treebank --features all -o first").unwrap();
    run("train first --variance 1 -o model").unwrap();
    run("export model -o weights.tsv").unwrap();
    let weights = String::from_utf8(read(&folder, "weights.tsv")).unwrap();
    for start in
        ["1 (4) ", "1 (0:skew) ", "1 (1:weight) ", "2 (1) ", "10 (3) ", "11 (4) ", "own-lm"]
    {
        assert!(weights.contains(&format!("\t{start}")), "{start}");
    }
    // The model has a language model of its own treebank, which another treebank must borrow.
    assert!(run("evaluate -m model copy").unwrap_err().contains("--like"));
    run("treebank first --like model -o copy").unwrap();
    assert!(json(&folder, "evaluate -m model copy")["exact_match"].as_f64().unwrap() > 90.0);

    assert!(run("treebank -o nowhere").unwrap_err().contains("no treebank"));
    assert!(run("treebank first -o .").unwrap_err().contains("other files"));
}

#[test]
fn a_neural_model_judges_by_its_log_probabilities() {
    let folder = TempDir::new().unwrap();
    let answer = json(&folder, "generate --all -m none --neural-lm NEURAL --neural-weight 2");
    let results = &answer["results"].as_array().unwrap()[..2];
    let lines = results.iter().map(|result| format!("{}\n", result["surface"].as_str().unwrap()));
    std::fs::write(folder.path().join("text"), String::from_iter(lines)).unwrap();
    let scores = locute(&folder, "lm score --neural NEURAL text").unwrap();
    let scores = Vec::from_iter(scores.lines().map(|line| line.parse::<f64>().unwrap()));
    let lead = results[0]["score"].as_f64().unwrap() - results[1]["score"].as_f64().unwrap();
    let expected = 2.0 * std::f64::consts::LN_10 * (scores[0] - scores[1]);
    assert!(lead > 0.01 && (lead - expected).abs() < 1e-3, "{lead} {expected}");
    assert!(locute(&folder, "generate --neural-lm nowhere").unwrap_err().contains("neither"));
}

#[test]
fn a_ranker_is_trained_with_a_neural_model_and_then_uses_it() {
    let folder = TempDir::new().unwrap();
    let run = |arguments| locute(&folder, arguments);
    run("treebank PROFILE --max-words 4 --exact -m none -o plain").unwrap();
    run("treebank plain --neural-lm NEURAL -o judged").unwrap();
    run("train judged --only neural --variance 1 -o model").unwrap();
    let results = &json(&folder, "generate --all -m model")["results"];
    assert!(results[0]["score"].as_f64() > results[1]["score"].as_f64(), "{results}");
    assert!(run("evaluate -m model plain").unwrap_err().contains("--like"));
    assert!(run("evaluate -m model judged --neural-lm NEURAL").unwrap_err().contains("twice"));

    // Trained in or added afterwards, the feature gives the same choices.
    run("train judged --learner none --base neural -o alone").unwrap();
    run("train plain --learner none -o blank").unwrap();
    let [trained, added, blank] = ["alone judged", "blank plain --neural-lm NEURAL", "blank plain"]
        .map(|rest| json(&folder, &format!("evaluate -m {rest}"))["exact_match"].clone());
    assert!(trained == added && added != blank, "{trained} {added} {blank}");
}

#[test]
fn a_mem_file_scores_as_in_ace() {
    let folder = TempDir::new().unwrap();
    let score = |feature: &str| {
        let line = format!("(0) [{feature}] 1.5 {{0 0 0 0}} [0 0]");
        let text = format!(":begin :model 1.\n:begin :features 1.\n{line}\n:end :features.\n");
        std::fs::write(folder.path().join("model.mem"), text).unwrap();
        json(&folder, "generate --all -m model.mem")["results"][0]["score"].as_f64().unwrap()
    };
    let verb = "third_singular_verb intransitive-verb";
    for (feature, counts) in [
        ("1 (0) subject_head determiner_noun third_singular_verb".to_owned(), true),
        (format!("1 (3) ^ statement_sentence subject_head {verb}"), true),
        (format!("1 (2) ^ subject_head {verb}"), false),
        // An active edge is taken for a tree with one daughter.
        (format!("2 (1) subject_head {verb}"), true),
        ("2 (0) subject_head determiner_noun".to_owned(), false),
        // Words, a fourth ancestor and the other templates are ignored.
        ("1 (0) thing-noun \"dog\"".to_owned(), false),
        ("1 (4) subject_head determiner_noun adjective_noun adjective_noun singular_noun thing-noun".to_owned(), false),
        ("10 (1) thing-noun \"dog\"".to_owned(), false),
    ] {
        assert_eq!(score(&feature), if counts { 1.5 } else { 0.0 }, "{feature}");
    }
}
