//! Unifies a whole tree in one heap, where each sign shows what the rest of the tree says of it.

use locute_grammar::{Heap, Node};

use super::{Unpacked, Unpacker};
use crate::chart::{EdgeId, Origin, Space};
use crate::engine::Engine;

impl<S: Space> Unpacker<'_, '_, '_, S> {
    /// Shows `mounted` each phrase and word before its daughters, and before it is joined to anything.
    pub(crate) fn mount_tree(
        &mut self,
        tree: &Unpacked,
        mut mounted: impl FnMut(&mut Heap, EdgeId, &Origin, Node),
    ) -> Option<()> {
        let mut origins = Vec::new();
        self.each_origin(tree, |edge, origin| origins.push((edge, origin.clone())));
        let chart = &mut *self.chart;
        let Engine { heap, store, .. } = &mut *chart.engine;
        heap.clear();
        let mut places: Vec<Node> = Vec::new();
        for (edge, origin) in origins {
            let place = places.pop();
            let node = match origin {
                Origin::Word(word) => heap.mount(&store[chart.words[word as usize].sign]),
                Origin::Rule(rule, _) => {
                    let rule = &chart.rules[rule as usize].whole;
                    let mother = heap.mount(&rule.cells);
                    places.extend(rule.daughters.iter().rev().map(|&position| mother.at(position)));
                    mother
                }
            };
            mounted(heap, edge, &origin, node);
            place.is_none_or(|place| heap.unify(place, node)).then_some(())?;
        }
        Some(())
    }
}
