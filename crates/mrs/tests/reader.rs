//! Streams of inputs, good and bad.

use std::io::{self, BufReader, Read};

use locute_mrs::{MAX_INPUT_BYTES, MAX_RELATIONS, Mrs, Reader};

const RAIN: &str = "[ LTOP: h0 INDEX: e2 [ e TENSE: pres ] RELS: < [ _rain_v_1<3:8> LBL: h1 ARG0: e2 ] > HCONS: < h0 qeq h1 > ]";

/// `ok` for each good input and the line of each error. The text arrives a few bytes at a time.
fn outcomes(text: &str) -> String {
    let results = Reader::new(BufReader::with_capacity(7, text.as_bytes()));
    let outcomes =
        results.map(|result| result.map_or_else(|e| e.line.to_string(), |_| "ok".into()));
    outcomes.collect::<Vec<_>>().join(" ")
}

#[test]
fn simple_mrs_is_written_as_it_was_read() {
    assert_eq!(RAIN.parse::<Mrs>().unwrap().to_string(), RAIN);
    let tight = "[top:h0 index:E2[e tense:PRES]rels:<[_RAIN_v_1<3:8> \"rains\" lbl:h1 arg0:e2]>hcons:<h0 QEQ h1>]";
    assert_eq!(tight.parse::<Mrs>().unwrap().to_string(), RAIN);
}

#[test]
fn odd_predicates_and_constants_survive() {
    for predicate in
        ["_m]achines/nns_u_unknown", "_</ref>/jj_u_unknown", "_1:2\"/nn_u_unknown", "_\\s[/nn"]
    {
        let text =
            RAIN.replace("_rain_v_1", predicate).replace("h1 ARG0", r#"h1 CARG: "]\"\\" ARG0"#);
        let mrs = Reader::new(text.as_bytes()).next().unwrap().unwrap();
        assert_eq!(mrs.relations[0].predicate, predicate);
        assert_eq!(mrs.relations[0].constant.as_deref(), Some("]\"\\"));
        assert_eq!(mrs.to_string().parse(), Ok(mrs));
    }
}

#[test]
fn errors_have_a_place_and_a_cause() {
    let error = "[ TOP: h0\n  RELS: < [ é LBL: h1 ARG0 e2 ] > ]".parse::<Mrs>().unwrap_err();
    assert_eq!(
        error.to_string(),
        "line 2, column 23: expected a role such as ARG0:, or `]`, found `ARG0`"
    );
}

#[test]
fn layout_does_not_matter() {
    let spread = RAIN.replace(' ', "\r\n");
    assert_eq!(outcomes(&format!("\u{feff}\n{RAIN}{RAIN} {RAIN}\r\n\r\n{spread}")), "ok ok ok ok");
    let ace =
        format!("SENT: It [rains]\n{RAIN} ;  (1 a 0 0 1 (\"[\"))\nNOTE: 1 readings\n\n\nSKIP: x\n");
    assert_eq!(outcomes(&ace), "ok");
}

#[test]
fn a_bad_input_gives_one_error_and_costs_no_other() {
    for bad in ["hello", "[ [ ]", "]", &RAIN.replace("LBL:", "LBL")] {
        assert_eq!(
            outcomes(&format!("{RAIN}\n{bad}\n{bad}\n{RAIN}\n{bad}")),
            "ok 2 3 ok 5",
            "{bad}"
        );
    }
    for cut in 1..RAIN.len() {
        let cut = &RAIN[..cut];
        assert_eq!(outcomes(&format!("{cut}\n{RAIN}\n{cut}\nhello\n{cut}")), "1 ok 3 4 5", "{cut}");
    }
    let spread = RAIN.replace(" RELS", "\nRELS").replace(" HCONS", "\nHCONS");
    for (from, line) in [("INDEX:", 1), ("LBL:", 2), ("HCONS:", 3)] {
        assert_eq!(
            outcomes(&format!("{}\n{spread}", spread.replace(from, "oops"))),
            format!("{line} ok")
        );
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let long = RAIN.replace("rain", &"a".repeat(2 * MAX_INPUT_BYTES));
    let many = format!("[ RELS: < {} > ]", "[ a LBL: h1 ] ".repeat(MAX_RELATIONS + 1));
    for (text, cause) in [(long, "longer than"), ("[".repeat(100_000), "nest"), (many, "relations")]
    {
        let text = format!("{text}\n{RAIN}");
        assert_eq!(outcomes(&text), "1 ok");
        assert!(Reader::new(text.as_bytes()).next().unwrap().unwrap_err().cause.contains(cause));
    }
}

#[test]
fn nothing_is_read_past_a_complete_input() {
    struct Waiting;
    impl Read for Waiting {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            panic!("the reader waited for more input");
        }
    }
    for (text, is_good) in [(RAIN, true), ("hello\n", false), ("[ [ ]\n", false)] {
        let mut reader = Reader::new(BufReader::new(text.as_bytes().chain(Waiting)));
        assert_eq!(reader.next().unwrap().is_ok(), is_good);
    }
}
