//! Reads a rule's OUTPUT.

use super::{Override, Reader};
use crate::rewrite::{Output, OutputRelation, Source};
use crate::{Node, Type};

impl Reader<'_> {
    pub(super) fn output(&mut self, root: Node, overrides: &[Override]) -> Option<Output> {
        let (shape, content) = (self.grammar.shape(), self.at(root, "OUTPUT")?);
        for (path, ty) in overrides {
            let node = self.heap.get_path(root, path)?;
            self.overrides.push((self.heap.identity(node), *ty));
        }
        let nodes = shape.nodes(self.heap, content, shape.relations.as_deref());
        let relations = nodes.into_iter().zip(0..).map(|(node, at)| self.relation(node, at));
        let output = Output {
            relations: relations.collect(),
            hcons: self.hcons(content, false),
            top: self.hook_variable(content, shape.top),
            index: self.hook_variable(content, shape.index),
        };
        (0..self.variables.len()).for_each(|number| self.override_variable(number));
        Some(output)
    }

    /// The types that OUTPUT states for a node.
    fn stated(&mut self, node: Node) -> Vec<Type> {
        let node = self.heap.identity(node);
        self.overrides.iter().filter(|(own, _)| *own == node).map(|&(_, ty)| ty).collect()
    }

    fn relation(&mut self, node: Node, position: usize) -> OutputRelation {
        let (shape, types) = (self.grammar.shape(), &self.grammar.types);
        let stated = self.stated(node);
        let is_copy = stated.iter().any(|&ty| types.name(ty) == "+copy+");
        // A type that is stated for a new relation brings its roles.
        for ty in stated.into_iter().filter(|_| !is_copy) {
            let _ =
                types.glb(ty, self.heap.type_of(node)).is_some() && self.heap.constrain(node, ty);
        }
        let predicate = self.get(node, shape.predicate).and_then(|value| {
            let own = (!self.is_open(value)).then(|| self.name(value));
            self.new_value(value).or_else(|| self.source(value)).or(own.map(Source::Literal))
        });
        let constant = self.get(node, shape.constant).and_then(|value| {
            let own = self.string(value);
            self.new_value(value).or_else(|| self.source(value)).or(own.map(Source::Literal))
        });
        OutputRelation {
            copies: (is_copy && position < self.matched).then_some(position),
            predicate: predicate.map(|source| match source {
                Source::Literal(name) => Source::Literal(self.grammar.predicate_name(&name)),
                matched => matched,
            }),
            label: self.get(node, shape.label).map(|label| self.variable(label)),
            arguments: self.arguments(node),
            constant,
        }
    }

    fn new_value(&mut self, node: Node) -> Option<Source> {
        let stated = *self.stated(node).last()?;
        Some(match self.grammar.types.name(stated) {
            "+upcase+" => Source::Upper(self.source(node)?.into()),
            "+downcase+" => Source::Lower(self.source(node)?.into()),
            name => Source::Literal(name.into()),
        })
    }

    fn override_variable(&mut self, number: usize) {
        let node = self.variable_nodes[number];
        let mut new_properties = Vec::new();
        for (name, value, _) in self.properties(node) {
            let is_own =
                |source: &Source| matches!(source, Source::Property(own, _) if *own == number);
            let source =
                self.new_value(value).or(self.source(value).filter(|source| !is_own(source)));
            new_properties.extend(source.map(|source| (name, source)));
        }
        self.variables[number].new_sort = self.stated(node).last().copied();
        self.variables[number].new_properties = new_properties;
    }
}
