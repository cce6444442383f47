use std::cell::Cell;
use std::path::Path;

use locute_rank::experiment::{Plan, Report};

use crate::{lists_of, sample};

const PLAN: &str = r#"
title = "<b>"
data = ["treebank"]
folds = 4
run-folds = 3

[[ranker]]
name = "random"
learner = "none"

[[ranker]]
name = "one feature"
learner = "none"
base = "f 0"

[[ranker]]
name = "MaxEnt"
grid.variance = [0.5, 2]
ablate = ["f 0"]

[[ranker]]
name = "SVM"
learner = "svm"
curve = [0.1, 1]
"#;

/// The report, and how many rankers it had to train.
fn run(folder: &Path, plan: &str) -> Result<(Report, usize), String> {
    let (path, fresh) = (folder.join("plan.toml"), Cell::new(0));
    std::fs::write(&path, plan).unwrap();
    let report = Plan::open(&path).and_then(|plan| {
        plan.run(&folder.join("out"), |progress| {
            fresh.set(fresh.get() + usize::from(!progress.reused))
        })
    });
    Ok((report.map_err(|error| error.to_string())?, fresh.get()))
}

fn with_treebank() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let treebank = folder.path().join("treebank");
    std::fs::create_dir(&treebank).unwrap();
    lists_of(&sample(60, 1)).save(&treebank.join("a")).unwrap();
    lists_of(&sample(60, 2)).save(&treebank.join("b")).unwrap();
    std::fs::write(treebank.join("notes.txt"), "not a store").unwrap();
    folder
}

#[test]
fn an_experiment_expands_reports_and_resumes() {
    let folder = with_treebank();
    let file = |name| std::fs::read_to_string(folder.path().join("out").join(name)).unwrap();
    let (report, fresh) = run(folder.path(), PLAN).unwrap();
    assert_eq!((report.rankers.len(), fresh), (8, 8));
    let total =
        |name: &str| &report.rankers.iter().find(|row| row.name == name).unwrap().figures.total;
    let exact = |name| total(name).exact_match;
    assert_eq!(total("random").items, 90);
    assert!((exact("random") - total("random").random).abs() < 1e-9);
    assert!(exact("random") < exact("one feature"));
    assert!(exact("MaxEnt, variance 2 without f 0") < exact("MaxEnt, variance 2"));
    assert!(exact("SVM, 10% of the items") < exact("SVM, 100% of the items"));
    let (page, json) = (file("report.html"), file("report.json"));
    assert!(page.contains("<h1>&lt;b&gt;</h1>") && page.matches("<svg").count() == 2);

    assert_eq!(run(folder.path(), PLAN).unwrap().1, 0);
    assert_eq!(file("report.json"), json);
    assert_eq!(run(folder.path(), &PLAN.replace("0.5, 2", "0.5, 2, 8")).unwrap().1, 2);
    lists_of(&sample(60, 3)).save(&folder.path().join("treebank/b")).unwrap();
    assert_eq!(run(folder.path(), PLAN).unwrap().1, 8);
}

#[test]
fn mistakes_in_a_plan_are_named() {
    let folder = with_treebank();
    for (right, wrong, message) in [
        ("folds = 4", "fold = 4", "plan.toml:4: unknown field `fold`"),
        ("grid.variance", "grid.varience", "plan.toml:16: unknown field `varience`"),
        ("learner = \"svm\"", "kernel = \"rbf\"", "plan.toml:21: a kernel needs"),
        ("\"SVM\"\nlearner = \"svm\"\ncurve = [0.1, 1]", "\"random\"", "two rankers are called"),
        ("base = \"f 0\"", "base = \"lm\"", "ranker `one feature`: no feature"),
        ("folds = 4", "folds = 400", "cannot make 400 folds"),
    ] {
        let error = run(folder.path(), &PLAN.replacen(right, wrong, 1)).err().unwrap();
        assert!(error.contains(message), "{error}");
    }
}
