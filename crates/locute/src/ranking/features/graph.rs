//! An input as a graph of heads and their dependents.

use locute_chart::{Set, links};
use locute_mrs::{Mrs, Name};
use locute_rank::Symbol;

use super::NOTHING;

/// A relation of the input.
pub(super) struct Vertex<'a> {
    pub(super) predicate: Symbol<'a>,
    /// The part of speech in a predicate such as `_dog_n_1`; any other predicate is its own class.
    pub(super) class: Symbol<'a>,
    /// The constant, or else the predicate's lemma: how the word is most plainly spelled.
    pub(super) spelling: Option<&'a str>,
    pub(super) has_constant: bool,
    /// What it takes besides its head, such as a preposition's noun.
    pub(super) object: Option<Symbol<'a>>,
    /// The quantifier of it or its object. This tells pronouns, names, definites and indefinites
    /// apart, and so stands for information status (Cahill and Riester 2009).
    pub(super) kind: Symbol<'a>,
    pub(super) heads: Set,
    pub(super) dependents: Vec<Dependent>,
}

pub(super) struct Dependent {
    pub(super) relation: usize,
    role: Name,
    role_hash: u64,
}

impl Dependent {
    /// Such as `ARG2/neq`; a modifier's is the role that its head has in it.
    pub(super) fn role(&self) -> Symbol<'_> {
        Symbol::with_hash(&self.role, self.role_hash)
    }
}

/// The vertices, in the order of the input's relations.
pub(super) fn of(input: &Mrs) -> Vec<Vertex<'_>> {
    let mut vertices: Vec<Vertex> = input.relations.iter().map(vertex).collect();
    let links = links::of(input);
    let is_quantifier = |link: &&links::Link| input.relations[link.from].is_quantifier();
    for link in links.iter().filter(is_quantifier) {
        vertices[link.to].kind = vertices[link.from].predicate;
        vertices[link.from].heads.insert(link.to);
    }
    // An operator with one scopal argument and no other, such as negation, counts as its modifier.
    let operand = |relation: usize| {
        let mut own = links.iter().filter(|link| link.from == relation);
        own.next().filter(|link| link.scope == "h" && own.next().is_none()).map(|link| link.to)
    };
    for link in links.iter().filter(|link| !is_quantifier(link)) {
        let below = std::iter::successors(Some(link.to), |&relation| operand(relation));
        let to = below.take(vertices.len()).last().unwrap_or(link.to);
        let is_modifier = link.scope == "eq" || operand(link.from).is_some();
        let (head, relation) = if is_modifier { (to, link.from) } else { (link.from, to) };
        if !is_modifier {
            vertices[head].object = Some(vertices[relation].predicate);
            if vertices[head].kind == NOTHING {
                vertices[head].kind = vertices[relation].kind;
            }
        }
        let role = Name::from_iter([link.role.as_str(), "/", link.scope]);
        let role_hash = Symbol::new(&role).hash();
        vertices[relation].heads.insert(head);
        vertices[head].dependents.push(Dependent { relation, role, role_hash });
    }
    vertices
}

fn vertex(relation: &locute_mrs::Relation) -> Vertex<'_> {
    let predicate = relation.predicate.as_str();
    let mut fields = predicate.strip_prefix('_').into_iter().flat_map(|rest| rest.split('_'));
    let (lemma, class) = (fields.next(), fields.next());
    // An unknown word is written `_blicket/nn_u_unknown`.
    let (lemma, class) = match lemma.and_then(|lemma| lemma.rsplit_once('/')) {
        Some((lemma, tag)) => (Some(lemma), Some(tag)),
        None => (lemma, class),
    };
    Vertex {
        predicate: Symbol::new(predicate),
        class: Symbol::new(class.unwrap_or(predicate)),
        spelling: relation.constant.as_deref().or(lemma),
        has_constant: relation.constant.is_some(),
        object: None,
        kind: NOTHING,
        heads: Set::default(),
        dependents: Vec::new(),
    }
}
