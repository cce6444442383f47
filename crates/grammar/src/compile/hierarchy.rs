//! Orders the declared types, completes their hierarchy and gives each its features.

use rustc_hash::FxHashMap;

use crate::dictionary::Dictionary;
use crate::source::{Result, Sources, did_you_mean};
use crate::tdl::{Config, Definition, Step, Tdl};
use crate::types::NO_SLOT;
use crate::types::lattice::{self, Excess};
use crate::{Cell, Feature, Pattern, Type, Types};

/// Leaves at least as many numbers again for the strings of one input.
const MAX_TYPES_AND_STRINGS: usize = Type::FIRST_SKOLEM as usize - (1 << 16);
/// Ten times the ERG's.
const MAX_TYPES: usize = 1 << 17;
/// Each set of features that some type has gets a row with a slot for every feature.
const MAX_SLOTS: usize = 1 << 25;

/// The types of a grammar, without constraints yet, and the parents of each.
pub(super) fn declare(
    tdl: &Tdl,
    config: &Config,
    sources: &Sources,
) -> Result<(Types, Vec<Vec<Type>>)> {
    let too_many = |what: &str, most| {
        sources.mistake(config.start, format!("the grammar has more than {most} {what}"))
    };
    let declared = Declared::read(tdl, config, sources)?;
    let lattice =
        lattice::complete(&declared.parents, MAX_TYPES).map_err(|excess| match excess {
            Excess::Types => too_many("types, greatest lower bounds included", MAX_TYPES),
            Excess::Memory => too_many("MiB of type hierarchy", lattice::MAX_BYTES >> 20),
        })?;
    if lattice.declared.len() + tdl.strings.iter().len() > MAX_TYPES_AND_STRINGS {
        return Err(too_many("types and strings", MAX_TYPES_AND_STRINGS));
    }
    let mut bounds = (1..)
        .map(|number| format!("glbtype{number}"))
        .filter(|name| tdl.names.find(name).is_none());
    let names = Dictionary::new(lattice.declared.iter().map(|declared_as| match declared_as {
        Some(number) => declared.names[*number].to_owned(),
        None => bounds.next().expect("there are names without end"),
    }));
    let mut types = Types {
        string_type: Type(names.find(declared.string).expect("the string type is declared")),
        names,
        strings: Dictionary::new(tdl.strings.iter()),
        feature_names: Dictionary::new([""; 0]),
        descendants: lattice.descendants.iter().collect(),
        leaves: Default::default(),
        layout_of: vec![0; lattice.declared.len()].into(),
        layouts: [[]].iter().collect(),
        slots: Default::default(),
        introducers: Default::default(),
        constraints: [[]; 0].iter().collect(),
    };
    let parents: Vec<Vec<Type>> = lattice
        .parents
        .iter()
        .map(|parents| parents.iter().map(|&parent| Type(parent as u32)).collect())
        .collect();
    introduce_features(&mut types, tdl, sources)?;
    lay_out(&mut types, &parents).map_err(|(what, most)| too_many(what, most))?;
    types.leaves = leaves(&types, types.named(config.value("semarg-type").unwrap_or("semarg")));
    Ok((types, parents))
}

/// The declared types, each before its subtypes and, as far as may be, just before them.
struct Declared<'a> {
    names: Vec<&'a str>,
    parents: Vec<Vec<usize>>,
    string: &'a str,
}

impl<'a> Declared<'a> {
    fn read(tdl: &'a Tdl, config: &'a Config, sources: &Sources) -> Result<Self> {
        let top = config.value("top-type").unwrap_or("*top*");
        let string = config.value("string-type").unwrap_or("string");
        let definitions: Vec<&Definition> = tdl
            .definitions
            .iter()
            .filter(|d| d.status.is_none() && tdl.names.text(d.name) != top)
            .collect();
        let mut names: Vec<&str> =
            [top].into_iter().chain(definitions.iter().map(|d| tdl.names.text(d.name))).collect();
        if !names.contains(&string) {
            names.push(string);
        }
        let numbers: FxHashMap<&str, usize> = names.iter().copied().zip(0..).collect();

        let mut parents = vec![Vec::new(); names.len()];
        for (definition, parents) in definitions.iter().zip(&mut parents[1..]) {
            for (step, place) in definition.top_level() {
                let Step::Type(name) = step else { continue };
                let name = tdl.names.text(name);
                let parent = numbers.get(name).ok_or_else(|| {
                    let hint = did_you_mean(name, names.iter().copied());
                    sources.mistake(place, format!("there is no type `{name}`{hint}"))
                })?;
                parents.push(*parent);
            }
        }
        parents[1..]
            .iter_mut()
            .filter(|parents| parents.is_empty())
            .for_each(|parents| parents.push(0));

        let (order, position) = topological_order(&parents);
        if let Some(mut stuck) = position.iter().position(Option::is_none) {
            // Going up for long enough from below a cycle ends on it.
            for _ in 0..names.len() {
                stuck = *parents[stuck]
                    .iter()
                    .find(|&&p| position[p].is_none())
                    .expect("a parent is stuck");
            }
            let message = format!("`{}` is its own supertype", names[stuck]);
            return Err(sources.mistake(definitions[stuck - 1].place, message));
        }
        Ok(Self {
            names: order.iter().map(|&old| names[old]).collect(),
            parents: order
                .iter()
                .map(|&old| parents[old].iter().flat_map(|&p| position[p]).collect())
                .collect(),
            string,
        })
    }
}

/// A depth-first order from type 0, and each type's position in it.
fn topological_order(parents: &[Vec<usize>]) -> (Vec<usize>, Vec<Option<usize>>) {
    let mut children = vec![Vec::new(); parents.len()];
    for (child, parents) in parents.iter().enumerate().rev() {
        parents.iter().for_each(|&parent| children[parent].push(child));
    }
    let mut waiting: Vec<usize> = parents.iter().map(Vec::len).collect();
    let (mut order, mut position, mut ready) = (Vec::new(), vec![None; parents.len()], vec![0]);
    while let Some(next) = ready.pop() {
        position[next] = Some(order.len());
        order.push(next);
        for &child in &children[next] {
            waiting[child] -= 1;
            ready.extend((waiting[child] == 0).then_some(child));
        }
    }
    (order, position)
}

/// A feature belongs to the most general type whose definition has it, and to that type's subtypes.
fn introduce_features(types: &mut Types, tdl: &Tdl, sources: &Sources) -> Result<()> {
    let mut definitions: Vec<(Type, &Definition)> = (tdl
        .definitions
        .iter()
        .filter(|d| d.status.is_none()))
    .filter_map(|definition| Some((types.named(tdl.names.text(definition.name))?, definition)))
    .collect();
    definitions.sort_by_key(|&(ty, _)| ty);
    let mut features: Vec<(u32, Type)> = Vec::new();
    let mut introducers = FxHashMap::default();
    for (ty, definition) in definitions {
        for (step, place) in definition.top_level() {
            let Step::Enter(feature) = step else { continue };
            let introducer = *introducers.entry(feature).or_insert_with(|| {
                features.push((feature, ty));
                ty
            });
            if !types.subsumes(introducer, ty) {
                let (feature, first, second) =
                    (tdl.features.text(feature), types.name(introducer), types.name(ty));
                let message = format!(
                    "both `{first}` and `{second}` introduce {feature}; give it to a common supertype"
                );
                return Err(sources.mistake(place, message));
            }
            if features.len() == usize::from(NO_SLOT) {
                return Err(sources.mistake(
                    place,
                    format!("the grammar has {NO_SLOT} features, which is too many"),
                ));
            }
        }
    }
    types.feature_names =
        Dictionary::new(features.iter().map(|&(feature, _)| tdl.features.text(feature)));
    types.introducers = features.iter().map(|&(_, ty)| ty).collect();
    Ok(())
}

/// On failure, gives what there is too much of, and the limit.
fn lay_out(
    types: &mut Types,
    parents: &[Vec<Type>],
) -> std::result::Result<(), (&'static str, usize)> {
    let mut own = vec![Vec::new(); parents.len()];
    types
        .introducers
        .iter()
        .zip(0..)
        .for_each(|(ty, feature)| own[ty.index()].push(Feature(feature)));
    let mut layouts: Vec<Vec<Feature>> = vec![Vec::new()];
    let mut numbers = FxHashMap::from_iter([(Vec::new(), 0)]);
    let mut layout_of: Vec<u16> = Vec::new();
    for (mut features, parents) in own.into_iter().zip(parents) {
        features.extend(
            parents.iter().flat_map(|parent| &layouts[usize::from(layout_of[parent.index()])]),
        );
        features.sort_unstable();
        features.dedup();
        if features.len() > Cell::MAX_SLOTS {
            return Err(("features on one type", Cell::MAX_SLOTS));
        }
        let number = *numbers.entry(features).or_insert_with_key(|features| {
            layouts.push(features.clone());
            layouts.len() - 1
        });
        layout_of
            .push(number.try_into().map_err(|_| ("different sets of features", u16::MAX.into()))?);
    }
    let width = types.introducers.len();
    if layouts.len() * width > MAX_SLOTS {
        return Err(("features times different sets of them", MAX_SLOTS));
    }
    let mut slots = vec![NO_SLOT; layouts.len() * width];
    for (layout, features) in layouts.iter().enumerate() {
        features
            .iter()
            .zip(0..)
            .for_each(|(feature, slot)| slots[layout * width + usize::from(feature.0)] = slot);
    }
    (types.layout_of, types.layouts, types.slots) =
        (layout_of.into(), layouts.iter().collect(), slots.into());
    Ok(())
}

fn leaves(types: &Types, variable: Option<Type>) -> locute_files::Table<Cell> {
    let is_final = |ty: Type| match types.is_string(ty) {
        // Rule engines put other values in the place of these, so their coreferences count.
        true => {
            let text = types.name(ty);
            !(Pattern::source_in(text).is_some() || text.starts_with('~') || text.contains("${"))
        }
        // Two variables of one sort are still two.
        false if variable.is_some_and(|sort| types.subsumes(sort, ty)) => false,
        false => {
            let descendants: u32 =
                types.descendants.row(ty.index()).iter().map(|word| word.count_ones()).sum();
            descendants == 1 && ty != types.string_type && types.features(ty).is_empty()
        }
    };
    let all = (0..(types.count() + types.strings.len()) as u32).map(Type);
    all.map(|ty| if is_final(ty) { Cell::atom(ty) } else { Cell::leaf(ty) }).collect()
}
