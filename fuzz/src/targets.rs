//! Each target reads its input with kindred parsers, and then uses whatever they accept.

use std::error::Error;
use std::io::{self, Cursor};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use locute::chart::Replayer;
use locute::dependency::{self, Columns, PhraseKinds, Realizer, TreeReader, Treebank};
use locute::metrics::judge::{Answers, Report, Study};
use locute::metrics::{Metric, read_aligned};
use locute::mrs::{Format, Mrs, Reader};
use locute::rank::{self, experiment::Plan, formats};
use locute::service::{Options, Resources, Service, Task};
use locute::treebank::Equivalences;
use locute::tsdb::{Derivation, Profile};
use locute::{Features, Generator, Parser, Search, Transferer, lm, shard};

use crate::folder::Folder;
use crate::{ace, http};

fn brief() -> Search {
    let time = Some(Duration::from_millis(50));
    Search { results: 2, time, bytes: 64 << 20, ..Search::default() }
}

/// The eight formats of meanings, and the stream that holds them, also as ACE cuts it.
pub fn meanings(input: &[u8]) {
    ace::sentences(input).for_each(drop);
    ace::meanings(input).for_each(drop);
    for mrs in Reader::new(input).flatten() {
        mrs.check();
        assert!(mrs.scrambled(1).isomorphic(&mrs));
        for text in Format::ALL.iter().flat_map(|format| format.write(&mrs)) {
            Reader::new(text.as_bytes()).for_each(drop);
        }
    }
}

/// `config.tdl`, TDL, VPM, SEM-I, REPP and irregular forms.
pub fn grammars(input: &[u8]) {
    let folder = Folder::unpack(input);
    let Ok(grammar) = locute::compile_grammar(&folder.path("config.tdl")).map(Arc::new) else {
        return;
    };
    let meaning = "[ TOP: h0 INDEX: e2 [ e TENSE: present ] RELS: < [ _zoé_n LBL: h3 ARG0: x4 ]
        [ _rêver_v LBL: h1 ARG0: e2 ARG1: x4 ] > HCONS: < h0 qeq h1 > ]";
    let meaning: Mrs = meaning.parse().unwrap();
    if let Ok(transferer) = Transferer::new(grammar.clone(), None) {
        transferer.session().transfer(&meaning, &brief());
    }
    Parser::new(grammar.clone(), None).unwrap().session().parse("Zoé <b> rêve!", &brief());
    Generator::new(grammar, None).unwrap().session().generate(&meaning, &brief());
}

/// Sentences, YY tokens, derivations, meanings and HTTP requests, given to the built-in grammar.
pub fn engine(input: &[u8]) {
    static GENERATOR: LazyLock<Generator> = LazyLock::new(Generator::english);
    static PARSER: LazyLock<Parser> = LazyLock::new(Parser::english);
    let text = String::from_utf8_lossy(input);
    if text.starts_with("POST") {
        serve(input);
    } else if let Ok(derivation) = text.parse::<Derivation>() {
        derivation.to_string();
        Replayer::new(PARSER.grammar()).replay(&derivation).ok();
    } else if text.starts_with('(') {
        PARSER.session().search_yy(&text, &brief());
    } else if let Some(Ok(mrs)) = Reader::new(input).next() {
        GENERATOR.session().generate(&mrs, &brief());
    } else {
        locute::plain_text(&text);
        PARSER.session().parse(&text, &brief());
    }
}

fn serve(mut input: &[u8]) -> Option<()> {
    static SERVICE: LazyLock<Service> =
        LazyLock::new(|| Service::start(Resources::default(), 1, 1));
    let request = http::Request::read(&mut input)?.ok()?;
    request.check_origin(&[]).ok()?;
    request.body_length().ok()?;
    let task = Task::named(request.path.strip_prefix("/api/")?)?;
    let mut call: serde_json::Map<_, _> = serde_json::from_slice(input).ok()?;
    let inputs = serde_json::from_value(call.remove("inputs")?).ok()?;
    let mut options: Options = serde_json::from_value(call.remove("options")?).ok()?;
    // As the server does, though lower.
    options.timeout = Some(options.timeout.unwrap_or(f64::MAX).min(0.05));
    options.max_memory = Some(options.max_memory.unwrap_or(usize::MAX).min(64));
    options.n = Some(options.n.unwrap_or(1).min(5));
    let batch = SERVICE.submit(task, options, inputs).ok()?;
    for answer in batch.finish(|| Ok::<_, ()>(())).ok()? {
        serde_json::from_str::<serde_json::Value>(&answer).unwrap();
    }
    Some(())
}

/// CoNLL-U as input and as a treebank.
pub fn trees(input: &[u8]) {
    static REALIZER: LazyLock<Realizer> = LazyLock::new(|| dependency::english().unwrap());
    let reader = || TreeReader::new("input", Cursor::new(input.to_vec()));
    let mut treebank = Treebank::default();
    treebank.add(reader()).unwrap();
    for sentence in treebank.sentences() {
        sentence.to_conllu(&[]);
        sentence.with_hints().tree.scrambled(Columns::SharedTask, 1);
    }
    if let Some(tree) = reader().flatten().next() {
        REALIZER.best(&tree).text();
    }
}

/// TADM events, SVMlight data, JSON Lines, Moses lists, `.mem` models, experiment files, and lists
/// of templates and of equivalent names.
pub fn lists(input: &[u8]) {
    let folder = Folder::unpack(&[b"file\n", input].concat());
    let path = folder.path("file");
    if let Ok(lists) = formats::read(&[&path]) {
        formats::json_lines(&lists);
    }
    rank::Model::open(&path).ok();
    Plan::open(&path).ok();
    let text = String::from_utf8_lossy(input);
    text.parse::<Features>().ok();
    Equivalences::parse(&text);
}

/// Profiles, ARPA files, kinds of phrase, shards, judges' answers, and plain text for language models
/// and measures.
pub fn tables(input: &[u8]) {
    let folder = Folder::unpack(input);
    if let Ok(items) = Profile::open(folder.path("")).and_then(|profile| profile.gold_items()) {
        items.iter().for_each(|item| drop(item.derivation.parse::<Derivation>()));
    }
    if let Ok(model) = lm::Model::open(&folder.path("model.arpa")) {
        model.score("Zoé rêve de thé à Paris.");
        model.unpack();
    }
    PhraseKinds::open(&folder.path("phrase-kinds.txt")).ok();
    let shards = [folder.path("1.shard"), folder.path("2.shard")];
    shard::merge_answers::<Box<dyn Error>>(&shards, &mut io::sink()).ok();
    if let Ok(study) = Study::read_key(&folder.path("form.key.json")) {
        let read = |name| Answers::read(&folder.path(name), &study);
        let answers = Vec::from_iter(["ann.json", "bob.json"].into_iter().flat_map(read));
        Report::new(&study, &answers).map(|report| report.to_string()).ok();
    }
    if let Ok(files) = read_aligned(&[folder.path("text.txt"), folder.path("references.txt")]) {
        for (text, reference) in files[0].iter().zip(&files[1]) {
            lm::Tokenization::Normalized.tokens(text);
            for metric in Metric::ALL {
                assert!(metric.sentence(text, reference).is_finite(), "{metric}");
            }
        }
    }
}
