//! The compiler's messages and the generator's corners, on variants of one tiny grammar.

use std::fs;
use std::path::Path;

use locute_chart::{Generated, Generator, Models, Search};
use locute_grammar::{Error, Grammar};

const SLEEPS: &str =
    "[ INDEX: e1 RELS: < [ kim LBL: h2 ARG0: x3 ] [ _sleep_v LBL: h4 ARG0: e1 ARG1: x3 ] > ]";
const WELL: &str = ":begin :instance :status lex-entry. well := empty-word & [ STEM < \"well\" > ]. :end :instance.";
const TRIGGER: &str =
    "any := mrs-rule & [ CONTEXT.RELS <! [ PRED \"~_v$\" ] !>, FLAGS.TRIGGER \"well\" ].";

fn compile(extra: &str, triggers: &str, fixup: &str) -> Result<Grammar, Error> {
    let folder = tempfile::tempdir().unwrap();
    for name in ["config.tdl", "toy.tdl"] {
        fs::copy(Path::new("tests/toy").join(name), folder.path().join(name)).unwrap();
    }
    for (name, text) in [("extra.tdl", extra), ("triggers.mtr", triggers), ("fixup.mtr", fixup)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    Grammar::compile(&folder.path().join("config.tdl"))
}

fn mistake(extra: &str) -> String {
    compile(extra, "", "").err().unwrap().to_string()
}

fn all(grammar: &Grammar, mrs: &str) -> Generated {
    let search = Search { results: usize::MAX, exact: true, strict: true, ..Search::default() };
    Generator::new(grammar).unwrap().generate(&mrs.parse().unwrap(), &search, Models::default())
}

fn sentences(generated: &Generated) -> Vec<&str> {
    generated.realizations.iter().map(|realization| &*realization.surface).collect()
}

fn with_rule(rule: &str) -> Grammar {
    compile(&format!("{WELL} :begin :instance :status rule. {rule} :end :instance."), TRIGGER, "")
        .unwrap()
}

#[test]
fn the_most_specific_affix_pattern_applies() {
    let grammar = compile("", "", "").unwrap();
    assert_eq!(sentences(&all(&grammar, SLEEPS)), ["Kim sleeps"]);
    assert_eq!(sentences(&all(&grammar, &SLEEPS.replace("sleep", "cry"))), ["Kim cries"]);
}

#[test]
fn a_clash_is_reported_with_its_file_line_text_and_path() {
    let message = mistake("\nodd := name &\n  [ CONT.HOOK.INDEX e ].");
    assert!(
        message.contains("extra.tdl:3:21: in `odd`, `x` and `e` clash at CONT.HOOK.INDEX"),
        "{message}"
    );
    assert!(message.contains("[ CONT.HOOK.INDEX e ]."), "{message}");
}

#[test]
fn other_mistakes_name_their_cause() {
    for (extra, cause) in [
        ("odd := nmae.", "no type `nmae`; did you mean `name`?"),
        ("odd := sign & [ CONT.HOKO e ].", "no type introduces HOKO; did you mean `HOOK`?"),
        ("a := b. b := a.", "is its own supertype"),
        ("odd := *top* & [ CAT noun ].", "introduce CAT"),
        ("odd := sign & [ CAT noun", "expected `,` or `]`, found the end of the file"),
        ("odd := sign & [ STEM #1 & [ REST #1 ] ].", "would contain itself at STEM.REST"),
        ("odd :+ [ CAT noun ].", "`odd` is never defined"),
        (":include \"extra\".", "does a file include itself?"),
        (":begin :type. odd := sign.", "has no `:end`"),
        ("odd := \"\"\"Never closed. sign.", "a docstring that is never closed"),
    ] {
        assert!(mistake(extra).contains(cause), "{}", mistake(extra));
    }
}

#[test]
fn types_with_several_common_subtypes_get_one_bound() {
    let grammar = compile("a := *top*. b := *top*. c := a & b. d := a & b.", "", "").unwrap();
    let types = grammar.types();
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| types.named(name).unwrap());
    let bound = types.glb(a, b).unwrap();
    assert!(![a, b, c, d].contains(&bound) && types.subsumes(bound, c) && types.subsumes(bound, d));
    assert_eq!(types.glb(c, d), None);
}

#[test]
fn triggers_and_empty_words_that_miss_each_other_are_warned_of() {
    let grammar = compile(WELL, &TRIGGER.replace("\"well\"", "\"wel\""), "").unwrap();
    let warnings: Vec<&str> = grammar.warnings().iter().map(|warning| &*warning.message).collect();
    assert!(warnings[0].contains("names `wel`, which is no lexical entry; did you mean `well`?"));
    assert!(warnings[1].contains("`well` has no relations and no trigger names it"));
}

#[test]
fn a_rule_that_feeds_itself_gives_the_short_sentences_and_is_named() {
    // The second grows a list, so its edges are never equal.
    for marks in ["MARKS #marks", "MARKS < noun . #marks >"] {
        let rule = format!(
            "hedge := binary & [ CAT verb, {marks}, ARGS < [ CAT particle ], [ CAT verb, MARKS #marks ] > ]."
        );
        let generated = all(&with_rule(&rule), SLEEPS);
        assert_eq!(sentences(&generated)[0], "Kim sleeps");
        assert!(generated.notes[0].to_string().starts_with("`hedge` can apply to its own output"));
    }
}

#[test]
fn one_empty_word_can_be_used_twice() {
    let hedge = |name, from, to| {
        format!(
            "{name} := binary & [ CAT {from}, MARKS {to}, ARGS < [ CAT particle ], [ CAT {from}, MARKS < > ] > ]."
        )
    };
    let generated = all(
        &with_rule(&(hedge("a", "verb", "< noun >") + &hedge("b", "noun", "< noun >"))),
        SLEEPS,
    );
    assert!(generated.is_complete());
    assert_eq!(sentences(&generated).len(), 4);
    assert!(sentences(&generated).contains(&"Well Kim well sleeps"));
}

#[test]
fn fix_up_rules_rewrite_the_input() {
    let fixup = "subject := mrs-rule & [ CONTEXT.RELS <! [ PRED \"~_v$\", ARG1 #x ] !>, FILTER.RELS <! [ ARG0 #x ] !>,
        OUTPUT.RELS <! [ PRED \"kim\", ARG0 #x ] !> ].";
    let generated =
        all(&compile("", "", fixup).unwrap(), &SLEEPS.replace("[ kim LBL: h2 ARG0: x3 ]", ""));
    assert_eq!(sentences(&generated), ["Kim sleeps"]);
}

#[test]
fn a_verb_and_a_subject_that_clash_are_named_with_the_path() {
    let extra = "animate := noun. inanimate := noun. subject-kind := *top*.
        :begin :instance :status lex-entry. kim :+ [ CAT inanimate ]. :end :instance.
        :begin :instance :status rule. subject-verb :+ [ ARGS.FIRST.CAT animate, ARGS.REST.FIRST.KEY-ARG + ]. :end :instance.
        + := *top*. sign :+ [ KEY-ARG *top* ].";
    let message = all(&compile(extra, "", "").unwrap(), SLEEPS).notes.last().unwrap().to_string();
    assert_eq!(
        message,
        "\"sleeps\" and \"Kim\" came closest, but `subject-verb` cannot join them: `inanimate` and `animate` clash at CAT"
    );
}
