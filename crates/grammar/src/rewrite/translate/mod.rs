//! Reads an MRS rule out of its feature structures.

mod output;

use locute_mrs::{Mrs, Name, normalize_predicate};

use super::{
    ConstraintPattern, MrsRule, MrsRules, Part, PredicateTest, RelationPattern, RuleSet, Source,
    TriggerConstraint, VariablePattern,
};
use crate::{Cell, Feature, Grammar, Heap, Node, Pattern, Type};

/// A value that a rule's own OUTPUT states, and its path. It replaces what the input has there.
pub(crate) type Override = (Vec<Feature>, Type);

impl MrsRules {
    /// Adds a rule, given its structure without OUTPUT's values, and those values.
    pub(crate) fn add(
        &mut self,
        grammar: &Grammar,
        heap: &mut Heap,
        set: RuleSet,
        name: String,
        (conditions, overrides): (&[Cell], &[Override]),
        structures: &mut Vec<Vec<Cell>>,
    ) -> Result<&MrsRule, String> {
        heap.clear();
        let root = heap.mount(conditions);
        let mut reader = Reader {
            grammar,
            heap,
            rules: self,
            is_transfer: set == RuleSet::Transfer,
            overrides: Vec::new(),
            variables: Vec::new(),
            variable_nodes: Vec::new(),
            values: Vec::new(),
            matched: 0,
        };
        let (mut matched, mut filter) = (Part::default(), Part::default());
        reader.part(root, "INPUT", &mut matched)?;
        reader.part(root, "CONTEXT", &mut matched)?;
        reader.variables.iter_mut().for_each(|variable| variable.is_matched = true);
        let rewrites = ![RuleSet::Trigger, RuleSet::Idiom].contains(&set);
        let agreements = if rewrites { reader.agreements() } else { Vec::new() };
        reader.part(root, "FILTER", &mut filter)?;
        let flagged_values = reader.flags(root, rewrites);
        let output = rewrites.then(|| reader.output(root, overrides)).flatten().unwrap_or_default();
        let trigger = reader.at(root, "FLAGS.TRIGGER").and_then(|node| reader.string(node));
        let optional = reader.at(root, "FLAGS.OPTIONAL");
        let rule = MrsRule {
            name,
            is_optional: optional.is_some_and(|node| reader.name(node) == "+"),
            trigger_constraint: reader.trigger_constraint(root, structures),
            variables: reader.variables,
            conditions: matched,
            filter,
            agreements,
            flagged_values,
            output,
            trigger: trigger.map(|name| name.to_lowercase()),
        };
        Ok(self.sets[set as usize].push_mut(rule))
    }
}

struct Reader<'a> {
    grammar: &'a Grammar,
    heap: &'a mut Heap,
    rules: &'a mut MrsRules,
    is_transfer: bool,
    overrides: Vec<(Node, Type)>,
    variables: Vec<VariablePattern>,
    variable_nodes: Vec<Node>,
    /// The nodes of the conditions whose values OUTPUT can take over by coreference.
    values: Vec<(Node, Source)>,
    matched: usize,
}

impl Reader<'_> {
    fn at(&mut self, node: Node, path: &str) -> Option<Node> {
        self.heap.get_path(node, &self.grammar.types.path(path)?)
    }

    fn get(&mut self, node: Node, feature: Option<Feature>) -> Option<Node> {
        self.heap.get(node, feature?)
    }

    fn name(&self, node: Node) -> Name {
        self.heap.name(self.heap.type_of(node)).into()
    }

    fn string(&self, node: Node) -> Option<Name> {
        self.grammar.types.is_string(self.heap.type_of(node)).then(|| self.name(node))
    }

    fn hook_variable(&mut self, content: Node, feature: Option<Feature>) -> Option<usize> {
        let hook = self.heap.get_path(content, self.grammar.shape().hook.as_ref()?)?;
        self.get(hook, feature).map(|node| self.variable(node))
    }

    fn part(&mut self, root: Node, feature: &str, part: &mut Part) -> Result<(), String> {
        let shape = self.grammar.shape();
        let content =
            self.at(root, feature).ok_or(format!("an MRS rule needs the feature {feature}"))?;
        let is_consumed = feature == "INPUT";
        for node in shape.nodes(self.heap, content, shape.relations.as_deref()) {
            let (predicate, constant) =
                (self.get(node, shape.predicate), self.get(node, shape.constant));
            if feature != "FILTER" {
                let sources = [
                    (predicate, Source::Predicate(self.matched)),
                    (constant, Source::Constant(self.matched)),
                ];
                for (node, source) in sources {
                    self.values.extend(node.map(|node| (self.heap.identity(node), source)));
                }
                self.matched += 1;
            }
            part.relations.push(RelationPattern {
                test: self.test(predicate)?,
                kind: self.is_transfer.then(|| self.heap.type_of(node)),
                label: self.get(node, shape.label).map(|label| self.variable(label)),
                arguments: self.arguments(node),
                constant: constant.and_then(|constant| self.string(constant)),
                is_consumed,
            });
        }
        part.hcons.extend(self.hcons(content, is_consumed));
        part.tops.extend(self.hook_variable(content, shape.top));
        part.indices.extend(self.hook_variable(content, shape.index));
        Ok(())
    }

    fn is_open(&self, predicate: Node) -> bool {
        let types = &self.grammar.types;
        let mut most_general = self.grammar.shape().predicate.and_then(|feature| {
            let relation = [types.leaf(types.introducers[usize::from(feature.0)])];
            crate::View::new(types, &relation).get(feature).map(|value| value.ty())
        });
        let ty = self.heap.type_of(predicate);
        ty == types.string_type() || types.subsumes(ty, *most_general.get_or_insert(Type::TOP))
    }

    fn test(&mut self, predicate: Option<Node>) -> Result<usize, String> {
        let predicate = predicate.filter(|&node| !self.is_open(node));
        let is_exact =
            self.is_transfer && predicate.is_some_and(|node| self.string(node).is_some());
        let key = (predicate.map(|node| self.name(node)).unwrap_or_default(), is_exact);
        if let Some(&known) = self.rules.test_positions.get(&key) {
            return Ok(known);
        }
        let bare = normalize_predicate(&key.0.to_lowercase()).into();
        self.rules.tests.push(match key.0.strip_prefix('~').or(Pattern::source_in(&key.0)) {
            Some(source) => PredicateTest::Matches(Pattern::check(source)?),
            None if predicate.is_none() => PredicateTest::Any,
            None if is_exact => PredicateTest::Is(bare),
            None => PredicateTest::CompatibleWith(bare),
        });
        Ok(*self.rules.test_positions.entry(key).or_insert(self.rules.tests.len() - 1))
    }

    fn arguments(&mut self, relation: Node) -> Vec<(Name, usize)> {
        let grammar = self.grammar;
        let roles = grammar
            .roles(self.heap.type_of(relation))
            .filter(|&role| Some(role) != grammar.shape().constant);
        let argument =
            |role| Some((grammar.types.feature_name(role).into(), self.get(relation, Some(role))?));
        let nodes: Vec<(Name, Node)> = roles.filter_map(argument).collect();
        nodes.into_iter().map(|(role, node)| (role, self.variable(node))).collect()
    }

    fn hcons(&mut self, content: Node, is_consumed: bool) -> Vec<ConstraintPattern> {
        let shape = self.grammar.shape();
        let nodes = shape.nodes(self.heap, content, shape.hcons.as_deref());
        let pattern = |node| {
            let (high, low) = shape.hcons_ends?;
            let ends = [self.heap.get(node, high)?, self.heap.get(node, low)?];
            Some(ConstraintPattern {
                relation: self.name(node),
                ends: ends.map(|end| self.variable(end)),
                is_consumed,
            })
        };
        nodes.into_iter().filter_map(pattern).collect()
    }

    /// A variable's properties: each one's name and node, and whether it says more than the sort does.
    fn properties(&mut self, variable: Node) -> Vec<(Name, Node, bool)> {
        let mut paths = Vec::new();
        self.grammar.each_property(self.heap.view(variable), &mut Vec::new(), &mut |path, _| {
            paths.push(path.to_vec())
        });
        let sort = self.heap.add(self.heap.type_of(variable));
        let property = |path: Vec<Feature>| {
            let node = self.heap.get_path(variable, &path)?;
            let implied = self.heap.view(sort).get_path(&path).map(|value| value.ty());
            let is_stated = implied != Some(self.heap.type_of(node));
            Some((self.grammar.property_name(&path), self.heap.identity(node), is_stated))
        };
        paths.into_iter().filter_map(property).collect()
    }

    fn variable(&mut self, node: Node) -> usize {
        let node = self.heap.identity(node);
        if let Some(known) = self.variable_nodes.iter().position(|&known| known == node) {
            return known;
        }
        let number = self.variables.len();
        let mut properties = Vec::new();
        for (name, value, is_stated) in self.properties(node) {
            properties.extend(is_stated.then(|| (name.clone(), self.heap.type_of(value))));
            self.values.push((value, Source::Property(number, name)));
        }
        self.variable_nodes.push(node);
        self.variables.push(VariablePattern {
            sort: self.through_vpm(self.heap.type_of(node)),
            properties,
            must_equal: false,
            must_subsume: false,
            is_matched: false,
            new_sort: None,
            new_properties: Vec::new(),
        });
        number
    }

    /// The sort that an input has after its writer has seen this one through the VPM.
    fn through_vpm(&self, sort: Type) -> Type {
        let (types, Some(vpm)) = (&self.grammar.types, self.grammar.vpm()) else { return sort };
        let mut mrs = Mrs::default();
        let variable = mrs.add_variable(types.name(sort));
        vpm.to_external(&mut mrs, types);
        vpm.to_internal_without_defaults(&mut mrs, self.grammar.value_hierarchy());
        types.named(&mrs[variable].sort).unwrap_or(sort)
    }

    fn agreements(&self) -> Vec<[Source; 2]> {
        let later = |(at, (node, source)): (usize, &(Node, Source))| {
            let (_, first) = self.values[..at].iter().find(|(earlier, _)| earlier == node)?;
            Some([first.clone(), source.clone()])
        };
        self.values.iter().enumerate().filter_map(later).collect()
    }

    /// Marks the flagged variables, and gives the flagged values if those are heeded.
    fn flags(&mut self, root: Node, heeds_values: bool) -> Vec<(Source, Type, bool)> {
        let mut values = Vec::new();
        for (path, is_equal) in [("FLAGS.EQUAL", true), ("FLAGS.SUBSUME", false)] {
            let path = self.grammar.types.path(path);
            for node in self.grammar.shape().nodes(self.heap, root, path.as_deref()) {
                if let Some(source) = self.source(node).filter(|_| heeds_values) {
                    values.push((source, self.heap.type_of(node), is_equal));
                    continue;
                }
                let variable = self.variable(node);
                let variable = &mut self.variables[variable];
                *if is_equal { &mut variable.must_equal } else { &mut variable.must_subsume } =
                    true;
            }
        }
        values
    }

    fn trigger_constraint(
        &mut self,
        root: Node,
        structures: &mut Vec<Vec<Cell>>,
    ) -> Option<TriggerConstraint> {
        let constraint = self.at(root, "FLAGS.TRIGGER-CONSTRAINT")?;
        self.heap.view(constraint).is_spelled_out().then_some(())?;
        let position = |node| self.heap.view(node).position(self.heap.cells());
        let mut inside = Vec::new();
        self.heap
            .view(constraint)
            .walk(&mut Vec::new(), &mut |_, node| inside.extend(node.position(self.heap.cells())));
        let matters = |node| {
            let mut is_shared = false;
            self.heap.view(node).walk(&mut Vec::new(), &mut |_, part| {
                is_shared |= part.position(self.heap.cells()).is_some_and(|at| inside.contains(&at))
            });
            is_shared
        };
        let compiled = TriggerConstraint {
            structure: structures.len() as u32,
            position: position(constraint)?,
            variables: self
                .variable_nodes
                .iter()
                .map(|&node| position(node).filter(|_| matters(node)))
                .collect(),
        };
        structures.push(self.heap.cells().to_vec());
        Some(compiled)
    }

    /// The matched value that a node stands for.
    fn source(&mut self, node: Node) -> Option<Source> {
        let node = self.heap.identity(node);
        self.values.iter().find(|(own, _)| *own == node).map(|(_, source)| source.clone())
    }
}
