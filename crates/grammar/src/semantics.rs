//! Between MRSs and the feature structures that hold them.

use locute_mrs::{Constraint, Hierarchy, Mrs, Name, Relation, Var, Variable, normalize_predicate};
use rustc_hash::FxHashMap;

use crate::{Feature, Grammar, Heap, Node, RuleSet, Type, View};

impl Grammar {
    /// The MRS of a sign as users see it: after clean-up rules and the VPM.
    pub fn external_mrs(&self, heap: &mut Heap, sign: Node) -> Mrs {
        let mrs = self.internal_mrs(heap, sign);
        self.externalize(mrs)
    }

    /// Applies the clean-up rules and the VPM.
    pub fn externalize(&self, mrs: Mrs) -> Mrs {
        let mut mrs = self.rewrite(RuleSet::CleanUp, mrs);
        self.vpm().inspect(|vpm| vpm.to_external(&mut mrs, &self.types));
        mrs
    }

    /// The MRS of a sign, with the grammar's own sorts and properties.
    pub fn internal_mrs(&self, heap: &mut Heap, sign: Node) -> Mrs {
        let mut reader =
            MrsReader { grammar: self, heap, mrs: Mrs::default(), seen: FxHashMap::default() };
        if let Some(content) = reader.heap.get_path(sign, &self.shape().semantics) {
            reader.read(content);
        }
        reader.mrs
    }

    /// The hierarchy in which users' predicates are compared.
    pub fn predicate_hierarchy(&self) -> &dyn Hierarchy {
        match self.semi() {
            Some(semi) => semi.predicates(),
            None => self,
        }
    }

    /// The hierarchy in which users' sorts and property values are compared.
    pub fn value_hierarchy(&self) -> &dyn Hierarchy {
        match self.semi() {
            Some(semi) => semi.values(),
            None => &self.types,
        }
    }

    /// The grammar's type or string for a predicate, however its `_rel` is written.
    pub fn predicate_type(&self, predicate: &str) -> Option<Type> {
        let bare = normalize_predicate(predicate);
        let find = |name: &str| self.types.named(name).or_else(|| self.types.string(name));
        find(&format!("{bare}_rel")).or_else(|| find(bare))
    }

    /// The normalized predicates that are more general or more specific than this one.
    pub fn related_predicates(&self, predicate: &str) -> Vec<&str> {
        if let Some(semi) = self.semi() {
            return semi.related_predicates(predicate);
        }
        let types = &self.types;
        let own = self.predicate_type(predicate).unwrap_or(Type::skolem(0));
        let related =
            |&ty: &Type| ty != own && (types.subsumes(ty, own) || types.subsumes(own, ty));
        types.iter().filter(related).map(|ty| normalize_predicate(types.name(ty))).collect()
    }

    /// Builds a variable of an internal MRS, or says what is wrong with it.
    pub fn build_variable(&self, heap: &mut Heap, variable: &Variable) -> Result<Node, String> {
        let ty =
            |name: &str| self.types.named(name).ok_or(format!("the grammar has no type `{name}`"));
        let node = heap.add(ty(&variable.sort)?);
        for (property, value) in &variable.properties {
            let path = self
                .types
                .path(property)
                .ok_or(format!("the grammar has no property {property}"))?;
            let value_type = ty(value)?;
            if !heap.make_path(node, &path).is_some_and(|slot| heap.constrain(slot, value_type)) {
                let clash = heap.describe(&heap.clash());
                return Err(format!("it cannot have {property} {value}: {clash}"));
            }
        }
        Ok(node)
    }

    /// The sort and the properties of a variable's node, in the grammar's own terms.
    pub fn read_variable(&self, node: View) -> Variable {
        let mut properties = Vec::new();
        self.each_property(node, &mut Vec::new(), &mut |path, value| {
            properties.push((self.property_name(path), self.types.name(value.ty()).into()));
        });
        Variable { sort: self.types.name(node.ty()).into(), number: 0, properties }
    }

    /// Visits the values at the ends of a variable's paths.
    pub fn each_property(
        &self,
        node: View,
        path: &mut Vec<Feature>,
        visit: &mut impl FnMut(&[Feature], View),
    ) {
        // A type may require itself as a value, which would make the walk endless.
        const MAX_DEPTH: usize = 8;
        for (feature, value) in
            node.arcs().filter(|&(feature, _)| Some(feature) != self.shape().skolem)
        {
            path.push(feature);
            if self.types.features(value.ty()).is_empty() || path.len() == MAX_DEPTH {
                visit(path, value);
            } else {
                self.each_property(value, path, visit);
            }
            path.pop();
        }
    }

    pub(crate) fn property_name(&self, path: &[Feature]) -> Name {
        let names = path.iter().flat_map(|&feature| [".", self.types.feature_name(feature)]);
        names.skip(1).collect()
    }

    pub(crate) fn is_variable(&self, ty: Type) -> bool {
        !self.types.is_string(ty)
            && self.shape().variable.is_none_or(|sort| self.types.subsumes(sort, ty))
    }

    /// The features of a relation that hold its arguments.
    pub fn roles(&self, relation: Type) -> impl Iterator<Item = Feature> {
        let shape = self.shape();
        self.types.features(relation).iter().copied().filter(|&feature| {
            ![shape.predicate, shape.label].contains(&Some(feature))
                && !shape.deleted_roles.contains(&feature)
        })
    }

    pub(crate) fn predicate_name(&self, text: &str) -> Name {
        let name = if self.semi.is_some() { normalize_predicate(text) } else { text };
        if name.chars().any(char::is_uppercase) { name.to_lowercase().into() } else { name.into() }
    }
}

/// Without a SEM-I, predicates are ordered as the grammar's types are.
impl Hierarchy for Grammar {
    fn subsumes(&self, general: &str, specific: &str) -> bool {
        let specific_type = || self.predicate_type(specific).unwrap_or(Type::skolem(0));
        general == specific
            || self
                .predicate_type(general)
                .is_some_and(|ty| self.types.subsumes(ty, specific_type()))
    }

    fn compatible(&self, a: &str, b: &str) -> bool {
        let types = || self.predicate_type(a).zip(self.predicate_type(b));
        a == b || types().is_some_and(|(a, b)| self.types.glb(a, b).is_some())
    }
}

struct MrsReader<'a> {
    grammar: &'a Grammar,
    heap: &'a mut Heap,
    mrs: Mrs,
    seen: FxHashMap<Node, Var>,
}

impl MrsReader<'_> {
    fn read(&mut self, content: Node) {
        let shape = self.grammar.shape();
        if let Some(hook) = shape.hook.as_ref().and_then(|path| self.heap.get_path(content, path)) {
            self.read_hook(hook);
        }
        for relation in shape.nodes(self.heap, content, shape.relations.as_deref()) {
            let relation = self.relation(relation);
            self.mrs.relations.push(relation);
        }
        let hcons = self.constraints(content, shape.hcons.as_deref(), shape.hcons_ends);
        self.mrs.hcons.extend(hcons);
        self.mrs.icons = self.constraints(content, shape.icons.as_deref(), shape.icons_ends);
    }

    fn read_hook(&mut self, hook: Node) {
        let shape = self.grammar.shape();
        if let Some(label) = shape.top.and_then(|top| self.heap.get(hook, top)) {
            let sort = Name::from(self.heap.name(self.heap.type_of(label)));
            let top =
                if shape.invents_top { self.mrs.add_variable(sort) } else { self.variable(label) };
            self.mrs.top = Some(top);
            if let Some(relation) = shape.top_hcons.as_ref().filter(|_| shape.invents_top) {
                let right = self.variable(label);
                self.mrs.hcons.push(Constraint { left: top, relation: relation.into(), right });
            }
        }
        self.mrs.index = self.variable_at(hook, shape.index);
    }

    fn relation(&mut self, node: Node) -> Relation {
        let (grammar, shape) = (self.grammar, self.grammar.shape());
        let label =
            self.variable_at(node, shape.label).unwrap_or_else(|| self.mrs.add_variable("handle"));
        let view = self.heap.view(node);
        let text = |feature| view.get(feature).map(|value| self.heap.name(value.ty()));
        let predicate = grammar.predicate_name(shape.predicate.and_then(text).unwrap_or("*top*"));
        let position = |feature| text(feature)?.parse().ok();
        let span = shape.span.and_then(|(from, to)| position(from).zip(position(to)));
        let mut relation =
            Relation { predicate, label, arguments: Vec::new(), constant: None, span };
        for role in grammar.roles(view.ty()) {
            let value = self.heap.get(node, role).expect("the relation's type has this role");
            let ty = self.heap.type_of(value);
            if grammar.is_variable(ty) {
                relation
                    .arguments
                    .push((grammar.types.feature_name(role).into(), self.variable(value)));
            } else if Some(role) == shape.constant || grammar.types.is_string(ty) {
                relation.constant = Some(self.heap.name(ty).into());
            }
        }
        relation
    }

    fn constraints(
        &mut self,
        content: Node,
        path: Option<&[Feature]>,
        ends: Option<(Feature, Feature)>,
    ) -> Vec<Constraint> {
        let nodes = self.grammar.shape().nodes(self.heap, content, path);
        let constraint = |node| {
            let (left, right) = ends?;
            Some(Constraint {
                relation: self.heap.name(self.heap.type_of(node)).into(),
                left: self.variable_at(node, Some(left))?,
                right: self.variable_at(node, Some(right))?,
            })
        };
        nodes.into_iter().filter_map(constraint).collect()
    }

    fn variable_at(&mut self, node: Node, feature: Option<Feature>) -> Option<Var> {
        self.heap.get(node, feature?).map(|value| self.variable(value))
    }

    fn variable(&mut self, node: Node) -> Var {
        let node = self.heap.identity(node);
        *self.seen.entry(node).or_insert_with(|| {
            let number = self.mrs.variables.len() as u32;
            self.mrs
                .variables
                .push(Variable { number, ..self.grammar.read_variable(self.heap.view(node)) });
            Var(number)
        })
    }
}
