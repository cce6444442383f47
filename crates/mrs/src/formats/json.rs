//! MRS, DMRS and EDS as JSON, in the layouts of the DELPH-IN web API.

use std::collections::BTreeMap;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use smol_str::{StrExt, ToSmolStr};

use super::builder::{Builder, set_feature};
use super::network_builder::{NetworkBuilder, describe};
use crate::error::Fault;
use crate::network::{Network, Node, Post};
use crate::{Constraint, Mrs, Name, Relation, Var};

type Map<T = Name> = BTreeMap<Name, T>;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Span {
    from: i32,
    to: i32,
}

fn to_span(span: Option<(i32, i32)>) -> Option<Span> {
    span.map(|(from, to)| Span { from, to })
}

fn from_span(span: Option<Span>) -> Option<(i32, i32)> {
    span.map(|Span { from, to }| (from, to)).filter(|&span| span != (-1, -1))
}

#[derive(Serialize, Deserialize)]
struct JsonMrs {
    top: Option<Name>,
    index: Option<Name>,
    relations: Vec<JsonRelation>,
    #[serde(default)]
    constraints: Vec<JsonConstraint>,
    #[serde(default)]
    variables: Map<JsonVariable>,
}

#[derive(Serialize, Deserialize)]
struct JsonRelation {
    label: Name,
    predicate: Name,
    #[serde(default)]
    arguments: Map,
    #[serde(skip_serializing_if = "Option::is_none")]
    lnk: Option<Span>,
}

#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "a constraint needs `relation` with `high` and `low`, or with `left` and `right`"
)]
enum JsonConstraint {
    Handles { relation: Name, high: Name, low: Name },
    Individuals { relation: Name, left: Name, right: Name },
}

#[derive(Serialize, Deserialize)]
struct JsonVariable {
    #[serde(rename = "type")]
    sort: Option<Name>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    properties: Map,
}

#[derive(Serialize, Deserialize)]
struct JsonDmrs {
    #[serde(skip_serializing_if = "Option::is_none")]
    top: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<u64>,
    nodes: Vec<DmrsNode>,
    #[serde(default)]
    links: Vec<DmrsLink>,
}

#[derive(Serialize, Deserialize)]
struct DmrsNode {
    nodeid: u64,
    predicate: Name,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    sortinfo: Map,
    #[serde(skip_serializing_if = "Option::is_none")]
    carg: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lnk: Option<Span>,
}

#[derive(Serialize, Deserialize)]
struct DmrsLink {
    from: u64,
    to: u64,
    rargname: Option<Name>,
    post: Name,
}

#[derive(Serialize, Deserialize)]
struct JsonEds {
    top: Option<Name>,
    nodes: Map<EdsNode>,
}

#[derive(Serialize, Deserialize)]
struct EdsNode {
    label: Name,
    #[serde(default)]
    edges: Map,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    sort: Option<Name>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    properties: Map,
    #[serde(skip_serializing_if = "Option::is_none")]
    carg: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lnk: Option<Span>,
}

pub(crate) fn read(text: &str) -> Result<Mrs, Fault> {
    #[derive(Deserialize)]
    struct Outline {
        relations: Option<IgnoredAny>,
        nodes: Option<serde_json::Value>,
    }
    match parse(text)? {
        Outline { relations: Some(_), .. } => read_mrs(parse(text)?).map_err(Fault::of(0)),
        Outline { nodes: Some(nodes), .. } if nodes.is_array() => read_dmrs(parse(text)?),
        Outline { nodes: Some(_), .. } => read_eds(parse(text)?),
        _ => Err(Fault::at(0, "expected a JSON object with `relations` or `nodes`")),
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Fault> {
    serde_json::from_str(text).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        let cause = error.to_string().replace(&format!(" at line {line} column {column}"), "");
        Fault::at(
            Fault::start_of_line(text, line) + column.saturating_sub(1),
            format!("{cause:.200}"),
        )
    })
}

fn read_mrs(json: JsonMrs) -> Result<Mrs, String> {
    let mut builder = Builder::default();
    builder.mrs.top = json.top.map(|name| builder.variable(&name));
    builder.mrs.index = json.index.map(|name| builder.variable(&name));
    for JsonRelation { label, predicate, arguments, lnk } in json.relations {
        let (predicate, label) = (predicate.to_lowercase_smolstr(), builder.variable(&label));
        let mut relation =
            Relation { predicate, label, span: from_span(lnk), ..Relation::default() };
        for (role, value) in arguments {
            if role.eq_ignore_ascii_case("CARG") {
                relation.constant = Some(value);
            } else {
                set_feature(&mut relation.arguments, &role, builder.variable(&value))?;
            }
        }
        builder.add_relation(relation)?;
    }
    for json in &json.constraints {
        let (JsonConstraint::Handles { relation, high: left, low: right }
        | JsonConstraint::Individuals { relation, left, right }) = json;
        let relation = relation.to_lowercase_smolstr();
        let constraint =
            Constraint { left: builder.variable(left), relation, right: builder.variable(right) };
        match json {
            JsonConstraint::Handles { .. } => builder.add_hcons(constraint)?,
            JsonConstraint::Individuals { .. } => builder.add_icons(constraint)?,
        }
    }
    for (name, JsonVariable { sort, properties }) in json.variables {
        let var = builder.variable(&name);
        if let Some(sort) = sort {
            builder.set_sort(var, &sort);
        }
        properties.iter().try_for_each(|(name, value)| builder.set_property(var, name, value))?;
    }
    Ok(builder.finish())
}

fn add_node(builder: &mut NetworkBuilder, mut node: Node, properties: &Map) -> Result<(), Fault> {
    node.predicate = node.predicate.to_lowercase_smolstr();
    for (name, value) in properties {
        describe(&mut node, name, value).map_err(Fault::of(0))?;
    }
    builder.add_node(node, 0)
}

fn read_dmrs(json: JsonDmrs) -> Result<Mrs, Fault> {
    let reference = |id: u64| (id.to_smolstr(), 0);
    let mut builder = NetworkBuilder::default();
    (builder.top, builder.index) = (json.top.map(reference), json.index.map(reference));
    for DmrsNode { nodeid, predicate, sortinfo, carg, lnk } in json.nodes {
        let node = Node {
            id: nodeid.to_smolstr(),
            predicate,
            constant: carg,
            span: from_span(lnk),
            ..Node::default()
        };
        add_node(&mut builder, node, &sortinfo)?;
    }
    for DmrsLink { from, to, rargname, post } in json.links {
        let post = Post::named(&post).map_err(Fault::of(0))?;
        builder.add_link(reference(from), &rargname.unwrap_or_default(), post, reference(to))?;
    }
    builder.finish_dmrs()
}

fn read_eds(json: JsonEds) -> Result<Mrs, Fault> {
    let mut builder = NetworkBuilder::default();
    builder.top = json.top.map(|top| (top, 0));
    for (id, EdsNode { label, edges, sort, properties, carg, lnk }) in json.nodes {
        for (role, target) in edges {
            builder.add_link((id.clone(), 0), &role, Post::Neq, (target, 0))?;
        }
        let sort = sort.map(|sort| sort.to_lowercase_smolstr());
        let node = Node {
            id,
            predicate: label,
            sort,
            constant: carg,
            span: from_span(lnk),
            ..Node::default()
        };
        add_node(&mut builder, node, &properties)?;
    }
    builder.finish_eds()
}

fn to_line(json: &impl Serialize) -> String {
    serde_json::to_string(json).expect("every key is a string")
}

pub(super) fn write_mrs(mrs: &Mrs) -> String {
    let name = |var: Var| mrs[var].to_smolstr();
    let relations = mrs.relations.iter().map(|relation| {
        let arguments = relation.arguments.iter().map(|(role, value)| (role.clone(), name(*value)));
        JsonRelation {
            label: name(relation.label),
            predicate: relation.predicate.clone(),
            arguments: arguments
                .chain(relation.constant.clone().map(|constant| ("CARG".into(), constant)))
                .collect(),
            lnk: to_span(relation.span),
        }
    });
    let hcons = mrs.hcons.iter().cloned().map(|Constraint { left, relation, right }| {
        JsonConstraint::Handles { relation, high: name(left), low: name(right) }
    });
    let icons = mrs.icons.iter().cloned().map(|Constraint { left, relation, right }| {
        JsonConstraint::Individuals { relation, left: name(left), right: name(right) }
    });
    let variables = mrs.variables.iter().map(|variable| {
        let properties = variable.properties.iter().cloned().collect();
        (variable.to_smolstr(), JsonVariable { sort: Some(variable.sort.clone()), properties })
    });
    to_line(&JsonMrs {
        top: mrs.top.map(name),
        index: mrs.index.map(name),
        relations: relations.collect(),
        constraints: hcons.chain(icons).collect(),
        variables: variables.collect(),
    })
}

pub(super) fn write_dmrs(dmrs: &Network) -> String {
    let id =
        |node: usize| dmrs.nodes[node].id.parse().expect("a converted DMRS has numbered nodes");
    let nodes = dmrs.nodes.iter().enumerate().map(|(at, node)| DmrsNode {
        nodeid: id(at),
        predicate: node.predicate.clone(),
        sortinfo: node
            .properties
            .iter()
            .cloned()
            .chain(node.sort.clone().map(|sort| ("cvarsort".into(), sort)))
            .collect(),
        carg: node.constant.clone(),
        lnk: to_span(node.span),
    });
    let links = dmrs.links.iter().map(|link| DmrsLink {
        from: id(link.from),
        to: id(link.to),
        rargname: Some(link.role.clone()),
        post: link.post.name().into(),
    });
    to_line(&JsonDmrs {
        top: dmrs.top.map(id),
        index: dmrs.index.map(id),
        nodes: nodes.collect(),
        links: links.collect(),
    })
}

pub(super) fn write_eds(eds: &Network) -> String {
    let id = |node: usize| eds.nodes[node].id.clone();
    let nodes = eds.nodes.iter().enumerate().map(|(at, node)| {
        let links = eds.links.iter().filter(|link| link.from == at);
        let json = EdsNode {
            label: node.predicate.clone(),
            edges: links.map(|link| (link.role.clone(), id(link.to))).collect(),
            sort: node.sort.clone(),
            properties: node.properties.iter().cloned().collect(),
            carg: node.constant.clone(),
            lnk: to_span(node.span),
        };
        (id(at), json)
    });
    to_line(&JsonEds { top: eds.top.map(id), nodes: nodes.collect() })
}
