use std::collections::BTreeMap;

use locute_rank::formats::{self, Format};
use locute_rank::{CandidateLists, FeatureSink, ItemBuilder, ListsBuilder, Symbol};

use crate::{lists_of, sample};

fn read(text: &str) -> Result<CandidateLists, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("data");
    std::fs::write(&path, text).unwrap();
    formats::read(&[path]).map_err(|error| error.to_string())
}

type Content = Vec<(usize, f32, BTreeMap<Vec<String>, f32>)>;

/// Each candidate's item, grade and features by name.
fn content(lists: &CandidateLists) -> Content {
    let named = |(feature, value): (u32, f32)| {
        (lists.features().parts(feature as usize).map(str::to_owned).collect(), value)
    };
    let mut content = Content::new();
    for item in lists.items() {
        for (&grade, features) in item.grades().iter().zip(item.features()) {
            content.push((item.index(), grade, features.into_iter().map(named).collect()));
        }
    }
    content
}

fn written_and_read(lists: &CandidateLists, format: Format) -> CandidateLists {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("data");
    formats::write(lists, format, &path, None).unwrap();
    formats::read(&[path]).unwrap()
}

#[test]
fn numbered_features_survive_each_format() {
    let lists = lists_of(&sample(20, 1));
    for format in [Format::Store, Format::JsonLines, Format::Tadm, Format::Svmlight] {
        assert_eq!(content(&written_and_read(&lists, format)), content(&lists), "{format:?}");
    }
}

#[test]
fn awkward_names_survive_the_formats_with_names() {
    let (mut lists, mut item) = (ListsBuilder::default(), ItemBuilder::default());
    for parts in
        [&["f", "7"][..], &["f", "a#b"], &["w", "New York"], &["1", "\"a b\"", "\""], &["[\"x\"]"]]
    {
        item.candidate("", parts.len() as f32);
        item.add(&Vec::from_iter(parts.iter().map(|part| Symbol::new(part))), 2.0);
    }
    lists.push(&item.finish(Default::default()));
    let lists = lists.finish();
    for format in [Format::JsonLines, Format::TadmNamed] {
        assert_eq!(content(&written_and_read(&lists, format)), content(&lists), "{format:?}");
    }
}

#[test]
fn exports_agree_through_a_file_of_numbers() {
    let folder = tempfile::tempdir().unwrap();
    let (events, numbers) = (folder.path().join("events"), folder.path().join("numbers"));
    for (named, numeric) in
        [("2\n1 a\n0 b\n", "2\n1 1 0 1\n0 1 1 1\n"), ("2\n1 c c\n0 a\n", "2\n1 1 2 2\n0 1 0 1\n")]
    {
        formats::write(&read(named).unwrap(), Format::Tadm, &events, Some(&numbers)).unwrap();
        assert_eq!(std::fs::read_to_string(&events).unwrap(), numeric);
    }
}

#[test]
fn the_same_item_reads_alike_however_it_is_written() {
    let expected = content(&read("2\n1 2 0 1 1 2.5\n0 0\n").unwrap());
    for text in [
        "\u{feff}&header\r\n title='x' /\r\n\r\n2\r\n1 2 0 1\t1 2.5\r\n0 0",
        "# comment\n1 qid:4 1:1 2:2.5 # good\n0 qid:4\n",
        r#"{"reference": "a", "candidates": [{"text": "a", "features": {"f 0": 1, "f 1": 2.5}}, {"text": "b"}]}"#,
        r#"{"id": 3, "candidates": [{"preferred": true, "features": {"f 0": 1, "f 1": 2.5}}, {}]}"#,
    ] {
        assert_eq!(content(&read(text).unwrap()), expected, "{text}");
    }
    let old = read("0||| a  ||| d: 1 2 lm: -3 ||| -4\n0||| b ||| d: 0 0 lm: 0 ||| 0").unwrap();
    let new = read("0 ||| a ||| d= 1 2 lm=-3 ||| -4 ||| 0-0\n0 ||| b |||  ||| 0").unwrap();
    assert_eq!(content(&old), content(&new));
    assert_eq!((old.item(0).text(0), &*old.features().name(1)), ("a", "d 2"));
}

#[test]
fn mistakes_are_reported_with_their_line() {
    for (text, message) in [
        ("", "holds no items"),
        ("Dogs bark.", "data:1: expected candidate lists"),
        ("3\n1 1 0 1\n", "data:2: the file ends, and its last item lacks 2"),
        ("2\n1 1 0 1\n0 2 0 1\n", "data:3: expected 2 features, found 1"),
        ("1\n1 1 0 nan\n", "data:2: expected a number between"),
        ("1\n1 1 0 1\n0 1 0 1\n", "data:3: expected the number of an item's candidates"),
        ("1 qid:1 1:1\n1 qid:2 1:1\n0 qid:1 1:2\n", "data:3: item `1` comes back"),
        ("1 qid:1 x\n", "data:1: expected `number:value`"),
        ("{\"candidates\": []}\n\n{\"id\": 1}", "data:3: missing field `candidates`"),
        ("0 ||| a\n", "data:1: expected `item ||| text ||| features`"),
    ] {
        let error = read(text).err().unwrap();
        assert!(error.contains(message), "{error}");
    }
}
