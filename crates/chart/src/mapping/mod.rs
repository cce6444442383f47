//! Chart mapping (Adolphs et al. 2008): rules that rewrite a lattice of feature structures.

mod rule;

use locute_grammar::{Heap, View};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use self::rule::MappingRule;
use self::rule::{Order, Party};
use crate::store::{Sign, Store};

/// Rules that undo each other would never stop.
const MAX_APPLICATIONS: usize = 1 << 14;

/// A structure between two vertices. Vertices are numbers in the order of the text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Item {
    pub(crate) from: f64,
    pub(crate) to: f64,
    pub(crate) sign: Sign,
}

type Signs = SmallVec<[Sign; 4]>;

/// Applies rules, and remembers what they made of the structures of one input.
pub(crate) struct Mapper<'r> {
    rules: &'r [MappingRule],
    /// By rule, by the rule's matched item, and by structure.
    fits: FxHashMap<(usize, usize, Sign), bool>,
    outputs: FxHashMap<(usize, Signs), Option<Signs>>,
}

impl<'r> Mapper<'r> {
    pub(crate) fn new(rules: &'r [MappingRule]) -> Self {
        Self { rules, fits: FxHashMap::default(), outputs: FxHashMap::default() }
    }

    /// Applies each rule in turn for as long as it matches. Leaves the items in the order of the text.
    pub(crate) fn apply(&mut self, heap: &mut Heap, store: &mut Store, lattice: &mut Vec<Item>) {
        // A rule that consumes nothing must not fire twice on the same items.
        let mut fired: Vec<(usize, SmallVec<[Item; 4]>)> = Vec::new();
        let (mut next, mut applications) = (0, 0);
        while let Some(rule) = self.rules.get(next).filter(|_| applications < MAX_APPLICATIONS) {
            let mut search = Search {
                mapper: self,
                heap,
                store,
                lattice,
                fired: &fired,
                number: next,
                chosen: SmallVec::new(),
            };
            let Some(outputs) = search.find() else {
                next += 1;
                continue;
            };
            let chosen = search.chosen;
            let matched: SmallVec<[Item; 4]> =
                chosen.iter().map(|&position| lattice[position]).collect();
            let placed = place(rule, &matched, &outputs);
            let mut position = 0..;
            lattice
                .retain(|_| !position.next().is_some_and(|at| chosen[..rule.inputs].contains(&at)));
            lattice.extend(placed);
            lattice.sort_by(|a, b| a.from.total_cmp(&b.from));
            fired.push((next, matched));
            next = rule.jump.unwrap_or(next);
            applications += 1;
        }
    }
}

struct Search<'s, 'r> {
    mapper: &'s mut Mapper<'r>,
    heap: &'s mut Heap,
    store: &'s mut Store,
    lattice: &'s [Item],
    fired: &'s [(usize, SmallVec<[Item; 4]>)],
    number: usize,
    /// The positions in the lattice of the items matched so far.
    chosen: SmallVec<[usize; 4]>,
}

impl Search<'_, '_> {
    /// Completes `chosen`, and gives the structures that the rule then makes.
    fn find(&mut self) -> Option<Signs> {
        let rule = &self.mapper.rules[self.number];
        let slot = self.chosen.len();
        if slot == rule.matched.len() {
            return self.outputs();
        }
        for position in 0..self.lattice.len() {
            if self.chosen.contains(&position) {
                continue;
            }
            self.chosen.push(position);
            let sign = self.lattice[position].sign;
            if self.is_in_order(rule) {
                let fits = || {
                    rule.matched[slot]
                        .might_fit(self.heap, View::new(self.heap.types(), &self.store[sign]))
                };
                if *self.mapper.fits.entry((self.number, slot, sign)).or_insert_with(fits)
                    && let Some(outputs) = self.find()
                {
                    return Some(outputs);
                }
            }
            self.chosen.pop();
        }
        None
    }

    /// Whether the item that was chosen last lies where the rule wants it.
    fn is_in_order(&self, rule: &MappingRule) -> bool {
        let span = |party| match party {
            Party::Matched(slot) => {
                self.chosen.get(slot).map(|&at| (self.lattice[at].from, self.lattice[at].to))
            }
            Party::Start => self.lattice.first().map(|first| (first.from, first.from)),
            Party::End => {
                self.lattice.iter().map(|item| item.to).reduce(f64::max).map(|end| (end, end))
            }
            Party::Output(_) => None,
        };
        let latest = Party::Matched(self.chosen.len() - 1);
        let mut relevant = rule.positions.iter().filter(|(a, _, b)| *a == latest || *b == latest);
        relevant.all(|&(a, order, b)| {
            span(a).zip(span(b)).is_none_or(|(a, b)| match order {
                Order::JustBefore => a.1 == b.0,
                Order::Before => a.1 <= b.0,
                Order::Overlaps => a.0 < b.1 && b.0 < a.1,
            })
        })
    }

    fn outputs(&mut self) -> Option<Signs> {
        let items = || self.chosen.iter().map(|&position| self.lattice[position]);
        if self
            .fired
            .iter()
            .any(|(number, matched)| *number == self.number && items().eq(matched.iter().copied()))
        {
            return None;
        }
        let (rule, heap, store) =
            (&self.mapper.rules[self.number], &mut *self.heap, &mut *self.store);
        let build = |(_, signs): &(usize, Signs)| {
            let outputs =
                rule.unify(heap, &signs.iter().map(|&sign| &store[sign]).collect::<Vec<_>>())?;
            store.add_each(heap, &outputs)
        };
        self.mapper
            .outputs
            .entry((self.number, items().map(|item| item.sign).collect()))
            .or_insert_with_key(build)
            .clone()
    }
}

/// An output spans the items that it overlaps; outputs that follow each other there share the span.
fn place(rule: &MappingRule, matched: &[Item], outputs: &[Sign]) -> SmallVec<[Item; 4]> {
    let hull = |items: &mut dyn Iterator<Item = &Item>| {
        items.map(|item| (item.from, item.to)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    };
    let item = |(number, &sign)| {
        let mut overlapped = rule.positions.iter().filter_map(|&position| match position {
            (Party::Output(output), Order::Overlaps, Party::Matched(slot)) if output == number => {
                matched.get(slot)
            }
            (Party::Matched(slot), Order::Overlaps, Party::Output(output)) if output == number => {
                matched.get(slot)
            }
            _ => None,
        });
        let (from, to) =
            hull(&mut overlapped).or_else(|| hull(&mut matched.iter())).unwrap_or_default();
        Item { from, to, sign }
    };
    let mut items: SmallVec<[Item; 4]> = outputs.iter().enumerate().map(item).collect();
    for &position in &rule.positions {
        if let (Party::Output(a), Order::JustBefore, Party::Output(b)) = position
            && items[a].to != items[b].from
        {
            // Not the midpoint, which another rule's split of the same span would share.
            let share = 0.25
                + f64::from(matched.first().map_or(0, |first| first.sign.number() % 4096) + 1)
                    / 16384.0;
            let vertex = items[a].from + (items[b].to - items[a].from) * share;
            (items[a].to, items[b].from) = (vertex, vertex);
        }
    }
    items
}
