//! Input far past each limit of `docs/limits.md` is refused, within a cap on memory and time.

use std::time::Instant;

use crate::folder::Folder;

/// Kilobytes of writable memory, and seconds of processor time.
const CAPS: &str = "ulimit -d 1000000; ulimit -t 20; export RAYON_NUM_THREADS=2";
const MANY: usize = 100_000;
const PARSE: &str = "parse -j 1 -g grammar/config.tdl sentences.txt";

#[track_caller]
fn is_refused(folder: &Folder, command: &str, reason: &str) {
    let start = Instant::now();
    let output = folder.command_after(CAPS, command).output().unwrap();
    // For the table in the docs.
    println!("{:.3} s  {reason}", start.elapsed().as_secs_f64());
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(1 | 2)), "{command}: {}", output.status);
    assert!(message.contains(reason), "{command}: no `{reason}` in {message:.500}");
    assert!(message.lines().all(|line| line.len() < 500), "{command}: {message:.500}");
}

/// Adds `text` to the sample called `name`.
#[track_caller]
fn refuses(command: &str, name: &str, text: &str, reason: &str) {
    let folder = Folder::of_samples();
    folder.append(name, text);
    is_refused(&folder, command, reason);
}

fn numbered(count: usize, piece: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|number| piece(number, number + 1)).collect()
}

#[test]
fn an_endless_line() {
    let folder = Folder::of_samples();
    for command in ["parse -j 1", "realize -j 1", "train -o out", "lm train -o out", "experiment"] {
        is_refused(&folder, &format!("{command} /dev/zero"), "a line is longer than 256 MiB");
    }
}

#[test]
fn meanings() {
    let convert = |text: String, reason| refuses("convert f", "f", &text, reason);
    for opening in ["[", "{", "(a / b :ARG1-EQ ", "<mrs>"] {
        convert(opening.repeat(MANY / 2), "more than 256 deep");
    }
    convert(format!("<mrs>{}</mrs>", "<a b='/>'>".repeat(MANY)), "expected 'a' tag");
    convert(format!("{{\"nodes\":{}", "[".repeat(MANY)), "recursion limit");
    convert(format!("[ TOP: {}", "h".repeat(2 << 20)), "longer than 1048576 bytes");
    let relations =
        |count| format!("[ RELS: < {} > ]", "[ _big_a LBL: h1 ARG0: e2 ]".repeat(count));
    convert(relations(10_000), "more than 1000 relations");
    refuses("generate -j 1 f", "f", &relations(1000), "the limit is 256");
    let roles = numbered(1000, |role, _| format!("ARG{role}: x1 "));
    convert(format!("[ RELS: < [ a LBL: h1 {roles}] > ]"), "more than 64 roles");
    convert(format!("dmrs {{ 1 [a]; {} }}", "1:A/EQ -> 1;".repeat(10_000)), "more than 4000 links");
}

#[test]
fn sentences_and_trees() {
    refuses("parse -j 1 f", "f", &"dog ".repeat(MANY), "more than 4000 characters");
    refuses("parse -j 1 f", "f", &"dog ".repeat(900), "the limit is 256");
    let chain =
        |words| numbered(words, |id, _| format!("{id}\t_\ta\tX\t_\t_\t{}\tdep\t_\t_\n", id - 1));
    refuses("realize -j 1 f", "f", &chain(10_000), "more than 5000 words");
    refuses("realize -j 1 f", "f", &chain(10 * MANY), "longer than 16 MiB");
    let score = "score --metric ter --reference f f";
    refuses(score, "f", &"a ".repeat(10 * MANY), "longer than 1048576 bytes");
}

#[test]
fn lists_and_profiles() {
    let brackets = "[".repeat(MANY);
    refuses("train f -o out", "f", &format!("{{\"id\":{brackets}"), "recursion limit");
    refuses("experiment f", "f", &format!("a = {brackets}"), "recursion depth");
    refuses("rerank f", "f", "999999999 ||| a ||| 1", "numbered up to");
    let row = format!("1@-1@{}@[ ]\n", "(1 a 0 0 1 ".repeat(MANY));
    let folder = Folder::of_samples();
    folder.write("profile/result", row.replace("@-1@", "@0@"));
    is_refused(&folder, "replay -j 1 -g grammar/config.tdl profile", "at most 500 levels");
    refuses("convert own", "own/virtual", "own", "more than 8 deep");
    refuses("convert all", "all/virtual", &"profile\n".repeat(MANY), "more than 10000 profiles");
}

#[test]
fn grammars() {
    let types = |text: String, reason| refuses(PARSE, "grammar/types.tdl", &text, reason);
    types(format!("a := {}", "[ A ".repeat(MANY)), "more than 200 levels");
    types(format!("a := [ {}A n ].", "A.".repeat(MANY)), "longer than 1000");
    types(format!("a := [ A < {}n > ].", "n, ".repeat(MANY)), "longer than 1000");
    types(":include \"types\".".into(), "includes are 64 deep");
    let parents =
        |child| numbered(24, |n, _| if n == child { "".into() } else { format!("a{n} & ") });
    let crown = numbered(24, |n, _| format!("a{n} := *top*. b{n} := {}*top*.\n", parents(n)));
    types(crown, "more than 131072 types");

    let chain = numbered(MANY, |parent, child| format!("a{child} < a{parent}.\n"));
    refuses(PARSE, "grammar/predicates.smi", &chain, "more than 1000 ancestors");
    refuses(PARSE, "grammar/main.smi", "include: main", "more than 32 deep");
    refuses(PARSE, "grammar/main.rpp", "<main.rpp", "leads back to itself");
    refuses(PARSE, "grammar/main.rpp", "#2\n!(.+)\t\\1\\1\n#\n>2", "keep lengthening");
    let calls = numbered(MANY, |inner, outer| format!("#{outer}\n>{inner}\n>{inner}\n#\n"));
    refuses(PARSE, "grammar/main.rpp", &format!("{calls}>{MANY}"), "after 1000 rounds");
}

#[test]
fn grammars_that_would_fill_the_memory_or_the_stack() {
    let types = |text: String, reason| refuses(PARSE, "grammar/types.tdl", &text, reason);
    // Each type has two copies of the one before.
    let doubling = |count| {
        let step = |old, new| {
            format!("t{new} := two & [ L t{old} & [ L *top* ], R t{old} & [ L *top* ] ].\n")
        };
        format!("two := *top* & [ L *top*, R *top* ]. t1 := two. {}", numbered(count, step))
    };
    types(doubling(40), "the structure takes more than 16 MiB");
    let heirs = numbered(1000, |n, _| format!("heir{n} := t18.\n"));
    types(doubling(17) + &heirs, "structures take more than 256 MiB");
    let path = "L.".repeat(900);
    let deep =
        numbered(250, |old, new| format!("t{new} := two & [ {path}L t{old} & [ L *top* ] ]."));
    types(doubling(0) + &deep, "more than 4096 deep");
    let chain = numbered(MANY, |parent, child| format!("t{child} := t{parent}.\n"));
    types(format!("t1 := *top*. {chain}"), "more than 256 MiB of type hierarchy");
    let values = numbered(20_000, |old, new| format!("t{new} := *top* & [ F{new} t{old} ].\n"));
    types(format!("t1 := *top*. {values}"), "features times different sets of them");

    let folder = Folder::of_samples();
    folder.write("grammar/more.tdl", "a := *top*.\n".repeat(MANY / 10));
    folder.append("grammar/types.tdl", &":include \"more\".\n".repeat(9000));
    is_refused(&folder, PARSE, "more than 16 MiB of text is read again");
}

#[test]
fn files_that_each_include_the_next_twice() {
    for (first, extension, [before, after], reason) in [
        ("types", "tdl", [":include \"", "\"."], "more than 10000 files"),
        ("main", "smi", ["include: ", "\n"], "more than 1000 files"),
    ] {
        let folder = Folder::of_samples();
        let mut name = first.to_owned();
        for next in 0..30 {
            let includes = format!("{before}{next}{after}").repeat(2);
            folder.append(&format!("grammar/{name}.{extension}"), &includes);
            name = next.to_string();
        }
        folder.write(&format!("grammar/{name}.{extension}"), "");
        is_refused(&folder, PARSE, reason);
    }
}

#[test]
fn warnings_are_cut_short() {
    let folder = Folder::of_samples();
    folder.append("grammar/types.tdl", &"a := *top*.\n".repeat(MANY));
    let outcome =
        folder.command_after(CAPS, "compile grammar/config.tdl -o out").assert().success();
    let message = String::from_utf8_lossy(&outcome.get_output().stderr);
    assert_eq!(message.matches("warning: ").count(), 1001);
}
