use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{VERSION, read_json};
use crate::{Error, Result};

/// A source of sentences to be judged.
pub struct System {
    /// For the report; judges never see it.
    pub name: String,
    /// One for each item; empty where the system failed.
    pub sentences: Vec<String>,
}

/// What to ask judges about.
#[derive(Default)]
pub struct Design {
    /// An item is asked about if any two of these differ on it.
    pub compared: Vec<System>,
    /// These are ranked too, but choose no items: the reference, or a baseline.
    pub yardsticks: Vec<System>,
    /// The text to show before each item, if any.
    pub contexts: Vec<String>,
    /// Ask about a random sample of at most this many items.
    pub max_items: Option<usize>,
    /// Decides the sample and the shuffling.
    pub seed: u64,
}

/// The questions of a form, and which system gave each sentence.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Study {
    version: u32,
    /// Ties answers to their form.
    pub(super) id: String,
    pub(super) systems: Vec<String>,
    pub(super) questions: Vec<Question>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Question {
    /// In the systems' files, from 1.
    line: usize,
    pub(super) context: String,
    /// Distinct and shuffled.
    pub(super) sentences: Vec<String>,
    /// For each system, the index of its sentence.
    pub(super) choices: Vec<usize>,
}

impl Study {
    /// Chooses and shuffles the questions. Items on which any system failed are left out.
    pub fn new(design: &Design) -> Result<Self> {
        let impossible = |problem: &str| Err(Error::Impossible(problem.to_owned()));
        let systems: Vec<&System> = design.compared.iter().chain(&design.yardsticks).collect();
        let [first, _, ..] = &design.compared[..] else {
            return impossible("at least two systems must be compared");
        };
        if systems.iter().any(|system| system.sentences.len() != first.sentences.len()) {
            return impossible("each system needs one sentence for each item");
        }
        let mut random = fastrand::Rng::with_seed(design.seed);
        let mut questions = Vec::new();
        for item in 0..first.sentences.len() {
            // A browser shows no difference in white space.
            let shown = |system: &&System| {
                Vec::from_iter(system.sentences[item].split_whitespace()).join(" ")
            };
            let given: Vec<String> = systems.iter().map(shown).collect();
            if given.contains(&String::new())
                || given[..design.compared.len()].iter().all(|text| *text == given[0])
            {
                continue;
            }
            let mut sentences = given.clone();
            sentences.sort();
            sentences.dedup();
            random.shuffle(&mut sentences);
            let choices = given
                .iter()
                .filter_map(|text| sentences.iter().position(|other| other == text))
                .collect();
            let context = design.contexts.get(item).cloned().unwrap_or_default();
            questions.push(Question { line: item + 1, context, sentences, choices });
        }
        random.shuffle(&mut questions);
        questions.truncate(design.max_items.unwrap_or(usize::MAX));
        if questions.is_empty() {
            return impossible("there is no item on which the systems give different sentences");
        }
        let systems = systems.iter().map(|system| system.name.clone()).collect();
        let mut study = Self { version: VERSION, id: String::new(), systems, questions };
        study.id = format!("{:016x}", xxh3_64(study.key().as_bytes()));
        Ok(study)
    }

    /// How many questions the form has.
    pub fn questions(&self) -> usize {
        self.questions.len()
    }

    /// The study as JSON. Keep it from the judges.
    pub fn key(&self) -> String {
        serde_json::to_string_pretty(self).expect("a study is plain data") + "\n"
    }

    /// Reads a file that holds a [`key`](Self::key).
    pub fn read_key(path: &Path) -> Result<Self> {
        let study: Self = read_json(path, "the key of a form")?;
        let is_whole = |Question { choices, sentences, .. }: &Question| {
            choices.len() == study.systems.len()
                && choices.iter().all(|&choice| choice < sentences.len())
        };
        match study.questions.iter().position(|question| !is_whole(question)) {
            Some(index) => {
                Err(Error::unfit(path, format!("question {} lacks a system's sentence", index + 1)))
            }
            None => Ok(study),
        }
    }
}
