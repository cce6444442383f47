//! Profiles and derivations.

use std::fs;
use std::path::Path;

use locute_tsdb::{Derivation, MAX_DEPTH, Profile, ProfileWriter, Schema};

const RELATIONS: &str = "item:\n i-id :integer :key # the item\n i-input :string\n i-wf :integer\n
parse:\n parse-id :integer :key\n i-id :integer :key\n
result:\n parse-id :integer :key\n result-id :integer\n derivation :string\n mrs :string\n
tree:\n parse-id :integer :key\n t-version :integer\n t-active :integer\n
preference:\n parse-id :integer :key\n t-version :integer\n result-id :integer\n";

/// Four items, of which the first three have two results each.
fn write_parses(folder: &Path) {
    fs::create_dir(folder).unwrap();
    for (table, text) in [
        ("relations", RELATIONS),
        ("item", "\u{feff}1@a\\sb\\\\s\\nc@1\r\n2@two@1\r\n\r\n3@three@1\r\n4@four@"),
        ("parse", "10@1\n20@2\n30@3\n40@4\n"),
        ("result", "10@1@d@1b\n10@0@d@1a\n20@0@d@2a\n20@1@d@2b\n30@0@d@3a\n30@1@d@3b\n"),
    ] {
        fs::write(folder.join(table), text).unwrap();
    }
}

fn gold(folder: &Path) -> Vec<String> {
    Profile::open(folder).unwrap().gold_items().unwrap().into_iter().map(|item| item.mrs).collect()
}

#[test]
fn the_latest_annotation_decides() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("p");
    write_parses(&folder);
    assert_eq!(gold(&folder), ["1a", "2a", "3a"]);
    fs::write(folder.join("tree"), "10@1@1\n10@2@1\n20@1@1\n20@2@0\n").unwrap();
    fs::write(folder.join("preference"), "10@2@1\n10@1@0\n20@1@0\n").unwrap();
    assert_eq!(gold(&folder), ["1b"]);
}

#[test]
fn a_virtual_profile_joins_its_neighbours() {
    let home = tempfile::tempdir().unwrap();
    let joined = home.path().join("joined");
    write_parses(&home.path().join("p"));
    fs::create_dir(&joined).unwrap();
    fs::write(joined.join("virtual"), "\"p\"\n\n\"p\"\n").unwrap();
    assert_eq!(gold(&joined).len(), 6);
    fs::write(joined.join("virtual"), "\"joined\"").unwrap();
    assert!(Profile::open(&joined).unwrap_err().to_string().contains("nest"));
}

#[test]
fn a_bad_row_is_named() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("p");
    write_parses(&folder);
    for (text, message) in [("10@1\n20", "line 2: expected 2 fields"), ("x@1", "not an integer")] {
        fs::write(folder.join("parse"), text).unwrap();
        let error = Profile::open(&folder).unwrap().gold_items().unwrap_err().to_string();
        assert!(error.contains("parse: ") && error.contains(message), "{error}");
    }
    assert!(Schema::parse("../item:", &folder).is_err());
}

#[test]
fn a_profile_is_written_whole_or_not_at_all() {
    let home = tempfile::tempdir().unwrap();
    let (original, copy) = (home.path().join("p"), home.path().join("copy"));
    write_parses(&original);
    let profile = Profile::open(&original).unwrap();
    let start = |path| ProfileWriter::create(path, profile.schema().clone());
    assert!(start(&original).is_err());
    assert!(start(&copy).unwrap().add_row("item", &[("i-typo", "1")]).is_err());
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 1);

    let mut writer = start(&copy).unwrap();
    for table in ["item", "parse", "result"] {
        let add = |row: locute_tsdb::Row| writer.add_row(table, &row.fields().collect::<Vec<_>>());
        profile.for_each_row(table, add).unwrap();
    }
    assert!(!copy.exists());
    writer.finish().unwrap();
    let copy = Profile::open(&copy).unwrap();
    assert_eq!(copy.schema(), profile.schema());
    assert_eq!(copy.gold_items().unwrap(), profile.gold_items().unwrap());
    assert_eq!(copy.gold_items().unwrap()[0].input, "a@b\\s\nc");
}

#[test]
fn derivations_are_written_as_they_were_read() {
    let udf = r#"(root (3 rule 0.500000 0 2 (1 name["a@b (c)"] 0.000000 0 1 ("a \"b" 7 "token [ +FORM \"\\\" ]" 8 "t")) (2 ran -1.000000 1 2 ("ran"))))"#;
    let derivation: Derivation = udf.parse().unwrap();
    assert_eq!(derivation.to_string(), udf);
    let terminals: Vec<_> = derivation.top.terminals().collect();
    assert_eq!((terminals[0].form.as_str(), terminals[1].form.as_str()), ("a \"b", "ran"));
    assert_eq!(terminals[0].tokens[0].structure, r#"token [ +FORM "\" ]"#);
    for (cut, _) in udf.char_indices() {
        assert!(udf[..cut].parse::<Derivation>().is_err());
    }
    let udx: Derivation = "(2 ^ran@v_le -1 1 2\n (\"ran\" 1 2))".parse().unwrap();
    assert_eq!((udx.root, &udx.top), (None, &derivation.top.daughters[1]));
}

#[test]
fn depth_is_limited() {
    let nested = |depth| ("(1 a 0 0 1 ".repeat(depth) + &")".repeat(depth)).parse::<Derivation>();
    assert!(nested(MAX_DEPTH).is_ok());
    assert!(nested(100_000).unwrap_err().to_string().contains("levels"));
}
