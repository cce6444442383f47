//! One thread of a service.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use locute_dependency::{MAX_REALIZATIONS, Request, TreeReader};
use locute_mrs::{Mrs, Reader};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::queue::{Job, Queue};
use super::resources::Loaded;
use super::{Task, details};
use crate::paraphrase::{ParaphraseSession, Wish};
use crate::{
    Answer, ParseSession, Session, Status, TransferSession, draw, reading_json, realization_json,
};

const PREPARED: &str = "a job is queued only when what it needs is open";

/// What goes beside an answer's usual fields.
type Extras = Map<String, Value>;

#[derive(Serialize)]
struct Reply {
    id: usize,
    #[serde(flatten)]
    answer: Answer<Value>,
    #[serde(flatten)]
    extras: Extras,
}

struct Worker<'l> {
    loaded: &'l Loaded,
    generator: Option<Session<'l>>,
    parser: Option<ParseSession<'l>>,
    paraphraser: Option<ParaphraseSession<'l>>,
    transferer: Option<TransferSession<'l>>,
}

pub(super) fn serve(loaded: &Loaded, queue: &Queue) {
    let fresh =
        || Worker { loaded, generator: None, parser: None, paraphraser: None, transferer: None };
    let mut worker = fresh();
    while let Some((job, index)) = queue.next() {
        let mut extras = Extras::new();
        let work = || worker.answer(&job, &job.inputs[index], &mut extras);
        let mut answer = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(answer) => answer.unwrap_or_else(|why| Answer::without_result(Status::Invalid, why)),
            Err(_) => {
                worker = fresh();
                Answer::internal_error()
            }
        };
        if job.options.details {
            details::add_to_all(&mut answer.results);
        }
        let reply = serde_json::to_string(&Reply { id: index + 1, answer, extras });
        job.answer(index, reply.expect("a reply is plain data"));
    }
}

/// The one thing that an input holds.
fn only<T, E: ToString>(
    mut items: impl Iterator<Item = Result<T, E>>,
    name: &str,
) -> Result<T, String> {
    let first = items.next().ok_or(format!("the input holds no {name}"))?;
    let first = first.map_err(|error| error.to_string())?;
    match items.next() {
        None => Ok(first),
        Some(Ok(_)) => Err(format!("the input holds more than one {name}")),
        Some(Err(error)) => Err(error.to_string()),
    }
}

fn meaning(job: &Job, input: &str, extras: &mut Extras) -> Result<Mrs, String> {
    let mrs = only(Reader::new(input.as_bytes()), "meaning")?;
    extras.extend(job.options.details.then(|| ("graph".to_owned(), draw::meaning(&mrs).into())));
    Ok(mrs)
}

impl Worker<'_> {
    /// Fails if the input is unreadable.
    fn answer(
        &mut self,
        job: &Job,
        input: &str,
        extras: &mut Extras,
    ) -> Result<Answer<Value>, String> {
        match job.task {
            Task::Generate => Ok(self.generate(job, &meaning(job, input, extras)?, extras)),
            Task::Parse => {
                let parser = self.loaded.parser().expect(PREPARED);
                let answer =
                    self.parser.get_or_insert_with(|| parser.session()).parse(input, &job.search);
                Ok(answer.map(|reading| reading_json(parser.grammar(), &reading)))
            }
            Task::Paraphrase => {
                let open = || self.loaded.paraphraser().expect(PREPARED).session();
                let wish = Wish {
                    is_varied: job.options.varied,
                    allows_same: job.options.allow_same,
                    ..Wish::default()
                };
                let answer =
                    self.paraphraser.get_or_insert_with(open).paraphrase(input, &job.search, wish);
                Ok(answer.map(|result| result.to_json()))
            }
            Task::Realize => self.realize(job, input, extras),
            Task::Transfer => {
                let open = || self.loaded.transferer().expect(PREPARED).session();
                let session = self.transferer.get_or_insert_with(open);
                Ok(session
                    .transfer(&meaning(job, input, extras)?, &job.search)
                    .map(|output| output.to_json()))
            }
        }
    }

    fn generate(&mut self, job: &Job, mrs: &Mrs, extras: &mut Extras) -> Answer<Value> {
        let generator = self.loaded.generator().expect(PREPARED);
        let generated =
            self.generator.get_or_insert_with(|| generator.session()).search(mrs, &job.search);
        let training = job
            .options
            .prefer
            .as_ref()
            .and_then(|best| details::training(generator, &generated, best));
        extras.extend(training.map(|line| ("training".to_owned(), line.into())));
        let is_explained = job.options.details && generator.ranker().is_some();
        let explained = is_explained.then(|| generated.input.clone());
        Answer::from(generated).map(|result| {
            let mut value = realization_json(generator.grammar(), &result);
            if let Some(input) = &explained {
                value["features"] = json!(generator.explain(input, &result));
            }
            value
        })
    }

    fn realize(
        &self,
        job: &Job,
        input: &str,
        extras: &mut Extras,
    ) -> Result<Answer<Value>, String> {
        let tree = only(TreeReader::new("input", Cursor::new(input.to_owned())), "tree")?;
        let request = Request { count: job.search.results.min(MAX_REALIZATIONS), insert: true };
        let results = self.loaded.realizer().expect(PREPARED).realize(&tree, request);
        Ok(Answer::ok(results).map(|result| {
            let sentence = &result.sentence;
            let surface = if job.options.tokens { sentence.tokenized() } else { sentence.text() };
            if job.options.prefer.as_ref() == Some(&surface) {
                extras.insert("training".to_owned(), sentence.to_conllu(&[]).into());
            }
            let mut value = json!({"surface": surface, "score": result.score});
            if job.options.details {
                value["drawing"] = draw::sentence(sentence).into();
            }
            value
        }))
    }
}
