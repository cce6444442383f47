use std::fmt;

use serde::Serialize;

use super::{Answers, Study};
use crate::comparison::wins;
use crate::{Error, Result, sign_test, spearman, wilcoxon};

/// What the judges found.
#[derive(Debug, Serialize)]
pub struct Report {
    /// How many questions at least one judge answered.
    pub questions: usize,
    /// The systems, best first.
    pub standings: Vec<Standing>,
    /// Each two systems, the better first.
    pub pairs: Vec<Pair>,
    /// Each judge's agreement with the others.
    pub judges: Vec<Agreement>,
    /// The mean of the judges' agreement on questions.
    pub agreement: Option<f64>,
}

/// How one system did.
#[derive(Debug, Serialize)]
pub struct Standing {
    /// Its name.
    pub system: String,
    /// Its mean rank over all answers. Tied systems share the best of their places, as in 1, 2, 2, 4.
    pub mean_rank: f64,
    /// The share of answers in which no system was ranked above it.
    pub first: f64,
}

/// Two systems, compared on each question by their ranks from all judges together. Judges of one
/// question are not independent, so the question is the unit of both tests.
#[derive(Debug, Serialize)]
pub struct Pair {
    /// Their names.
    pub systems: [String; 2],
    /// On how many questions each was preferred.
    pub wins: [usize; 2],
    /// The p-value of the sign test.
    pub sign_test: f64,
    /// The p-value of Wilcoxon's test.
    pub wilcoxon: f64,
}

/// One judge's mean Spearman correlation with each other judge, where that is defined.
#[derive(Debug, Serialize)]
pub struct Agreement {
    /// The name given on the form.
    pub judge: String,
    /// How many questions were answered.
    pub answered: usize,
    /// Of the ranks within each question.
    pub on_questions: Option<f64>,
    /// Of the systems' mean ranks.
    pub on_systems: Option<f64>,
}

/// One judge's rank for each system, on each question that was answered.
type Sheet = Vec<Option<Vec<f64>>>;

impl Report {
    /// Sums up answers that were [read](Answers::read) for `study`.
    pub fn new(study: &Study, answers: &[Answers]) -> Result<Self> {
        for (index, Answers { judge, .. }) in answers.iter().enumerate() {
            if answers[..index].iter().any(|earlier| earlier.judge == *judge) {
                return Err(Error::Impossible(format!(
                    "the judge `{judge}` has two files of answers; give one"
                )));
            }
        }
        let sheets: Vec<Sheet> = answers.iter().map(|answers| sheet(study, answers)).collect();
        let all = || sheets.iter().flatten().flatten();
        let by_question: Vec<Vec<&Vec<f64>>> = (0..study.questions.len())
            .map(|question| {
                Vec::from_iter(sheets.iter().filter_map(|sheet| sheet[question].as_ref()))
            })
            .filter(|answers| !answers.is_empty())
            .collect();
        if by_question.is_empty() {
            return Err(Error::Impossible("no question has been answered".to_owned()));
        }

        let mean_ranks = mean_ranks(study, all());
        let mut order: Vec<usize> = (0..study.systems.len()).collect();
        order.sort_by(|&a, &b| mean_ranks[a].total_cmp(&mean_ranks[b]));
        let standing = |&system: &usize| Standing {
            system: study.systems[system].clone(),
            mean_rank: mean_ranks[system],
            first: mean(all().map(|ranks| f64::from(ranks[system] == 1.0))).unwrap_or(0.0),
        };
        let pair = |a: usize, b: usize| {
            // Whole ranks are subtracted before dividing, so that equal leads are exactly equal.
            let lead =
                |answers: &Vec<&Vec<f64>>| mean(answers.iter().map(|ranks| ranks[b] - ranks[a]));
            let leads: Vec<f64> = by_question.iter().filter_map(lead).collect();
            let none = vec![0.0; leads.len()];
            Pair {
                systems: [a, b].map(|system| study.systems[system].clone()),
                wins: wins(&leads, &none),
                sign_test: sign_test(&leads, &none),
                wilcoxon: wilcoxon(&leads, &none),
            }
        };
        let pairs =
            (1..order.len()).flat_map(|worse| (0..worse).map(move |better| (better, worse)));
        let judges: Vec<_> = (answers.iter().enumerate())
            .map(|(own, answers)| agreement(study, &answers.judge, own, &sheets))
            .collect();
        Ok(Self {
            questions: by_question.len(),
            standings: order.iter().map(standing).collect(),
            pairs: pairs.map(|(better, worse)| pair(order[better], order[worse])).collect(),
            agreement: mean(judges.iter().filter_map(|judge| judge.on_questions)),
            judges,
        })
    }
}

fn sheet(study: &Study, answers: &Answers) -> Sheet {
    let system_ranks = |choices: &[usize], ranks: &[usize]| {
        let above = |own: usize| choices.iter().filter(|&&other| ranks[other] < ranks[own]).count();
        choices.iter().map(|&own| (1 + above(own)) as f64).collect()
    };
    let answered = study.questions.iter().zip(&answers.ranks);
    answered
        .map(|(question, ranks)| Some(system_ranks(&question.choices, ranks.as_ref()?)))
        .collect()
}

fn agreement(study: &Study, judge: &str, own: usize, sheets: &[Sheet]) -> Agreement {
    let others = || sheets[..own].iter().chain(&sheets[own + 1..]);
    let shared = |other| {
        sheets[own]
            .iter()
            .zip(other)
            .filter_map(|(a, b): (_, &Option<_>)| a.as_ref().zip(b.as_ref()))
    };
    let on_questions =
        |other| mean(shared(other).filter_map(|(a, b): (_, &Vec<f64>)| spearman(a, b)));
    let on_systems = |other| {
        let (a, b): (Vec<_>, Vec<_>) = shared(other).unzip();
        spearman(&mean_ranks(study, a.into_iter()), &mean_ranks(study, b.into_iter()))
    };
    Agreement {
        judge: judge.to_owned(),
        answered: sheets[own].iter().flatten().count(),
        on_questions: mean(others().filter_map(on_questions)),
        on_systems: mean(others().filter_map(on_systems)),
    }
}

fn mean_ranks<'a>(study: &Study, answers: impl Iterator<Item = &'a Vec<f64>> + Clone) -> Vec<f64> {
    let of_system = |system| mean(answers.clone().map(|ranks| ranks[system])).unwrap_or(0.0);
    (0..study.systems.len()).map(of_system).collect()
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let rho = |value: Option<f64>| value.map_or("-".to_owned(), |value| format!("{value:.3}"));
        writeln!(out, "{} judge(s), {} question(s)\n", self.judges.len(), self.questions)?;
        writeln!(out, "mean rank   first  system")?;
        for Standing { system, mean_rank, first } in &self.standings {
            writeln!(out, "{mean_rank:9.3}  {:5.1}%  {system}", 100.0 * first)?;
        }
        writeln!(out, "\n  won  lost  sign p  Wilcoxon p  pair")?;
        for Pair { systems: [a, b], wins: [won, lost], sign_test, wilcoxon } in &self.pairs {
            writeln!(out, "{won:5} {lost:5}  {sign_test:6.4}  {wilcoxon:10.4}  {a} against {b}")?;
        }
        writeln!(out, "\nanswered  rho on questions  rho on systems  judge")?;
        for Agreement { judge, answered, on_questions, on_systems } in &self.judges {
            let (questions, systems) = (rho(*on_questions), rho(*on_systems));
            writeln!(
                out,
                "{answered:8}  {questions:>16}  {systems:>14}  {}",
                judge.escape_debug()
            )?;
        }
        writeln!(out, "\nmean rho on questions: {}", rho(self.agreement))
    }
}
