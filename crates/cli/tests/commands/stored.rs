//! The files that earlier versions wrote still open, and mean what they did.

use std::path::Path;

use serde_json::{Value, json};

use crate::folder::Folder;

const SENTENCES: &str = "Zoé rêve\nZoé naît\nZoé chante\n";
const TREES: &str = "Zoé rêve du thé.\nCafés closed.\n";

/// A command on the files of `stored/make.sh`, and a part of what it prints.
const USES: &[(&str, &str)] = &[
    ("parse -g grammar.image sentences.txt", "_naître_v<4:8>"),
    ("generate -g grammar.image -m generation.model meanings.mrs", SENTENCES),
    ("generate -g grammar.image -m generation.model --ban rêver meanings.mrs", "Zoé médite\n"),
    ("generate -g grammar.image -m network.model meanings.mrs", SENTENCES),
    ("merge answers.shard", SENTENCES),
    ("evaluate --model generation.model treebank", "100.00"),
    ("treebank -g grammar.image -o treebank", "3 as the original; 2 offer a choice"),
    (
        "paraphrase -g grammar.image --reranker paraphrase.model --allow-same sentences.txt",
        SENTENCES,
    ),
    ("lm score text.lm references.txt", "-4.682"),
    ("realize --model trees.model trees.conllu", TREES),
    ("realize --model baseline.model trees.conllu", "Cafés closed"),
    ("train candidates.lists -o out", "2 items with 4 candidates; 3 features"),
    ("evaluate --model kernel.model numeric.events", "100.00"),
    ("experiment experiment.toml -o experiment", " 100.00  100.00         3  MaxEnt"),
    ("judge report form.key.json answers.json", "references.txt"),
];

#[test]
fn each_versions_files_are_still_used() {
    let entries = Path::new("tests/stored").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let versions = Vec::from_iter(entries.filter(|path| path.is_dir()));
    assert!(!versions.is_empty());
    for version in versions {
        let folder = Folder::of_samples();
        folder.add(&version);
        let key: Value = serde_json::from_str(&folder.read("form.key.json")).unwrap();
        let ranks = [[1, 2]; 3];
        let answers = json!({"version": 1, "study": key["id"], "judge": "A", "ranks": ranks});
        folder.write("answers.json", answers.to_string());
        for (command, expected) in USES {
            let output = folder.command(command).assert().success().get_output().clone();
            let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            assert!(printed.contains(expected), "{}: {command}: {printed}", version.display());
        }
    }
}
