//! Takes away what an MRS reveals of word order: spans, the order of its parts, variable numbers.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::graph::Graph;
use crate::{Mrs, normalize_predicate};

impl Mrs {
    /// The same meaning without spans, in an order that depends only on its graph. Variables are
    /// indexed by first mention, and keep their numbers for use in messages.
    ///
    /// Parts that colour refinement cannot tell apart are taken to be interchangeable. That can be
    /// wrong only among cycles of identical relations.
    pub fn canonical(&self) -> Mrs {
        let colours = distinct_colours(&Graph::new(self));
        let (relations, constraints) = colours.split_at(self.relations.len());
        let (hcons, icons) = constraints.split_at(self.hcons.len());
        let mut mrs = Mrs {
            relations: sorted(&self.relations, relations, |r| normalize_predicate(&r.predicate)),
            hcons: sorted(&self.hcons, hcons, |constraint| &constraint.relation),
            icons: sorted(&self.icons, icons, |constraint| &constraint.relation),
            variables: self.variables.clone(),
            ..*self
        };
        for relation in &mut mrs.relations {
            relation.span = None;
            relation.arguments.sort();
        }
        mrs.variables.iter_mut().for_each(|variable| variable.properties.sort());
        mrs.reindex();
        mrs
    }

    /// The same meaning without spans, with every list shuffled and every variable renamed.
    pub fn scrambled(&self, seed: u64) -> Mrs {
        let mut mrs = self.clone();
        let mut shuffler = Shuffler { seed, draws: 0 };
        shuffler.shuffle(&mut mrs.relations);
        shuffler.shuffle(&mut mrs.hcons);
        shuffler.shuffle(&mut mrs.icons);
        for relation in &mut mrs.relations {
            relation.span = None;
            shuffler.shuffle(&mut relation.arguments);
        }
        mrs.reindex();
        let mut numbers: Vec<u32> = (0..mrs.variables.len() as u32).collect();
        shuffler.shuffle(&mut numbers);
        for (variable, number) in mrs.variables.iter_mut().zip(numbers) {
            variable.number = number;
            shuffler.shuffle(&mut variable.properties);
        }
        mrs
    }
}

fn sorted<T: Clone>(items: &[T], colours: &[u64], name: fn(&T) -> &str) -> Vec<T> {
    let mut coloured: Vec<_> = items.iter().zip(colours).collect();
    coloured.sort_by_key(|&(item, colour)| (name(item), colour));
    coloured.into_iter().map(|(item, _)| item.clone()).collect()
}

fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

fn mix(a: u64, b: u64) -> u64 {
    xxh3_64_with_seed(&a.to_le_bytes(), b)
}

/// Gives each edge a colour of its own, which does not depend on the order of the edges.
fn distinct_colours(graph: &Graph) -> Vec<u64> {
    let edges = graph.edges.iter();
    let variables = graph.mrs.variables.iter().map(|variable| {
        let properties =
            variable.properties.iter().map(|(name, value)| mix(hash(name), hash(value)));
        properties.fold(hash(&variable.sort), u64::wrapping_add)
    });
    let mentions = edges.clone().enumerate().flat_map(|(index, edge)| {
        graph.ends(edge).iter().map(move |(role, var)| (index, hash(role), var.index()))
    });
    let edges = edges
        .map(|edge| mix(mix(hash(edge.name), edge.kind as u64), edge.constant.map_or(0, hash)));
    let mut colouring = Colouring {
        edges: edges.collect(),
        variables: variables.collect(),
        mentions: mentions.collect(),
    };
    while let Some(shared) = colouring.refine() {
        let singled_out = colouring.edges.iter_mut().find(|colour| **colour == shared);
        *singled_out.expect("some edge has the shared colour") = mix(shared, 1);
    }
    colouring.edges
}

struct Colouring {
    edges: Vec<u64>,
    variables: Vec<u64>,
    /// Edge, role and variable.
    mentions: Vec<(usize, u64, usize)>,
}

impl Colouring {
    /// Mixes in neighbours' colours until that splits no more edges apart, and returns the least
    /// colour that several edges still share.
    fn refine(&mut self) -> Option<u64> {
        let mut shared_before = usize::MAX;
        loop {
            for &(edge, role, variable) in &self.mentions {
                self.variables[variable] =
                    self.variables[variable].wrapping_add(mix(self.edges[edge], role));
            }
            for &(edge, role, variable) in &self.mentions {
                self.edges[edge] =
                    self.edges[edge].wrapping_add(mix(self.variables[variable], role));
            }
            let mut colours = self.edges.clone();
            colours.sort_unstable();
            let mut shared = colours.windows(2).filter(|pair| pair[0] == pair[1]);
            let least = shared.next()?[0];
            let count = shared.count();
            if count >= shared_before {
                return Some(least);
            }
            shared_before = count;
        }
    }
}

/// Draws from a hash, so that a seed gives the same order in every version and on every machine.
struct Shuffler {
    seed: u64,
    draws: u64,
}

impl Shuffler {
    fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            self.draws += 1;
            items.swap(last, (mix(self.draws, mix(self.seed, 0)) % (last as u64 + 1)) as usize);
        }
    }
}
