//! From TDL to a [`Grammar`].

mod builder;
mod hierarchy;
mod irregulars;
mod lexicon;
mod room;
mod rules;
mod shape;
mod triggers;

use std::path::Path;

use locute_mrs::{Semi, Vpm};
use rustc_hash::FxHashSet;

use self::builder::Builder;
use crate::accents::{self, ACCENTS, MIXED};
use crate::grammar::Summary;
use crate::source::{Result, Sources, did_you_mean};
use crate::spelling::LetterSets;
use crate::tdl::{Config, Tdl};
use crate::{Grammar, MrsRules, RuleSet};

pub(crate) fn compile(path: &Path) -> Result<Grammar> {
    let (mut sources, mut tdl) = (Sources::default(), Tdl::default());
    let config = Config::read(path, &mut sources, &mut tdl)?;
    read_definitions(&config, &mut sources, &mut tdl)?;
    let ignored = ignored_names(&config, &mut sources)?;
    let version = version(&config, &mut sources)?;
    let input_vpm = vpm("input-vpm", &config, &mut sources)?;
    let output_key = if input_vpm.is_some() { "output-vpm" } else { "bidir-vpm" };
    let output_vpm = vpm(output_key, &config, &mut sources)?;
    let vpm = vpm("variable-property-mapping", &config, &mut sources)?;
    let semi = semi(&config, &mut sources)?;

    let (types, parents) = hierarchy::declare(&tdl, &config, &sources)?;
    let mut builder = Builder::new(&tdl, &config, &sources, types, parents)?;
    let shape = shape::resolve(builder.types(), &config, &sources)?;
    let mut structures = Vec::new();
    let mut rules = rules::rules(&mut builder, &shape, &ignored, &mut structures)?;
    let instances = rules::instances(&mut builder, &mut structures)?;
    let lexicon = lexicon::lexicon(&mut builder, &shape, &ignored, &rules)?;
    let drafts = triggers::draft(&mut builder)?;
    let (types, room) = (builder.types().clone(), builder.room);
    let irregulars = irregulars::read(&config, &mut sources, &mut rules)?;

    let irregular_words = irregulars.words.iter().map(str::to_owned);
    let accents = accents::convention(tdl.spellings().chain(irregular_words));
    if accents == MIXED {
        let message = "some accents are joined to their letters (NFC) and some are not (NFD), so an input must write each as the grammar does";
        sources.warn(config.start, message.to_owned());
    }

    let summary = Summary {
        version,
        settings: config.entries().map(|(key, values)| (key.clone(), values.clone())).collect(),
        shape,
        rules,
        instances,
        letter_sets: LetterSets(tdl.letter_sets.iter().cloned().collect()),
        vpm,
        tokenizer: crate::Tokenizer::read(&config, &mut sources)?,
        mrs_rules: MrsRules::default(),
        model_file: model_file(&config, &mut sources),
        fingerprint: sources.content_hash(),
        sources: Vec::new(),
        warnings: Vec::new(),
    };
    let mut grammar = Grammar {
        types,
        lexicon,
        structures: structures.iter().collect(),
        irregulars,
        semi,
        summary,
        model: Default::default(),
    };
    grammar.summary.settings.insert(ACCENTS.into(), vec![accents.into()]);
    grammar.summary.mrs_rules =
        triggers::finish(&grammar, drafts, room, &mut structures, &mut sources)?;
    grammar.summary.mrs_rules.input_vpm = input_vpm;
    grammar.summary.mrs_rules.output_vpm = output_vpm;
    grammar.structures = structures.iter().collect();
    triggers::check_empty_words(&grammar, &tdl, &mut sources);
    check_roots(&grammar, &config, &mut sources);
    grammar.summary.sources = sources.fingerprints();
    grammar.summary.warnings = sources.warnings;
    Ok(grammar)
}

fn read_definitions(config: &Config, sources: &mut Sources, tdl: &mut Tdl) -> Result<()> {
    let Some(top) = config.value("grammar-top") else {
        return Err(sources.mistake(config.start, "the configuration must set `grammar-top`"));
    };
    tdl.include(sources, top, config.place("grammar-top"), None)?;
    for key in RuleSet::ALL.map(RuleSet::setting) {
        for file in config.values(key) {
            tdl.include(sources, file, config.place(key), Some(key.into()))?;
        }
    }
    // Most grammars also include their labels themselves.
    const LABELS: &str = "parse-node-labels";
    for file in config.values(LABELS) {
        if !sources.has(&sources.resolve(file, config.place(LABELS))) {
            tdl.include(sources, file, config.place(LABELS), Some(LABELS.into()))?;
        }
    }
    tdl.apply_addenda(sources)
}

/// The entries and rules that generation must not use.
fn ignored_names(config: &Config, sources: &mut Sources) -> Result<FxHashSet<String>> {
    let mut names = FxHashSet::default();
    for key in ["generation-ignore-signs", "generation-ignore-lexemes", "generation-ignore-rules"] {
        for file in config.values(key) {
            let start = sources.add_named(file, config.place(key))?;
            let text = sources.text(start);
            let lines = text.lines().map(|line| line.split(';').next().unwrap_or_default());
            names.extend(lines.flat_map(str::split_whitespace).map(str::to_lowercase));
        }
    }
    Ok(names)
}

/// The string after `*grammar-version*` in the version file.
fn version(config: &Config, sources: &mut Sources) -> Result<String> {
    let Some(file) = config.value("version") else { return Ok(String::new()) };
    let start = sources.add_named(file, config.place("version"))?;
    let text = sources.text(start);
    let after = text.split_once("*grammar-version*").map_or(&*text, |(_, after)| after);
    Ok(after.split('"').nth(1).unwrap_or_default().to_owned())
}

fn vpm(key: &str, config: &Config, sources: &mut Sources) -> Result<Option<Vpm>> {
    let Some(file) = config.value(key) else { return Ok(None) };
    let start = sources.add_named(file, config.place(key))?;
    let parsed = Vpm::parse(&sources.text(start));
    parsed.map(Some).map_err(|error| sources.mistake(config.place(key), format!("{file}: {error}")))
}

fn semi(config: &Config, sources: &mut Sources) -> Result<Option<Semi>> {
    const KEY: &str = "semantic-interface-2016";
    let Some(file) = config.value(KEY) else { return Ok(None) };
    let semi = Semi::read(sources.resolve(file, config.place(KEY)))
        .map_err(|error| sources.mistake(config.place(KEY), error.to_string()))?;
    for file in semi.files() {
        sources.add(file)?;
    }
    Ok(Some(semi))
}

/// Grammars are often passed around without their large models, and work without them.
fn model_file(config: &Config, sources: &mut Sources) -> Option<std::path::PathBuf> {
    let place = config.place("maxent-model");
    let added = sources.add(&sources.resolve(config.value("maxent-model")?, place));
    let start = added
        .map_err(|error| sources.warn(place, format!("there is no model: cannot read {error}")))
        .ok()?;
    Some(sources.path(start).to_owned())
}

fn check_roots(grammar: &Grammar, config: &Config, sources: &mut Sources) {
    for key in ["generation-roots", "parsing-roots"] {
        for root in config.values(key).iter().filter(|root| grammar.instance_named(root).is_none())
        {
            let hint =
                did_you_mean(root, grammar.instances().iter().map(|instance| &*instance.name));
            sources.warn(config.place(key), format!("there is no root `{root}`{hint}"));
        }
    }
}
