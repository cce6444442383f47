//! Comparison, checking, the VPM and the SEM-I.

use locute_files::{Format, Stored, StoredWriter};
use locute_mrs::{Flat, Hierarchy, Mrs, Semi, Strictness, Vpm, subsumes};

const DOG: &str = "[ TOP: h0 INDEX: e2 [ e SF: prop TENSE: pres ]
  RELS: < [ _the_q LBL: h4 ARG0: x3 [ x PERS: 3 NUM: sg ] RSTR: h5 BODY: h6 ]
          [ _dog_n_1 LBL: h7 ARG0: x3 ] [ _bark_v_1 LBL: h1 ARG0: e2 ARG1: x3 ] >
  HCONS: < h0 qeq h1 h5 qeq h7 > ICONS: < e2 focus x3 > ]";

fn dog(from: &str, to: &str) -> Mrs {
    assert!(DOG.contains(from));
    DOG.replacen(from, to, 1).parse().unwrap()
}

fn read_semi(main: &str) -> Result<Semi, locute_mrs::SemiError> {
    let folder = tempfile::tempdir().unwrap();
    let more = "predicates:\r\n _the_q < def_q.\r\n _the_q : ARG0 x { NUM sg }, [ BODY h ].\r\n _p.e._n_1 : ARG0 x.";
    std::fs::write(folder.path().join("more.smi"), more).unwrap();
    std::fs::write(folder.path().join("main.smi"), main).unwrap();
    Semi::read(folder.path().join("main.smi"))
}

fn semi() -> Semi {
    let main = "variables:\n u. i < u. p < u. e < i : TENSE tense. x < i & p.
        properties: ; a comment
          tensed < tense. pres < tensed. past < tensed.
        roles:\n ARG0 : i.
        predicates:\n def_q < quant_rel. _the_q < replaced_q.
        include: more.smi";
    read_semi(main).unwrap()
}

fn compare(input: &Mrs, output: &Mrs, level: Strictness) -> Result<(), String> {
    let semi = semi();
    subsumes(input, output, semi.predicates(), semi.values(), &Flat, level)
        .map_err(|m| m.to_string())
}

#[test]
fn a_semi_is_the_same_after_saving() {
    const FORMAT: Format = Format { kind: "test", version: 1 };
    assert_eq!(semi().files().len(), 2);
    let mut writer = StoredWriter::new(FORMAT);
    semi().save(&mut writer);
    let stored = Stored::from_bytes("test", &writer.into_bytes(), FORMAT).unwrap();
    for semi in [semi(), Semi::load(&stored).unwrap()] {
        assert!(semi.predicates().subsumes("quant", "_the_q_rel"));
        assert!(!semi.predicates().subsumes("replaced_q", "_the_q"));
        assert!(semi.predicates().contains("_p.e._n_1"));
        assert_eq!(semi.related_predicates("def_q"), ["quant", "_the_q"]);
        assert!(semi.values().compatible("i", "p") && !semi.values().compatible("e", "p"));
    }
}

#[test]
fn mistakes_in_a_semi_are_named() {
    for (text, message) in [
        ("predicates:\n a < b.\n b < a.", "`a` is its own ancestor"),
        ("predicates:\n a b.", "line 2, column 4"),
        ("include: main.smi", "includes nest"),
    ] {
        let error = read_semi(text).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_general_input_subsumes_a_specific_result() {
    let result = dog("", "").scrambled(1);
    for (from, to) in [("_the_q", "quant"), ("pres", "tensed"), ("NUM: sg", ""), ("ARG1: x3", "")] {
        assert_eq!(compare(&dog(from, to), &result, Strictness::Full), Ok(()));
        assert!(compare(&result, &dog(from, to), Strictness::Full).is_err());
        assert!(!dog(from, to).isomorphic(&result) && !result.isomorphic(&dog(from, to)));
    }
    assert!(dog("_dog_n_1", "\"_dog_n_1_rel\"<4:7>").isomorphic(&result));
}

#[test]
fn each_mismatch_is_explained_and_has_its_level() {
    use Strictness::*;
    for (from, to, first_to_pass, reason) in [
        ("focus", "topic", Some(IgnoreIcons), "the result lacks `e2 focus x3` in ICONS"),
        (
            "NUM: sg",
            "",
            Some(CompatibleProperties),
            "x3 has NUM: sg in the input, but none in the result",
        ),
        (
            "pres",
            "past",
            Some(IgnoreProperties),
            "e2 has TENSE: pres in the input, but past in the result",
        ),
        ("h5 qeq h7", "", Some(IgnoreScope), "the result lacks the handle constraint `h5 qeq h7`"),
        ("_the_q", "def_q", Some(CompatiblePredicates), "the result has nothing for _the_q(x3)"),
        ("ARG1: x3", "", Some(IgnoreArguments), "_bark_v_1(e2) has no ARG1 in the result"),
        ("_dog_n_1", "_cat_n_1", None, "the result has nothing for _dog_n_1(x3)"),
    ] {
        let (input, result) = (dog("", ""), dog(from, to).scrambled(3));
        assert_eq!(compare(&input, &result, Full), Err(reason.to_owned()));
        let passing =
            Strictness::ALL.into_iter().find(|&level| compare(&input, &result, level).is_ok());
        assert_eq!(passing, first_to_pass, "{reason}");
    }
}

#[test]
fn repeated_predicates_do_not_blow_up() {
    let with = |adjectives: usize, last: &str| {
        let adjective = |n| format!("[ _big_a_1 LBL: h7 ARG0: e{} ARG1: x3 ] ", n + 10);
        let adjectives: String = (0..adjectives).map(adjective).collect();
        dog("[ _dog_n_1", &format!("{adjectives} {last} [ _dog_n_1"))
    };
    let very = with(60, "[ _very_x LBL: h7 ARG0: e9 ARG1: e69 ]");
    for seed in 0..5 {
        assert!(very.isomorphic(&very.scrambled(seed)));
    }
    assert!(
        compare(&with(60, ""), &with(59, ""), Strictness::Full).unwrap_err().contains("_big_a_1")
    );
}

#[test]
fn flaws_name_their_variables() {
    assert_eq!(dog("", "").check(), []);
    for (from, to, is_fatal, message) in [
        ("qeq h7", "qeq h9", false, "h9 labels nothing"),
        ("qeq h1", "qeq h9", false, "h9 labels nothing"),
        ("LBL: h7", "LBL: h7 [ h NUM: sg ]", true, "the handle h7 has the property NUM"),
        ("LBL: h4", "LBL: x3", true, "x3 stands for a handle"),
        ("h5 qeq h7", "", false, "h5, the RSTR of _the_q"),
        ("h7 ARG0: x3", "h7 ARG0: x9", false, "no quantifier binds x9"),
        (
            "RELS: <",
            "RELS: < [ _rain_v_1 LBL: h8 ARG0: e9 ]",
            false,
            "not connected to _rain_v_1(e9)",
        ),
    ] {
        let flaw = &dog(from, to).check()[0];
        assert!(flaw.to_string().contains(message), "{flaw}");
        assert_eq!(flaw.is_fatal(), is_fatal, "{flaw}");
    }
}

#[test]
fn a_vpm_maps_both_ways() {
    let vpm = Vpm::parse(
        "event <> e\nref-ind <> x\n; agreement\nPNG.PN : PERS NUM\n 3s <> 3 sg\n 3 <> 3 !
         E.TENSE : TENSE\n present == tensed\n finite <> tensed
         E.MOOD : MOOD\n * <> *\n indicative << [e]",
    )
    .unwrap();
    let (mut mrs, mut open) = (dog("", ""), dog("", ""));
    let filled = vpm.to_internal(&mut mrs, semi().values());
    assert_eq!(filled.len(), 1);
    assert_eq!((Some(filled[0].variable), filled[0].property.as_str()), (mrs.index, "MOOD"));
    assert!(mrs.to_string().contains("event2 [ event E.TENSE: finite E.MOOD: indicative ]"));
    assert!(mrs.to_string().contains("[ ref-ind PNG.PN: 3s ]"));
    vpm.to_external(&mut mrs, &Flat);
    assert_eq!(mrs, dog("SF: prop TENSE: pres", "TENSE: tensed MOOD: indicative"));
    vpm.to_internal_without_defaults(&mut open, semi().values());
    assert!(open.to_string().contains("[ event E.TENSE: finite ]"));
    assert_eq!(Vpm::parse("A : B\n\n  a b <> c").unwrap_err().line, 3);
}
