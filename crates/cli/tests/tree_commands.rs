//! `realize`, `scramble`, and the CoNLL-U side of `train` and `evaluate`.

use assert_cmd::Command;
use tempfile::TempDir;

const SENTENCE: &str = "# text = Dogs bark.
1\tDogs\tdog\tNOUN\tNNS\tNumber=Plur\t2\tnsubj\t_\t_
2\tbark\tbark\tVERB\tVBP\tMood=Ind|Tense=Pres|VerbForm=Fin\t0\troot\t_\tSpaceAfter=No
3\t.\t.\tPUNCT\t.\t_\t2\tpunct\t_\t_

";

/// The exit status, the output and the messages of a command run in `folder`.
fn locute(folder: &TempDir, arguments: &str, input: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_locute"));
    let output =
        command.current_dir(folder).args(arguments.split(' ')).write_stdin(input).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn trained() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("treebank"), SENTENCE.repeat(10)).unwrap();
    assert_eq!(locute(&folder, "train treebank -o model", "").0, 0);
    folder
}

#[test]
fn a_scrambled_treebank_is_realized_again() {
    let folder = trained();
    let (_, trees, _) = locute(&folder, "scramble --hints --references references", SENTENCE);
    assert!(trees.contains("lin=+1") && !trees.contains("Dogs") && !trees.contains("SpaceAfter"));
    assert_eq!(std::fs::read_to_string(folder.path().join("references")).unwrap(), "Dogs bark .\n");
    assert_eq!(locute(&folder, "realize --model model", &trees).1, "Dogs bark.\n");
    assert_eq!(locute(&folder, "realize --model model --tokens", &trees).1, "Dogs bark .\n");
    assert!(locute(&folder, "realize --model model --format conllu", &trees).1.ends_with(SENTENCE));
    assert_eq!(locute(&folder, "realize --model model -n 2", &trees).1.lines().count(), 3);
    let figures = locute(&folder, "evaluate --model model treebank --format json", "").1;
    assert!(figures.contains("\"exact_match\":100.0"), "{figures}");
}

#[test]
fn a_bad_tree_keeps_its_place_in_the_output() {
    let (folder, input) = (trained(), format!("{SENTENCE}1\tbroken\n\n{SENTENCE}"));
    let (status, output, messages) = locute(&folder, "realize --model model -j 3", &input);
    assert_eq!((status, output.as_str()), (1, "Dogs bark.\n\nDogs bark.\n"));
    assert!(messages.contains("-:6: expected 10 columns"), "{messages}");
    let output = locute(&folder, "realize --model model --format json", &input).1;
    let objects: Vec<serde_json::Value> =
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((&objects[1]["id"], &objects[1]["status"]), (&2.into(), &"invalid".into()));
    assert_eq!(objects[2]["results"][0]["surface"], "Dogs bark.");
}

#[test]
fn what_cannot_run_is_refused() {
    let folder = trained();
    for (arguments, expected) in [
        ("train treebank -o treebank", "treebank"),
        ("scramble treebank --references treebank", "treebank"),
        ("train treebank -o other --variance 3", "do not apply to CoNLL-U"),
        ("train treebank model -o other", "treebank is CoNLL-U, but model is not"),
        ("realize --model treebank", "not a Locute tree realizer"),
        ("realize --model model missing", "missing"),
    ] {
        let (status, _, messages) = locute(&folder, arguments, "");
        assert!(status == 2 && messages.contains(expected), "{arguments}: {messages}");
    }
    assert_eq!(
        std::fs::read_to_string(folder.path().join("treebank")).unwrap(),
        SENTENCE.repeat(10)
    );
}

/// Also fails when a feature changes and the model is not trained again.
#[test]
fn the_built_in_model_writes_english() {
    let rows = [
        ". . PUNCT . _ 4 punct",
        "_ a DET DT Definite=Ind|PronType=Art 6 det",
        "_ child NOUN NNS Number=Plur 4 nsubj",
        "_ eat VERB VBD Mood=Ind|Tense=Past|VerbForm=Fin 0 root",
        "_ the DET DT Definite=Def|PronType=Art 3 det",
        "_ apple NOUN NN Number=Sing 4 obj",
        "_ enormous ADJ JJ Degree=Pos 6 amod",
    ];
    let row = |(id, row): (u8, &str)| format!("{id} {row} _ _\n").replace(' ', "\t");
    let input: String = (1..).zip(rows).map(row).collect();
    let output = locute(&tempfile::tempdir().unwrap(), "realize", &input).1;
    assert_eq!(output, "The children ate an enormous apple.\n");
}
