//! The commands that train, evaluate, export and rerank.

use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;

/// The exit status, standard output and standard error.
fn locute(folder: &Path, arguments: &str) -> (i32, String, String) {
    let output =
        cargo_bin_cmd!("locute").current_dir(folder).args(arguments.split(' ')).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, err)
}

#[test]
fn a_trained_model_is_evaluated_and_exported() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments| locute(folder.path(), arguments);
    let item = r#"{"reference": "Dogs bark.", "candidates": [{"text": "Bark dogs.", "features": {"1 (0) s vp np": 1}},
        {"text": "Dogs bark.", "features": {"1 (0) s np vp": 1, "lm": -2}}]}"#;
    std::fs::write(folder.path().join("data"), item.replace('\n', "")).unwrap();
    assert_eq!(run("train data -o model").0, 0);
    assert!(run("export model -o model.mem").2.contains("left out 1 features of template lm"));
    for command in [
        "evaluate --model model data --format json",
        "evaluate --model model.mem data --format json",
    ] {
        let figures: serde_json::Value = serde_json::from_str(&run(command).1).unwrap();
        assert_eq!(
            (figures["exact_match"].as_f64(), figures["random"].as_f64()),
            (Some(100.0), Some(50.0))
        );
    }
    for command in ["train data -o ./data", "export data -o data --format jsonl"] {
        let (status, _, message) = run(command);
        assert!(status == 2 && message.contains("this is an input"), "{message}");
    }
}

#[test]
fn reranked_sentences_stay_in_line_with_their_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments| locute(folder.path(), arguments);
    let list = |id| {
        format!("{id} ||| no ||| lm= -9 ||| 1\n{id} ||| this is sentence {id} ||| lm= -2 ||| 0\n")
    };
    std::fs::write(folder.path().join("lists"), [0, 1, 3].map(list).concat()).unwrap();
    let references = [0, 1, 2, 3].map(|id| format!("This is sentence {id}\n")).concat();
    std::fs::write(folder.path().join("references"), references).unwrap();
    let expected = "this is sentence 0\nthis is sentence 1\n\nthis is sentence 3\n";
    let (status, out, figures) = run("rerank lists -r references --lowercase --folds 3 -o model");
    assert_eq!((status, &*out), (1, expected));
    assert!(
        figures.contains("reranked      100.0000") && figures.contains("choice    0.0000"),
        "{figures}"
    );
    assert_eq!(run("rerank lists --model model").1, expected);
    assert_eq!(run("rerank lists").0, 2);
}
