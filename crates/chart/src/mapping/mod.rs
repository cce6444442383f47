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
    fits: Option<FxHashMap<(usize, usize, Sign), bool>>,
    outputs: FxHashMap<(usize, Signs), Option<Signs>>,
}

impl<'r> Mapper<'r> {
    pub(crate) fn new(rules: &'r [MappingRule]) -> Self {
        Self { fits: Some(FxHashMap::default()), ..Self::for_one_lattice(rules) }
    }

    /// Remembers less, since no structure will meet a rule twice.
    pub(crate) fn for_one_lattice(rules: &'r [MappingRule]) -> Self {
        Self { rules, fits: None, outputs: FxHashMap::default() }
    }

    /// Applies each rule in turn for as long as it changes something. Leaves the items in the order
    /// of the text, and says whether the rules came to an end.
    pub(crate) fn apply(
        &mut self,
        heap: &mut Heap,
        store: &mut Store,
        lattice: &mut Vec<Item>,
    ) -> bool {
        let mut pass = Pass {
            mapper: self,
            heap,
            store,
            number: 0,
            ends: hull(lattice.iter()).unwrap_or_default(),
            items: std::mem::take(lattice),
            is_gone: Vec::new(),
            fitting: Vec::new(),
            chosen: SmallVec::new(),
            applications: 0,
        };
        while let Some(rule) = pass.mapper.rules.get(pass.number).filter(|_| pass.may_go_on()) {
            let has_fired = pass.run(rule);
            pass.number = rule.jump.filter(|_| has_fired).unwrap_or(pass.number + 1);
        }
        let has_ended = pass.may_go_on();
        *lattice = pass.items;
        has_ended
    }
}

/// One rule's work on a lattice.
struct Pass<'p, 'r> {
    mapper: &'p mut Mapper<'r>,
    heap: &'p mut Heap,
    store: &'p mut Store,
    number: usize,
    /// New items go last, and consumed ones stay until the rule is done.
    items: Vec<Item>,
    is_gone: Vec<bool>,
    /// For each item that the rule matches, the positions of those that might fit.
    fitting: Vec<Vec<usize>>,
    /// The positions of the items matched so far.
    chosen: SmallVec<[usize; 4]>,
    ends: (f64, f64),
    applications: usize,
}

impl Pass<'_, '_> {
    fn may_go_on(&self) -> bool {
        self.applications < MAX_APPLICATIONS
    }

    /// Applies a rule until it changes nothing, or just once if it then jumps.
    fn run(&mut self, rule: &MappingRule) -> bool {
        self.fitting.resize_with(self.fitting.len().max(rule.matched.len()), Vec::new);
        self.fitting.iter_mut().for_each(Vec::clear);
        self.is_gone.clear();
        (0..self.items.len()).for_each(|position| self.file(rule, position));
        let before = self.applications;
        let mut may_match = !rule.matched.is_empty()
            && self.fitting[..rule.matched.len()].iter().all(|fitting| !fitting.is_empty());
        while may_match {
            let (known, mut next) = (self.items.len(), 0);
            while let Some(&first) = self.fitting[0].get(next).filter(|_| self.may_go_on()) {
                self.chosen.clear();
                match self.choose(rule, first) {
                    true if rule.jump.is_some() => break,
                    true => self.applications += 1,
                    false => next += 1,
                }
            }
            let has_jumped = next < self.fitting[0].len() && self.may_go_on();
            self.applications += usize::from(has_jumped);
            // A new item may complete a match that starts with an old one.
            may_match = !has_jumped && rule.matched.len() > 1 && self.items.len() > known;
        }
        if self.applications > before {
            let mut is_gone = self.is_gone.iter();
            self.items.retain(|_| is_gone.next() == Some(&false));
            self.items.sort_by(|a, b| a.from.total_cmp(&b.from));
        }
        self.applications > before
    }

    fn file(&mut self, rule: &MappingRule, position: usize) {
        self.is_gone.push(false);
        let sign = self.items[position].sign;
        for (slot, matched) in rule.matched.iter().enumerate() {
            let fits =
                || matched.might_fit(self.heap, View::new(self.heap.types(), &self.store[sign]));
            let fits = match &mut self.mapper.fits {
                Some(known) => *known.entry((self.number, slot, sign)).or_insert_with(fits),
                None => fits(),
            };
            self.fitting[slot].extend(fits.then_some(position));
        }
    }

    /// Tries to go on from the chosen items with this one, until the rule changes the lattice.
    fn choose(&mut self, rule: &MappingRule, position: usize) -> bool {
        if self.is_gone[position] || self.chosen.contains(&position) {
            return false;
        }
        self.chosen.push(position);
        let slot = self.chosen.len();
        let has_fired = self.is_in_order(rule)
            && match slot == rule.matched.len() {
                true => self.fire(rule),
                false => (0..self.fitting[slot].len())
                    .any(|next| self.choose(rule, self.fitting[slot][next])),
            };
        self.chosen.pop();
        has_fired
    }

    /// Whether the item that was chosen last lies where the rule wants it.
    fn is_in_order(&self, rule: &MappingRule) -> bool {
        let span = |party| match party {
            Party::Matched(slot) => {
                self.chosen.get(slot).map(|&at| (self.items[at].from, self.items[at].to))
            }
            Party::Start => Some((self.ends.0, self.ends.0)),
            Party::End => Some((self.ends.1, self.ends.1)),
            Party::Output(_) => None,
        };
        let latest = Party::Matched(self.chosen.len() - 1);
        let mut relevant = rule.positions.iter().filter(|(a, _, b)| *a == latest || *b == latest);
        relevant.all(|&(a, order, b)| {
            span(a).zip(span(b)).is_none_or(|(a, b)| match order {
                Order::JustBefore => a.1 == b.0,
                Order::Before => a.1 <= b.0,
                Order::Covers => a.0 <= b.0 && b.1 <= a.1,
            })
        })
    }

    /// Applies the rule to the chosen items, and says whether that changed anything: an output that
    /// is in the lattice already is not added again, and stays even if it is an input.
    fn fire(&mut self, rule: &MappingRule) -> bool {
        let matched: SmallVec<[Item; 4]> = self.chosen.iter().map(|&at| self.items[at]).collect();
        let (heap, store) = (&mut *self.heap, &mut *self.store);
        let build = |(_, signs): &(usize, Signs)| {
            let structures: SmallVec<[_; 4]> = signs.iter().map(|&sign| &store[sign]).collect();
            let outputs = rule.unify(heap, &structures)?;
            drop(structures);
            store.add_each(heap, &outputs)
        };
        let key = (self.number, matched.iter().map(|item| item.sign).collect());
        let Some(outputs) = self.mapper.outputs.entry(key).or_insert_with_key(build) else {
            return false;
        };
        let mut consumed = SmallVec::<[usize; 4]>::from_slice(&self.chosen[..rule.inputs]);
        let known = self.items.len();
        for output in place(rule, &matched, outputs) {
            match (0..self.items.len()).find(|&at| self.items[at] == output && !self.is_gone[at]) {
                Some(equal) => consumed.retain(|at| *at != equal),
                None => {
                    self.items.push(output);
                    self.file(rule, self.items.len() - 1);
                }
            }
        }
        consumed.iter().for_each(|&at| self.is_gone[at] = true);
        self.items.len() > known || !consumed.is_empty()
    }
}

fn hull<'i>(items: impl Iterator<Item = &'i Item>) -> Option<(f64, f64)> {
    items.map(|item| (item.from, item.to)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// An output spans the items that it overlaps; outputs that follow each other there share the span.
fn place(rule: &MappingRule, matched: &[Item], outputs: &[Sign]) -> SmallVec<[Item; 4]> {
    let item = |(number, &sign)| {
        let overlapped = rule.positions.iter().filter_map(|&position| match position {
            (Party::Output(output), Order::Covers, Party::Matched(slot)) if output == number => {
                matched.get(slot)
            }
            (Party::Matched(slot), Order::Covers, Party::Output(output)) if output == number => {
                matched.get(slot)
            }
            _ => None,
        });
        let (from, to) = hull(overlapped).or_else(|| hull(matched.iter())).unwrap_or_default();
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
