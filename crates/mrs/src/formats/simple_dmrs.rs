//! SimpleDMRS: `dmrs { [top=1] 1 [_rain_v_1<3:8> e TENSE=pres]; 2:ARG1/H -> 1; }`.

use std::fmt;

use super::cursor::{Cursor, Quoted, Span, Word};
use super::network_builder::{NetworkBuilder, Reference, describe};
use crate::Mrs;
use crate::error::Fault;
use crate::network::{Link, Network, Node, Post};

const MARKS: &str = "{}[]()<>\":;=/";

fn is_mark(character: char) -> bool {
    MARKS.contains(character)
}

pub(crate) fn read(text: &str) -> Result<Mrs, Fault> {
    let (mut cursor, mut builder) = (Cursor::new(text), NetworkBuilder::default());
    cursor.word("`dmrs`", is_mark)?;
    if !cursor.sees('{') {
        cursor.word("a name or `{`", is_mark)?;
    }
    cursor.expect('{')?;
    if cursor.accept('[') {
        cursor.span();
        cursor.string()?;
        while let Some(key) = cursor.key('=', is_mark) {
            let node = Some(reference(&mut cursor)?);
            match key.to_ascii_lowercase().as_str() {
                "top" => builder.top = node,
                "index" => builder.index = node,
                _ => {}
            }
        }
        cursor.expect(']')?;
    }
    while !cursor.accept('}') {
        let subject = reference(&mut cursor)?;
        if cursor.accept(':') {
            link(&mut cursor, subject, &mut builder)?;
        } else {
            builder.add_node(Node { id: subject.0, ..node(&mut cursor)? }, subject.1)?;
        }
        cursor.accept(';');
    }
    cursor.expect_end()?;
    builder.finish_dmrs()
}

fn reference(cursor: &mut Cursor) -> Result<Reference, Fault> {
    let offset = cursor.offset();
    Ok((cursor.word("a node's number", is_mark)?.into(), offset))
}

fn node(cursor: &mut Cursor) -> Result<Node, Fault> {
    cursor.expect('[')?;
    let predicate = cursor.predicate(|rest| rest.starts_with(']') || rest.starts_with("(\""))?;
    let mut node =
        Node { predicate, span: cursor.span(), constant: cursor.constant()?, ..Node::default() };
    while !cursor.accept(']') {
        let offset = cursor.offset();
        let name = cursor.key('=', is_mark).or(node.sort.is_none().then_some("cvarsort"));
        let name = name.ok_or_else(|| cursor.expected("a property such as NUM=sg, or `]`"))?;
        describe(&mut node, name, &cursor.value(is_mark)?).map_err(Fault::of(offset))?;
    }
    Ok(node)
}

fn link(cursor: &mut Cursor, from: Reference, builder: &mut NetworkBuilder) -> Result<(), Fault> {
    let role = if cursor.sees('/') { "" } else { cursor.word("a role", is_mark)? };
    cursor.expect('/')?;
    let offset = cursor.offset();
    let post = cursor.word("EQ, NEQ, H or HEQ", |c| c == '-' || is_mark(c))?;
    let post = Post::named(post).map_err(Fault::of(offset))?;
    if !(cursor.accept('-') && (cursor.accept('>') || cursor.accept('-'))) {
        return Err(cursor.expected("`->`"));
    }
    builder.add_link(from, role, post, reference(cursor)?)
}

pub(super) fn write(dmrs: &Network, f: &mut fmt::Formatter) -> fmt::Result {
    let id = |node: usize| &dmrs.nodes[node].id;
    f.write_str("dmrs {")?;
    let hook = [("top", dmrs.top), ("index", dmrs.index)].into_iter();
    let hook: Vec<_> =
        hook.filter_map(|(key, node)| Some(format!("{key}={}", id(node?)))).collect();
    if !hook.is_empty() {
        write!(f, " [{}]", hook.join(" "))?;
    }
    for node in &dmrs.nodes {
        write!(f, " {} [{}{}", node.id, Word(&node.predicate, "{}[]()<>\""), Span(node.span))?;
        if let Some(constant) = &node.constant {
            write!(f, "({})", Quoted(constant))?;
        }
        if let Some(sort) = &node.sort {
            write!(f, " {sort}")?;
        }
        for (name, value) in &node.properties {
            write!(f, " {name}={}", Word(value, MARKS))?;
        }
        f.write_str("];")?;
    }
    for Link { from, to, role, post } in &dmrs.links {
        write!(f, " {}:{role}/{} -> {};", id(*from), post.name(), id(*to))?;
    }
    f.write_str(" }")
}
