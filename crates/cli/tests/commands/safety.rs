//! Nothing is lost when a run is killed, the disk is full, or a file is not what it should be.

use std::fs;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

use crate::folder::Folder;

/// Kills a process as soon as it writes to a file.
const KILLED: &str = "ulimit -c 0; ulimit -f 0";
/// Makes each such write fail, as on a full disk.
const FULL: &str = "trap '' XFSZ; ulimit -f 0";
const PARSE: &str = "parse -g grammar/config.tdl sentences.txt";

/// A command that writes the file named after it, one of its inputs, and one that reads its output.
const WRITERS: [(&str, &str, &str); 5] = [
    ("compile grammar/config.tdl -o", "grammar/semi.vpm", "parse sentences.txt -g"),
    ("lm train text.txt -o", "text.txt", "lm score"),
    ("train numeric.events -o", "numeric.events", "evaluate numeric.events --model"),
    ("train trees.conllu --networks 0 -o", "trees.conllu", "realize trees.conllu --model"),
    ("export lists.jsonl --format lists -o", "lists.jsonl", "train -o other"),
];

fn hidden_files(folder: &Folder) -> usize {
    let files = folder.path("").read_dir().unwrap();
    files.filter(|file| locute::files::is_hidden(&file.as_ref().unwrap().path())).count()
}

#[test]
fn a_killed_or_disk_full_run_leaves_the_old_file() {
    for (writer, ..) in WRITERS {
        let (folder, command) = (Folder::of_samples(), format!("{writer} out"));
        folder.write("out", "old");
        folder.command_after(FULL, &command).assert().code(2);
        assert_eq!((&*folder.read("out"), hidden_files(&folder)), ("old", 0), "{command}");
        folder.command_after(KILLED, &command).assert().interrupted();
        assert_eq!(folder.read("out"), "old", "{command}");
        folder.output(&command);
        folder.output("info out");
    }
}

#[test]
fn an_input_is_never_written_over_under_any_name() {
    for (writer, input, _) in WRITERS {
        let folder = Folder::of_samples();
        symlink(input, folder.path("link")).unwrap();
        for name in [input, &format!("profile/../{input}"), "link"] {
            folder.refuses(&format!("{writer} {name}"), "this is an input");
        }
        folder.refuses(&format!("{writer} absent/out"), "does not exist");
        folder.refuses(&format!("{writer} profile"), "this is a folder");
    }
    let folder = Folder::of_samples();
    folder.refuses(&format!("{PARSE} -o profile"), "never written over");
    if cfg!(target_os = "linux") {
        folder.command_after("exec < text.txt", "lm train - -o text.txt").assert().code(2);
    }
}

#[test]
fn an_output_keeps_its_link_its_permissions_or_its_pipe() {
    let folder = Folder::of_samples();
    folder.write("private", "old");
    fs::set_permissions(folder.path("private"), PermissionsExt::from_mode(0o600)).unwrap();
    symlink("private", folder.path("link.arpa")).unwrap();
    folder.output("lm train text.txt --order 2 -o link.arpa");
    assert_eq!(folder.read("private"), folder.read("model.arpa"));
    assert_eq!(folder.path("private").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let drain = "mkfifo pipe.arpa; cat pipe.arpa & true";
    let mut command = folder.command_after(drain, "lm train text.txt --order 2 -o pipe.arpa");
    command.assert().success().stdout(folder.read("model.arpa"));
    assert!(folder.path("pipe.arpa").metadata().unwrap().file_type().is_fifo());
}

#[test]
fn cut_damaged_and_foreign_files_are_refused() {
    let folder = Folder::of_samples();
    for (number, (writer, ..)) in WRITERS.iter().enumerate() {
        folder.output(&format!("{writer} {number}"));
    }
    for (number, (.., reader)) in WRITERS.iter().enumerate() {
        folder.output(&format!("{reader} {number}"));
        folder.refuses(&format!("{reader} {}", (number + 1) % WRITERS.len()), "found a");
        let mut bytes = fs::read(folder.path(&number.to_string())).unwrap();
        let (middle, command) = (bytes.len() / 2, format!("{reader} bad"));
        folder.write("bad", &bytes[..middle]);
        folder.refuses(&command, &format!("has {middle} of its"));
        bytes[middle] ^= 1;
        for (content, reason) in [(&bytes[..], "damaged"), (&bytes[..20], "bad"), (b"", "bad")] {
            folder.write("bad", content);
            folder.refuses(&command, reason);
        }
    }
}

#[test]
fn a_model_for_another_grammar_is_refused() {
    let model = std::path::absolute("../locute/models/english.model").unwrap();
    let folder = Folder::of_samples();
    symlink(model, folder.path("english.model")).unwrap();
    for command in [PARSE, "generate -g grammar/config.tdl meanings.mrs"] {
        folder.refuses(&format!("{command} --model english.model"), "was trained for");
    }
}

#[test]
fn runs_share_a_cache_that_may_be_damaged_or_full() {
    let folder = Folder::of_samples();
    let mut outputs = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| folder.output(PARSE))).map(|run| run.join().unwrap())
    })
    .to_vec();
    let images = Vec::from_iter(folder.path("cache").read_dir().unwrap());
    let [Ok(image)] = &images[..] else { panic!("the cache holds {images:?}") };
    let whole = fs::read(image.path()).unwrap();
    fs::write(image.path(), &whole[..whole.len() / 2]).unwrap();
    folder.command_after(FULL, PARSE).assert().success().stdout(outputs[0].clone());
    outputs.push(folder.output(PARSE));
    assert_eq!(fs::read(image.path()).unwrap(), whole);
    outputs.dedup();
    assert_eq!(outputs.len(), 1);
}

#[test]
fn a_changed_or_added_grammar_file_is_never_served_stale() {
    let folder = Folder::of_samples();
    let generate = "generate -g grammar/config.tdl meanings.mrs";
    assert!(folder.output(generate).contains("naît"));
    // The same length and time, so that only the content tells.
    let (name, path) = ("grammar/irregular.tab", folder.path("grammar/irregular.tab"));
    let time = path.metadata().unwrap().modified().unwrap();
    folder.write(name, folder.read(name).replace("naît ", "paît "));
    fs::File::open(path).unwrap().set_modified(time).unwrap();
    assert!(folder.output(generate).contains("paît"));

    folder.append("grammar/config.tdl", "maxent-model := \"later.mem\".");
    let info = "info grammar/config.tdl";
    assert!(!folder.output(info).contains("weights"));
    folder.write("grammar/later.mem", folder.read("model.mem"));
    assert!(folder.output(info).contains("weights"));
}

#[test]
fn a_killed_treebank_is_not_trained_on_and_resumes() {
    let folder = Folder::with(&[]);
    let profile = std::path::absolute("../locute/english/corpus/profile").unwrap();
    symlink(profile, folder.path("profile")).unwrap();
    let build = "treebank profile#dev -o treebank";
    folder.command_after(KILLED, build).assert().interrupted();
    folder.output(build);
    let lists = || {
        folder.output("export treebank -o lists.jsonl");
        folder.read("lists.jsonl")
    };
    let whole = lists();
    folder.command_after(KILLED, build).assert().interrupted();
    folder.refuses("train treebank -o model", "did not finish");
    folder.output(build);
    assert_eq!(lists(), whole);
}
