use std::collections::BTreeMap;

use locute_files::{Stored, StoredWriter, Table};

use crate::Result;

/// What travels with candidate lists, and from them into the model that is trained on them.
#[derive(Clone, Default)]
pub struct Extras {
    /// Such as the grammar that the features belong to, and credits.
    pub metadata: BTreeMap<String, String>,
    /// Other parts' files, such as the language model behind a feature. Mapped ones start on a
    /// cache line.
    pub attachments: BTreeMap<String, Table<u8>>,
}

impl Extras {
    pub(crate) fn write(&self, writer: &mut StoredWriter) {
        writer.value("metadata", &self.metadata);
        writer.value("attachments", &self.attachments.keys().collect::<Vec<_>>());
        for (name, bytes) in &self.attachments {
            writer.table(&format!("attached.{name}"), bytes);
        }
    }

    pub(crate) fn read(stored: &Stored) -> Result<Self> {
        let mut attachments = BTreeMap::new();
        for name in stored.value::<Vec<String>>("attachments")? {
            let bytes = stored.table(&format!("attached.{name}"))?;
            attachments.insert(name, bytes);
        }
        Ok(Self { metadata: stored.value("metadata")?, attachments })
    }

    /// Adds whatever `other` has under a new name.
    pub(crate) fn absorb(&mut self, other: &Self) {
        for (name, value) in &other.metadata {
            self.metadata.entry(name.clone()).or_insert_with(|| value.clone());
        }
        for (name, bytes) in &other.attachments {
            self.attachments.entry(name.clone()).or_insert_with(|| bytes.clone());
        }
    }
}
