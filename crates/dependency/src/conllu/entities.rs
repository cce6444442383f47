//! Information status, from the bracketed `Entity=` annotation of CorefUD.

use super::block::Row;
use crate::Sentence;

/// The fields of `# global.Entity` that make up a status. Cahill and Riester subdivide given
/// phrases by their form, so a corpus that labels the form apart has it joined on.
const STATUS_FIELDS: [&str; 3] = ["infstat", "referentiality", "np_form"];

/// Where a file's mentions keep their status.
#[derive(Default)]
pub(super) struct Scheme {
    fields: Vec<usize>,
}

impl Scheme {
    /// The scheme that a comment declares, if it declares one.
    pub(super) fn declared(comment: &str) -> Option<Self> {
        let names = comment.strip_prefix("global.Entity")?.trim_start_matches([' ', '=']);
        let index = |wanted: &&str| names.split('-').position(|name| name == *wanted);
        Some(Self { fields: STATUS_FIELDS.iter().filter_map(index).collect() })
    }

    /// For each position, the status of the widest mention that the word there heads. Empty if the
    /// file has no statuses.
    pub(super) fn statuses(&self, rows: &[Row], sentence: &Sentence) -> Vec<Option<String>> {
        if self.fields.is_empty() {
            return Vec::new();
        }
        let mut statuses = vec![None; rows.len()];
        let mut open: Vec<(&str, usize)> = Vec::new();
        for (position, row) in rows.iter().enumerate() {
            for piece in row.value("Entity").unwrap_or_default().split_inclusive(')') {
                let mut parts = piece.trim_end_matches(')').split('(');
                let closer = parts.next().unwrap_or_default();
                open.extend(parts.map(|mention| (mention, position)));
                let is_closed =
                    |(mention, _): &(&str, usize)| closer.is_empty() || id(mention) == id(closer);
                let Some(index) = open.iter().rposition(is_closed).filter(|_| piece.ends_with(')'))
                else {
                    continue;
                };
                let (mention, start) = open.remove(index);
                // Nodes are numbered from the root down, so the least is the highest.
                let head = (start..=position).min_by_key(|&at| sentence.order[at]).unwrap_or(start);
                let values = self.fields.iter().filter_map(|&field| mention.split('-').nth(field));
                statuses[head] = Some(values.collect::<Vec<_>>().join("/").to_lowercase());
            }
        }
        statuses
    }
}

fn id(mention: &str) -> &str {
    mention.split('-').next().unwrap_or_default()
}
