//! The tokens that words are looked up for, after the grammar's token mapping.

use std::fmt::Write;
use std::ops::Range;

use locute_grammar::{Cell, Feature, Grammar, Heap, Node, Restrictor, Type, View};
use locute_mrs::Name;

use super::token::{Token, quoted};
use crate::engine::Engine;
use crate::mapping::{Item, Mapper, MappingRule};
use crate::set::Set;
use crate::store::Sign;

/// A token between two vertices of the chart.
pub(super) struct Placed {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) form: Name,
    pub(super) span: Option<(u32, u32)>,
    pub(super) rules: Vec<Name>,
    pub(super) sign: Option<Sign>,
}

pub(super) struct Lattice {
    pub(super) tokens: Vec<Placed>,
    /// Where each vertex lies among those of the input; one that a rule made lies between two.
    pub(super) vertices: Vec<f64>,
}

impl Lattice {
    /// The input as it is; its vertices must be numbered from zero, with no gaps.
    pub(super) fn unmapped(tokens: &[Token]) -> Self {
        let place = |token: &Token| Placed {
            from: token.vertices.0 as usize,
            to: token.vertices.1 as usize,
            form: token.form.clone(),
            span: token.span,
            rules: token.rules.clone(),
            sign: None,
        };
        let end = tokens.iter().map(|token| token.vertices.1).max().unwrap_or(0);
        Self {
            tokens: tokens.iter().map(place).collect(),
            vertices: (0..=end).map(f64::from).collect(),
        }
    }

    pub(super) fn everything(&self) -> Set {
        (0..self.vertices.len().saturating_sub(1)).collect()
    }

    /// The input's tokens that a cover reaches into.
    pub(super) fn input_range(&self, cover: Set) -> Range<usize> {
        let Range { start, end } = cover.hull();
        self.vertices[start].floor() as usize..self.vertices[end].ceil() as usize
    }

    /// The characters of the tokens within a cover.
    pub(super) fn characters(&self, cover: Set) -> Option<(u32, u32)> {
        let Range { start, end } = cover.hull();
        let first = self.tokens.iter().find(|token| token.from == start)?;
        let last = self.tokens.iter().find(|token| token.to == end)?;
        Some((first.span?.0, last.span?.1))
    }
}

/// How a grammar sees tokens as feature structures, and its rules for them.
pub(super) struct TokenMapping {
    rules: Vec<MappingRule>,
    ty: Type,
    form: Vec<Feature>,
    /// Those for the id, the first and last character, the tags and their probabilities.
    optional: [Option<Vec<Feature>>; 5],
    pub(super) in_entry: Vec<Feature>,
    last_in_entry: Option<Vec<Feature>>,
}

impl TokenMapping {
    /// `None` if the grammar does not use token structures.
    pub(super) fn of(grammar: &Grammar) -> Result<Option<Self>, String> {
        if !grammar.is_enabled("token-mapping") {
            return Ok(None);
        }
        let missing = |key| format!("token mapping needs `{key}` in the grammar's configuration");
        let path = |key| grammar.path_setting(key).ok_or_else(|| missing(key));
        let ty = grammar.setting("token-type").first().map_or("token", String::as_str);
        Ok(Some(Self {
            rules: MappingRule::all(grammar, "token-mapping-rule")?,
            ty: grammar.types().named(ty).ok_or_else(|| missing("token-type"))?,
            form: path("token-form-path")?,
            optional: ["id", "from", "to", "postags", "posprobs"]
                .map(|name| grammar.path_setting(&format!("token-{name}-path"))),
            in_entry: path("lexicon-tokens-path")?,
            last_in_entry: grammar.path_setting("lexicon-last-token-path"),
        }))
    }

    /// Rewrites the input, whose vertices must be numbered from zero.
    pub(super) fn apply(&self, engine: &mut Engine, input: &[Token]) -> Result<Lattice, String> {
        let mut items = Vec::new();
        for token in input {
            let sign = self.structure(engine, token).ok_or_else(|| {
                format!("\"{}\" does not fit the grammar's type for tokens", token.form)
            })?;
            items.push(Item { from: token.vertices.0.into(), to: token.vertices.1.into(), sign });
        }
        let Engine { heap, store, grammar, .. } = engine;
        if !Mapper::for_one_lattice(&self.rules).apply(heap, store, &mut items) {
            return Err("the grammar's token mapping rules never settle".to_owned());
        }
        let mut vertices: Vec<f64> = items.iter().flat_map(|item| [item.from, item.to]).collect();
        vertices.sort_by(f64::total_cmp);
        vertices.dedup();
        let place = |item: &Item| {
            let token = View::new(grammar.types(), &store[item.sign]);
            let text = |path: &Vec<_>| Some(heap.name(token.get_path(path)?.ty()));
            let number = |path: &Option<Vec<_>>| text(path.as_ref()?)?.parse().ok();
            let form = text(&self.form).unwrap_or_default();
            let is_source = |source: &&Token| {
                (f64::from(source.vertices.0), f64::from(source.vertices.1)) == (item.from, item.to)
                    && source.form.eq_ignore_ascii_case(form)
            };
            Placed {
                from: vertices.partition_point(|&vertex| vertex < item.from),
                to: vertices.partition_point(|&vertex| vertex < item.to),
                form: form.into(),
                span: number(&self.optional[1]).zip(number(&self.optional[2])),
                rules: input
                    .iter()
                    .find(is_source)
                    .map(|own| own.rules.clone())
                    .unwrap_or_default(),
                sign: Some(item.sign),
            }
        };
        Ok(Lattice { tokens: items.iter().map(place).collect(), vertices })
    }

    fn structure(&self, engine: &mut Engine, token: &Token) -> Option<Sign> {
        let (shape, heap) = (engine.grammar.shape(), &mut engine.heap);
        heap.clear();
        let root = heap.add(self.ty);
        let [id, from, to, tags, shares] = self.optional.each_ref().map(Option::as_ref);
        let set = |heap: &mut Heap, node, path: &[Feature], text: &str| {
            let (slot, string) = (heap.make_path(node, path)?, heap.string(text));
            heap.constrain(slot, string).then_some(())
        };
        set(heap, root, &self.form, &token.form)?;
        let span = token.span.map_or([-1, -1], |(from, to)| [from, to].map(i64::from));
        for (path, character) in [from, to].into_iter().zip(span) {
            path.map_or(Some(()), |path| set(heap, root, path, &character.to_string()))?;
        }
        if let (Some(path), Some(list), Some(last)) = (id, shape.list, shape.last) {
            let ids = heap.make_path(root, path)?;
            set(heap, ids, &[list, shape.first], &token.id.to_string())?;
            let (rest, last) = (heap.get_path(ids, &[list, shape.rest])?, heap.get(ids, last)?);
            heap.unify(rest, last).then_some(())?;
        }
        let texts: [Vec<String>; 2] = [
            token.tags.iter().map(|(tag, _)| tag.to_string()).collect(),
            token.tags.iter().map(|(_, share)| format!("{share:.4}")).collect(),
        ];
        for (path, texts) in [tags, shares].into_iter().zip(texts) {
            let Some(path) = path else { continue };
            let strings: Vec<Type> = texts.iter().map(|text| heap.string(text)).collect();
            let strings: Vec<Node> = strings.into_iter().map(|string| heap.add(string)).collect();
            let list = heap.make_path(root, path)?;
            shape.fill_list(heap, list, &strings).then_some(())?;
        }
        engine.store.add(heap, root, &Restrictor::default())
    }

    /// Unifies tokens into the entry that is in the heap.
    pub(super) fn install(
        &self,
        engine: &mut Engine,
        entry: Node,
        tokens: impl Iterator<Item = Sign>,
    ) -> Option<()> {
        let heap = &mut engine.heap;
        let tokens: Vec<Node> = tokens.map(|token| heap.mount(&engine.store[token])).collect();
        let list = heap.make_path(entry, &self.in_entry)?;
        engine.grammar.shape().fill_list(heap, list, &tokens).then_some(())?;
        let Some(path) = &self.last_in_entry else { return Some(()) };
        let last = heap.make_path(entry, path)?;
        heap.unify(last, *tokens.last()?).then_some(())
    }
}

/// A token's structure as derivations hold it: `token [ +FORM "dog" … ]`.
pub(super) fn describe(heap: &Heap, token: &[Cell]) -> String {
    fn write(heap: &Heap, node: View, text: &mut String) {
        match heap.name(node.ty()) {
            string if heap.types().is_string(node.ty()) => text.push_str(&quoted(string)),
            name => text.push_str(name),
        }
        if node.is_spelled_out() {
            text.push_str(" [");
            for (feature, value) in node.arcs() {
                let _ = write!(text, " {} ", heap.types().feature_name(feature));
                write(heap, value, text);
            }
            text.push_str(" ]");
        }
    }
    let mut text = String::new();
    write(heap, View::new(heap.types(), token), &mut text);
    text
}
