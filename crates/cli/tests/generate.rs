//! `locute generate` and its neighbours with the built-in grammar, as users meet them.

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;

const DOG: &str = "[ TOP: h0 INDEX: e2 [ e SF: prop TENSE: pres PROG: - PERF: - ]
  RELS: < [ _the_q LBL: h4 ARG0: x3 [ x PERS: 3 NUM: sg ] RSTR: h5 BODY: h6 ]
          [ _dog_n_1 LBL: h7 ARG0: x3 ] [ _bark_v_1 LBL: h1 ARG0: e2 ARG1: x3 ] >
  HCONS: < h0 qeq h1 h5 qeq h7 > ]\n";
const PROFILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../locute/english/corpus/profile");
const CONFIG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../locute/english/config.tdl");

/// The exit status, standard output and standard error.
fn locute(arguments: &[&str], input: &str) -> (i32, String, String) {
    let output = cargo_bin_cmd!("locute").args(arguments).write_stdin(input).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn answer(options: &[&str], input: &str) -> Value {
    serde_json::from_str(&locute(&[&["generate", "--format", "json"], options].concat(), input).1)
        .unwrap()
}

#[track_caller]
fn assert_answer(options: &[&str], input: &str, status: &str, sentence: &str, message: &str) {
    let answer = answer(options, input);
    assert_eq!(
        (
            answer["status"].as_str().unwrap(),
            answer["results"][0]["surface"].as_str().unwrap_or_default()
        ),
        (status, sentence),
        "{answer}"
    );
    assert!(answer["messages"].to_string().contains(message), "{answer}");
}

fn with_relations(relations: &str) -> String {
    DOG.replace("[ _bark_v_1", &format!("{relations} [ _bark_v_1"))
}

fn with_adjectives(lemmas: &[&str]) -> String {
    with_relations(
        &(10..)
            .zip(lemmas)
            .map(|(number, lemma)| format!("[ _{lemma}_a_1 LBL: h7 ARG0: e{number} ARG1: x3 ] "))
            .collect::<String>(),
    )
}

fn chases() -> String {
    let cat = "[ _the_q LBL: h8 ARG0: x9 [ x PERS: 3 NUM: sg ] RSTR: h10 BODY: h11 ] [ _cat_n_1 LBL: h12 ARG0: x9 ]";
    with_relations(cat)
        .replace("_bark_v_1", "_chase_v_1")
        .replace("ARG1: x3", "ARG1: x3 ARG2: x9")
        .replace("h7 >", "h7 h10 qeq h12 >")
}

#[test]
fn a_meaning_gives_its_sentence_as_mrs_dmrs_or_eds() {
    for format in ["simplemrs", "mrs-json", "mrx", "simpledmrs", "dmrs-json", "dmrs-penman", "eds"]
    {
        let input = locute(&["convert", "--to", format], DOG).1;
        assert_eq!(
            locute(&["generate"], &input),
            (0, "The dog barks.\n".to_owned(), String::new()),
            "{format}"
        );
    }
}

#[test]
fn with_no_time_left_the_words_are_joined_and_nothing_is_diagnosed() {
    let answer = answer(&["--timeout", "0.000000001"], &chases());
    let messages = answer["messages"].as_array().unwrap();
    assert_eq!((messages.len(), &messages[0]), (2, &"the search reached the time limit".into()));
    let surface = answer["results"][0]["surface"].as_str().unwrap();
    assert!(["dog", "chase", "cat"].iter().all(|word| surface.contains(word)), "{answer}");
}

#[test]
fn a_new_users_slips_are_forgiven_or_named() {
    let folder = CONFIG.trim_end_matches("/config.tdl");
    let scratch = tempfile::tempdir().unwrap();
    let image = scratch.path().join("image");
    assert_eq!(locute(&["compile", folder, "-o", image.to_str().unwrap()], "").0, 0);
    assert_eq!(locute(&["parse"], "Kim\u{a0}barks.\n"), locute(&["parse"], "Kim barks.\n"));
    assert!(locute(&["parse"], "Kim barks\n").2.contains("may need final punctuation"));
    assert!(locute(&["generate"], "\u{1b}[2J\n").2.contains("found `\u{fffd}"));
}

#[test]
fn unknown_words_are_guessed_inflected_and_reported() {
    let plural = DOG.replace("NUM: sg", "NUM: pl");
    let adverb = with_relations("[ _glorpily_a_1 LBL: h1 ARG0: e8 ARG1: e2 ]");
    for (input, sentence) in [
        (DOG.replace("_dog_n_1", "_blicket/NN_u_unknown"), "The blicket barks."),
        (plural.replace("_dog_n_1", "_blicket_n_1"), "The blickets bark."),
        (plural.replace("_dog_n_1", "_blickets/NNS_u_unknown"), "The blickets bark."),
        (DOG.replace("_dog_n_1", "_c++_n_1"), "The c++ barks."),
        (DOG.replace("_dog_n_1", "_ocelot_n_1").replace("_the_q", "_a_q"), "An ocelot barks."),
        (DOG.replace("_bark_v_1", "_glorp_v_1").replace("pres", "past"), "The dog glorped."),
        (chases().replace("_chase_v_1", "_frobnify_v_1"), "The dog frobnifies the cat."),
        (with_adjectives(&["glorpy"]), "The glorpy dog barks."),
    ] {
        assert_answer(&["--keep-icons"], &input, "ok", sentence, "is a guess");
    }
    assert!(
        answer(&["-n", "9"], &adverb)["results"].to_string().contains("The dog barks glorpily.")
    );
}

#[test]
fn a_typo_is_named_with_a_near_spelling_whether_or_not_it_is_guessed() {
    let input = DOG.replace("_dog_n_1", "_dgo_n_1");
    assert_answer(&[], &input, "ok", "The dgo barks.", "did you mean `_dog_n_1`");
    assert_answer(
        &["--no-guess", "--strict"],
        &input,
        "failed",
        "",
        "covers `_dgo_n_1`; did you mean `_dog_n_1`",
    );
}

#[test]
fn a_name_comes_out_as_given() {
    let input = DOG
        .replace("_the_q", "proper_q")
        .replace("_dog_n_1 LBL: h7", "named LBL: h7 CARG: \"McZoë\"");
    assert_answer(&[], &input, "ok", "McZoë barks.", "");
}

#[test]
fn many_adjectives_give_a_result_and_a_limit_gives_the_best_so_far() {
    let input = with_adjectives(&[
        "big", "brown", "old", "happy", "small", "young", "black", "white", "good", "new", "red",
        "tall", "green", "blue", "long", "lazy",
    ]);
    let found = answer(&[], &input);
    assert_eq!(found["results"][0]["surface"].as_str().unwrap().split(' ').count(), 19, "{found}");
    let (status, output, _) =
        locute(&["generate", "--all", "--max-memory", "20", "--format", "json"], &(input + DOG));
    let answers: Vec<Value> =
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (status, &answers[0]["status"], &answers[1]["status"]),
        (0, &"partial".into(), &"ok".into())
    );
    assert_eq!(answers[0]["messages"][0], "the search reached the memory limit");
}

#[test]
fn bad_inputs_get_a_place_and_an_empty_line_and_cost_no_other() {
    let (status, output, messages) = locute(&["generate"], &format!("{DOG}hello\n[ [ ]\n{DOG}"));
    assert_eq!((status, &*output), (1, "The dog barks.\n\n\nThe dog barks.\n"));
    assert!(
        messages.contains("2: invalid: line 5, column 1")
            && messages.contains("3: invalid: line 6"),
        "{messages}"
    );
}

#[test]
fn broken_handles_are_named() {
    let input = DOG.replace("h5 qeq h7", "h5 qeq h9");
    assert_answer(&["--strict"], &input, "failed", "", "h9 labels nothing");
    let found = answer(&[], &input);
    assert!(found["status"] == "partial" && found["messages"].to_string().contains("h9 labels"));
    assert_answer(&[], &DOG.replace("RSTR: h5", "RSTR: h5 [ h NUM: sg ]"), "failed", "", "h5");
}

#[test]
fn a_property_that_the_grammar_lacks_is_relaxed_and_reported() {
    let input = DOG.replace("NUM: sg", "NUM: sg COLOUR: brown");
    assert_answer(
        &[],
        &input,
        "partial",
        "The dog barks.",
        "x3 has COLOUR: brown in the input, but none",
    );
    assert_answer(
        &["--strict"],
        &input,
        "failed",
        "",
        "the semantic check rejected \\\"The dog barks.\\\"",
    );
}

#[test]
fn what_cannot_be_attached_is_joined_or_named_as_left_out() {
    let input = with_relations("[ _cat_n_1 LBL: h8 ARG0: x9 ] [ nonsense LBL: h10 ARG0: e11 ]");
    let (status, output, messages) = locute(&["generate"], &input);
    assert!(status == 0 && output.starts_with("The dog barks. Cat"), "{output}");
    assert!(
        messages.contains("partial: no sentence was found")
            && messages.contains("leaves out `nonsense`"),
        "{messages}"
    );
}

#[test]
fn a_sentence_is_finished_around_an_adjunct_that_fits_nowhere() {
    let aside = "[ aside LBL: h7 ARG0: e8 ARG1: x3 ARG2: x9 ] [ _cat_n_1 LBL: h10 ARG0: x9 ]
        [ _a_q LBL: h11 ARG0: x9 [ x PERS: 3 NUM: sg ] RSTR: h12 BODY: h13 ]";
    let input = with_relations(aside).replace("h7 >", "h7 h12 qeq h10 >");
    assert_answer(
        &[],
        &input,
        "partial",
        "The dog a cat barks.",
        "2 pieces, and leaves out `aside`",
    );
}

#[test]
fn a_bare_noun_phrase_is_ordinary_input() {
    let input = "[ TOP: h0 INDEX: x3 RELS: < [ _the_q LBL: h4 ARG0: x3 [ x PERS: 3 NUM: sg ] RSTR: h5 BODY: h6 ] [ _dog_n_1 LBL: h7 ARG0: x3 ] > HCONS: < h0 qeq h7 h5 qeq h7 > ]";
    let found = answer(&[], input);
    assert!(
        found["status"] == "ok"
            && found["results"][0]["surface"].as_str().unwrap().starts_with("The dog"),
        "{found}"
    );
}

#[test]
fn words_and_rules_can_be_banned_or_required_for_a_run_or_one_input() {
    let (active, passive) = ("The dog chases the cat.\n", "The cat is chased by the dog.\n");
    assert_eq!(locute(&["generate", "--require", "by"], &chases()).1, passive);
    assert_eq!(locute(&["generate", "--ban", "chases", "--ban", "does"], &chases()).1, passive);
    assert_eq!(locute(&["generate", "--all", "--keep-icons"], &chases()).1, format!("{active}\n"));
    assert_eq!(
        locute(&["generate"], &format!("#! require=by\n{0}#! keep-icons\n{0}", chases())).1,
        [passive, active].concat()
    );
    assert_answer(&[], &format!("#! forbid=by\n{DOG}"), "invalid", "", "found `forbid=by`");
    assert_answer(&["--strict", "--require", "zebra"], DOG, "failed", "", "uses `zebra`");
}

#[test]
fn defaults_are_shown_and_can_be_switched_off() {
    let input = DOG.replace("PROG: - ", "");
    assert!(locute(&["explain"], &input).1.contains("e2 PROG: -"));
    assert!(!locute(&["generate", "--all"], &input).1.contains("is barking"));
    assert!(locute(&["generate", "--all", "--no-defaults"], &input).1.contains("is barking"));
}

#[test]
fn a_ranker_is_built_trained_evaluated_used_and_explained() {
    let folder = tempfile::tempdir().unwrap();
    let [train, dev, model, image] = ["train", "dev", "model", "image"]
        .map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    assert_eq!(locute(&["compile", CONFIG, "-o", &image], "").0, 0);
    assert_eq!(locute(&["replay", "-g", &image, PROFILE], "").0, 0);
    for (split, output) in [("train", &train), ("dev", &dev)] {
        assert_eq!(
            locute(
                &[
                    "treebank", "-g", &image, "--model", "none", "--split", split, PROFILE, "-o",
                    output
                ],
                ""
            )
            .0,
            0
        );
    }
    assert_eq!(locute(&["train", &train, "-o", &model], "").0, 0);
    let figures: Value = serde_json::from_str(
        &locute(&["evaluate", "--model", &model, &dev, "--format", "json"], "").1,
    )
    .unwrap();
    assert!(figures["error_reduction"].as_f64().unwrap() > 50.0, "{figures}");
    let input = with_adjectives(&["brown", "big"]);
    assert_answer(&["--model", &model], &input, "ok", "The big brown dog barks.", "");
    assert!(
        locute(&["explain", "--model", &model], &input)
            .1
            .contains("What puts the first above the second:\n   ")
    );
}

#[test]
fn the_output_does_not_depend_on_the_threads() {
    let run =
        |threads| locute(&["generate", "-n", "3", "--format", "json", "-j", threads, PROFILE], "");
    assert_eq!(run("1"), run("3"));
}
