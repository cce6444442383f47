//! Laws of unification and of the search, on the built-in grammar and its treebank.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use locute_chart::{
    Generator, Label, LocalScorer, Models, Notebook, ParseModels, Parser, Reading, Replayer,
    Search, Token, Tree,
};
use locute_grammar::{Cell, EntryId, Grammar, Heap, Restrictor, Subsumption};
use locute_mrs::{Mrs, Strictness, subsumes};
use locute_tsdb::{Derivation, GoldItem, Node, Profile};

static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::compile(Path::new("../locute/english/config.tdl")).unwrap());

fn gold(step: usize) -> impl Iterator<Item = GoldItem> {
    Profile::open("../locute/english/corpus/profile")
        .unwrap()
        .gold_items()
        .unwrap()
        .into_iter()
        .step_by(step)
}

fn everything() -> Search {
    Search { results: usize::MAX, exact: true, ..Search::default() }
}

/// Gives each local tree with two ancestors a score of its own.
struct Hashed;

impl Hashed {
    fn of(what: impl Hash) -> f32 {
        (xxhash_rust::xxh3::xxh3_64(&rustc_hash::FxBuildHasher.hash_one(what).to_le_bytes()) >> 52)
            as f32
            / 4096.0
    }

    fn tree(tree: &Tree, at: usize, above: &[Label]) -> f32 {
        let (node, ancestors) = (&tree.nodes[at], &above[above.len().saturating_sub(2)..]);
        if let Some((entry, form)) = &node.word {
            return Self.word(ancestors, *entry, form);
        }
        let labels: Vec<Label> =
            tree.daughters(at).map(|daughter| tree.nodes[daughter].label).collect();
        let below = [above, &[node.label]].concat();
        Self.rule(ancestors, node.label, &labels)
            + tree.daughters(at).map(|daughter| Self::tree(tree, daughter, &below)).sum::<f32>()
    }
}

impl LocalScorer for Hashed {
    fn ancestors(&self) -> Option<usize> {
        Some(2)
    }

    fn rule(&self, ancestors: &[Label], mother: Label, daughters: &[Label]) -> f32 {
        Self::of((ancestors, mother, daughters))
    }

    fn word(&self, ancestors: &[Label], _: EntryId, form: &str) -> f32 {
        Self::of((ancestors, form))
    }
}

#[test]
fn unification_is_idempotent_commutative_associative_and_below_its_arguments() {
    let (types, mut heap) = (GRAMMAR.types(), Heap::new(GRAMMAR.types()));
    let mut unify = |parts: &[&[Cell]]| {
        heap.clear();
        let nodes: Vec<_> = parts.iter().map(|part| heap.mount(part)).collect();
        nodes
            .iter()
            .all(|&node| heap.unify(nodes[0], node))
            .then(|| heap.extract(nodes[0], &Restrictor::default()))?
    };
    // The daughters of rules and the instances overlap in all manner of ways.
    let mut pool: Vec<Vec<Cell>> = GRAMMAR
        .instances()
        .iter()
        .map(|instance| GRAMMAR.instance_structure(instance).to_vec())
        .collect();
    let mut scratch = Heap::new(types);
    for rule in GRAMMAR.rules().iter().map(|rule| GRAMMAR.rule_structure(rule)) {
        for position in GRAMMAR.daughter_positions(rule) {
            let daughter = scratch.mount(rule).at(position);
            pool.extend(scratch.extract(daughter, &Restrictor::default()));
        }
    }
    let mut subsumption = Subsumption::default();
    let mut successes = 0;
    for (i, a) in pool.iter().enumerate() {
        assert_eq!(unify(&[a, a]).as_ref(), Some(a));
        for (j, b) in pool.iter().enumerate().take(i) {
            let (ab, c) = (unify(&[a, b]), &pool[(i * 7 + j * 13) % pool.len()]);
            assert_eq!(ab, unify(&[b, a]));
            assert_eq!(
                ab.as_ref().and_then(|ab| unify(&[ab, c])),
                unify(&[b, c]).and_then(|bc| unify(&[a, &bc]))
            );
            if let Some(ab) = ab {
                assert!(subsumption.holds(types, a, &ab) && subsumption.holds(types, b, &ab));
                successes += 1;
            }
        }
    }
    assert!(successes > 100, "{successes}");
}

#[test]
fn the_treebank_replays_and_is_generated_back() {
    let (mut replayer, mut generator) =
        (Replayer::new(&GRAMMAR), Generator::new(&GRAMMAR).unwrap());
    for item in gold(1) {
        let mrs: Mrs = item.mrs.parse().unwrap();
        assert!(
            replayer.replay(&item.derivation.parse().unwrap()).unwrap().isomorphic(&mrs),
            "{}",
            item.input
        );
        let generated = generator.generate(&mrs, &everything(), Models::default());
        assert!(generated.is_complete(), "{}: {:?}", item.input, generated.notes);
        assert!(
            generated
                .realizations
                .iter()
                .any(|found| found.surface.eq_ignore_ascii_case(&item.input)),
            "{}",
            item.input
        );
    }
}

#[test]
fn the_n_best_are_the_first_of_all_trees_sorted() {
    let mut generator = Generator::new(&GRAMMAR).unwrap();
    for item in gold(5) {
        let mrs = item.mrs.parse().unwrap();
        let all = generator.generate(
            &mrs,
            &Search { all_derivations: true, ..everything() },
            Models::default(),
        );
        let mut sorted: Vec<_> = all
            .realizations
            .iter()
            .map(|found| (Hashed::tree(&found.trees[0], 0, &[]), &found.surface))
            .collect();
        sorted.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut seen = BTreeSet::new();
        sorted.retain(|(_, surface)| seen.insert(*surface));
        let best = generator.generate(
            &mrs,
            &Search { results: 3, ..everything() },
            Models { scorer: &Hashed, steps: None },
        );
        assert!(
            best.realizations
                .iter()
                .map(|found| (found.score, &found.surface))
                .eq(sorted.into_iter().take(3)),
            "{}",
            item.input
        );
    }
}

#[test]
fn each_unpacked_tree_unifies_from_scratch_and_gives_its_mrs() {
    let (mut replayer, mut generator) =
        (Replayer::new(&GRAMMAR), Generator::new(&GRAMMAR).unwrap());
    // Replay would leave a generic entry without its constant.
    for mrs in gold(7).map(|item| item.mrs).filter(|mrs| !mrs.contains("CARG")) {
        let search = Search { all_derivations: true, ..everything() };
        for found in
            generator.generate(&mrs.parse().unwrap(), &search, Models::default()).realizations
        {
            let rebuilt = replayer.replay(&found.derivation(&GRAMMAR).parse().unwrap()).unwrap();
            assert!(rebuilt.isomorphic(&found.mrs.unwrap()), "{}", found.surface);
        }
    }
}

#[test]
fn spans_order_variable_names_and_earlier_inputs_change_nothing() {
    let mut seasoned = Generator::new(&GRAMMAR).unwrap();
    for (item, seed) in gold(9).zip(1..) {
        let mrs: Mrs = item.mrs.parse().unwrap();
        for search in [Search { results: 20, ..Search::default() }, everything()] {
            let outputs = [
                (&mut seasoned, mrs.clone()),
                (&mut Generator::new(&GRAMMAR).unwrap(), mrs.scrambled(seed)),
            ]
            .map(|(generator, mrs)| {
                let generated = generator.generate(&mrs, &search, Models::default());
                let derivations: Vec<String> =
                    generated.realizations.iter().map(|found| found.derivation(&GRAMMAR)).collect();
                (derivations, generated.counts.effort())
            });
            assert_eq!(outputs[0], outputs[1], "{}", item.input);
        }
    }
}

#[test]
fn a_notebook_spares_a_later_run_failures_and_changes_no_result() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("notebook");
    let run = || {
        let notebook = Arc::new(Notebook::in_file(file.clone()));
        let mut parser = Parser::with_notebook(&GRAMMAR, notebook).unwrap();
        let (mut meanings, mut failures) = (Vec::new(), 0);
        for item in gold(30) {
            let tokens = Token::split(&GRAMMAR, &item.input).unwrap();
            let parsed = parser.parse(&tokens, &everything(), ParseModels::default());
            meanings.extend(parsed.readings.iter().map(|reading| reading.mrs.to_string()));
            failures += parsed.counts.failures;
        }
        (meanings, failures)
    };
    let (first, second) = (run(), run());
    assert!(!first.0.is_empty() && first.0 == second.0);
    assert!(second.1 < first.1, "{} failures, then {}", first.1, second.1);
    std::fs::write(&file, "damaged").unwrap();
    assert_eq!(run(), first);
}

fn readings(parser: &mut Parser, sentence: &str) -> Vec<Reading> {
    let tokens = Token::split(&GRAMMAR, sentence).unwrap();
    parser.parse(&tokens, &everything(), ParseModels::default()).readings
}

#[test]
fn what_is_generated_parses_back_to_its_input() {
    let (mut parser, mut generator) =
        (Parser::new(&GRAMMAR).unwrap(), Generator::new(&GRAMMAR).unwrap());
    let semi = GRAMMAR.semi().unwrap();
    for item in gold(6) {
        let mrs: Mrs = item.mrs.parse().unwrap();
        let found = generator.generate(&mrs, &everything(), Models::default()).realizations;
        assert!(!found.is_empty(), "{}", item.input);
        for sentence in found.iter().map(|found| &found.surface) {
            let is_meant = |reading: &Reading| {
                subsumes(
                    &mrs,
                    &reading.mrs,
                    semi.predicates(),
                    semi.values(),
                    semi.values(),
                    Strictness::CompatibleProperties,
                )
                .is_ok()
            };
            assert!(readings(&mut parser, sentence).iter().any(is_meant), "{sentence}");
        }
    }
}

/// A derivation's rules, entries and spans.
fn outline(node: &Node) -> String {
    let daughters: String = node.daughters.iter().map(outline).collect();
    format!("({} {} {}{daughters})", node.entity, node.start, node.end)
}

/// Every phrase that the syntactic rules build from some words, with no chart, packing or filter.
fn all_phrases(mut phrases: Vec<Node>, replayer: &mut Replayer) -> Vec<Node> {
    let rules = Vec::from_iter(GRAMMAR.rules().iter().filter(|rule| !rule.is_lexical));
    let longest = rules.iter().map(|rule| rule.arity).max().unwrap();
    let mut newest = 0;
    while newest < phrases.len() {
        // Each row of adjacent phrases is tried once, when the last of them has its turn.
        let mut rows = Vec::from_iter((0..=newest).map(|first| vec![first]));
        while let Some(row) = rows.pop() {
            let (start, end) = (phrases[row[0]].start, phrases[row[row.len() - 1]].end);
            let following =
                (0..=newest).filter(|&at| row.len() < longest && phrases[at].start == end);
            rows.extend(following.map(|at| [&row[..], &[at]].concat()));
            for rule in rules.iter().filter(|rule| rule.arity == row.len() && row.contains(&newest))
            {
                let daughters = row.iter().map(|&at| phrases[at].clone()).collect();
                let top =
                    Node { entity: rule.name.clone(), start, end, daughters, ..Node::default() };
                let derivation = Derivation { root: None, top };
                phrases.extend(replayer.replay(&derivation).ok().map(|_| derivation.top));
            }
        }
        newest += 1;
    }
    phrases
}

#[test]
fn the_packed_forest_holds_just_the_trees_of_a_search_without_packing() {
    let (mut parser, mut replayer) = (Parser::new(&GRAMMAR).unwrap(), Replayer::new(&GRAMMAR));
    let is_syntactic = |node: &Node| {
        GRAMMAR.rules().iter().any(|rule| rule.name == node.entity && !rule.is_lexical)
    };
    let ambiguous = "Kim saw the old dog and the cat with a telescope in the park near the house.";
    let mut most = 0;
    for sentence in gold(12).map(|item| item.input).chain([ambiguous.to_owned()]) {
        let found = readings(&mut parser, &sentence);
        let tops = Vec::from_iter(found.iter().map(|reading| reading.derivation(&GRAMMAR).top));
        let (mut words, mut pending) = (BTreeMap::new(), tops.clone());
        while let Some(node) = pending.pop() {
            match is_syntactic(&node) {
                true => pending.extend(node.daughters),
                false => drop(words.insert(outline(&node), node)),
            }
        }
        let mut unpacked = all_phrases(words.into_values().collect(), &mut replayer);
        // In this grammar, the last rule decides whether a phrase is a root.
        let place = |node: &Node| (node.entity.clone(), node.start, node.end);
        unpacked.retain(|phrase| tops.iter().any(|top| place(top) == place(phrase)));
        let [packed, unpacked] = [tops, unpacked].map(|trees| {
            let mut outlines = Vec::from_iter(trees.iter().map(outline));
            outlines.sort();
            outlines
        });
        assert_eq!(packed, unpacked, "{sentence}");
        most = most.max(packed.len());
    }
    assert!(most > 10, "{most}");
}
