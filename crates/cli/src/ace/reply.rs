//! What ACE prints for one input.

use std::fmt::Write;
use std::time::Duration;

use locute::chart::Counts;
use locute::mrs::Mrs;
use locute::parse::Token;
use locute::{Answer, Status};

use super::flags::Flags;

/// A realization, a reading or an output of transfer.
#[derive(Default)]
pub(super) struct Item {
    pub(super) surface: String,
    pub(super) derivation: String,
    pub(super) tree: Option<String>,
    pub(super) mrs: Mrs,
    pub(super) score: f32,
}

pub(super) struct Reply {
    pub(super) answer: Answer<Item>,
    pub(super) counts: Counts,
    /// Those of a parser's input.
    pub(super) tokens: Vec<Token>,
    pub(super) time: Duration,
}

/// The text for standard output, and that for standard error.
pub(super) type Printed = (String, String);

/// A string as Lisp reads it, on one line.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace(['\n', '\r'], " "))
}

impl Reply {
    pub(super) fn without_search(answer: Answer<Item>) -> Self {
        Self { answer, counts: Counts::default(), tokens: Vec::new(), time: Duration::ZERO }
    }

    pub(super) fn generation(&self, flags: &Flags) -> Printed {
        let mut out = String::new();
        if flags.tsdb_stdout {
            let results = self.results(|item, _| {
                format!("(:surface . {}) (:score . {:.6})", quoted(&item.surface), item.score)
            });
            let _ = writeln!(out, "{results}{}", self.figures());
        } else {
            for (item, probability) in self.shown(flags) {
                let _ = writeln!(out, "{}", item.surface.replace(['\n', '\r'], " "));
                if flags.show_realization_trees {
                    let _ = writeln!(out, "DTREE = {}", item.derivation);
                }
                if flags.show_realization_mrses {
                    let _ = writeln!(out, "MRS = {}", written(&item.mrs, flags));
                }
                out.extend(probability);
            }
            out.extend(self.tsdb_note(flags));
        }
        let Counts { edges, active_edges, copies, .. } = self.counts;
        let results = self.answer.results.len();
        let note = format!(
            "{edges} passive, {active_edges} active edges in final generation chart; built {copies} passives total. [{results} results]"
        );
        (out + "\n", self.remarks(&note))
    }

    pub(super) fn parse(&self, sentence: &str, flags: &Flags) -> Printed {
        let mut out = String::new();
        if flags.tsdb_stdout {
            let results = self.results(|item, probability| {
                format!(
                    "(:flags ((:ascore . {:.6}) (:probability . {probability:.6})))",
                    item.score
                )
            });
            let (count, tokens) = (self.tokens.len(), quoted(&Token::write_yy(&self.tokens)));
            let _ = writeln!(
                out,
                "(:ninputs . {count}) (:p-input . {tokens}) {results}{}",
                self.figures()
            );
        } else {
            if !flags.hides_inputs {
                let mark = if self.answer.results.is_empty() { "SKIP" } else { "SENT" };
                let _ = writeln!(out, "{mark}: {sentence}");
            }
            for (item, probability) in self.shown(flags) {
                out.extend(probability);
                out += &written(&item.mrs, flags);
                out.extend(
                    [" ; ", &item.derivation].into_iter().filter(|_| !flags.hides_derivations),
                );
                out.push('\n');
            }
            out.extend(self.tsdb_note(flags));
        }
        let (readings, Counts { edges, copies, .. }) = (self.answer.results.len(), self.counts);
        (
            out + "\n\n",
            self.remarks(&format!("{readings} readings, added {copies} / {edges} edges to chart")),
        )
    }

    pub(super) fn transfer(&self, flags: &Flags) -> Printed {
        let out: String =
            self.shown(flags).map(|(item, _)| written(&item.mrs, flags) + "\n").collect();
        (out + "\n", self.remarks(&format!("{} transfer results", self.answer.results.len())))
    }

    fn probabilities(&self) -> Vec<f64> {
        locute::probabilities(self.answer.results.iter().map(|item| item.score))
    }

    /// The results of the plain protocol, each with its line of probability if that is wanted.
    fn shown<'a>(&'a self, flags: &'a Flags) -> impl Iterator<Item = (&'a Item, Option<String>)> {
        let line = |probability| {
            flags.show_probability.then(|| format!("NOTE: probability {probability:.6}\n"))
        };
        let lines = self.probabilities().into_iter().map(line);
        self.answer.results.iter().zip(lines).filter(|_| !flags.hides_results)
    }

    /// Always there, since PyDelphin waits for it.
    fn results(&self, more: impl Fn(&Item, f64) -> String) -> String {
        let result = |(id, (item, probability)): (usize, (&Item, f64))| {
            let tree = item.tree.as_ref().map(|tree| format!(" (:tree . {})", quoted(tree)));
            let (derivation, mrs) = (quoted(&item.derivation), quoted(&item.mrs.to_string()));
            format!(
                "((:result-id . {id}) (:derivation . {derivation}) (:mrs . {mrs}){} {})",
                tree.unwrap_or_default(),
                more(item, probability)
            )
        };
        let results: Vec<_> =
            self.answer.results.iter().zip(self.probabilities()).enumerate().map(result).collect();
        let Counts { edges, active_edges, copies, failures, .. } = self.counts;
        format!(
            "(:results . ({})) (:readings . {}) (:pedges . {edges}) (:aedges . {active_edges}) (:copies . {copies}) (:unifications . {})",
            results.join(" "),
            results.len(),
            copies + failures
        )
    }

    /// The times, and what fell short.
    fn figures(&self) -> String {
        let time = self.time.as_millis();
        let error = (self.answer.status != Status::Ok)
            .then(|| format!(" (:error . {})", quoted(&self.answer.messages.join("; "))));
        format!(
            " (:total . {time}) (:treal . {time}) (:tcpu . {time}){}",
            error.unwrap_or_default()
        )
    }

    fn tsdb_note(&self, flags: &Flags) -> Option<String> {
        flags.tsdb_notes.then(|| format!("NOTE: tsdb parse: {}\n", self.figures()))
    }

    fn remarks(&self, last: &str) -> String {
        let mark = if self.answer.status == Status::Ok { "NOTE" } else { "WARNING" };
        let messages = self.answer.messages.iter().map(|message| format!("{mark}: {message}\n"));
        messages.chain([format!("NOTE: {last}\n")]).collect()
    }
}

fn written(mrs: &Mrs, flags: &Flags) -> String {
    if flags.indents { format!("{mrs:#}") } else { mrs.to_string() }
}
