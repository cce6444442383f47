//! Collects one item's features and packs them.

use rustc_hash::FxHashMap;

use super::{Bundle, Change, ItemInfo, NO_PARENT, Row};
use crate::feature::mix;
use crate::names::Dictionary;
use crate::{FeatureKey, FeatureSink, Symbol};

/// How many earlier candidates are tried as a parent.
const PARENT_WINDOW: usize = 128;

/// Collects the candidates of one item after another. Give each thread its own.
#[derive(Default)]
pub struct ItemBuilder {
    features: Dictionary,
    texts: Vec<String>,
    grades: Vec<f32>,
    /// The features and values of all candidates, and where each candidate's start.
    values: Vec<(u32, f32)>,
    starts: Vec<usize>,
    /// For each feature, its last place in `values`.
    last_seen: Vec<usize>,
}

/// An item that is ready for [`ListsBuilder::push`](super::ListsBuilder::push).
pub struct PackedItem {
    pub(super) info: ItemInfo,
    pub(super) features: Dictionary,
    pub(super) texts: Vec<String>,
    pub(super) grades: Vec<f32>,
    pub(super) rows: Vec<Row>,
    pub(super) changes: Vec<Change>,
    pub(super) bundles: Vec<Bundle>,
    pub(super) members: Vec<u32>,
}

/// One feature's values over the candidates.
#[derive(Clone, Copy, Default)]
struct Column {
    hash: u64,
    count: u32,
    last: f32,
    uneven: bool,
}

impl FeatureSink for ItemBuilder {
    /// Adds to the latest [`candidate`](Self::candidate).
    #[inline]
    fn add(&mut self, symbols: &[Symbol], value: f32) {
        assert!(value.is_finite(), "feature {symbols:?} has the value {value}");
        self.add_keyed(FeatureKey::of(symbols), symbols, value);
    }
}

impl ItemBuilder {
    #[inline]
    pub(super) fn add_keyed(&mut self, key: FeatureKey, symbols: &[Symbol], value: f32) {
        let start = *self.starts.last().expect("a candidate is begun before its features");
        let feature = self.features.number(key, symbols.iter().copied());
        match self.last_seen.get_mut(feature as usize) {
            Some(&mut place) if place >= start => return self.values[place].1 += value,
            Some(place) => *place = self.values.len(),
            None => self.last_seen.push(self.values.len()),
        }
        self.values.push((feature, value));
    }

    /// Begins a candidate. A higher `grade` is better: 1 for preferred and 0 otherwise will do.
    pub fn candidate(&mut self, text: &str, grade: f32) {
        self.texts.push(text.to_owned());
        self.grades.push(grade);
        self.starts.push(self.values.len());
    }

    /// Packs the candidates so far, and leaves the builder ready for the next item.
    pub fn finish(&mut self, info: ItemInfo) -> PackedItem {
        self.starts.push(self.values.len());
        let (mut bundles, members, leads) = self.bundle();
        let values: Vec<Vec<Change>> = (0..self.grades.len())
            .map(|candidate| {
                let mut row: Vec<_> = self
                    .values_of(candidate)
                    .filter_map(|(feature, by)| Some(Change { bundle: leads[feature]?, by }))
                    .collect();
                row.sort_unstable_by_key(|value| value.bundle);
                row
            })
            .collect();
        measure_variances(&values, &mut bundles);
        let (rows, changes) = as_changes(&values);
        self.values.clear();
        self.starts.clear();
        self.last_seen.clear();
        PackedItem {
            info,
            features: self.features.take(),
            texts: std::mem::take(&mut self.texts),
            grades: std::mem::take(&mut self.grades),
            rows,
            changes,
            bundles,
            members,
        }
    }

    fn values_of(&self, candidate: usize) -> impl Iterator<Item = (usize, f32)> {
        let values = self.values[self.starts[candidate]..self.starts[candidate + 1]].iter();
        values.filter(|(_, value)| *value != 0.0).map(|&(feature, value)| (feature as usize, value))
    }

    /// The bundles, their features, and for the first feature of each bundle that bundle.
    fn bundle(&self) -> (Vec<Bundle>, Vec<u32>, Vec<Option<u32>>) {
        let mut columns = vec![Column::default(); self.last_seen.len()];
        for candidate in 0..self.grades.len() {
            for (feature, value) in self.values_of(candidate) {
                let column = &mut columns[feature];
                let cell = (candidate as u64) << 32 | u64::from(value.to_bits());
                column.hash = mix(column.hash, cell);
                column.uneven |= column.count > 0 && column.last != value;
                column.last = value;
                column.count += 1;
            }
        }
        let mut by_hash = FxHashMap::default();
        let mut leads = vec![None; columns.len()];
        let mut members = Vec::new();
        for (feature, column) in columns.iter().enumerate() {
            if column.uneven || (1..self.grades.len()).contains(&(column.count as usize)) {
                let next = by_hash.len() as u32;
                let bundle = *by_hash.entry(column.hash).or_insert(next);
                leads[feature] = (bundle == next).then_some(bundle);
                members.push((bundle, feature as u32));
            }
        }
        members.sort_unstable();
        let mut bundles = vec![Bundle { end: 0, variance: 0.0 }; by_hash.len()];
        for (end, &(bundle, _)) in (1..).zip(&members) {
            bundles[bundle as usize].end = end;
        }
        (bundles, members.into_iter().map(|(_, feature)| feature).collect(), leads)
    }
}

fn measure_variances(values: &[Vec<Change>], bundles: &mut [Bundle]) {
    let mut moments = vec![(0.0, 0.0); bundles.len()];
    for value in values.iter().flatten() {
        let (sum, squares) = &mut moments[value.bundle as usize];
        *sum += f64::from(value.by);
        *squares += f64::from(value.by).powi(2);
    }
    let count = values.len() as f64;
    for (bundle, (sum, squares)) in bundles.iter_mut().zip(moments) {
        bundle.variance = (squares / count - (sum / count).powi(2)).max(0.0) as f32;
    }
}

/// Restates each candidate as changes to the most similar earlier one, where that is shorter.
fn as_changes(values: &[Vec<Change>]) -> (Vec<Row>, Vec<Change>) {
    let sketches: Vec<_> = values.iter().map(|row| sketch(row)).collect();
    let (mut rows, mut changes) = (Vec::with_capacity(values.len()), Vec::new());
    for (candidate, row) in values.iter().enumerate() {
        let distance = |&other: &usize| -> u32 {
            sketches[candidate].iter().zip(sketches[other]).map(|(a, b)| (a ^ b).count_ones()).sum()
        };
        let start = changes.len();
        let mut parent = (candidate.saturating_sub(PARENT_WINDOW)..candidate).min_by_key(distance);
        if let Some(parent) = parent {
            push_difference(&values[parent], row, &mut changes);
        }
        if parent.is_none() || changes.len() - start >= row.len() {
            changes.truncate(start);
            changes.extend(row);
            parent = None;
        }
        let parent = parent.map_or(NO_PARENT, |parent| parent as u32);
        rows.push(Row { parent, end: changes.len() as u32 });
    }
    (rows, changes)
}

/// 256 bits, of which two candidates differ in about as many as they differ in values.
fn sketch(row: &[Change]) -> [u64; 4] {
    let mut bits = [0; 4];
    for value in row {
        let bit = (value.bundle as usize).wrapping_add(mix(1, value.by.to_bits().into()) as usize);
        bits[bit / 64 % 4] ^= 1 << (bit % 64);
    }
    bits
}

fn push_difference(from: &[Change], to: &[Change], changes: &mut Vec<Change>) {
    let undo = |old: &Change| Change { by: -old.by, ..*old };
    let mut from = from.iter().peekable();
    for new in to {
        while let Some(old) = from.next_if(|old| old.bundle < new.bundle) {
            changes.push(undo(old));
        }
        match from.next_if(|old| old.bundle == new.bundle) {
            None => changes.push(*new),
            Some(old) if old.by == new.by => {}
            Some(old) => {
                let by = new.by - old.by;
                if f64::from(old.by) + f64::from(by) == f64::from(new.by) {
                    changes.push(Change { by, ..*new });
                } else {
                    // A rounded difference would break ties between equal candidates.
                    changes.extend([undo(old), *new]);
                }
            }
        }
    }
    changes.extend(from.map(undo));
}
