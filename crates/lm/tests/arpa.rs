//! ARPA files as other tools write them.

use locute_lm::{Model, Result};

/// The trigram lacks its suffix `b a`, as after pruning by SRILM, and there is no `<unk>`.
const PRUNED: &str = "A remark.\n\n\\data\\\nngram 1=4\nngram  2 = 2\nngram 3=1\n
\\1-grams:\n-99\t<s>\t-0.5\n-1\t</s>\n-0.5 a -0.25\n-0.75\tb\t-0.125\n
\\2-grams:\n-0.25\ta b\t-1\n-0.125\t<s> a\n
\\3-grams:\n-0.0625\ta b a\n\n\\end\\\n";

fn open(text: impl AsRef<[u8]>) -> Result<Model> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Model::open(file.path())
}

#[test]
fn a_pruned_file_scores_as_written_however_it_was_saved() {
    for text in [PRUNED.to_owned(), format!("\u{feff}{}", PRUNED.replace('\n', "\r\n").trim_end())]
    {
        let model = open(text).unwrap();
        assert_eq!(model.score("a b a"), -0.125 - 0.25 - 0.0625 - (0.25 + 1.0));
        assert_eq!(model.score("b a"), -(0.5 + 0.75) - (0.125 + 0.5) - (0.25 + 1.0));
        assert_eq!(model.score("z"), -(0.5 + 100.0) - 1.0);
    }
}

#[test]
fn faults_are_located() {
    for (good, bad, expected) in [
        ("-0.5 a", "x a", ":11: expected a log probability"),
        ("-0.5 a", "NaN a", ":11: expected a log probability"),
        ("-0.5 a", "0.5 a", ":11: the log probability 0.5 is above 0"),
        ("<s> a", "<s> q", ":16: `q` is not among the unigrams"),
        ("a b a", "a b", ":19: expected a log probability, 3 word(s)"),
        ("1=4", "1=99999999999", ":14: the header announces 99999999999 1-grams, but there are 4"),
        ("\\2-grams", "\\3-grams", ":14: expected `\\2-grams:`"),
        ("</s>", "c", ":14: the unigrams lack `</s>`"),
        ("\\end\\", "", "cut short"),
        ("\\data\\", "", "not a language model"),
    ] {
        let message = open(PRUNED.replace(good, bad)).err().expect(bad).to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert!(open(b"\\data\\\n\xff").err().unwrap().to_string().contains("line 2 is not UTF-8"));
}
