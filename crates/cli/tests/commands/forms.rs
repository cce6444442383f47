//! Each sample, saved in other ways, gives the same result or a message that names the cause.

use std::fs;

use locute::files::{composed, decomposed, write_whole};

use crate::folder::Folder;

const PARSE: &str = "parse -g grammar/config.tdl sentences.txt";
const REPLAY: &str = "replay -g grammar/config.tdl profile";
const EXPORT: &str = "export {} --format jsonl -o out";

/// Where a form may differ from the clean file, because the format gives it a meaning.
const BY_LINE: &[&str] = &["blank lines", "blank lines at the end"];
/// A grammar keeps its own accents, and so does what names its entries or a model's words.
const SPELLED: &[&str] = &["decomposed accents"];

/// A sample, a command in which `{}` is its name, and the forms that do not apply.
const READERS: &[(&str, &str, &[&str])] = &[
    ("formats.mrs", "convert {}", &[]),
    ("ace.mrs", "generate {}", &[]),
    ("meanings.mrs", "generate -g grammar/config.tdl {}", &[]),
    ("sentences.txt", "parse -g grammar/config.tdl --to derivation {}", BY_LINE),
    ("trees.conllu", "realize {}", &[]),
    ("trees.conllu", "scramble {}", &[]),
    ("text.txt", "score --metric chrf --reference references.txt {}", &["blank lines"]),
    ("text.txt", "lm score model.arpa {}", BY_LINE),
    ("text.txt", "lm train {} -o out", &[]),
    ("model.arpa", "lm score {} references.txt", SPELLED),
    ("numeric.events", EXPORT, &[]),
    ("named.events", EXPORT, &[]),
    ("lists.svm", EXPORT, &[]),
    ("lists.jsonl", EXPORT, &[]),
    ("moses.nbest", "rerank {} -r references.txt --folds 3", &[]),
    ("model.mem", "export {} --format weights -o out", &[]),
    ("experiment.toml", "experiment {}", &[]),
    ("profile/relations", REPLAY, &[]),
    ("profile/item", "parse -g grammar/config.tdl --to derivation profile", &[]),
    ("profile/result", REPLAY, SPELLED),
    ("grammar/config.tdl", PARSE, &[]),
    ("grammar/top.tdl", PARSE, SPELLED),
    ("grammar/types.tdl", PARSE, &[]),
    ("grammar/irregular.tab", PARSE, SPELLED),
    ("grammar/semi.vpm", PARSE, &[]),
    ("grammar/main.smi", PARSE, &[]),
    ("grammar/main.rpp", PARSE, &["indentation", "trailing spaces"]),
];

fn forms(text: &str, is_conllu: bool) -> [(&'static str, Vec<u8>); 10] {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let gap = if is_conllu { "\n\n" } else { "\n" };
    [
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("byte-order mark", format!("\u{feff}{text}").into()),
        ("UTF-16LE", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("no final newline", text.trim_end_matches('\n').into()),
        ("blank lines", format!("\n{}", text.replace(gap, &format!("{gap} \n\n"))).into()),
        ("blank lines at the end", format!("{text}\n \n").into()),
        ("indentation", text.lines().map(|line| format!("  {line}\n")).collect::<String>().into()),
        ("trailing spaces", text.replace('\n', " \n").into()),
        ("decomposed accents", decomposed(text).into_owned().into()),
    ]
}

/// What a command prints and writes.
fn result(folder: &Folder, command: &str, name: &str) -> (String, Option<Vec<u8>>) {
    let printed = folder.output(&command.replace("{}", name));
    // Exported lists record the name of their file.
    let written = fs::read(folder.path("out")).ok().map(|bytes| match String::from_utf8(bytes) {
        Ok(text) => text.replace(name, "").into(),
        Err(binary) => binary.into_bytes(),
    });
    (printed, written)
}

#[test]
fn each_form_gives_the_clean_files_result() {
    for &(name, command, exceptions) in READERS {
        let folder = Folder::of_samples();
        let (text, clean) = (folder.read(name), result(&folder, command, name));
        assert!(!clean.0.is_empty() || clean.1.is_some(), "{command} shows nothing");
        if command.contains("{}") {
            let other = format!("[é]#'$*&{name}.GZ");
            write_whole(&folder.path(&other), |file| file.write_all(text.as_bytes())).unwrap();
            assert_eq!(result(&folder, command, &other), clean, "{name}, compressed");
        }
        for (form, bytes) in forms(&text, name.ends_with(".conllu")) {
            if !exceptions.contains(&form) {
                folder.write(name, bytes);
                assert_eq!(result(&folder, command, name), clean, "{name} with {form}");
            }
        }
    }
}

#[test]
fn lines_that_end_in_a_carriage_return_are_never_taken_for_one() {
    let has_lines = |(name, ..): &&(&str, _, _)| !name.ends_with(".mrs");
    for &(name, command, _) in READERS.iter().filter(has_lines) {
        let folder = Folder::of_samples();
        folder.write(name, folder.read(name).replace('\n', "\r"));
        let outcome = folder.command(&command.replace("{}", name)).assert().failure();
        let message = String::from_utf8_lossy(&outcome.get_output().stderr);
        assert!(message.contains("carriage return"), "{name}: {message}");
    }
}

#[test]
fn other_encodings_and_cut_archives_are_named() {
    let folder = Folder::of_samples();
    let (score, train) = ("score --metric bleu --reference references.txt f", "lm train f -o out");
    for (bytes, line) in [(&b"a\nZo\xE9\nb\n"[..], 2), (b"a\0\n\0b\0\n\0", 1)] {
        folder.write("f", bytes);
        for command in [score, train] {
            folder.refuses(command, &format!("f: line {line} is not UTF-8"));
        }
    }
    for &(name, command, _) in READERS.iter().filter(|(_, command, _)| command.contains("{}")) {
        let (text, cut) = (folder.read(name), format!("{name}.gz"));
        write_whole(&folder.path(&cut), |file| file.write_all(text.as_bytes())).unwrap();
        let bytes = fs::read(folder.path(&cut)).unwrap();
        folder.write(&cut, &bytes[..bytes.len() - 12]);
        let outcome = folder.command(&command.replace("{}", &cut)).assert().failure();
        assert!(String::from_utf8_lossy(&outcome.get_output().stderr).contains(&cut), "{name}");
    }
}

#[test]
fn letter_case_is_free_in_meanings_and_tdl() {
    let folder = Folder::of_samples();
    let generate = "generate -g grammar/config.tdl meanings.mrs";
    for change in [str::to_uppercase, str::to_lowercase] {
        for name in ["meanings.mrs", "grammar/types.tdl", "grammar/semi.vpm"] {
            folder.write(name, change(&folder.read(name)));
        }
        assert_eq!(folder.output(generate), "Zoé rêve\nZoé naît\nZoé chante\n");
    }
}

#[test]
fn a_grammar_keeps_its_accents_and_reads_either_kind() {
    let folder = Folder::of_samples();
    let generate = "generate -g grammar/config.tdl meanings.mrs";
    let (sentences, derivations) = (folder.output(generate), folder.output(PARSE));
    for name in ["grammar/top.tdl", "grammar/irregular.tab"] {
        folder.write(name, &*decomposed(&folder.read(name)));
    }
    assert_ne!(decomposed(&sentences), sentences);
    assert_eq!(folder.output(generate), decomposed(&sentences));
    assert_eq!(folder.output(PARSE).lines().count(), derivations.lines().count());

    folder.write("grammar/irregular.tab", &*composed(&folder.read("grammar/irregular.tab")));
    let outcome = folder.command("compile grammar/config.tdl -o out").assert().success();
    assert!(String::from_utf8_lossy(&outcome.get_output().stderr).contains("(NFD)"));
}

#[test]
fn what_aces_parser_prints_can_be_piped_in() {
    let folder = Folder::of_samples();
    let mut command = folder.command("generate");
    command
        .write_stdin(folder.read("ace.mrs"))
        .assert()
        .stdout("The dog barks.\nKim saw the cat.\n");
}
