//! A compiled grammar, and its image.

use std::collections::BTreeMap;
use std::path::Path;

use locute_files::{Format, Rows, Stored, StoredWriter, Strings, Table};
use locute_mrs::{Semi, Vpm};
use serde::{Deserialize, Serialize};

use crate::lexicon::Index;
use crate::source::Fingerprint;
use crate::spelling::{Affix, LetterSets};
use crate::{
    Cell, Diagnostic, Error, Feature, Heap, Lexicon, MrsRules, Node, RuleSet, Side, Type, Types,
    View,
};

/// The file format of a compiled grammar.
pub const IMAGE: Format = Format { kind: "grammar image", version: 1 };

/// A syntactic or lexical rule.
#[derive(Debug, Serialize, Deserialize)]
pub struct Rule {
    /// The name of its instance.
    pub name: String,
    /// Whether it applies to words alone.
    pub is_lexical: bool,
    /// Whether the configuration keeps it out of generation.
    pub is_ignored_in_generation: bool,
    /// The number of its daughters.
    pub arity: usize,
    /// The daughter that is best matched first.
    pub key: usize,
    /// The predicates of the relations that it adds.
    pub predicates: Vec<Type>,
    pub(crate) affix: Option<Affix>,
    pub(crate) structure: u32,
}

impl Rule {
    /// The end of a word that it respells, if any.
    pub fn side(&self) -> Option<Side> {
        self.affix.as_ref().map(|affix| affix.side)
    }
}

/// An instance that is neither an entry nor a rule, such as a root condition or a mapping rule.
#[derive(Debug, Serialize, Deserialize)]
pub struct Instance {
    /// Its name.
    pub name: String,
    /// Its status; empty if it has none.
    pub status: String,
    pub(crate) structure: u32,
}

/// Where this grammar's signs keep what the engine reads and writes. A path or feature that the
/// grammar lacks is `None`.
#[derive(Debug, Serialize, Deserialize)]
#[expect(
    missing_docs,
    reason = "the fields are named after the features and settings that they hold"
)]
pub struct Shape {
    pub first: Feature,
    pub rest: Feature,
    pub list: Option<Feature>,
    pub last: Option<Feature>,
    pub args: Option<Feature>,
    pub null: Type,
    pub orth: Vec<Feature>,
    pub semantics: Vec<Feature>,
    pub lexical_relations: Option<Vec<Feature>>,
    pub rule_relations: Option<Vec<Feature>>,
    pub hook: Option<Vec<Feature>>,
    pub relations: Option<Vec<Feature>>,
    pub hcons: Option<Vec<Feature>>,
    pub icons: Option<Vec<Feature>>,
    pub predicate: Option<Feature>,
    pub label: Option<Feature>,
    pub constant: Option<Feature>,
    pub top: Option<Feature>,
    pub index: Option<Feature>,
    pub span: Option<(Feature, Feature)>,
    pub hcons_ends: Option<(Feature, Feature)>,
    pub icons_ends: Option<(Feature, Feature)>,
    pub skolem: Option<Feature>,
    pub variable: Option<Type>,
    pub invents_top: bool,
    pub top_hcons: Option<String>,
    pub deleted_roles: Vec<Feature>,
    pub deleted_daughters: Vec<Feature>,
}

/// The parts of an image that are decoded rather than mapped.
#[derive(Serialize, Deserialize)]
pub(crate) struct Summary {
    pub(crate) version: String,
    pub(crate) settings: BTreeMap<String, Vec<String>>,
    pub(crate) shape: Shape,
    pub(crate) rules: Vec<Rule>,
    pub(crate) instances: Vec<Instance>,
    pub(crate) letter_sets: LetterSets,
    pub(crate) vpm: Option<Vpm>,
    pub(crate) tokenizer: crate::Tokenizer,
    pub(crate) mrs_rules: MrsRules,
    pub(crate) model_file: Option<std::path::PathBuf>,
    pub(crate) fingerprint: u64,
    pub(crate) sources: Vec<Fingerprint>,
    pub(crate) warnings: Vec<Diagnostic>,
}

/// Irregular forms, as triples of rule, stem and form.
pub(crate) struct Irregulars {
    pub(crate) words: Strings,
    pub(crate) by_rule_and_stem: Index,
    pub(crate) by_rule_and_form: Index,
}

/// A compiled grammar. All threads share one.
pub struct Grammar {
    pub(crate) types: Types,
    pub(crate) lexicon: Lexicon,
    pub(crate) structures: Rows<Cell>,
    pub(crate) irregulars: Irregulars,
    pub(crate) semi: Option<Semi>,
    pub(crate) summary: Summary,
    pub(crate) model: Table<u8>,
}

impl Grammar {
    /// Compiles the grammar that an ACE `config.tdl` describes.
    pub fn compile(config: &Path) -> Result<Self, Error> {
        crate::compile::compile(config)
    }

    /// Maps an image.
    pub fn open(image: &Path) -> Result<Self, Error> {
        Self::load(&Stored::open(image, IMAGE)?)
    }

    /// Reads an image that is already open.
    pub fn load(image: &Stored) -> Result<Self, Error> {
        Ok(Self {
            types: Types::load(image)?,
            lexicon: Lexicon::load(image)?,
            structures: image.rows("structures")?,
            irregulars: Irregulars {
                words: image.strings("irregular words")?,
                by_rule_and_stem: Index::load("irregular stems", image)?,
                by_rule_and_form: Index::load("irregular forms", image)?,
            },
            semi: image.value::<bool>("has SEM-I")?.then(|| Semi::load(image)).transpose()?,
            summary: image.value("summary")?,
            model: image.table("model")?,
        })
    }

    /// The image of this grammar, ready to be saved.
    pub fn image(&self) -> StoredWriter {
        let mut image = StoredWriter::new(IMAGE);
        self.types.save(&mut image);
        self.lexicon.save(&mut image);
        image.rows("structures", &self.structures);
        image.strings("irregular words", &self.irregulars.words);
        self.irregulars.by_rule_and_stem.save("irregular stems", &mut image);
        self.irregulars.by_rule_and_form.save("irregular forms", &mut image);
        image.value("has SEM-I", &self.semi.is_some());
        self.semi.iter().for_each(|semi| semi.save(&mut image));
        image.value("summary", &self.summary);
        image.table("model", &self.model);
        image
    }

    /// Whether every source file still holds what it held when this was compiled.
    pub fn is_current(&self) -> bool {
        self.summary.sources.iter().all(Fingerprint::is_current)
    }

    /// The files that this was compiled from, or would have been had they existed.
    pub fn source_files(&self) -> impl Iterator<Item = &Path> {
        self.summary.sources.iter().map(Fingerprint::path)
    }

    /// The same grammar without the paths of its files, for an image that goes to other machines.
    pub fn without_sources(mut self) -> Self {
        (self.summary.sources, self.summary.warnings, self.summary.model_file) = Default::default();
        self
    }

    /// A hash of the sources' content.
    pub fn fingerprint(&self) -> u64 {
        self.summary.fingerprint
    }

    /// The file that `maxent-model` names.
    pub fn model_file(&self) -> Option<&Path> {
        self.summary.model_file.as_deref()
    }

    /// Keeps a ranking model, in whatever form, in this grammar's image.
    pub fn attach_model(&mut self, bytes: Vec<u8>) {
        self.model = bytes.into();
    }

    /// What [`attach_model`](Self::attach_model) was given.
    pub fn attached_model(&self) -> Option<&[u8]> {
        (!self.model.is_empty()).then_some(&self.model)
    }

    /// What the compiler found doubtful.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.summary.warnings
    }

    /// The grammar's own name for itself, such as `ERG (2025)`; empty if it has none.
    pub fn version(&self) -> &str {
        &self.summary.version
    }

    /// The values of a key of `config.tdl`.
    pub fn setting(&self, key: &str) -> &[String] {
        self.summary.settings.get(key).map_or(&[], Vec::as_slice)
    }

    /// Whether a key of `config.tdl` is switched on.
    pub fn is_enabled(&self, key: &str) -> bool {
        self.setting(key).first().is_some_and(|value| crate::tdl::is_true(value))
    }

    /// The path that a key of `config.tdl` names, if it is set and the grammar has its features.
    pub fn path_setting(&self, key: &str) -> Option<Vec<Feature>> {
        self.types.path(&self.summary.settings.get(key)?.join(" "))
    }

    /// Those of the features listed under a key of `config.tdl` that the grammar has.
    pub fn feature_setting(&self, key: &str) -> Vec<Feature> {
        self.setting(key)
            .iter()
            .filter_map(|name| self.types.feature(&name.to_uppercase()))
            .collect()
    }

    /// The type system.
    #[inline]
    pub fn types(&self) -> &Types {
        &self.types
    }

    /// The lexical entries.
    pub fn lexicon(&self) -> &Lexicon {
        &self.lexicon
    }

    /// Where signs keep what the engine needs.
    #[inline]
    pub fn shape(&self) -> &Shape {
        &self.summary.shape
    }

    /// The semantic interface, if the grammar has one.
    pub fn semi(&self) -> Option<&Semi> {
        self.semi.as_ref()
    }

    /// The variable property mapping, if the grammar has one.
    pub fn vpm(&self) -> Option<&Vpm> {
        self.summary.vpm.as_ref()
    }

    /// What splits text into tokens.
    pub fn tokenizer(&self) -> &crate::Tokenizer {
        &self.summary.tokenizer
    }

    /// The syntactic and lexical rules.
    pub fn rules(&self) -> &[Rule] {
        &self.summary.rules
    }

    /// The rules that match and rewrite MRSs.
    pub fn mrs_rules(&self, set: RuleSet) -> &[crate::MrsRule] {
        self.summary.mrs_rules.set(set)
    }

    /// The instances that are neither entries nor rules.
    pub fn instances(&self) -> &[Instance] {
        &self.summary.instances
    }

    /// The structure of the instance with this name, such as a root condition.
    pub fn instance_named(&self, name: &str) -> Option<&[Cell]> {
        let found =
            self.instances().iter().find(|instance| instance.name.eq_ignore_ascii_case(name));
        found.map(|instance| self.instance_structure(instance))
    }

    /// The structure of an instance.
    pub fn instance_structure(&self, instance: &Instance) -> &[Cell] {
        self.structures.row(instance.structure as usize)
    }

    /// The structure of a rule, in which each daughter has a place of its own.
    pub fn rule_structure(&self, rule: &Rule) -> &[Cell] {
        self.structures.row(rule.structure as usize)
    }

    /// Where the daughters are in a rule's structure, or in a copy that keeps them.
    pub fn daughter_positions(&self, rule: &[Cell]) -> Vec<u32> {
        let list = self.shape().args.and_then(|args| View::new(&self.types, rule).get(args));
        self.shape().items(list).filter_map(|daughter| daughter.position(rule)).collect()
    }

    /// The form that a rule gives a stem; `None` if none of its patterns fits.
    pub fn inflect(&self, rule: &Rule, stem: &str) -> Option<String> {
        match self.irregulars.by_rule_and_stem.get(&format!("{} {stem}", rule.name)).first() {
            Some(&form) => Some(self.irregulars.words.get(form as usize).to_owned()),
            None => rule.affix.as_ref()?.inflect(stem, &self.summary.letter_sets),
        }
    }

    /// The stems to which a rule might give this form. An irregular form rules out the regular.
    pub fn stems(&self, rule: &Rule, form: &str) -> Vec<String> {
        let irregular =
            self.irregulars.by_rule_and_form.get(&format!("{} {form}", rule.name)).iter();
        let regular =
            rule.affix.iter().flat_map(|affix| affix.stems(form, &self.summary.letter_sets));
        let regular = regular.filter(|stem| {
            self.irregulars.by_rule_and_stem.get(&format!("{} {stem}", rule.name)).is_empty()
        });
        irregular
            .map(|&stem| self.irregulars.words.get(stem as usize).to_owned())
            .chain(regular)
            .collect()
    }
}

impl Shape {
    /// The members of a list, for reading.
    pub fn items<'a>(&self, list: Option<View<'a>>) -> impl Iterator<Item = View<'a>> + use<'a> {
        let (first, rest) = (self.first, self.rest);
        std::iter::successors(list, move |list| list.get(rest))
            .map_while(move |list| list.get(first))
            .take(MAX_LIST_LENGTH)
    }

    /// The members of the list at `path` below `node`.
    pub fn nodes(&self, heap: &mut Heap, node: Node, path: Option<&[Feature]>) -> Vec<Node> {
        let mut list = path.and_then(|path| heap.get_path(node, path));
        let next = || {
            let item = heap.get(list?, self.first)?;
            list = heap.get(list?, self.rest);
            Some(item)
        };
        std::iter::from_fn(next).take(MAX_LIST_LENGTH).collect()
    }

    /// The strings of a sign's spelling.
    pub fn spelling<'a>(&self, sign: View<'a>) -> impl Iterator<Item = Type> + use<'a> {
        self.items(sign.get_path(&self.orth)).map(View::ty)
    }

    /// Makes the list at `list` hold exactly `items`.
    #[must_use]
    pub fn fill_list(&self, heap: &mut Heap, list: Node, items: &[Node]) -> bool {
        let end = items.iter().try_fold(list, |list, &item| {
            let first = heap.make_path(list, &[self.first])?;
            heap.unify(first, item).then(|| heap.get(list, self.rest))?
        });
        end.is_some_and(|end| heap.constrain(end, self.null))
    }
}

/// Ends a walk along a list that is cyclic, or whose type makes it endless.
const MAX_LIST_LENGTH: usize = 1 << 12;
