//! Trains the tagger.

use locute_grammar::Grammar;
use locute_mrs::Name;
use rustc_hash::FxHashMap;

use super::features::{Features, Sentence, mix};
use super::forecast::RULE_PRIOR;
use super::weights::{Learner, Linear, softmax};
use super::{Header, Supertag, Tagger, likeliest};
use crate::parse::example::GoldWord;
use crate::parse::{Example, Parser};

/// The most bytes for parts of speech, supertags, spans and rules; a large treebank gets them all.
const SIZES: [usize; 4] = [400_000, 1_500_000, 800_000, 1_500_000];
const RATES: [f32; 4] = [0.25, 0.1, 0.1, 0.15];
const LARGE_TREEBANK: usize = 10_000;
/// A word that is seen less often is passed off as unknown half the time.
const RARE: usize = 4;
/// How many of the generic supertags that words of the same shape have had compete at each word.
const GENERIC_RIVALS: usize = 4;
/// As many forms as fit in one chart.
const FORMS_AT_ONCE: usize = 100;

/// The supertags that compete for each form of a treebank.
pub struct Rivals(FxHashMap<Name, Vec<Supertag>>);

impl Rivals {
    /// Looks each form up, which costs far less than mapping the tokens of each sentence would.
    pub fn new(parser: &mut Parser, examples: &[&Example]) -> Self {
        let mut rivals = FxHashMap::<Name, Vec<Supertag>>::default();
        for word in examples.iter().flat_map(|example| &example.words) {
            let known = rivals.entry(word.form.clone()).or_default();
            known.extend((!known.contains(&word.supertag)).then_some(word.supertag));
        }
        for chunk in rivals.iter_mut().collect::<Vec<_>>().chunks_mut(FORMS_AT_ONCE) {
            let found =
                parser.supertags(&chunk.iter().map(|(form, _)| form.as_str()).collect::<Vec<_>>());
            for ((_, known), found) in chunk.iter_mut().zip(found) {
                known.extend(found);
                known.sort_unstable();
                known.dedup();
            }
        }
        Self(rivals)
    }
}

/// The keys from the commonest to the rarest.
fn by_frequency<K: Ord + std::hash::Hash>(keys: impl Iterator<Item = K>) -> Vec<K> {
    let mut counts = FxHashMap::<K, usize>::default();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    counts.into_iter().map(|(key, _)| key).collect()
}

fn logistic(log_odds: f32) -> f32 {
    if log_odds < -5.0 { 0.0 } else { 1.0 / (1.0 + (-log_odds).exp()) }
}

struct Trainer<'a> {
    header: Header,
    learners: [Learner; 4],
    rivals: &'a Rivals,
    /// The position of each of the grammar's rules in the header.
    columns: Vec<Option<usize>>,
    form_counts: FxHashMap<u64, usize>,
    generics: Vec<Supertag>,
    generics_by_shape: FxHashMap<u64, Vec<Supertag>>,
    random: u64,
}

impl Tagger {
    /// Learns from gold derivations; `None` if there are none. The `rivals` must know their forms.
    pub fn train(grammar: &Grammar, examples: &[&Example], rivals: &Rivals) -> Option<Self> {
        let sentence = |example: &&Example| {
            Sentence::new(
                &example.tokens.iter().map(|token| token.form.clone()).collect::<Vec<_>>(),
            )
        };
        let mut sentences: Vec<Sentence> = examples.iter().map(sentence).collect();
        let mut trainer = Trainer::new(grammar, examples, &sentences, rivals)?;
        let epochs = if examples.len() < LARGE_TREEBANK { 4 } else { 2 };
        let mut order: Vec<usize> = (0..examples.len()).collect();
        for epoch in 0..epochs {
            order.sort_by_key(|&at| mix(mix(1, epoch as u64), at as u64));
            for &at in &order {
                // The other models see the tags that were given before this sentence was learned.
                trainer.learn_tags(examples[at], &mut sentences[at]);
                trainer.learn_phrases(examples[at], &sentences[at]);
                examples[at].words.iter().for_each(|word| trainer.learn_word(word, &sentences[at]));
            }
        }
        let weights = trainer.learners.iter().flat_map(Learner::bytes).collect();
        Some(Self { header: trainer.header, weights })
    }
}

impl<'a> Trainer<'a> {
    fn new(
        grammar: &Grammar,
        examples: &[&Example],
        sentences: &[Sentence],
        rivals: &'a Rivals,
    ) -> Option<Self> {
        let tags = by_frequency(
            examples.iter().flat_map(|example| example.tags.iter().flatten().cloned()),
        );
        let rules = by_frequency(
            examples.iter().flat_map(|example| &example.phrases).map(|phrase| phrase.1),
        );
        let generics = || {
            examples.iter().zip(sentences).flat_map(|(example, sentence)| {
                let words = example.words.iter().filter(|word| word.is_generic);
                words.map(|word| (sentence.shape(word.tokens.start), word.supertag))
            })
        };
        let mut generics_by_shape = FxHashMap::<u64, Vec<Supertag>>::default();
        for (shape, supertag) in by_frequency(generics()) {
            let known = generics_by_shape.entry(shape).or_default();
            known.extend((known.len() < GENERIC_RIVALS).then_some(supertag));
        }
        let mut form_counts = FxHashMap::default();
        for form in sentences.iter().flat_map(|own| (0..own.len()).map(|token| own.form(token))) {
            *form_counts.entry(form).or_default() += 1;
        }
        let share = examples.len().clamp(LARGE_TREEBANK / 25, LARGE_TREEBANK);
        let sizes = SIZES.map(|size| size / LARGE_TREEBANK * share + tags.len() + rules.len());
        let column = |rule| rules.iter().position(|&known| known == rule);
        let name = |&rule: &u32| Name::from(&grammar.rules()[rule as usize].name);
        (!tags.is_empty()).then(|| Self {
            learners: std::array::from_fn(|table| Learner::new(sizes[table], RATES[table])),
            columns: (0..grammar.rules().len() as u32).map(column).collect(),
            generics: by_frequency(generics().map(|(_, supertag)| supertag)),
            header: Header { tags, rules: rules.iter().map(name).collect(), sizes },
            random: 0,
            rivals,
            form_counts,
            generics_by_shape,
        })
    }

    fn random(&mut self, below: usize) -> usize {
        self.random += 1;
        mix(mix(3, self.random), 0) as usize % below.max(1)
    }

    fn learn_tags(&mut self, example: &Example, sentence: &mut Sentence) {
        let mut shares = vec![0.0; self.header.tags.len()];
        for (token, gold) in example.tags.iter().enumerate() {
            let is_known = self.form_counts[&sentence.form(token)] >= RARE || self.random(2) == 0;
            let (features, learner) =
                (sentence.tag_features(token, is_known), &mut self.learners[0]);
            learner.rows(&features, &mut shares);
            softmax(&mut shares);
            sentence.set_tag(token, likeliest(&shares));
            let Some(gold) = gold else { continue };
            for (tag, (share, name)) in shares.iter().zip(&self.header.tags).enumerate() {
                learner.correct(&features, tag, shares.len(), share - f32::from(name == gold));
            }
        }
    }

    fn learn_word(&mut self, word: &GoldWord, sentence: &Sentence) {
        let mut rivals = self.rivals.0[&word.form].clone();
        let any = self.random(self.generics.len());
        let by_shape = self.generics_by_shape.get(&sentence.shape(word.tokens.start));
        for generic in by_shape.into_iter().flatten().chain(self.generics.get(any)) {
            rivals.extend((!rivals.contains(generic)).then_some(*generic));
        }
        let (context, learner) = (sentence.context(word.tokens.start), &mut self.learners[1]);
        let features: Vec<Features> = rivals.iter().map(|rival| rival.features(&context)).collect();
        let mut shares: Vec<f32> = features.iter().map(|features| learner.sum(features)).collect();
        softmax(&mut shares);
        for ((rival, features), share) in rivals.iter().zip(&features).zip(shares) {
            learner.correct(features, 0, 1, share - f32::from(*rival == word.supertag));
        }
    }

    fn learn_phrases(&mut self, example: &Example, sentence: &Sentence) {
        let ([.., spans, rules], length) = (&mut self.learners, sentence.len());
        let mut is_phrase = vec![false; length * (length + 1)];
        let words = example.words.iter().map(|word| &word.tokens);
        for tokens in words.chain(example.phrases.iter().map(|phrase| &phrase.0)) {
            is_phrase[tokens.start * (length + 1) + tokens.end] = true;
        }
        let mut odds = vec![0.0; self.header.rules.len()];
        for tokens in (0..length).flat_map(|start| (start + 1..=length).map(move |end| start..end))
        {
            let is_phrase = is_phrase[tokens.start * (length + 1) + tokens.end];
            if tokens.len() > 1 {
                let features = sentence.span_features(&tokens);
                spans.correct(
                    &features,
                    0,
                    1,
                    logistic(spans.sum(&features)) - f32::from(is_phrase),
                );
            }
            if is_phrase {
                let features = sentence.rule_features(&tokens);
                rules.rows(&features, &mut odds);
                odds.iter_mut().for_each(|odds| *odds = logistic(RULE_PRIOR + *odds));
                let used = example.phrases.iter().filter(|phrase| phrase.0 == tokens);
                used.filter_map(|phrase| self.columns[phrase.1 as usize])
                    .for_each(|rule| odds[rule] -= 1.0);
                for (rule, &error) in odds.iter().enumerate() {
                    rules.correct(&features, rule, odds.len(), error);
                }
            }
        }
    }
}
