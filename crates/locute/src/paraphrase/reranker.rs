//! The end-to-end reranker. Its training data, and so its model, carry the evidence for its features.

use std::path::Path;

use locute_files::{Format, Stored, StoredWriter};
use locute_rank::{
    CandidateLists, FeatureSink, ItemBuilder, ItemInfo, ListsBuilder, Model, Symbol,
};

use super::{Evidence, FEATURES, Paraphrase, TranslationTable};
use crate::{Error, Result};

/// Also the name of the attachment.
const EVIDENCE: Format = Format { kind: "reranker's evidence", version: 1 };

/// A model that `locute rerank` or `locute train` made of [`candidate_lists`].
pub struct Reranker {
    model: Model,
    evidence: Evidence,
}

/// Writes a candidate's features, each scaled so that it runs from 0 to 1 among `all`.
fn extractor(all: &[Paraphrase]) -> impl Fn(&Paraphrase, &mut dyn FeatureSink) + use<> {
    let scales: [_; FEATURES.len()] = std::array::from_fn(|at| {
        let values = || all.iter().map(|candidate| candidate.features[at]);
        let (least, most) = (values().fold(f32::MAX, f32::min), values().fold(f32::MIN, f32::max));
        (Vec::from_iter(FEATURES[at].split(' ').map(Symbol::new)), least, most - least)
    });
    move |candidate, sink| {
        for ((name, least, range), value) in scales.iter().zip(candidate.features) {
            if *range > 0.0 {
                sink.add(name, (value - least) / range);
            }
        }
    }
}

/// Each input's candidates, ungraded. The references come with training.
pub fn candidate_lists(inputs: &[Vec<Paraphrase>], evidence: &Evidence) -> CandidateLists {
    let (mut lists, mut item) = (ListsBuilder::default(), ItemBuilder::default());
    for (number, candidates) in (1..).zip(inputs) {
        let extract = extractor(candidates);
        for candidate in candidates {
            item.candidate(&candidate.surface, 0.0);
            extract(candidate, &mut item);
        }
        lists.push(&item.finish(ItemInfo { id: format!("{number}"), ..ItemInfo::default() }));
    }
    let mut file = StoredWriter::new(EVIDENCE);
    let Evidence { lm, triples, table } = evidence;
    file.value("has", &[lm.is_some(), triples.is_some(), table.is_some()]);
    lm.iter().for_each(|model| model.store(&mut file, "lm"));
    triples.iter().for_each(|model| model.store(&mut file, "triples"));
    table.iter().for_each(|table| table.store(&mut file));
    lists.extras.attachments.insert(EVIDENCE.kind.to_owned(), file.into_bytes().into());
    lists.finish()
}

impl Reranker {
    /// Fails if the model was trained on other data.
    pub fn open(path: &Path) -> Result<Self> {
        let (model, name) = (Model::open(path)?, path.display().to_string());
        let other = || {
            Error::Unusable(format!("{name}: this was not trained on `locute paraphrase --lists`"))
        };
        let file = Stored::from_bytes(
            &name,
            model.attachment(EVIDENCE.kind).ok_or_else(other)?,
            EVIDENCE,
        )?;
        let [has_lm, has_triples, has_table]: [bool; 3] = file.value("has")?;
        let evidence = Evidence {
            lm: has_lm.then(|| locute_lm::Model::restore(&file, "lm")).transpose()?,
            triples: has_triples
                .then(|| locute_lm::Model::restore(&file, "triples"))
                .transpose()?,
            table: has_table.then(|| TranslationTable::restore(&file)).transpose()?,
        };
        Ok(Self { model, evidence })
    }

    /// The models that its features were drawn with.
    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    pub(super) fn rerank(&self, candidates: &mut [Paraphrase]) {
        let extract = extractor(candidates);
        for candidate in candidates.iter_mut() {
            let mut scorer = self.model.scorer();
            extract(candidate, &mut scorer);
            candidate.score = scorer.score() as f32;
        }
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    }
}
