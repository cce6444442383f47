//! Passes on what quick checks have learned, to later threads and later runs.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use locute_files::{Format, Stored, StoredWriter};
use locute_grammar::Types;

use crate::quick_check::{Experience, QuickCheck};

const FORMAT: Format = Format { kind: "quick checks", version: 1 };
const SECTION: &str = "experience";
/// A quick check that has studied more batches of failures has little more to pass on, and one that
/// starts from here is still curious enough for inputs of another kind.
const ENOUGH_BATCHES: usize = 48;

/// Which unifications tend to fail, for one grammar in one direction. It spares a new generator or
/// parser most of the cost of its first inputs. Results never depend on it.
#[derive(Default)]
pub struct Notebook {
    file: Option<PathBuf>,
    best: Mutex<Experience>,
}

impl Notebook {
    /// A notebook that is kept in a file. It starts empty if that is missing or unusable.
    pub fn in_file(file: PathBuf) -> Self {
        let known = Stored::open(&file, FORMAT).and_then(|stored| stored.value(SECTION));
        Self { file: Some(file), best: Mutex::new(known.unwrap_or_default()) }
    }

    fn best(&self) -> MutexGuard<'_, Experience> {
        self.best.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn teach(&self, types: &Types) -> QuickCheck {
        QuickCheck::with_experience(types, &self.best())
    }

    /// Keeps an experience that goes well beyond the best so far.
    pub(crate) fn note(&self, experience: &Experience) {
        let (mut best, batches) = (self.best(), experience.batches.min(ENOUGH_BATCHES));
        if batches > best.batches + best.batches / 8 {
            *best = experience.clone();
            best.batches = batches;
            // The file only saves time, so a read-only or full disk is no reason to stop.
            self.file.as_ref().and_then(|file| save(&best, file));
        }
    }
}

fn save(experience: &Experience, file: &Path) -> Option<()> {
    std::fs::create_dir_all(file.parent()?).ok()?;
    let mut writer = StoredWriter::new(FORMAT);
    writer.value(SECTION, experience);
    writer.save(file).ok()
}
