//! Strings with dense numbers: growing while a grammar compiles, mapped afterwards.

use locute_files::{Stored, StoredWriter, Strings, Table};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

const VACANT: u32 = u32::MAX;

#[derive(Clone, Default)]
pub(crate) struct Interner {
    numbers: FxHashMap<Box<str>, u32>,
    texts: Vec<Box<str>>,
}

impl Interner {
    pub(crate) fn intern(&mut self, text: &str) -> u32 {
        self.find(text).unwrap_or_else(|| {
            let number = self.texts.len() as u32;
            self.numbers.insert(text.into(), number);
            self.texts.push(text.into());
            number
        })
    }

    pub(crate) fn find(&self, text: &str) -> Option<u32> {
        self.numbers.get(text).copied()
    }

    pub(crate) fn text(&self, number: u32) -> &str {
        &self.texts[number as usize]
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.texts.iter().map(|text| &**text)
    }
}

/// A mapped, open-addressed table from distinct strings to their positions.
#[derive(Clone)]
pub(crate) struct Dictionary {
    texts: Strings,
    slots: Table<u32>,
}

impl Dictionary {
    pub(crate) fn new<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> Self {
        let texts: Strings = texts.into_iter().collect();
        let mut slots = vec![VACANT; (2 * texts.len() + 1).next_power_of_two()];
        for (number, text) in texts.iter().enumerate() {
            let slot = probes(text, slots.len()).find(|&slot| slots[slot] == VACANT);
            slots[slot.expect("half of the slots are vacant")] = number as u32;
        }
        Self { texts, slots: slots.into() }
    }

    pub(crate) fn find(&self, text: &str) -> Option<u32> {
        probes(text, self.slots.len())
            .map(|slot| self.slots[slot])
            .take_while(|&number| number != VACANT)
            .find(|&number| self.text(number) == text)
    }

    pub(crate) fn text(&self, number: u32) -> &str {
        self.texts.get(number as usize)
    }

    pub(crate) fn len(&self) -> usize {
        self.texts.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.texts.iter()
    }

    pub(crate) fn save(&self, name: &str, image: &mut StoredWriter) {
        image.strings(name, &self.texts);
        image.table(&format!("{name}.slots"), &self.slots);
    }

    pub(crate) fn load(name: &str, image: &Stored) -> locute_files::Result<Self> {
        Ok(Self { texts: image.strings(name)?, slots: image.table(&format!("{name}.slots"))? })
    }
}

fn probes(text: &str, slots: usize) -> impl Iterator<Item = usize> + use<> {
    let first = xxh3_64(text.as_bytes()) as usize & (slots - 1);
    (first..first + slots).map(move |slot| slot & (slots - 1))
}
