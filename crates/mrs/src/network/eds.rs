//! Between MRS and Elementary Dependency Structures (Oepen and Lønning 2006).
//!
//! EDS drops scope. It is restored from the shape of the graph: what the top reaches through
//! arguments is the main clause, and every other node modifies something that has been placed.

use smol_str::{ToSmolStr, format_smolstr};

use super::{BARE_ROLE, Link, Network, Node, Partition, Post};
use crate::{Mrs, normalize_predicate};

/// The role of a quantifier's link.
const BOUND_VARIABLE: &str = "BV";

impl Network {
    /// The links' posts mean nothing.
    pub(crate) fn eds(mrs: &Mrs) -> Self {
        let mut eds = Self::dmrs(mrs);
        let (bare, mut links): (Vec<_>, Vec<_>) =
            eds.links.into_iter().partition(|link| link.role == BARE_ROLE);
        links.retain(|link| !mrs.relations[link.from].is_quantifier() || link.role == "RSTR");
        for link in links.iter_mut().filter(|link| link.role == "RSTR") {
            link.role = BOUND_VARIABLE.into();
        }
        // A modifier of a predicate, as in "nearly all", would otherwise be cut off.
        let mut components = Partition::new(eds.nodes.len(), links.iter());
        for link in bare {
            let is_free =
                mrs.relations[link.from].argument("ARG1").is_none_or(|var| mrs[var].sort == "u");
            if is_free && components.join(link.from, link.to) {
                links.push(Link { role: "ARG1".into(), ..link });
            }
        }
        let mut is_named = vec![false; mrs.variables.len()];
        let mut anonymous = 0;
        for (node, relation) in eds.nodes.iter_mut().zip(&mrs.relations) {
            node.id = match relation.argument("ARG0").filter(|_| node.sort.is_some()) {
                Some(var) if !std::mem::replace(&mut is_named[var.index()], true) => {
                    mrs[var].to_smolstr()
                }
                _ => {
                    anonymous += 1;
                    format_smolstr!("_{anonymous}")
                }
            };
        }
        Self { top: eds.top.or(eds.index), index: None, nodes: eds.nodes, links }
    }

    pub(crate) fn eds_to_mrs(mut self) -> Result<Mrs, String> {
        // An EDS without properties still has sorts in its node names.
        for node in self.nodes.iter_mut().filter(|node| node.sort.is_none()) {
            let sort = node.id.trim_end_matches(|c: char| c.is_ascii_digit());
            node.sort = matches!(sort, "e" | "x" | "i").then(|| sort.into());
        }
        let mut is_quantifier = vec![false; self.nodes.len()];
        for link in self.links.iter_mut().filter(|link| link.role == BOUND_VARIABLE) {
            (link.role, link.post) = ("RSTR".into(), Post::H);
            is_quantifier[link.from] = true;
            self.nodes[link.to].sort.get_or_insert("x".into());
        }
        for at in 0..self.links.len() {
            let link = &self.links[at];
            if is_quantifier[link.to] {
                (self.links[at].role, self.links[at].post) = (BARE_ROLE.into(), Post::Eq);
            } else if !is_quantifier[link.from] {
                self.links[at].post = self.likely_post(link);
            }
        }
        self.attach_modifiers();
        self.dmrs_to_mrs()
    }

    /// Judges a link by its two ends and their neighbours, after the ERG's conventions.
    fn likely_post(&self, link: &Link) -> Post {
        let (source, target) = (&self.nodes[link.from], &self.nodes[link.to]);
        let predicate = normalize_predicate(&source.predicate);
        let is_comparative = predicate.split('_').any(|part| part == "comp");
        match link.role.as_str() {
            "L-HNDL" | "R-HNDL" => Post::Heq,
            _ if target.has_sort("x") || link.role.ends_with("-INDEX") => Post::Neq,
            _ if category(source) == Some("c") || predicate == "implicit_conj" => Post::Eq,
            "ARG1" if is_comparative => Post::Eq,
            "ARG1" if matches!(predicate, "nominalization" | "eventuality") => Post::Heq,
            "ARG1" if !self.takes_scope(link.from) && !self.is_complement(link.from) => Post::Eq,
            _ if is_comparative => Post::Heq,
            _ => Post::H,
        }
    }

    /// Whether an event under the node's `ARG1` is a clause that it embeds, not one that it modifies.
    fn takes_scope(&self, at: usize) -> bool {
        let node = &self.nodes[at];
        let mut links = self.links.iter().filter(|link| link.from == at);
        let joins_clauses =
            links.any(|link| link.role == "ARG2" && self.nodes[link.to].has_sort("e"));
        node.is_tensed()
            || node.has_sort("x")
            || match category(node) {
                Some("v") => true,
                Some("a") => node.has_sort("i"),
                Some("x") | None => joins_clauses || normalize_predicate(&node.predicate) == "neg",
                Some(_) => false,
            }
    }

    /// Whether the node heads a clause, as no modifier does.
    fn is_complement(&self, at: usize) -> bool {
        let mut links = self.links.iter().filter(|link| link.to == at);
        self.top == Some(at) || links.any(|link| category(&self.nodes[link.from]) == Some("v"))
    }

    /// Gives each group of nodes that is nobody's argument the label of the noun that it describes.
    fn attach_modifiers(&mut self) {
        let size = self.nodes.len();
        let mut is_placed = vec![false; size];
        let mut pending: Vec<_> = self.top.into_iter().collect();
        loop {
            while let Some(node) = pending.pop() {
                if !std::mem::replace(&mut is_placed[node], true) {
                    pending.extend(self.links.iter().filter_map(|link| match link.post {
                        _ if link.from == node => Some(link.to),
                        Post::Eq | Post::H | Post::Heq if link.to == node => Some(link.from),
                        _ => None,
                    }));
                }
            }
            let is_entry =
                |&at: &usize| !is_placed[self.links[at].from] && is_placed[self.links[at].to];
            let entries = (0..self.links.len()).filter(is_entry);
            let Some(entry) = entries.min_by_key(|&at| &self.links[at].role) else { return };
            let (modifier, noun) = (self.links[entry].from, self.links[entry].to);
            // In "dogs that do not bark" it is the negation that shares the noun's label.
            let governor = |&node: &usize| {
                let mut links =
                    self.links.iter().filter(|link| link.to == node && !is_placed[link.from]);
                let governs = |link: &&Link| link.post.is_scopal() && link.role != "RSTR";
                Some(links.find(governs)?.from)
            };
            let outermost = std::iter::successors(Some(modifier), governor).take(size).last();
            let from = outermost.unwrap_or(modifier);
            if !self.nodes[from].has_sort("x") {
                self.links.push(Link { from, to: noun, role: BARE_ROLE.into(), post: Post::Eq });
            }
            pending.push(modifier);
        }
    }
}

/// The part of speech in a surface predicate: `v` in `_bark_v_1`.
fn category(node: &Node) -> Option<&str> {
    node.predicate.strip_prefix('_')?.split('_').nth(1)
}
