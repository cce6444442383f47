//! Foresees, from the tokens alone, their parts of speech, their supertags, which spans are phrases
//! and which rules build those.
//!
//! All four are linear models over hashed [`features`]. They learn from gold derivations without
//! parsing anything, so a whole treebank takes seconds.

mod features;
mod forecast;
mod train;
mod weights;

use locute_files::Table;
use locute_grammar::{EntryId, Grammar};
use locute_mrs::Name;
use serde::{Deserialize, Serialize};

use self::features::{Sentence, hash, mix};
pub(super) use self::forecast::Forecast;
pub use self::train::Rivals;
use self::weights::{Linear, Weights, softmax};
use super::space::TextChart;
use crate::chart::WordId;

/// A part of speech that is less likely than this is not offered for a known word.
const LEAST_SHARE: f32 = 0.15;

/// A word's entry and lexical rules, as hashes of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Supertag {
    /// With the number of words in the entry's spelling.
    ty: u64,
    rules: u64,
    entry: u64,
}

impl Supertag {
    /// The `rules` come outermost first.
    pub(super) fn new(grammar: &Grammar, entry: EntryId, rules: impl Iterator<Item = u32>) -> Self {
        let lexicon = grammar.lexicon();
        let ty = hash(grammar.types().name(lexicon.entry(entry).lexical_type));
        Self {
            ty: mix(ty, lexicon.spelling(entry).len().max(1) as u64),
            rules: rules.fold(1, |all, rule| mix(all, hash(&grammar.rules()[rule as usize].name))),
            entry: hash(lexicon.name(entry)),
        }
    }

    pub(super) fn of_word(chart: &TextChart, word: WordId) -> Self {
        let rules = chart.history(word).filter_map(|word| Some(word.from?.0));
        Self::new(chart.engine.grammar, chart.words[word as usize].entry, rules)
    }
}

/// The names of the outcomes, and the sizes of the four tables.
#[derive(Serialize, Deserialize)]
struct Header {
    tags: Vec<Name>,
    rules: Vec<Name>,
    sizes: [usize; 4],
}

/// A trained tagger.
pub struct Tagger {
    header: Header,
    /// The tables, one after the other.
    weights: Table<u8>,
}

impl Tagger {
    /// The names under which a model file holds the two [`parts`](Self::parts). Their number changes
    /// with the features.
    pub const PARTS: [&str; 2] = ["tagger 1 outcomes", "tagger 1 weights"];

    /// The tagger as bytes.
    pub fn parts(&self) -> [Table<u8>; 2] {
        let header = postcard::to_stdvec(&self.header).expect("names and numbers can be written");
        [header.into(), self.weights.clone()]
    }

    /// Reads what [`parts`](Self::parts) gave; `None` if they do not fit each other.
    pub fn from_parts([header, weights]: [Table<u8>; 2]) -> Option<Self> {
        let header: Header = postcard::from_bytes(&header).ok()?;
        let widest = header.tags.len().max(header.rules.len());
        let total = header.sizes.iter().try_fold(0_usize, |sum, &size| sum.checked_add(size));
        (total == Some(weights.len())
            && header.sizes.iter().all(|&size| size > widest)
            && !header.tags.is_empty())
        .then_some(Self { header, weights })
    }

    /// Those for parts of speech, supertags, spans and rules.
    fn tables(&self) -> [Weights<'_>; 4] {
        let mut rest: &[i8] = bytemuck::cast_slice(&self.weights);
        self.header
            .sizes
            .map(|size| Weights(rest.split_off(..size).expect("the sizes were checked")))
    }

    pub(super) fn tag(&self, forms: &[Name]) -> Tagged<'_> {
        let mut sentence = Sentence::new(forms);
        let shares = tag_greedily(&self.tables()[0], &mut sentence, self.header.tags.len());
        Tagged { tagger: self, sentence, shares }
    }
}

/// Tags from left to right, and gives each token's distribution.
fn tag_greedily(model: &impl Linear, sentence: &mut Sentence, tags: usize) -> Vec<Vec<f32>> {
    let tokens = 0..sentence.len();
    let tag = |token| {
        let mut shares = vec![0.0; tags];
        model.rows(&sentence.tag_features(token, true), &mut shares);
        softmax(&mut shares);
        sentence.set_tag(token, likeliest(&shares));
        shares
    };
    tokens.map(tag).collect()
}

fn likeliest(shares: &[f32]) -> usize {
    (0..shares.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b])).unwrap_or(0)
}

/// A sentence with its parts of speech.
pub(super) struct Tagged<'t> {
    tagger: &'t Tagger,
    sentence: Sentence,
    shares: Vec<Vec<f32>>,
}

impl<'t> Tagged<'t> {
    /// An unknown word has only its tags to go on, so it gets more of them.
    pub(super) fn parts_of_speech(&self, token: usize, is_known: bool) -> Vec<(Name, f32)> {
        let (most, least) = if is_known { (2, LEAST_SHARE) } else { (3, LEAST_SHARE / 5.0) };
        let mut tags: Vec<_> = self.tagger.header.tags.iter().zip(&self.shares[token]).collect();
        tags.sort_by(|a, b| b.1.total_cmp(a.1));
        let offered = tags.iter().take(most).filter(|tag| *tag.1 >= least).count().max(1);
        // Grammars drop the tags that they are told are unlikely.
        tags[..offered].iter().map(|&(tag, share)| (tag.clone(), share.max(LEAST_SHARE))).collect()
    }

    pub(super) fn forecast(self, grammar: &Grammar) -> Forecast<'t> {
        Forecast::new(self.tagger, self.sentence, grammar)
    }
}
