//! Resolves the configuration's paths, with ACE's defaults.

use super::builder::list_type_name;
use crate::source::{Result, Sources};
use crate::tdl::{Config, ListType};
use crate::{Feature, Shape, Types};

pub(super) fn resolve(types: &Types, config: &Config, sources: &Sources) -> Result<Shape> {
    let names = |key: &str, default: &str| match config.values(key) {
        [] => default.to_owned(),
        values => values.join(" "),
    };
    let path = |key, default| types.path(&names(key, default));
    let required = |key, default| {
        let message =
            || format!("`{key}` is {}, but the grammar has no such path", names(key, default));
        path(key, default).ok_or_else(|| sources.mistake(config.place(key), message()))
    };
    let feature = |key, default| types.feature(&names(key, default).to_uppercase());
    let features = |key| -> Vec<Feature> {
        config.values(key).iter().filter_map(|name| types.feature(&name.to_uppercase())).collect()
    };
    let list_at = |key, default| types.path(&format!("{} LIST", names(key, default)));
    let no_lists = || {
        sources
            .mistake(config.start, "the grammar must define lists: FIRST, REST and the `null-type`")
    };
    let has_icons = config.flag("enable-icons").unwrap_or(false);
    Ok(Shape {
        first: types.feature("FIRST").ok_or_else(no_lists)?,
        rest: types.feature("REST").ok_or_else(no_lists)?,
        null: types.named(list_type_name(config, ListType::Null)).ok_or_else(no_lists)?,
        list: types.feature("LIST"),
        last: types.feature("LAST"),
        args: types.feature("ARGS"),
        orth: required("orth-path", "")?,
        semantics: required("semantics-path", "")?,
        lexical_relations: list_at("lex-rels-path", "SYNSEM LOCAL CONT RELS"),
        rule_relations: list_at("rule-rels-path", "C-CONT RELS"),
        // A transfer grammar says `hook-path := .` if its MRSs have LTOP and INDEX themselves.
        hook: if config.entries().any(|(key, _)| key == "hook-path") {
            path("hook-path", "")
        } else {
            types.path("HOOK")
        },
        relations: path("mrs-rels-list", "RELS LIST"),
        hcons: path("mrs-hcons-list", "HCONS LIST"),
        icons: path("mrs-icons-list", "ICONS LIST").filter(|_| has_icons),
        predicate: types.feature("PRED"),
        label: types.feature("LBL"),
        constant: types.feature("CARG"),
        top: types.feature("LTOP"),
        index: types.feature("INDEX"),
        span: types.feature("CFROM").zip(types.feature("CTO")),
        hcons_ends: types.feature("HARG").zip(types.feature("LARG")),
        icons_ends: feature("icons-left", "IC-LEFT").zip(feature("icons-right", "IC-RIGHT")),
        skolem: feature("skolem-feature", "INSTLOC"),
        variable: types.named(&names("semarg-type", "semarg")),
        invents_top: config.flag("invent-ltop").unwrap_or(true),
        top_hcons: Some(names("top-hcons-type", "qeq"))
            .filter(|name| !["", "none"].contains(&&**name)),
        deleted_roles: features("mrs-deleted-roles"),
        deleted_daughters: features("deleted-daughters"),
    })
}
