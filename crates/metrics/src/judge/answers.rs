use std::path::Path;

use super::{Study, read_json};
use crate::{Error, Result};

/// What one judge downloaded from the form.
#[derive(serde::Deserialize)]
pub struct Answers {
    study: String,
    pub(super) judge: String,
    /// For each question that was answered, the rank of each sentence as shown.
    pub(super) ranks: Vec<Option<Vec<usize>>>,
}

impl Answers {
    /// Reads answers, and checks that they are to the form of `study`.
    pub fn read(path: &Path, study: &Study) -> Result<Self> {
        let answers: Self = read_json(path, "a judge's answers")?;
        if answers.study != study.id || answers.ranks.len() != study.questions.len() {
            return Err(Error::unfit(path, "these answers are to another form than the key's"));
        }
        for ((ranks, question), number) in answers.ranks.iter().zip(&study.questions).zip(1..) {
            let count = question.sentences.len();
            if let Some(ranks) = ranks
                && (ranks.len() != count || ranks.iter().any(|rank| !(1..=count).contains(rank)))
            {
                let problem = format!(
                    "question {number} needs {count} ranks from 1 to {count}, but has {ranks:?}"
                );
                return Err(Error::unfit(path, problem));
            }
        }
        Ok(answers)
    }
}
