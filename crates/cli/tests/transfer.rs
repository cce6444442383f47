//! `locute transfer`, on the example's rules and on rules that test one thing each.

use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;
use locute::mrs::Mrs;
use serde_json::Value;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/translation/transfer");
const SMALL_MOUNTAIN: &str = "[ TOP: h0 RELS: < [ _liten_a LBL: h1 ARG0: e2 ARG1: x3 [ x NUM: sg ] ] [ _fjell_n LBL: h1 ARG0: x3 ] > ]";

/// The answer for `mrs`, with the example's rules or with `rules` in their place.
fn transfer(rules: Option<&str>, mrs: &str, options: &[&str]) -> Value {
    let folder = tempfile::tempdir().unwrap();
    for name in ["config.tdl", "in.vpm", "out.vpm", "transfer.tdl"] {
        let mut text = std::fs::read_to_string(Path::new(EXAMPLE).join(name)).unwrap();
        if let Some((rules, (types, _))) = rules.zip(text.split_once(":end :type.")) {
            let operators =
                "+copy+ := *top*. +upcase+ := string. name := relation & [ CARG string ].";
            text = format!(
                "{types} {operators} :end :type. :begin :instance :status rule. {rules} :end :instance."
            );
        }
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = cargo_bin_cmd!("locute");
    command.current_dir(&folder).env("LOCUTE_CACHE", folder.path()).write_stdin(mrs);
    let output = command
        .args(["transfer", "-g", "config.tdl", "--format", "json"])
        .args(options)
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn outputs(answer: &Value) -> Vec<Mrs> {
    let results = answer["results"].as_array().unwrap();
    results.iter().map(|result| result["mrs"].as_str().unwrap().parse().unwrap()).collect()
}

fn predicates(answer: &Value) -> Vec<String> {
    let names = |mrs: Mrs| Vec::from_iter(mrs.relations.iter().map(|r| &*r.predicate)).join(" ");
    outputs(answer).into_iter().map(names).collect()
}

#[test]
fn optional_rules_fork_and_a_model_of_triples_ranks_the_outputs() {
    let answer = transfer(None, SMALL_MOUNTAIN, &["--all"]);
    assert_eq!(predicates(&answer), ["_small_a_1 _hill_n_1", "_little_a_1 _hill_n_1"]);
    assert_eq!(answer["results"][0]["rules"], serde_json::json!(["liten-small", "fjell-hill"]));

    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("triples.lm");
    let triples = cargo_bin_cmd!("locute")
        .arg("triples")
        .write_stdin(outputs(&answer)[1].to_string())
        .unwrap();
    assert_eq!(triples.stdout, b"_little_a_1 ARG1 _hill_n_1\n");
    let train = ["lm", "train", "-", "--order", "3", "--pretokenized", "-o"];
    cargo_bin_cmd!("locute").args(train).arg(&model).write_stdin(triples.stdout).assert().success();
    let ranked = transfer(None, SMALL_MOUNTAIN, &["--model", model.to_str().unwrap()]);
    assert_eq!(predicates(&ranked), ["_little_a_1 _hill_n_1"]);
}

#[test]
fn what_no_rule_transfers_is_named() {
    let answer = transfer(None, &SMALL_MOUNTAIN.replace("fjell", "elg"), &[]);
    assert_eq!(
        (&answer["status"], &answer["messages"][0]),
        (&"partial".into(), &"no rule transfers `_elg_n`".into())
    );
}

#[test]
fn output_overrides_what_a_copy_has_and_makes_up_no_role() {
    let rules = r#"
        a := rule & [ INPUT.RELS < [ PRED "no:a", ARG0.NUM sg ] >, OUTPUT.RELS < +copy+ & [ PRED "a", ARG0.NUM pl ] > ].
        b := word-2 & [ FROM "no:b", TO "b" ].
        c := rule & [ INPUT.RELS < [ PRED "no:c", CARG #name ] >, OUTPUT.RELS < +copy+ & [ PRED "c", CARG #name & +upcase+ ] > ]."#;
    let input = r#"[ RELS: < [ a LBL: h1 ARG0: x2 [ x NUM: sg ] ] [ b LBL: h1 ARG0: e3 ARG1: x2 ] [ c LBL: h4 ARG0: x5 CARG: "uio" ] > ]"#;
    let expected: Mrs = input.replace("sg", "pl").replace("uio", "UIO").parse().unwrap();
    let answer = transfer(Some(rules), input, &[]);
    assert!(outputs(&answer)[0].isomorphic(&expected), "{answer}");
}

#[test]
fn filters_and_shared_values_restrict_a_match() {
    let rules = r#"
        twice := rule & [ INPUT.RELS < [ PRED #same ] >, CONTEXT.RELS < [ PRED #same ] >, OUTPUT.RELS < > ].
        alone := word & [ FROM "no:a", TO "alone", FILTER.RELS < [ PRED "no:b" ] > ]."#;
    let input =
        |second| format!("[ RELS: < [ a LBL: h1 ARG0: x2 ] [ {second} LBL: h3 ARG0: x4 ] > ]");
    assert_eq!(predicates(&transfer(Some(rules), &input("a"), &[])), ["alone"]);
    assert_eq!(predicates(&transfer(Some(rules), &input("b"), &[])), ["no:a no:b"]);
}

#[test]
fn a_rule_that_feeds_itself_is_stopped_and_named() {
    let rules = r#"more := rule & [ CONTEXT.RELS < [ PRED "no:_fjell_n" ] >, OUTPUT.RELS < [ PRED "more" ] > ]."#;
    let answer = transfer(Some(rules), SMALL_MOUNTAIN, &[]);
    assert_eq!(answer["messages"][0], "`more` applies to its own output without end");
}
