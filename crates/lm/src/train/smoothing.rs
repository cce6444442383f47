use std::str::FromStr;

use crate::Error;

/// Katz discounts counts up to this, and trusts greater ones.
const GOOD_TURING_RANGE: usize = 7;
/// For a text too small or too regular to estimate discounts from.
const FALLBACK_DISCOUNTS: [f64; 3] = [0.5, 1.0, 1.5];

/// How probability is set aside for what was not seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Smoothing {
    /// Interpolated modified Kneser-Ney (Chen and Goodman 1998).
    #[default]
    KneserNey,
    /// Back-off, with one unseen event for each distinct word that follows a context.
    WittenBell,
    /// Katz's back-off, with Good-Turing discounts.
    GoodTuring,
    /// Back-off, with the same amount taken from each count.
    Absolute,
    /// Back-off, with the same share taken from each count.
    Linear,
}

impl Smoothing {
    /// Every method.
    pub const ALL: [Self; 5] =
        [Self::KneserNey, Self::WittenBell, Self::GoodTuring, Self::Absolute, Self::Linear];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::KneserNey => "kneser-ney",
            Self::WittenBell => "witten-bell",
            Self::GoodTuring => "good-turing",
            Self::Absolute => "absolute",
            Self::Linear => "linear",
        }
    }
}

impl FromStr for Smoothing {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|method| method.name() == name).ok_or_else(|| {
            let all = Self::ALL.map(Self::name).join(", ");
            Error::Impossible(format!("no smoothing is called `{name}`; there are {all}"))
        })
    }
}

/// What is taken from the counts of one order.
pub(super) struct Discount {
    /// The amount taken from each count from 0; the last also serves all greater counts.
    amounts: Vec<f64>,
    /// The share of the rest that is left.
    scale: f64,
}

impl Discount {
    pub(super) fn new(smoothing: Smoothing, counts: &[u32]) -> Self {
        // How many n-grams have each count.
        let mut n = [0_usize; GOOD_TURING_RANGE + 3];
        counts.iter().for_each(|&count| n[(count as usize).min(GOOD_TURING_RANGE + 2)] += 1);
        let n = n.map(|ngrams| ngrams as f64);
        let absolute = n[1] / (n[1] + 2.0 * n[2]);
        let all_leave_some = |amounts: &Vec<f64>| {
            amounts
                .iter()
                .zip(1..)
                .all(|(&amount, count)| 0.0 < amount && amount < f64::from(count))
        };
        let (amounts, scale) = match smoothing {
            Smoothing::WittenBell => (Some(Vec::new()), 1.0),
            Smoothing::Absolute => (Some(vec![absolute]).filter(all_leave_some), 1.0),
            Smoothing::KneserNey => {
                let amount = |c: usize| c as f64 - (c + 1) as f64 * absolute * n[c + 1] / n[c];
                (Some((1..=3).map(amount).collect()).filter(all_leave_some), 1.0)
            }
            Smoothing::GoodTuring => {
                let up_to = |range: usize| {
                    let trusted = (range + 1) as f64 * n[range + 1] / n[1];
                    let amount =
                        |c: usize| (c as f64 - (c + 1) as f64 * n[c + 1] / n[c]) / (1.0 - trusted);
                    (1..=range).map(amount).collect()
                };
                let widest = (2..=GOOD_TURING_RANGE).rev().map(up_to).find(all_leave_some);
                (widest.map(|amounts| [amounts, vec![0.0]].concat()), 1.0)
            }
            Smoothing::Linear => {
                let events: f64 = counts.iter().map(|&count| f64::from(count)).sum();
                (Some(Vec::new()), 1.0 - n[1].max(1.0).min(events - 1.0) / events)
            }
        };
        Self { amounts: [vec![0.0], amounts.unwrap_or(FALLBACK_DISCOUNTS.into())].concat(), scale }
    }

    pub(super) fn apply(&self, count: u32) -> f64 {
        (f64::from(count) - self.amounts[(count as usize).min(self.amounts.len() - 1)]) * self.scale
    }
}
