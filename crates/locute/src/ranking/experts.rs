//! The models whose judgments are features. They travel with a treebank, and then with its ranker.

use locute_files::{Format, Stored, StoredWriter};
use locute_lm::Model as LanguageModel;
use locute_rank::{Extras, Model};

use super::registers::Registers;
use crate::Result;

const OUTSIDE: &str = "language model";
const OWN: &str = "model of the treebank's words";
const TAGS: &str = "model of the treebank's tags";
const REGISTERS: &str = "model of the treebank's registers";

const NGRAMS: Format = Format { kind: "attached language model", version: 1 };
const SECTION: &str = "lm";

#[derive(Clone, Default)]
pub(crate) struct Experts {
    /// Of any text.
    pub(crate) outside: Option<LanguageModel>,
    /// Of the treebank's sentences.
    pub(crate) own: Option<LanguageModel>,
    /// Of their lexical types.
    pub(crate) tags: Option<LanguageModel>,
    pub(crate) registers: Option<Registers>,
}

impl Experts {
    pub(crate) fn store(&self, extras: &mut Extras) {
        let ngrams = [(OUTSIDE, &self.outside), (OWN, &self.own), (TAGS, &self.tags)];
        for (name, model) in ngrams {
            if let Some(model) = model {
                let mut file = StoredWriter::new(NGRAMS);
                model.store(&mut file, SECTION);
                extras.attachments.insert(name.to_owned(), file.into_bytes().into());
            }
        }
        if let Some(Registers(model)) = &self.registers {
            extras.attachments.insert(REGISTERS.to_owned(), model.to_bytes().into());
        }
    }

    pub(crate) fn restore(extras: &Extras) -> Result<Self> {
        let ngrams = |name: &str| -> Result<_> {
            let Some(bytes) = extras.attachments.get(name) else { return Ok(None) };
            let file = Stored::within(name, bytes.clone(), NGRAMS)?;
            Ok(Some(LanguageModel::restore(&file, SECTION)?))
        };
        let registers = extras.attachments.get(REGISTERS);
        let registers =
            registers.map(|bytes| Model::within(REGISTERS, bytes.clone())).transpose()?;
        Ok(Self {
            outside: ngrams(OUTSIDE)?,
            own: ngrams(OWN)?,
            tags: ngrams(TAGS)?,
            registers: registers.map(Registers),
        })
    }

    /// The name of an expert that a ranker was trained with, and that `lists` were drawn without.
    pub(crate) fn missing(ranker: &Extras, lists: &Extras) -> Option<&'static str> {
        [OUTSIDE, OWN, TAGS, REGISTERS].into_iter().find(|&name| {
            let [wanted, used] = [ranker, lists].map(|extras| extras.attachments.get(name));
            wanted.is_some_and(|wanted| used.is_none_or(|used| **used != **wanted))
        })
    }
}
