use super::{Bundle, CandidateLists, Change, ItemInfo, Row};

/// One item of [`CandidateLists`]. Its candidates are numbered from 0.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    lists: &'a CandidateLists,
    index: usize,
    first_candidate: usize,
    pub(super) rows: &'a [Row],
    pub(super) changes: &'a [Change],
    pub(super) bundles: &'a [Bundle],
    pub(super) members: &'a [u32],
}

impl<'a> Item<'a> {
    pub(super) fn new(lists: &'a CandidateLists, index: usize) -> Self {
        let (from, to) = (lists.starts[index], lists.starts[index + 1]);
        Self {
            lists,
            index,
            first_candidate: from.candidate as usize,
            rows: &lists.rows[from.candidate as usize..to.candidate as usize],
            changes: &lists.changes[from.change as usize..to.change as usize],
            bundles: &lists.bundles[from.bundle as usize..to.bundle as usize],
            members: &lists.members[from.member as usize..to.member as usize],
        }
    }

    /// Its place in the lists.
    pub fn index(&self) -> usize {
        self.index
    }

    pub(super) fn info_fields(&self) -> [&'a str; 4] {
        std::array::from_fn(|field| self.lists.infos.get(4 * self.index + field))
    }

    /// Its name in its source.
    pub fn id(&self) -> &'a str {
        self.info_fields()[0]
    }

    /// The text that a person wrote; empty if unknown.
    pub fn reference(&self) -> &'a str {
        self.info_fields()[1]
    }

    /// Its source.
    pub fn group(&self) -> &'a str {
        self.info_fields()[2]
    }

    /// All that is known about it.
    pub fn info(&self) -> ItemInfo {
        let [id, reference, group, metadata] = self.info_fields().map(str::to_owned);
        let metadata = serde_json::from_str(&metadata).unwrap_or_default();
        ItemInfo { id, reference, group, metadata }
    }

    /// The number of candidates.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no candidates.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// A candidate's text.
    pub fn text(&self, candidate: usize) -> &'a str {
        self.lists.texts.get(self.first_candidate + candidate)
    }

    /// Each candidate's grade. Those with the best grade are *preferred*.
    pub fn grades(&self) -> &'a [f32] {
        &self.lists.grades[self.first_candidate..][..self.len()]
    }

    /// The grade of the preferred candidates.
    pub fn best_grade(&self) -> f32 {
        self.grades().iter().copied().fold(f32::NEG_INFINITY, f32::max)
    }

    /// Whether some candidate is better than another. Only such items are trained on and counted.
    pub fn offers_choice(&self) -> bool {
        self.grades().windows(2).any(|pair| pair[0] != pair[1])
    }

    /// For each candidate, the values of its features that vary within the item, sorted by feature.
    pub fn features(&self) -> Vec<Vec<(u32, f32)>> {
        self.bundle_values().iter().map(|values| self.unbundle(values)).collect()
    }

    pub(crate) fn unbundle(&self, values: &[(u32, f32)]) -> Vec<(u32, f32)> {
        let mut features = Vec::new();
        for &(bundle, value) in values {
            features.extend(self.bundle(bundle as usize).iter().map(|&feature| (feature, value)));
        }
        features.sort_unstable_by_key(|&(feature, _)| feature);
        features
    }

    /// For each candidate, its bundles and their values, sorted by bundle.
    pub(crate) fn bundle_values(&self) -> Vec<Vec<(u32, f32)>> {
        let mut all: Vec<Vec<(u32, f32)>> = Vec::with_capacity(self.len());
        for (candidate, row) in self.rows.iter().enumerate() {
            let mut values = all.get(row.parent as usize).cloned().unwrap_or_default();
            values
                .extend(self.changes_of(candidate).iter().map(|change| (change.bundle, change.by)));
            values.sort_by_key(|&(bundle, _)| bundle);
            values.dedup_by(|later, first| {
                first.1 += if later.0 == first.0 { later.1 } else { 0.0 };
                later.0 == first.0
            });
            values.retain(|&(_, value)| value != 0.0);
            all.push(values);
        }
        all
    }

    /// As [`bundle_values`](Self::bundle_values), with each bundle's least value moved to zero.
    pub(crate) fn bundle_excesses(&self) -> Vec<Vec<(u32, f32)>> {
        let mut all = self.bundle_values();
        let mut least = vec![(0, f32::MAX); self.bundles()];
        for &(bundle, value) in all.iter().flatten() {
            let (count, least) = &mut least[bundle as usize];
            (*count, *least) = (*count + 1, least.min(value));
        }
        let shifted =
            (0..).zip(least).filter(|&(_, (count, least))| count == self.len() || least < 0.0);
        for (bundle, (_, least)) in shifted {
            for values in &mut all {
                match values.binary_search_by_key(&bundle, |&(bundle, _)| bundle) {
                    Ok(place) => values[place].1 -= least,
                    Err(place) => values.insert(place, (bundle, -least)),
                }
            }
        }
        all.iter_mut().for_each(|values| values.retain(|&(_, value)| value != 0.0));
        all
    }

    /// Each candidate's score under a weight for each feature of the lists. The features that do
    /// not vary are left out, so all scores are off by one constant.
    pub fn scores(&self, weights: &[f32]) -> Vec<f64> {
        let weight = |&feature: &u32| f64::from(weights[feature as usize]);
        let bundle_weights: Vec<f64> = (0..self.bundles())
            .map(|bundle| self.bundle(bundle).iter().map(weight).sum())
            .collect();
        let mut scores = Vec::new();
        self.spread(&bundle_weights, &mut scores);
        scores
    }

    pub(crate) fn bundles(&self) -> usize {
        self.bundles.len()
    }

    /// The features that vary within it.
    pub(crate) fn varying(&self) -> &'a [u32] {
        self.members
    }

    /// The features in a bundle.
    pub(crate) fn bundle(&self, bundle: usize) -> &'a [u32] {
        let start = bundle.checked_sub(1).map_or(0, |before| self.bundles[before].end);
        &self.members[start as usize..self.bundles[bundle].end as usize]
    }

    /// The variance of a bundle's value over the candidates.
    pub(crate) fn variance(&self, bundle: usize) -> f32 {
        self.bundles[bundle].variance
    }

    #[inline]
    fn changes_of(&self, candidate: usize) -> &'a [Change] {
        let start = candidate.checked_sub(1).map_or(0, |before| self.rows[before].end);
        &self.changes[start as usize..self.rows[candidate].end as usize]
    }

    /// Turns a weight for each bundle into a score for each candidate.
    pub(crate) fn spread(&self, bundle_weights: &[f64], scores: &mut Vec<f64>) {
        scores.clear();
        for (candidate, row) in self.rows.iter().enumerate() {
            let mut score = scores.get(row.parent as usize).copied().unwrap_or(0.0);
            for change in self.changes_of(candidate) {
                score += bundle_weights[change.bundle as usize] * f64::from(change.by);
            }
            scores.push(score);
        }
    }

    /// The transpose of [`spread`](Self::spread): sums each bundle's values times the candidates'
    /// `factors`, which it uses up.
    pub(crate) fn gather(&self, factors: &mut [f64], sums: &mut [f64]) {
        sums.fill(0.0);
        for (candidate, row) in self.rows.iter().enumerate().rev() {
            let factor = factors[candidate];
            for change in self.changes_of(candidate) {
                sums[change.bundle as usize] += factor * f64::from(change.by);
            }
            if let Some(parent) = factors.get_mut(row.parent as usize) {
                *parent += factor;
            }
        }
    }
}
