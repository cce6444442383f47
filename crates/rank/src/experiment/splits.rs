use crate::random::Random;
use crate::{Error, Result};

/// How items are dealt to folds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Folding {
    /// In turn, so that each of ten folds has every tenth item.
    #[default]
    Interleaved,
    /// In runs, which keeps the sentences of a text together.
    Contiguous,
    /// By the seed.
    Shuffled,
}

/// The items to train on and to test on, by their places in the lists.
#[derive(serde::Serialize)]
pub(crate) struct Split {
    pub(crate) train: Vec<usize>,
    pub(crate) test: Vec<usize>,
}

/// Leaving one out of more items than this would take too long to be meant.
const MAX_FOLDS: usize = 1000;

pub(crate) fn folds(
    items: &[usize],
    count: usize,
    folding: Folding,
    seed: u64,
) -> Result<Vec<Split>> {
    if !(2..=items.len().min(MAX_FOLDS)).contains(&count) {
        return Err(Error::Unusable(format!(
            "cannot make {count} folds of {} usable items: there must be 2 to {MAX_FOLDS}, each with an item",
            items.len()
        )));
    }
    let deal = |place: usize| match folding {
        Folding::Contiguous => place * count / items.len(),
        _ => place % count,
    };
    let mut fold_of: Vec<_> = (0..items.len()).map(deal).collect();
    if folding == Folding::Shuffled {
        Random::new(seed, 0).shuffle(&mut fold_of);
    }
    let part = |fold, inside| {
        let dealt = items.iter().zip(&fold_of);
        dealt.filter(|&(_, &other)| (other == fold) == inside).map(|(&item, _)| item).collect()
    };
    Ok((0..count).map(|fold| Split { train: part(fold, false), test: part(fold, true) }).collect())
}

impl Split {
    /// A random share of the training items. A larger share holds each smaller one.
    pub(super) fn training_share(&self, share: f64, seed: u64) -> Vec<usize> {
        let mut items = self.train.clone();
        Random::new(seed, 1).shuffle(&mut items);
        items.truncate(((items.len() as f64 * share).round() as usize).max(1));
        items.sort_unstable();
        items
    }
}
