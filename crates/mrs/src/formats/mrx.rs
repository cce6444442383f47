//! MRX, which is MRS as XML.

use std::fmt;

use roxmltree::{Document, Error, Node as Element};
use smol_str::StrExt;

use super::builder::{Builder, set_feature};
use crate::error::{Fault, excerpt};
use crate::{Constraint, Mrs, Relation, Var};

pub(crate) fn read(text: &str) -> Result<Mrs, Fault> {
    let document = Document::parse(text).map_err(|error| syntax_fault(text, &error))?;
    let mut builder = Builder::default();
    for element in children(document.root_element()) {
        let added = match element.tag_name().name() {
            "label" => {
                variable(element, &mut builder).map(|top| builder.mrs.top = Some(top)).map(Ok)
            }
            "var" => {
                variable(element, &mut builder).map(|index| builder.mrs.index = Some(index)).map(Ok)
            }
            "ep" => relation(element, &mut builder).map(|relation| builder.add_relation(relation)),
            "hcons" => {
                constraint(element, HCONS, &mut builder).map(|hcons| builder.add_hcons(hcons))
            }
            "icons" => {
                constraint(element, ICONS, &mut builder).map(|icons| builder.add_icons(icons))
            }
            other => Ok(Err(format!("<{}> does not belong in <mrs>", excerpt(other)))),
        };
        added?.map_err(Fault::of(element.range().start))?;
    }
    Ok(builder.finish())
}

/// The names of a constraint's element, its attribute, and its two sides.
const HCONS: [&str; 4] = ["hcons", "hreln", "hi", "lo"];
const ICONS: [&str; 4] = ["icons", "ireln", "left", "right"];

fn syntax_fault(text: &str, error: &Error) -> Fault {
    if matches!(error, Error::UnclosedRootNode | Error::UnexpectedEndOfStream) {
        return Fault::at(text.trim_end().len(), "expected </mrs>, but the input ends");
    }
    let place = error.pos();
    let cause = error.to_string().replace(&format!(" at {place}"), "");
    let line = Fault::start_of_line(text, place.row as usize);
    let column: usize = text[line..].chars().take(place.col as usize - 1).map(char::len_utf8).sum();
    Fault::at(line + column, cause)
}

fn children<'a, 't>(element: Element<'a, 't>) -> impl Iterator<Item = Element<'a, 't>> {
    element.children().filter(Element::is_element)
}

fn lacks(element: Element, what: &str) -> Fault {
    Fault::at(
        element.range().start,
        format!("this <{}> has no {what}", excerpt(element.tag_name().name())),
    )
}

/// The first child that has one of `names`.
fn child<'a, 't>(element: Element<'a, 't>, names: &[&str]) -> Result<Element<'a, 't>, Fault> {
    let child = children(element).find(|child| names.contains(&child.tag_name().name()));
    child.ok_or_else(|| lacks(element, &format!("<{}>", names[0])))
}

fn attribute<'a>(element: Element<'a, '_>, name: &str) -> Result<&'a str, Fault> {
    element.attribute(name).ok_or_else(|| lacks(element, name))
}

fn content<'a>(element: Element<'a, '_>) -> Result<&'a str, Fault> {
    element
        .text()
        .map(str::trim)
        .filter(|text| !text.is_empty())
        .ok_or_else(|| lacks(element, "text"))
}

fn variable(element: Element, builder: &mut Builder) -> Result<Var, Fault> {
    let sort =
        element.attribute("sort").unwrap_or(if element.has_tag_name("label") { "h" } else { "u" });
    let var = builder.variable(&format!("{sort}{}", attribute(element, "vid")?));
    for pair in children(element) {
        let (name, value) = (content(child(pair, &["path"])?)?, content(child(pair, &["value"])?)?);
        builder.set_property(var, name, value).map_err(Fault::of(pair.range().start))?;
    }
    Ok(var)
}

fn relation(element: Element, builder: &mut Builder) -> Result<Relation, Fault> {
    let name = child(element, &["pred", "spred", "realpred"])?;
    let predicate = if name.has_tag_name("realpred") {
        let sense = name.attribute("sense").map(|sense| format!("_{sense}")).unwrap_or_default();
        format!("_{}_{}{sense}", attribute(name, "lemma")?, attribute(name, "pos")?)
    } else {
        content(name)?.to_owned()
    };
    let position = |name| element.attribute(name)?.parse().ok();
    let mut relation = Relation {
        predicate: predicate.to_lowercase_smolstr(),
        label: variable(child(element, &["label"])?, builder)?,
        span: position("cfrom").zip(position("cto")).filter(|&span| span != (-1, -1)),
        ..Relation::default()
    };
    for pair in children(element).filter(|child| child.has_tag_name("fvpair")) {
        let (role, value) =
            (content(child(pair, &["rargname"])?)?, child(pair, &["var", "label", "constant"])?);
        if value.has_tag_name("constant") {
            relation.constant = Some(value.text().unwrap_or_default().into());
        } else {
            set_feature(&mut relation.arguments, role, variable(value, builder)?)
                .map_err(Fault::of(pair.range().start))?;
        }
    }
    Ok(relation)
}

fn constraint(
    element: Element,
    names: [&str; 4],
    builder: &mut Builder,
) -> Result<Constraint, Fault> {
    let [_, relation, left, right] = names;
    let mut side = |name| variable(child(child(element, &[name])?, &["var", "label"])?, builder);
    let relation = attribute(element, relation)?.to_lowercase_smolstr();
    Ok(Constraint { left: side(left)?, relation, right: side(right)? })
}

fn escaped(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;").replace('\n', "&#10;")
}

pub(super) fn write(mrs: &Mrs, f: &mut fmt::Formatter) -> fmt::Result {
    let mut described = vec![false; mrs.variables.len()];
    let mut mention = |var: Var| {
        let is_first = !std::mem::replace(&mut described[var.index()], true);
        let pairs = mrs[var].properties.iter().filter(|_| is_first).map(|(name, value)| {
            format!(
                "<extrapair><path>{}</path><value>{}</value></extrapair>",
                escaped(name),
                escaped(value)
            )
        });
        let (number, sort) = (mrs[var].number, escaped(&mrs[var].sort));
        format!("<var vid=\"{number}\" sort=\"{sort}\">{}</var>", pairs.collect::<String>())
    };
    f.write_str("<mrs>")?;
    if let Some(top) = mrs.top {
        write!(f, "<label vid=\"{}\"/>", mrs[top].number)?;
    }
    if let Some(index) = mrs.index {
        f.write_str(&mention(index))?;
    }
    for Relation { predicate, label, arguments, constant, span } in &mrs.relations {
        let (from, to) = span.unwrap_or((-1, -1));
        let tag = if predicate.starts_with('_') { "spred" } else { "pred" };
        write!(f, "<ep cfrom=\"{from}\" cto=\"{to}\"><{tag}>{}</{tag}>", escaped(predicate))?;
        write!(f, "<label vid=\"{}\"/>", mrs[*label].number)?;
        for (role, value) in arguments {
            write!(
                f,
                "<fvpair><rargname>{}</rargname>{}</fvpair>",
                escaped(role),
                mention(*value)
            )?;
        }
        if let Some(constant) = constant {
            write!(
                f,
                "<fvpair><rargname>CARG</rargname><constant>{}</constant></fvpair>",
                escaped(constant)
            )?;
        }
        f.write_str("</ep>")?;
    }
    for ([tag, kind, first, second], constraints) in [(HCONS, &mrs.hcons), (ICONS, &mrs.icons)] {
        for Constraint { left, relation, right } in constraints {
            write!(
                f,
                "<{tag} {kind}=\"{}\"><{first}>{}</{first}>",
                escaped(relation),
                mention(*left)
            )?;
            write!(f, "<{second}>{}</{second}></{tag}>", mention(*right))?;
        }
    }
    f.write_str("</mrs>")
}
