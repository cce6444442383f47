//! Every format: examples, and seeded properties over random meanings.

use locute_mrs::{Flat, Format, Mrs, Reader, Strictness, subsumes};
use xxhash_rust::xxh3::xxh3_64;

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = xxh3_64(&self.0.to_le_bytes());
        (self.0 % bound as u64) as usize
    }

    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.below(options.len())]
    }
}

/// Clauses that embed one another, with few words, so that many relations look alike.
fn random_mrs(seed: u64) -> Mrs {
    let mut dice = Dice(seed);
    let (mut relations, mut hcons) = (String::new(), String::from("h0 qeq h100"));
    let clauses = 1 + dice.below(4);
    for n in 1..=clauses {
        let noun = dice.pick(&[
            "_dog_n_1<0:3>",
            "_f(x)]{é/nn_u_unknown",
            r#"named CARG: "<A & \"B\\]})>""#,
        ]);
        let number = dice.pick(&["sg", "pl"]);
        relations += &format!(
            "[ _the_q LBL: h{n}01 ARG0: x{n}02 [ x NUM: {number} PNG.PER: 3 ] RSTR: h{n}03 BODY: h{n}04 ]
             [ {noun} LBL: h{n}05 ARG0: x{n}02 ]"
        );
        hcons += &format!(" h{n}03 qeq h{n}05");
        for m in 1..=dice.below(4) {
            relations += &format!("[ _big_a_1 LBL: h{n}05 ARG0: e{n}{m}0 ARG1: x{n}02 ]");
            if dice.below(3) == 0 {
                relations += &format!("[ _very_x_deg LBL: h{n}05 ARG0: e{n}{m}1 ARG1: e{n}{m}0 ]");
            }
        }
        relations +=
            &format!("[ _say_v_to LBL: h{n}00 ARG0: e{n}06 [ e TENSE: past ] ARG1: x{n}02");
        if n < clauses {
            relations += &format!(" ARG2: h{n}07");
            hcons += &format!(" h{n}07 qeq h{}00", n + 1);
        }
        relations += " ]";
    }
    format!("[ TOP: h0 INDEX: e106 RELS: < {relations} > HCONS: < {hcons} > ]").parse().unwrap()
}

fn read(text: &str) -> Vec<Mrs> {
    Reader::new(text.as_bytes())
        .map(|mrs| mrs.unwrap_or_else(|e| panic!("{e} in {text}")))
        .collect()
}

#[test]
fn every_format_reads_back() {
    for seed in 0..100 {
        let mrs = random_mrs(seed);
        let texts = Format::ALL.map(|format| format.write(&mrs).unwrap());
        let copies = read(&texts.join(if seed % 2 == 0 { "\n" } else { " " }));
        assert_eq!(copies.len(), texts.len());
        for (copy, text) in copies.iter().zip(&texts) {
            assert!(copy.isomorphic(&mrs), "{mrs}\n{text}\n{copy}");
        }
    }
}

#[test]
fn the_canonical_form_hides_scrambling() {
    for seed in 0..300 {
        let (mrs, other) = (random_mrs(seed), random_mrs(seed + 1));
        let (scrambled, canonical) = (mrs.scrambled(seed), mrs.canonical().renumbered());
        assert_ne!(scrambled, mrs);
        assert_eq!(scrambled.canonical().renumbered(), canonical);
        assert!(canonical.isomorphic(&mrs));
        assert_eq!(subsumes(&scrambled, &mrs, &Flat, &Flat, &Flat, Strictness::Full), Ok(()));
        assert_eq!(other.isomorphic(&mrs), other.canonical().renumbered() == canonical);
    }
}

#[test]
fn a_cut_input_gives_one_error_in_any_format() {
    for format in Format::ALL {
        let text = format.write(&random_mrs(2)).unwrap();
        for (cut, _) in text.char_indices().skip(2).step_by(3) {
            let stream = format!("{}\n{text}", &text[..cut]);
            let outcomes: Vec<_> = Reader::new(stream.as_bytes()).map(|mrs| mrs.is_ok()).collect();
            assert_eq!(outcomes, [false, true], "{stream}");
        }
    }
}

#[test]
fn damaged_input_never_panics() {
    let (mut survivors, mut errors) = (0, 0);
    for seed in 0..4000 {
        let mut dice = Dice(!seed);
        let mut bytes = Format::ALL[dice.below(8)].write(&random_mrs(seed)).unwrap().into_bytes();
        for _ in 0..=dice.below(3) {
            let (at, other) = (dice.below(bytes.len()), dice.below(bytes.len()));
            match dice.below(4) {
                0 => bytes[at] = bytes[other],
                1 => bytes.insert(at, b"[]{}()<>\"\\\n:0\xc3"[dice.below(14)]),
                2 => drop(bytes.drain(at..bytes.len().min(at + 12))),
                _ => bytes.swap(at, other),
            }
        }
        for result in Reader::new(&bytes[..]) {
            let Ok(mrs) = result.inspect_err(|_| errors += 1) else { continue };
            survivors += 1;
            mrs.check();
            assert!(mrs.canonical().isomorphic(&mrs));
            Format::ALL.iter().filter_map(|format| format.write(&mrs).ok()).for_each(drop);
        }
    }
    assert!(survivors > 100 && errors > 100);
}

#[test]
fn other_tools_layouts_are_recognized() {
    let text = r#"
        [ TOP: h0 INDEX: e2 RELS: < [ neg LBL: h1 ARG0: e4 ARG1: h5 ]
          [ _rain_v_1 LBL: h3 ARG0: e2 [ e TENSE: pres ] ] > HCONS: < h0 qeq h1 h5 qeq h3 > ]
dmrs 12 {
  [<0:9> "It doesn't rain" ]
  1 [neg e];
  2 [_rain_v_1<3:7> e TENSE=pres];
  0:/H -> 1;
  1:ARG1/H -> 2;
}
# ::snt It doesn't rain
(a / neg :cvarsort e
   :ARG1-H (b / _rain_v_1 :lnk "" :cvarsort e :tense pres))
#12 {e4: (fragmented)
 e4:neg[ARG1 e2]
|e2:_rain_v_1<3:7>{e TENSE pres}[]
}
[
  {"top": 1, "links": [{"from": 1, "to": 2, "rargname": "ARG1", "post": "H"}], "nodes": [
    {"nodeid": 1, "predicate": "neg", "sortinfo": {"cvarsort": "e"}},
    {"nodeid": 2, "predicate": "_rain_v_1", "sortinfo": {"cvarsort": "e", "tense": "pres"}}]},
  {"top": "e4", "nodes": {"e4": {"label": "neg", "edges": {"ARG1": "e2"}},
    "e2": {"label": "_rain_v_1", "type": "e", "properties": {"TENSE": "pres"}}}}
]"#;
    let meanings = read(text);
    assert_eq!(meanings.len(), 6);
    for mrs in &meanings {
        assert!(mrs.isomorphic(&meanings[0]), "{mrs}");
    }
}

#[test]
fn mistakes_are_named_in_each_format() {
    for (text, message) in [
        ("dmrs { 1 [a e];\n 1:ARG1/H -> 7; }", "line 2, column 14: there is no node 7"),
        ("[ RELS: < [ named LBL: h1 CARG: “Kim” ] > ]", "expected a constant in straight quotes"),
        ("[ RELS: < [ card LBL: h1 CARG: 3 ] > ]", "straight quotes, found `3`"),
        ("{e2: e2:a[] e2:b[]}", "column 13: there are two nodes called e2"),
        ("(a / b :ARG1 (c / d))", "column 8: a link's role must end in"),
        (
            "{\"relations\": [\n {\"label\": \"h1\"}]}",
            "line 2, column 16: missing field `predicate`",
        ),
        ("<?xml version='1.0'?>\n<mrs><ep/></mrs>", "line 2, column 6: this <ep> has no <pred>"),
        (&format!("<mrs>{}", "<a>".repeat(100_000)), "nest more than"),
        (&"(a / b :A-H ".repeat(50_000), "nest more than"),
    ] {
        let results: Vec<_> = Reader::new(text.as_bytes()).collect();
        assert!(matches!(&results[..], [Err(e)] if e.to_string().contains(message)), "{results:?}");
    }
    let apart = "[ RELS: < [ a LBL: h1 ] [ b LBL: h2 ] > ]".parse().unwrap();
    assert!(Format::DmrsPenman.write(&apart).unwrap_err().to_string().contains("b is not linked"));
}
