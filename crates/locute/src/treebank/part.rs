//! The `.trees` file: a part's candidates, with entries and rules by name.

use std::path::Path;

use locute_chart::{Label, Realization, Tree, TreeNode};
use locute_files::{Format, Stored, StoredWriter};
use locute_grammar::Grammar;
use locute_mrs::{Mrs, Name};
use locute_tsdb::{Derivation, GoldItem, Node};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const TREES: Format = Format { kind: "treebank part", version: 1 };

/// A gold item and its candidates.
pub(super) struct Item {
    pub(super) id: i64,
    pub(super) profile: String,
    pub(super) text: String,
    pub(super) derivation: Derivation,
    /// As it was searched.
    pub(super) input: Mrs,
    pub(super) candidates: Vec<Realization>,
}

#[derive(Serialize, Deserialize)]
struct StoredItem {
    id: i64,
    profile: String,
    text: String,
    derivation: String,
    input: Mrs,
    candidates: Vec<(String, Vec<StoredNode>)>,
}

/// Names and forms are positions in the file's list of strings.
#[derive(Serialize, Deserialize)]
struct StoredNode {
    name: u32,
    form: Option<u32>,
    /// What it covers and its daughters do not.
    relations: Vec<u8>,
}

/// Tokens are nine tenths of a derivation, and only replay needs them.
pub(super) fn without_tokens(mut item: GoldItem) -> GoldItem {
    fn strip(node: &mut Node) {
        node.terminal.iter_mut().for_each(|terminal| terminal.tokens.clear());
        node.daughters.iter_mut().for_each(strip);
    }
    if let Ok(mut derivation) = item.derivation.parse::<Derivation>() {
        strip(&mut derivation.top);
        item.derivation = derivation.to_string();
    }
    item
}

pub(super) fn save(path: &Path, grammar: &Grammar, items: &[Item]) -> Result<()> {
    let (mut strings, mut numbers) = (Vec::<Name>::new(), FxHashMap::<Name, u32>::default());
    let mut number = |text: &str| {
        *numbers.entry(text.into()).or_insert_with(|| {
            strings.push(text.into());
            strings.len() as u32 - 1
        })
    };
    let mut nodes = |tree: &Tree| -> Vec<StoredNode> {
        let node = |(at, node): (usize, &TreeNode)| StoredNode {
            name: number(node.name(grammar)),
            form: node.word.as_ref().map(|(_, form)| number(form)),
            relations: tree.own_cover(at).iter().map(|relation| relation as u8).collect(),
        };
        tree.nodes.iter().enumerate().map(node).collect()
    };
    let store = |item: &Item| StoredItem {
        id: item.id,
        profile: item.profile.clone(),
        text: item.text.clone(),
        derivation: item.derivation.to_string(),
        input: item.input.clone(),
        candidates: item
            .candidates
            .iter()
            .map(|candidate| (candidate.surface.clone(), nodes(&candidate.trees[0])))
            .collect(),
    };
    let mut file = StoredWriter::new(TREES);
    file.value("items", &items.iter().map(store).collect::<Vec<_>>());
    file.value("strings", &strings);
    Ok(file.save(path)?)
}

/// The items with no candidates, which are most of the work of loading.
pub(super) fn load_originals(path: &Path, grammar: &Grammar) -> Result<Vec<Item>> {
    load_some(path, grammar, 0)
}

pub(super) fn load(path: &Path, grammar: &Grammar) -> Result<Vec<Item>> {
    load_some(path, grammar, usize::MAX)
}

fn load_some(path: &Path, grammar: &Grammar, most: usize) -> Result<Vec<Item>> {
    let file = Stored::open(path, TREES)?;
    let strings: Vec<Name> = file.value("strings")?;
    let rules: FxHashMap<&str, usize> =
        grammar.rules().iter().map(|rule| rule.name.as_str()).zip(0..).collect();
    let named: Vec<_> = (strings.iter())
        .map(|name| (rules.get(name.as_str()).copied(), grammar.lexicon().named(name)))
        .collect();
    let node = |stored: StoredNode| {
        let &(rule, entry) = named.get(stored.name as usize)?;
        let cover = stored.relations.into_iter().map(usize::from).collect();
        let Some(form) = stored.form else {
            let rule = rule?;
            return Some(TreeNode {
                label: Label::Rule(rule as u32),
                arity: grammar.rules()[rule].arity as u8,
                size: 1,
                cover,
                word: None,
            });
        };
        let entry = entry?;
        let label = Label::LexicalType(grammar.lexicon().entry(entry).lexical_type);
        Some(TreeNode {
            label,
            arity: 0,
            size: 1,
            cover,
            word: Some((entry, strings.get(form as usize)?.clone())),
        })
    };
    let candidate = |(surface, nodes): (String, Vec<StoredNode>)| {
        let tree = Tree::new(nodes.into_iter().map(node).collect::<Option<_>>()?);
        Some(Realization { surface, score: 0.0, trees: vec![tree], mrs: None })
    };
    let item = |StoredItem { id, profile, text, derivation, input, candidates }| {
        let candidates = candidates.into_iter().take(most).map(candidate).collect::<Option<_>>()?;
        Some(Item { id, profile, text, derivation: derivation.parse().ok()?, input, candidates })
    };
    let items: Option<_> =
        file.value::<Vec<StoredItem>>("items")?.into_par_iter().map(item).collect();
    items.ok_or_else(|| {
        Error::Unusable(format!(
            "{} names entries or rules that this grammar lacks",
            path.display()
        ))
    })
}
