//! DMRS in PENMAN notation: `(e2 / _bark_v_1 :cvarsort e :ARG1-NEQ (x1 / _dog_n_1 :cvarsort x))`.

use std::fmt;

use super::Disconnected;
use super::cursor::{Cursor, Quoted, Span, Word};
use super::network_builder::{NetworkBuilder, Reference, describe};
use crate::Mrs;
use crate::error::Fault;
use crate::network::{Network, Node, Post};

const MARKS: &str = "()\"/:~#";

fn is_mark(character: char) -> bool {
    matches!(character, '(' | ')' | '"' | '/' | ':')
}

pub(crate) fn read(text: &str) -> Result<Mrs, Fault> {
    let (mut cursor, mut builder) = (Cursor::new(text), NetworkBuilder::default());
    builder.top = Some(target(&mut cursor, &mut builder, 0)?);
    cursor.expect_end()?;
    builder.finish_dmrs()
}

/// A node in parentheses, or the name of one.
fn target(
    cursor: &mut Cursor,
    builder: &mut NetworkBuilder,
    depth: usize,
) -> Result<Reference, Fault> {
    let is_definition = cursor.accept('(');
    let start = cursor.offset();
    let own: Reference = (cursor.word("a node", is_mark)?.into(), start);
    if !is_definition {
        return Ok(own);
    } else if depth == crate::MAX_NESTING {
        return Err(Fault::at(start, crate::error::too_deep()));
    }
    cursor.expect('/')?;
    let predicate = cursor.predicate(|rest| rest.starts_with(')'))?;
    let mut node = Node { id: own.0.clone(), predicate, ..Node::default() };
    while !cursor.accept(')') {
        let offset = cursor.offset();
        if !cursor.accept(':') {
            return Err(cursor.expected("a role such as :ARG1-NEQ, or `)`"));
        }
        let name = cursor.word("a role", is_mark)?;
        let forward = name.strip_suffix("-of");
        match forward.unwrap_or(name).rsplit_once('-').map(|(role, post)| (role, Post::named(post)))
        {
            Some((role, Ok(post))) => {
                let other = target(cursor, builder, depth + 1)?;
                let (from, to) =
                    if forward.is_some() { (other, own.clone()) } else { (own.clone(), other) };
                builder.add_link(from, role, post, to)?;
            }
            _ if cursor.sees('(') => {
                return Err(Fault::at(offset, "a link's role must end in -EQ, -NEQ, -H or -HEQ"));
            }
            _ if name == "lnk" => node.span = Cursor::new(&cursor.value(is_mark)?).span(),
            _ if name == "carg" => node.constant = Some(cursor.value(is_mark)?),
            _ => describe(&mut node, name, &cursor.value(is_mark)?).map_err(Fault::of(offset))?,
        }
    }
    builder.add_node(node, start)?;
    Ok(own)
}

pub(super) fn write(dmrs: &Network) -> Result<String, Disconnected> {
    if dmrs.nodes.is_empty() {
        return Err(Disconnected("this one is empty".into()));
    }
    let root = dmrs.top.unwrap_or(0);
    let mut tree = Tree { dmrs, entries: vec![None; dmrs.nodes.len()] };
    // Breadth first, which keeps the nesting shallow.
    let mut reached = vec![root];
    let mut next = 0;
    while let Some(&node) = reached.get(next) {
        next += 1;
        for (at, link) in
            dmrs.links.iter().enumerate().filter(|(_, link)| link.from == node || link.to == node)
        {
            let other = if link.from == node { link.to } else { link.from };
            if other != root && tree.entries[other].is_none() {
                tree.entries[other] = Some(at);
                reached.push(other);
            }
        }
    }
    match (0..dmrs.nodes.len()).find(|&node| node != root && tree.entries[node].is_none()) {
        Some(apart) => {
            Err(Disconnected(format!("{} is not linked to the top", dmrs.nodes[apart].predicate)))
        }
        None => Ok(fmt::from_fn(|f| tree.write(root, f)).to_string()),
    }
}

struct Tree<'a> {
    dmrs: &'a Network,
    /// The link under which each node but the root is defined.
    entries: Vec<Option<usize>>,
}

impl Tree<'_> {
    fn name(&self, node: usize) -> String {
        let initial = self.dmrs.nodes[node].sort.as_deref().and_then(|sort| sort.chars().next());
        format!("{}{}", initial.filter(char::is_ascii_alphabetic).unwrap_or('q'), node + 1)
    }

    fn write(&self, at: usize, f: &mut fmt::Formatter) -> fmt::Result {
        let node = &self.dmrs.nodes[at];
        write!(f, "({} / {}", self.name(at), Word(&node.predicate, MARKS))?;
        if node.span.is_some() {
            write!(f, " :lnk \"{}\"", Span(node.span))?;
        }
        if let Some(constant) = &node.constant {
            write!(f, " :carg {}", Quoted(constant))?;
        }
        if let Some(sort) = &node.sort {
            write!(f, " :cvarsort {sort}")?;
        }
        for (name, value) in &node.properties {
            write!(f, " :{} {}", name.to_lowercase(), Word(value, MARKS))?;
        }
        for (position, link) in self.dmrs.links.iter().enumerate() {
            let defines = |node: usize| self.entries[node] == Some(position);
            let (role, post) = (&link.role, link.post.name());
            if link.to == at && defines(link.from) {
                write!(f, " :{role}-{post}-of ")?;
                self.write(link.from, f)?;
            } else if link.from == at && defines(link.to) {
                write!(f, " :{role}-{post} ")?;
                self.write(link.to, f)?;
            } else if link.from == at && !defines(at) {
                write!(f, " :{role}-{post} {}", self.name(link.to))?;
            }
        }
        f.write_str(")")
    }
}
