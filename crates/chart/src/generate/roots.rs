//! The root conditions that a result may meet, from the grammar's own to the widest.

use locute_grammar::{Cell, Grammar, View, did_you_mean};

use super::Search;

/// A root condition. Those of a lower tier are preferred.
#[derive(Clone, Copy)]
pub(crate) struct Root<'g> {
    pub(crate) name: &'g str,
    pub(crate) structure: &'g [Cell],
    pub(crate) tier: usize,
}

/// The roots that a search names, or else the grammar's.
pub(super) fn of_search<'g>(
    grammar: &'g Grammar,
    search: &Search,
) -> Result<Vec<Root<'g>>, String> {
    named(grammar, search.roots.as_deref().unwrap_or(grammar.setting("generation-roots")))
}

/// The roots called `names`, or what is wrong with a name.
pub(crate) fn named<'g>(grammar: &'g Grammar, names: &[String]) -> Result<Vec<Root<'g>>, String> {
    let find = |name: &String| {
        let instance =
            grammar.instances().iter().find(|instance| instance.name.eq_ignore_ascii_case(name));
        let root = instance.map(|instance| Root {
            name: &instance.name,
            structure: grammar.instance_structure(instance),
            tier: 0,
        });
        let hint =
            || did_you_mean(name, grammar.instances().iter().map(|instance| &*instance.name));
        root.ok_or_else(|| format!("the grammar has no root `{name}`{}", hint()))
    };
    names.iter().map(find).collect()
}

/// Adds wider roots: those that a configured root's name extends, as `root_gen_nofocus` does
/// `root_gen`; the parser's; and for a bare phrase, any other whose name starts with `root`.
pub(crate) fn widen<'g>(grammar: &'g Grammar, roots: &mut Vec<Root<'g>>, is_phrase: bool) {
    let instances = || grammar.instances().iter().filter(|instance| instance.status.is_empty());
    let configured: Vec<&str> = roots.iter().map(|root| root.name).collect();
    let shorter = instances()
        .filter(|instance| configured.iter().any(|name| name.starts_with(&instance.name)));
    let parsing = grammar
        .setting("parsing-roots")
        .iter()
        .filter_map(|name| instances().find(|instance| instance.name == *name));
    let is_other = |name: &String| {
        is_phrase && name.starts_with("root") && !grammar.setting("non-idiom-root").contains(name)
    };
    for instance in
        shorter.chain(parsing).chain(instances().filter(|instance| is_other(&instance.name)))
    {
        let structure = grammar.instance_structure(instance);
        if roots.iter().all(|root| root.name != instance.name)
            && !is_robust(grammar, &instance.name, structure)
        {
            let tier = roots.last().map_or(0, |last| last.tier + 1);
            roots.push(Root { name: &instance.name, structure, tier });
        }
    }
}

/// Whether a root is there to admit ungrammatical text.
fn is_robust(grammar: &Grammar, name: &str, structure: &[Cell]) -> bool {
    let types = grammar.types();
    let is_marked = || {
        let marker = types.named(grammar.setting("robustness-marker-type").first()?)?;
        let value = View::new(types, structure)
            .get_path(&grammar.path_setting("robustness-marker-path")?)?;
        Some(types.subsumes(marker, value.ty()))
    };
    name.split(['_', '-']).any(|part| ["robust", "rbst", "mal", "bridge"].contains(&part))
        || is_marked() == Some(true)
}
