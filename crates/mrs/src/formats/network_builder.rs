//! Puts a DMRS or an EDS together from named nodes, and holds it to the limits.

use rustc_hash::FxHashMap;
use smol_str::StrExt;

use super::builder::{push_limited, set_feature};
use crate::error::{Fault, excerpt};
use crate::network::{BARE_ROLE, Link, Network, Node, Post};
use crate::{MAX_RELATIONS, Mrs, Name};

const MAX_LINKS: usize = 4 * MAX_RELATIONS;

/// The name of a node, and the offset at which it was mentioned.
pub(super) type Reference = (Name, usize);

#[derive(Default)]
pub(super) struct NetworkBuilder {
    pub(super) top: Option<Reference>,
    pub(super) index: Option<Reference>,
    nodes: Vec<Node>,
    positions: FxHashMap<Name, usize>,
    links: Vec<(Reference, Name, Post, Reference)>,
}

impl NetworkBuilder {
    pub(super) fn add_node(&mut self, node: Node, offset: usize) -> Result<(), Fault> {
        if self.positions.insert(node.id.clone(), self.nodes.len()).is_some() {
            return Err(Fault::at(
                offset,
                format!("there are two nodes called {}", excerpt(&node.id)),
            ));
        }
        push_limited(&mut self.nodes, node, "nodes").map_err(Fault::of(offset))
    }

    pub(super) fn add_link(
        &mut self,
        from: Reference,
        role: &str,
        post: Post,
        to: Reference,
    ) -> Result<(), Fault> {
        if self.links.len() == MAX_LINKS {
            return Err(Fault::at(from.1, format!("the input has more than {MAX_LINKS} links")));
        }
        let role = if role.is_empty() { BARE_ROLE.into() } else { role.to_uppercase_smolstr() };
        self.links.push((from, role, post, to));
        Ok(())
    }

    pub(super) fn finish_dmrs(mut self) -> Result<Mrs, Fault> {
        // Older tools mark the top with a link from a node 0 that does not exist.
        if !self.positions.contains_key("0")
            && let Some(at) = self.links.iter().position(|((from, _), ..)| from == "0")
        {
            self.top = Some(self.links.remove(at).3);
        }
        self.resolve()?.dmrs_to_mrs().map_err(Fault::of(0))
    }

    pub(super) fn finish_eds(self) -> Result<Mrs, Fault> {
        self.resolve()?.eds_to_mrs().map_err(Fault::of(0))
    }

    fn resolve(self) -> Result<Network, Fault> {
        let find = |(id, offset): Reference| {
            let position = self.positions.get(&id).copied();
            position.ok_or_else(|| Fault::at(offset, format!("there is no node {}", excerpt(&id))))
        };
        let links = self.links.into_iter();
        let links = links.map(|(from, role, post, to)| {
            Ok(Link { from: find(from)?, to: find(to)?, role, post })
        });
        Ok(Network {
            top: self.top.map(find).transpose()?,
            index: self.index.map(find).transpose()?,
            links: links.collect::<Result<_, Fault>>()?,
            nodes: self.nodes,
        })
    }
}

/// Sets a property of a node, or under the name `cvarsort` its sort.
pub(super) fn describe(node: &mut Node, name: &str, value: &str) -> Result<(), String> {
    if name.eq_ignore_ascii_case("cvarsort") {
        node.sort = Some(value.to_lowercase_smolstr());
        return Ok(());
    }
    set_feature(&mut node.properties, name, value.to_lowercase_smolstr())
}
