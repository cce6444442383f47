//! `locute score`, `locute lm` and `locute judge`.

use serde_json::{Value, json};

use crate::folder::Folder;

#[test]
fn score_reads_files_as_people_save_them() {
    let folder = Folder::with(&[
        ("ref", "a b\nc d\ne f\ng h\n"),
        (
            "sr",
            "#sent_id = 1\n#text = a b\n\n#sent_id = 2\n#text = c d\n\n# text = e f\n# text = g h",
        ),
        ("hyp", "\u{feff}a b\r\n\r\nE f\r\ng h\r\n\r\n"),
        ("short", "a b\n"),
    ]);
    assert_eq!(folder.output("score --metric exact-match --reference ref hyp"), "0.5000\n");
    assert_eq!(folder.output("score -m exact -r sr --lowercase hyp"), "0.7500\n");
    folder
        .command("score -m ter -r ref")
        .write_stdin(folder.read("hyp"))
        .assert()
        .stdout("25.0000\n");
    let comparison: Value =
        serde_json::from_str(&folder.output("score -m ter -r ref sr hyp --format json")).unwrap();
    assert_eq!((&comparison["scores"], &comparison["wins"]), (&json!([0.0, 25.0]), &json!([1, 0])));
    folder.refuses("score -r ref short", "short: has 1 line(s), but ref has 4");
    folder.refuses("score -m rouge -r ref hyp", "there are bleu, ");
}

#[test]
fn lm_commands_agree_with_each_other() {
    let folder = Folder::with(&[
        ("text", "The dog barks.\nThe cat sleeps.\n"),
        ("saved", "\u{feff}The dog barks.\r\n\r\nThe cat sleeps."),
        ("test", "The dog sleeps.\n\nthe dog sleeps .\n"),
        ("empty", "\n"),
    ]);
    folder.output("lm train text -o a.arpa --order 3");
    folder.output("lm train saved -o b.lm --order 3");
    folder.output("lm convert b.lm -o b.arpa");
    assert_eq!(folder.read("a.arpa"), folder.read("b.arpa"));
    let scores = folder.output("lm score b.lm test");
    assert_eq!(scores, folder.output("lm score a.arpa test"));
    let [raw, _, normalized] = scores.lines().collect::<Vec<_>>()[..] else { panic!("{scores}") };
    assert_eq!(raw, normalized);
    assert!(!folder.output("lm score b.lm test --pretokenized").starts_with(raw));

    folder.output("lm interpolate a.arpa b.lm --tune test -o mixed.lm");
    let perplexity = |model| folder.output(&format!("lm score {model} test --perplexity"));
    assert_eq!(perplexity("mixed.lm")[..5], perplexity("b.lm")[..5]);

    folder.refuses("lm train text -o ./text", "this is an input");
    folder.refuses("lm train empty -o c.lm", "no sentence");
    folder.refuses("lm train text -o c.lm --order 0", "at least 1");
    folder.refuses("lm score text test", "not a language model");
}

#[test]
fn judges_answers_are_traced_back_to_the_systems() {
    let folder = Folder::with(&[
        ("alpha", "good <b>1\nsame\ngood 3\ngood 4\n"),
        ("beta", "poor 1\nsame\npoor 3\n\n"),
        ("gold", "good <b>1\nother\nfine 3\nfine 4\n"),
    ]);
    folder.output("judge form alpha beta --reference gold -o form.html");
    let form = folder.read("form.html");
    assert!(
        form.contains("good &lt;b&gt;1") && !form.contains("alpha") && !form.contains("good 4")
    );

    // Made-up judges, who rank by the first word.
    let key: Value = serde_json::from_str(&folder.read("form.key.json")).unwrap();
    for (judge, order) in [("x", ["good", "fine", "poor"]), ("y", ["fine", "good", "poor"])] {
        let ranks =
            key["questions"].as_array().unwrap().iter().map(|question| {
                let sentences = question["sentences"].as_array().unwrap();
                let place = |text: &Value| {
                    order.iter().position(|word| text.as_str().unwrap().starts_with(word))
                };
                Vec::from_iter(sentences.iter().map(|own| {
                    1 + sentences.iter().filter(|other| place(other) < place(own)).count()
                }))
            });
        let answers = json!({"version": 1, "study": key["id"], "judge": judge, "ranks": Vec::from_iter(ranks)});
        folder.write(judge, answers.to_string());
    }
    let report: Value =
        serde_json::from_str(&folder.output("judge report form.key.json x y --format json"))
            .unwrap();
    assert_eq!(
        report["standings"][0],
        json!({"system": "alpha", "mean_rank": 1.25, "first": 0.75})
    );
    assert_eq!(report["standings"][2], json!({"system": "beta", "mean_rank": 3.0, "first": 0.0}));
    assert_eq!(report["pairs"][1]["wins"], json!([2, 0]));
    assert_eq!(report["agreement"], 0.75);

    folder.refuses("judge report form.key.json x x", "two files");
    folder.refuses("judge report form.key.json alpha", "alpha: not a judge's answers");
    folder.refuses("judge form alpha beta -o form.html", "the key of another form");
    folder.output("judge form alpha beta -o other.html");
    folder.refuses("judge report other.key.json x", "another form");
}
