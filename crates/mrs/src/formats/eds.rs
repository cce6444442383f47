//! Native EDS: `{e2: x3:_dog_n_1<4:7>{x NUM sg}[] e2:_bark_v_1[ARG1 x3]}`.

use std::fmt;

use super::cursor::{Cursor, Quoted, Span, Word};
use super::network_builder::{NetworkBuilder, describe};
use crate::Mrs;
use crate::error::Fault;
use crate::network::{Network, Node, Post};

const MARKS: &str = "{}[]()<>\":,";

fn is_mark(character: char) -> bool {
    MARKS.contains(character)
}

pub(crate) fn read(text: &str) -> Result<Mrs, Fault> {
    let (mut cursor, mut builder) = (Cursor::new(text), NetworkBuilder::default());
    cursor.expect('{')?;
    // `e2:` names the top, unless a predicate follows it.
    let (offset, mut ahead) = (cursor.offset(), cursor.clone());
    if let Some(top) = ahead.key(':', is_mark)
        && (ahead.rest().starts_with(['(', '|']) || ahead.clone().key(':', is_mark).is_some())
    {
        (builder.top, cursor) = (Some((top.into(), offset)), ahead);
    } else {
        cursor.accept(':');
    }
    // Remarks such as `(cyclic fragmented)`.
    if cursor.accept('(') {
        while !cursor.accept(')') {
            cursor.word("`)`", is_mark)?;
        }
    }
    while !cursor.accept('}') {
        cursor.accept('|');
        node(&mut cursor, &mut builder)?;
    }
    cursor.expect_end()?;
    builder.finish_eds()
}

fn node(cursor: &mut Cursor, builder: &mut NetworkBuilder) -> Result<(), Fault> {
    let start = cursor.offset();
    let id =
        cursor.key(':', is_mark).ok_or_else(|| cursor.expected("a node such as `x3:`, or `}`"))?;
    let mut node = Node {
        id: id.into(),
        predicate: cursor
            .predicate(|rest| rest.starts_with(['{', '[']) || rest.starts_with("(\""))?,
        span: cursor.span(),
        constant: cursor.constant()?,
        ..Node::default()
    };
    if cursor.accept('{') {
        let mut name = "cvarsort";
        loop {
            let offset = cursor.offset();
            describe(&mut node, name, &cursor.value(is_mark)?).map_err(Fault::of(offset))?;
            cursor.accept(',');
            if cursor.accept('}') {
                break;
            }
            name = cursor.word("a property or `}`", is_mark)?;
        }
    }
    cursor.expect('[')?;
    while !cursor.accept(']') {
        let role = cursor.word("a role or `]`", is_mark)?;
        let offset = cursor.offset();
        let target = cursor.word("a node's name", is_mark)?;
        builder.add_link((id.into(), start), role, Post::Neq, (target.into(), offset))?;
        cursor.accept(',');
    }
    builder.add_node(node, start)
}

pub(super) fn write(eds: &Network, f: &mut fmt::Formatter) -> fmt::Result {
    write!(f, "{{{}:", eds.top.map_or("", |top| &eds.nodes[top].id))?;
    for (from, node) in eds.nodes.iter().enumerate() {
        write!(f, " {}:{}{}", node.id, Word(&node.predicate, "{}[]()<>\""), Span(node.span))?;
        if let Some(constant) = &node.constant {
            write!(f, "({})", Quoted(constant))?;
        }
        if let Some(sort) = &node.sort {
            let properties = node.properties.iter();
            let properties: Vec<_> =
                properties.map(|(name, value)| format!(" {name} {}", Word(value, MARKS))).collect();
            write!(f, "{{{sort}{}}}", properties.join(","))?;
        }
        let links = eds.links.iter().filter(|link| link.from == from);
        let links: Vec<_> =
            links.map(|link| format!("{} {}", link.role, eds.nodes[link.to].id)).collect();
        write!(f, "[{}]", links.join(", "))?;
    }
    f.write_str("}")
}
