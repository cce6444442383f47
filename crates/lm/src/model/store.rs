//! A model in a file of its own, or as a part of another.

use std::path::Path;

use locute_files::{Format, Stored, StoredWriter};

use super::records::{Layout, Records};
use crate::vocabulary::Vocabulary;
use crate::{Error, Model, Ngrams, Precision, Result, Tokenization};

const FORMAT: Format = Format { kind: "language model", version: 1 };
const SECTION: &str = "lm";

impl Model {
    /// Maps a file that [`save`](Self::save) wrote, or reads an ARPA file, whose text is taken to
    /// be [normalized](Tokenization::Normalized).
    pub fn open(path: &Path) -> Result<Self> {
        match Stored::kind_of(path) {
            Some(_) => Self::restore(&Stored::open(path, FORMAT)?, SECTION),
            None => {
                Ok(Self::pack(Ngrams::read_arpa(path, Tokenization::Normalized)?, Precision::EXACT))
            }
        }
    }

    /// Reads what [`save`](Self::save) wrote, such as a built-in model; `name` is for messages.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        Self::restore(&Stored::from_bytes(name, bytes, FORMAT)?, SECTION)
    }

    /// Writes the model in the form that is mapped.
    pub fn save(&self, path: &Path) -> Result<()> {
        let mut file = StoredWriter::new(FORMAT);
        self.store(&mut file, SECTION);
        Ok(file.save(path)?)
    }

    /// Adds the model to another file, in sections whose names start with `name`.
    pub fn store(&self, file: &mut StoredWriter, name: &str) {
        let layouts: Vec<&Layout> = self.levels.iter().map(|records| &records.layout).collect();
        file.value(&format!("{name}.version"), &FORMAT.version);
        file.value(&format!("{name}.layout"), &(self.tokenization, layouts));
        self.vocabulary.store(file, name);
        for (records, order) in self.levels.iter().zip(1..) {
            file.table(&format!("{name}.{order}-grams"), &records.bytes);
        }
    }

    /// Maps the model that [`store`](Self::store) added as `name`.
    pub fn restore(file: &Stored, name: &str) -> Result<Self> {
        let version: u32 = file.value(&format!("{name}.version"))?;
        if version > FORMAT.version {
            let problem =
                format!("the language model `{name}` has format version {version}; upgrade Locute");
            return Err(Error::Impossible(problem));
        }
        let (tokenization, layouts): (_, Vec<Layout>) = file.value(&format!("{name}.layout"))?;
        let records = |(layout, order)| {
            Ok(Records { layout, bytes: file.table(&format!("{name}.{order}-grams"))? })
        };
        let levels = layouts.into_iter().zip(1_usize..).map(records).collect::<Result<_>>()?;
        Ok(Self { vocabulary: Vocabulary::restore(file, name)?, tokenization, levels })
    }
}
