use locute_files::{Rows, Stored, StoredWriter, Table};
use xxhash_rust::xxh3::xxh3_64;

pub(crate) const UNKNOWN: &str = "<unk>";
pub(crate) const START: &str = "<s>";
pub(crate) const END: &str = "</s>";

/// A word of one model. It means nothing to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WordId(pub(crate) u32);

/// Words numbered in the order of their hashes. So any set of words is spread evenly over the
/// numbers, and a word's place in a sorted list can be guessed.
#[derive(Clone)]
pub(crate) struct Vocabulary {
    words: Rows<u8>,
    /// Where each of as many equal ranges of hashes as there are words begins, and the last ends.
    buckets: Table<u32>,
    pub(crate) unknown: u32,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

fn bucket(word: &str, buckets: usize) -> usize {
    ((u128::from(xxh3_64(word.as_bytes())) * buckets as u128) >> 64) as usize
}

impl Vocabulary {
    /// These words, which may repeat, and the three special ones.
    pub(crate) fn new<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let all = words.chain([UNKNOWN, START, END]);
        let mut sorted: Vec<_> = all.map(|word| (xxh3_64(word.as_bytes()), word)).collect();
        sorted.sort_unstable();
        sorted.dedup();
        let buckets = sorted.iter().map(|(_, word)| bucket(word, sorted.len()) as u32);
        let buckets = crate::ngrams::group_starts(buckets, sorted.len());
        Self::from_parts(sorted.iter().map(|(_, word)| word).collect(), buckets.into())
    }

    fn from_parts(words: Rows<u8>, buckets: Table<u32>) -> Self {
        let mut this = Self { words, buckets, unknown: 0, start: 0, end: 0 };
        [this.unknown, this.start, this.end] = [UNKNOWN, START, END].map(|word| this.id(word));
        this
    }

    pub(crate) fn len(&self) -> usize {
        self.words.len()
    }

    #[inline]
    pub(crate) fn find(&self, word: &str) -> Option<u32> {
        let bucket = bucket(word, self.len());
        (self.buckets[bucket]..self.buckets[bucket + 1])
            .find(|&id| self.bytes(id) == word.as_bytes())
    }

    #[inline]
    pub(crate) fn id(&self, word: &str) -> u32 {
        self.find(word).unwrap_or(self.unknown)
    }

    #[inline]
    pub(crate) fn bytes(&self, id: u32) -> &[u8] {
        self.words.row(id as usize)
    }

    pub(crate) fn word(&self, id: u32) -> &str {
        str::from_utf8(self.bytes(id)).expect("stored words are checksummed UTF-8")
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|id| self.word(id))
    }

    pub(crate) fn store(&self, file: &mut StoredWriter, name: &str) {
        file.rows(&format!("{name}.words"), &self.words);
        file.table(&format!("{name}.buckets"), &self.buckets);
    }

    pub(crate) fn restore(file: &Stored, name: &str) -> locute_files::Result<Self> {
        let words = file.rows(&format!("{name}.words"))?;
        Ok(Self::from_parts(words, file.table(&format!("{name}.buckets"))?))
    }
}
