use super::{Bundle, CandidateLists, Change, PackedItem, Row, Starts};
use crate::Extras;
use crate::names::Dictionary;

/// Joins items into [`CandidateLists`]. The costly step, [`ItemBuilder`](super::ItemBuilder), needs
/// nothing from here: pack items on all threads, and push them in order.
#[derive(Default)]
pub struct ListsBuilder {
    ends: Vec<Starts>,
    rows: Vec<Row>,
    changes: Vec<Change>,
    bundles: Vec<Bundle>,
    members: Vec<u32>,
    grades: Vec<f32>,
    texts: Texts,
    infos: Texts,
    pub(super) features: Dictionary,
    /// Metadata and attachments, which a trained model inherits.
    pub extras: Extras,
}

#[derive(Default)]
struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    fn finish(self) -> locute_files::Strings {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.joined[start..end]).collect()
    }
}

impl ListsBuilder {
    /// Adds an item.
    pub fn push(&mut self, item: &PackedItem) {
        self.members.extend(item.members.iter().map(|&feature| {
            let feature = feature as usize;
            self.features.number(item.features.keys()[feature], item.features.symbols(feature))
        }));
        let info = &item.info;
        let metadata = match info.metadata.is_empty() {
            true => String::new(),
            false => serde_json::to_string(&info.metadata).expect("strings are JSON"),
        };
        for field in [&info.id, &info.reference, &info.group, &metadata] {
            self.infos.push(field);
        }
        item.texts.iter().for_each(|text| self.texts.push(text));
        self.end_item(&item.grades, &item.rows, &item.changes, &item.bundles);
    }

    /// Adds all items of `lists`, and those of its extras that have a new name.
    pub fn append(&mut self, lists: &CandidateLists) {
        let numbers: Vec<_> = (lists.keys.iter().enumerate())
            .map(|(feature, &key)| self.features.number(key, lists.names.symbols(feature)))
            .collect();
        for item in lists.items() {
            self.members.extend(item.members.iter().map(|&feature| numbers[feature as usize]));
            item.info_fields().iter().for_each(|field| self.infos.push(field));
            (0..item.len()).for_each(|candidate| self.texts.push(item.text(candidate)));
            self.end_item(item.grades(), item.rows, item.changes, item.bundles);
        }
        self.extras.absorb(&lists.extras);
    }

    fn end_item(&mut self, grades: &[f32], rows: &[Row], changes: &[Change], bundles: &[Bundle]) {
        self.grades.extend(grades);
        self.rows.extend(rows);
        self.changes.extend(changes);
        self.bundles.extend(bundles);
        self.ends.push(Starts {
            candidate: self.rows.len() as u64,
            change: self.changes.len() as u64,
            bundle: self.bundles.len() as u64,
            member: self.members.len() as u64,
        });
    }

    /// The lists.
    pub fn finish(self) -> CandidateLists {
        CandidateLists {
            starts: std::iter::once(Starts::default()).chain(self.ends).collect(),
            rows: self.rows.into(),
            changes: self.changes.into(),
            bundles: self.bundles.into(),
            members: self.members.into(),
            grades: self.grades.into(),
            texts: self.texts.finish(),
            infos: self.infos.finish(),
            keys: self.features.keys().to_vec().into(),
            names: self.features.names(),
            extras: self.extras,
        }
    }
}
