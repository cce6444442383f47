//! Builds the structures of types and instances, and reports where that fails.

use super::room::{self, Room, bounded_heap};
use crate::source::{Error, Place, Result, Sources, did_you_mean};
use crate::structure::Instruction;
use crate::tdl::{Config, Definition, ListType, Step, Tdl};
use crate::{Cell, Feature, Heap, Node, Restrictor, Type, Types};

/// A definition's steps, resolved, with the place of each.
#[derive(Default)]
pub(super) struct Description {
    pub(super) instructions: Vec<Instruction>,
    places: Vec<Place>,
}

pub(super) struct Builder<'a> {
    pub(super) tdl: &'a Tdl,
    pub(super) sources: &'a Sources,
    pub(super) config: &'a Config,
    pub(super) heap: Heap,
    pub(super) room: Room,
    named_types: Vec<Option<Type>>,
    named_features: Vec<Option<Feature>>,
}

impl<'a> Builder<'a> {
    /// Gives each of the `types` its constraint.
    pub(super) fn new(
        tdl: &'a Tdl,
        config: &'a Config,
        sources: &'a Sources,
        mut types: Types,
        parents: Vec<Vec<Type>>,
    ) -> Result<Self> {
        let mut builder = Self {
            tdl,
            sources,
            config,
            heap: bounded_heap(&types),
            room: Room::default(),
            named_types: tdl.names.iter().map(|name| types.named(name)).collect(),
            named_features: tdl.features.iter().map(|name| types.feature(name)).collect(),
        };
        builder.expand_all(&parents)?;
        types.constraints = builder.heap.drafts.iter().collect();
        builder.heap = bounded_heap(&types);
        Ok(builder)
    }

    pub(super) fn types(&self) -> &Types {
        self.heap.types()
    }

    pub(super) fn name(&self, definition: &Definition) -> &'a str {
        self.tdl.names.text(definition.name)
    }

    pub(super) fn with_status(&self, wanted: impl Fn(&str) -> bool) -> Vec<&'a Definition> {
        self.tdl.definitions.iter().filter(|d| d.status.as_deref().is_some_and(&wanted)).collect()
    }

    pub(super) fn describe(&self, steps: &[(Step, Place)]) -> Result<Description> {
        let mut description = Description::default();
        for &(step, place) in steps {
            description
                .instructions
                .push(self.instruction(step).map_err(|why| self.sources.mistake(place, why))?);
            description.places.push(place);
        }
        Ok(description)
    }

    /// The feature that a step enters, if the grammar has it.
    pub(super) fn feature(&self, step: Step) -> Option<Feature> {
        let Step::Enter(feature) = step else { return None };
        self.named_features[feature as usize]
    }

    /// The type or string that a step states, if the grammar has it.
    pub(super) fn value(&self, step: Step) -> Option<Type> {
        match step {
            Step::Type(name) => self.named_types[name as usize],
            Step::String(string) => Some(Type(self.types().count() as u32 + string)),
            _ => None,
        }
    }

    fn instruction(&self, step: Step) -> std::result::Result<Instruction, String> {
        let types = self.types();
        let no_type =
            |name| format!("there is no type `{name}`{}", did_you_mean(name, types.names.iter()));
        Ok(match step {
            Step::Type(name) => Instruction::constrain(
                self.named_types[name as usize]
                    .ok_or_else(|| no_type(self.tdl.names.text(name)))?,
            ),
            Step::String(string) => Instruction::constrain(Type(types.count() as u32 + string)),
            Step::List(list) => {
                let name = list_type_name(self.config, list);
                Instruction::constrain(types.named(name).ok_or_else(|| no_type(name))?)
            }
            Step::Tag(tag) => Instruction::tag(tag),
            Step::Enter(feature) => {
                Instruction::enter(self.named_features[feature as usize].ok_or_else(|| {
                    let name = self.tdl.features.text(feature);
                    format!(
                        "no type introduces {name}{}",
                        did_you_mean(name, types.feature_names.iter())
                    )
                })?)
            }
            Step::Leave => Instruction::LEAVE,
        })
    }

    /// Builds an instance in an empty heap.
    pub(super) fn build(
        &mut self,
        definition: &Definition,
        description: &Description,
    ) -> Result<Node> {
        self.heap.clear();
        let root = self.heap.add(Type::TOP);
        match self.heap.apply(root, &description.instructions) {
            Ok(()) => Ok(root),
            Err(failed) => Err(self.clash(self.name(definition), description.places[failed])),
        }
    }

    /// Extracts a structure that the grammar will keep.
    pub(super) fn finish(&mut self, definition: &Definition, root: Node) -> Result<Vec<Cell>> {
        let structure = self.extract(definition, root)?;
        self.room.admit(&structure).map_err(|why| self.sources.mistake(definition.place, why))?;
        Ok(structure)
    }

    /// Fails if the structure is cyclic.
    pub(super) fn extract(&mut self, definition: &Definition, root: Node) -> Result<Vec<Cell>> {
        let structure = self.heap.extract(root, &Restrictor::default());
        structure.ok_or_else(|| self.clash(self.name(definition), definition.place))
    }

    fn clash(&self, name: &str, place: Place) -> Error {
        let why = room::check(&self.heap).err();
        let why = why.unwrap_or_else(|| self.heap.describe(&self.heap.clash()));
        self.sources.mistake(place, format!("in `{name}`, {why}"))
    }

    /// A constraint may need those of types that come later, which are then expanded first.
    fn expand_all(&mut self, parents: &[Vec<Type>]) -> Result<()> {
        let mut definitions = vec![None; parents.len()];
        for definition in self.tdl.definitions.iter().filter(|d| d.status.is_none()) {
            definitions[self.named_types[definition.name as usize].unwrap_or(Type::TOP).index()] =
                Some(definition);
        }
        self.heap.drafts = vec![Vec::new(); parents.len()];
        let mut pending = Vec::new();
        for next in self.types().iter() {
            pending.extend(self.heap.drafts[next.index()].is_empty().then_some(next));
            while let Some(&ty) = pending.last() {
                // A bound has no definition; a subtype has whatever is wrong with it too.
                let definition = definitions[ty.index()];
                let culprit = || {
                    let mut below =
                        self.types().iter().filter(|&other| self.types().subsumes(ty, other));
                    below.find_map(|other| definitions[other.index()])
                };
                let blamed = definition.or_else(culprit);
                let description = self.describe(definition.map_or(&[], |d| &d.steps))?;
                let outcome = self.expand(ty, &parents[ty.index()], &description);
                let place = outcome.err().flatten().or(blamed.map(|d| d.place));
                let place = place.unwrap_or(self.config.start);
                if outcome.is_ok() {
                    let admitted = self.room.admit(&self.heap.drafts[ty.index()]);
                    admitted.map_err(|why| self.sources.mistake(place, why))?;
                    pending.pop();
                    continue;
                }
                let name = blamed.map_or("", |definition| self.name(definition));
                match self.heap.missing.take() {
                    None => return Err(self.clash(name, place)),
                    Some(needed) if pending.contains(&needed) => {
                        let needed = self.types().name(needed);
                        let message = format!(
                            "in `{name}`, the constraint of `{needed}` would contain itself"
                        );
                        return Err(self.sources.mistake(place, message));
                    }
                    Some(needed) => pending.push(needed),
                }
            }
        }
        Ok(())
    }

    /// On failure, gives the place in the type's own description, if it is there.
    fn expand(
        &mut self,
        ty: Type,
        parents: &[Type],
        description: &Description,
    ) -> std::result::Result<(), Option<Place>> {
        self.heap.clear();
        let root = self.heap.add_blank(ty);
        for &parent in parents {
            let inherited = self.heap.mount_constraint(parent).ok_or(None)?;
            self.heap.unify(root, inherited).then_some(()).ok_or(None)?;
        }
        self.heap
            .apply(root, &description.instructions)
            .map_err(|failed| description.places[failed])?;
        self.heap.drafts[ty.index()] =
            self.heap.extract(root, &Restrictor::default()).ok_or(None)?;
        Ok(())
    }
}

pub(super) fn list_type_name(config: &Config, list: ListType) -> &str {
    let (key, default) = match list {
        ListType::Any => ("list-type", "list"),
        ListType::Cons => ("cons-type", "cons"),
        ListType::Null => ("null-type", "null"),
        ListType::Difference => ("diff-list-type", "diff-list"),
    };
    config.value(key).unwrap_or(default)
}
