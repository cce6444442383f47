//! One chart-mapping rule, read from its feature structure.

use locute_grammar::{Cell, Feature, Grammar, Heap, Instance, Node, Pattern, Type, View};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Party {
    Matched(usize),
    Output(usize),
    Start,
    End,
}

#[derive(Clone, Copy)]
pub(super) enum Order {
    JustBefore,
    Before,
    Covers,
}

/// An input or a context of a rule.
pub(super) struct Matched {
    position: u32,
    /// A quick test before unification: what is wanted at each path.
    types: Vec<(Vec<Feature>, Type)>,
    patterns: Vec<(Vec<Feature>, Pattern)>,
}

impl Matched {
    pub(super) fn might_fit(&self, heap: &Heap, item: View) -> bool {
        self.types.iter().all(|(path, ty)| {
            item.get_path(path).is_none_or(|found| heap.types().glb(found.ty(), *ty).is_some())
        }) && self.patterns.iter().all(|(path, pattern)| {
            text_at(heap, item, path).is_some_and(|text| pattern.is_match(text))
        })
    }
}

fn text_at<'h>(heap: &'h Heap, item: View, path: &[Feature]) -> Option<&'h str> {
    item.get_path(path)
        .map(View::ty)
        .filter(|&ty| heap.types().is_string(ty))
        .map(|ty| heap.name(ty))
}

type Recase = fn(&str) -> String;

/// A part of a string such as `"${lc(I1:+FORM:1)}s"`.
enum Piece {
    Text(String),
    Group { slot: usize, path: Vec<Feature>, group: usize, case: Option<Recase> },
}

pub(crate) struct MappingRule {
    /// With `string` in the place of each regular expression and template.
    structure: Vec<Cell>,
    /// The inputs, and then the contexts.
    pub(super) matched: Vec<Matched>,
    pub(super) inputs: usize,
    outputs: Vec<u32>,
    templates: Vec<(u32, Vec<Piece>)>,
    pub(super) positions: Vec<(Party, Order, Party)>,
    pub(super) jump: Option<usize>,
}

impl MappingRule {
    /// The grammar's rules of one status, or what is wrong with one of them.
    pub(crate) fn all(grammar: &Grammar, status: &str) -> Result<Vec<Self>, String> {
        let instances: Vec<_> =
            grammar.instances().iter().filter(|instance| instance.status == status).collect();
        let read = |instance: &&Instance| {
            Self::read(grammar, instance, &instances)
                .map_err(|why| format!("in the rule `{}`, {why}", instance.name))
        };
        instances.iter().map(read).collect()
    }

    fn read(grammar: &Grammar, instance: &Instance, all: &[&Instance]) -> Result<Self, String> {
        let (types, cells) = (grammar.types(), grammar.instance_structure(instance));
        let part = |name: &str| {
            let path = grammar
                .path_setting(&format!("lattice-mapping-{name}-path"))
                .or_else(|| types.path(&format!("+{name}")));
            View::new(types, cells).get_path(&path?)
        };
        let string = |name| {
            part(name).filter(|node| types.is_string(node.ty())).map(|node| types.name(node.ty()))
        };
        let items = |name| {
            grammar.shape().items(part(name)).filter_map(|item| Some((item, item.position(cells)?)))
        };
        let inputs = items("input").count();
        let mut rule = Self {
            structure: cells.to_vec(),
            matched: Vec::new(),
            inputs,
            outputs: items("output").map(|(_, position)| position).collect(),
            templates: Vec::new(),
            positions: Vec::new(),
            jump: string("jump").and_then(|name| {
                all.iter().position(|other| other.name.eq_ignore_ascii_case(name))
            }),
        };
        let mut opened = Vec::new();
        for (item, position) in items("input").chain(items("context")) {
            let mut matched = Matched { position, types: Vec::new(), patterns: Vec::new() };
            item.walk(&mut Vec::new(), &mut |path, node| match Pattern::source_in(
                types.name(node.ty()),
            ) {
                Some(source) => {
                    matched.patterns.push((path.to_vec(), Pattern::checked_before(source)));
                    opened.extend(node.position(cells));
                }
                None if !types.name(node.ty()).contains("${") => {
                    matched.types.push((path.to_vec(), node.ty()))
                }
                None => {}
            });
            // What the item's own type says needs no test.
            let blank = [types.leaf(item.ty())];
            matched.types.retain(|(path, ty)| {
                View::new(types, &blank).get_path(path).is_none_or(|node| node.ty() != *ty)
            });
            rule.matched.push(matched);
        }
        let mut templates = Vec::new();
        for (item, _) in items("output") {
            item.walk(&mut Vec::new(), &mut |_, node| {
                let text = types.name(node.ty());
                templates.extend(
                    node.position(cells)
                        .filter(|_| text.contains("${"))
                        .map(|position| (position, text)),
                );
            });
        }
        for (position, text) in templates {
            let pieces = rule
                .template(grammar, text)
                .ok_or(format!("the string \"{text}\" cannot be filled in"))?;
            rule.templates.push((position, pieces));
            opened.push(position);
        }
        opened.into_iter().for_each(|position| {
            rule.structure[position as usize] = types.leaf(types.string_type())
        });
        let positions = string("position").unwrap_or_default();
        rule.positions = rule
            .read_positions(positions)
            .ok_or(format!("the position \"{positions}\" cannot be read"))?;
        Ok(rule)
    }

    /// Whether the rule looks at no feature of a sign but this one.
    pub(crate) fn looks_only_at(&self, feature: Feature) -> bool {
        self.matched.iter().all(|matched| {
            let patterns = matched.patterns.iter().map(|(path, _)| path);
            let types = matched.types.iter().map(|(path, _)| path);
            patterns.chain(types).all(|path| path.first() == Some(&feature))
        })
    }

    fn party(&self, name: &str) -> Option<Party> {
        let number = |count: usize| {
            name.get(1..)?.parse::<usize>().ok()?.checked_sub(1).filter(|&number| number < count)
        };
        match name.chars().next()? {
            '^' => Some(Party::Start),
            '$' => Some(Party::End),
            'I' => number(self.inputs).map(Party::Matched),
            'C' => number(self.matched.len() - self.inputs)
                .map(|context| Party::Matched(self.inputs + context)),
            'O' => number(self.outputs.len()).map(Party::Output),
            _ => None,
        }
    }

    /// Reads chains such as `I1<I2<I3, O1@I1`.
    fn read_positions(&self, text: &str) -> Option<Vec<(Party, Order, Party)>> {
        let is_operator = |c: char| "<>@".contains(c);
        let mut positions = Vec::new();
        for chain in text.split(',').map(str::trim).filter(|chain| !chain.is_empty()) {
            let parties: Vec<&str> =
                chain.split(is_operator).map(str::trim).filter(|name| !name.is_empty()).collect();
            let operators =
                chain.split(|c| !is_operator(c)).filter(|operator| !operator.is_empty());
            for (pair, operator) in parties.windows(2).zip(operators) {
                let (a, b) = (self.party(pair[0])?, self.party(pair[1])?);
                positions.push(match operator {
                    "<" => (a, Order::JustBefore, b),
                    ">" => (b, Order::JustBefore, a),
                    "<<" => (a, Order::Before, b),
                    ">>" => (b, Order::Before, a),
                    "@" => (a, Order::Covers, b),
                    _ => return None,
                });
            }
        }
        Some(positions)
    }

    fn template(&self, grammar: &Grammar, mut text: &str) -> Option<Vec<Piece>> {
        let mut pieces = Vec::new();
        while let Some((before, rest)) = text.split_once("${") {
            let (reference, after) = rest.split_once('}')?;
            let (case, reference): (Option<Recase>, _) = match reference.split_once('(') {
                None => (None, reference),
                Some(("lc", inner)) => (Some(str::to_lowercase), inner.strip_suffix(')')?),
                Some(("uc", inner)) => (Some(str::to_uppercase), inner.strip_suffix(')')?),
                Some(_) => return None,
            };
            let [party, path, group] = reference.split(':').collect::<Vec<_>>()[..] else {
                return None;
            };
            let Party::Matched(slot) = self.party(party)? else { return None };
            let (path, group) = (grammar.types().path(path)?, group.parse().ok()?);
            pieces
                .extend([Piece::Text(before.to_owned()), Piece::Group { slot, path, group, case }]);
            text = after;
        }
        pieces.push(Piece::Text(text.to_owned()));
        Some(pieces)
    }

    /// Unifies the rule with a structure for each matched item, and gives the outputs' nodes.
    pub(super) fn unify(&self, heap: &mut Heap, items: &[&[Cell]]) -> Option<SmallVec<[Node; 4]>> {
        heap.clear();
        let root = heap.mount(&self.structure);
        for (matched, item) in self.matched.iter().zip(items) {
            let item = heap.mount(item);
            heap.unify(root.at(matched.position), item).then_some(())?;
        }
        for (position, pieces) in &self.templates {
            let text: String = pieces
                .iter()
                .map(|piece| self.fill(heap, piece, items).unwrap_or_default())
                .collect();
            let string = heap.string(&text);
            heap.constrain(root.at(*position), string).then_some(())?;
        }
        Some(self.outputs.iter().map(|&position| root.at(position)).collect())
    }

    fn fill(&self, heap: &Heap, piece: &Piece, items: &[&[Cell]]) -> Option<String> {
        match piece {
            Piece::Text(text) => Some(text.clone()),
            Piece::Group { slot, path, group, case } => {
                let text = text_at(heap, View::new(heap.types(), items[*slot]), path)?;
                let (_, pattern) =
                    self.matched[*slot].patterns.iter().find(|(own, _)| own == path)?;
                let found = pattern.regex().captures(text).ok()??.get(*group)?.as_str();
                Some(case.map_or_else(|| found.to_owned(), |case| case(found)))
            }
        }
    }
}
