//! The order of heads and their dependents, by what they mean and how long they are.

use locute_rank::{FeatureSink, Symbol};
use smallvec::SmallVec;

use super::graph::Vertex;
use super::layout::{Layout, Phrase};
use super::templates::{Features, Template};
use super::{NOTHING, bin, emit, symbols};

/// Each dependent is paired with this many later ones.
const SISTERS: usize = 3;

/// A dependent, as one realization expresses it.
struct Placed<'a> {
    vertex: &'a Vertex<'a>,
    role: Symbol<'a>,
    phrase: &'a Phrase<'a>,
    token: usize,
    is_before: bool,
}

pub(super) fn add(layout: &Layout, features: &Features, sink: &mut dyn FeatureSink) {
    let mut placed: SmallVec<[Placed; 8]> = SmallVec::new();
    for (number, head) in layout.graph.iter().enumerate() {
        let Some(own) = layout.places[number] else { continue };
        placed.clear();
        placed.extend(head.dependents.iter().filter_map(|dependent| {
            let place = layout.places[dependent.relation]?;
            Some(Placed {
                vertex: &layout.graph[dependent.relation],
                role: dependent.role(),
                phrase: &layout.phrases[place.phrase],
                token: place.token,
                is_before: place.token < own.token,
            })
        }));
        placed.sort_by_key(|dependent| dependent.token);
        for (at, dependent) in placed.iter().enumerate() {
            let Placed { vertex, role, phrase, .. } = *dependent;
            if features.has(Template::Link) && dependent.token != own.token {
                link(head, own.token, dependent, sink);
            }
            if features.has(Template::Net) {
                part(layout, (head, own.token), dependent, placed[..at].last(), sink);
            }
            if features.has(Template::Distance) && phrase.outer_head != Some(number) {
                emit!(sink, Distance "(classes)", role, head.class, vertex.class);
                emit!(sink, Distance "(dependent)", role, vertex.predicate);
            }
            if features.has(Template::Fronted) && at == 0 && dependent.is_before {
                let is_main = layout.phrases[0].head == Some(number);
                let clause = symbols!("inner" "main")[usize::from(is_main)];
                emit!(sink, Fronted "(class)", clause, head.class, role, vertex.class);
                emit!(sink, Fronted "(kind)", clause, head.class, role, vertex.kind);
            }
            for later in placed[at + 1..].iter().take(SISTERS) {
                if later.token != dependent.token {
                    sisters(layout, features, head, [dependent, later], sink);
                }
            }
        }
    }
}

impl<'a> Placed<'a> {
    /// How many tokens lie between it and its head's.
    fn gap(&self, head: usize) -> usize {
        head.saturating_sub(self.phrase.end).max(self.phrase.start.saturating_sub(head + 1))
    }

    fn description(&self, layout: &Layout<'a>) -> [Symbol<'a>; 10] {
        let Vertex { predicate, class, object, kind, .. } = *self.vertex;
        let (first, own) = (layout.tokens[self.phrase.start], layout.tokens[self.token]);
        let (length, object, ending) =
            (bin(self.phrase.words), object.unwrap_or(NOTHING), ending(layout, self));
        [
            predicate,
            self.side(),
            self.role,
            length,
            class,
            object,
            kind,
            first.text,
            own.tag,
            ending,
        ]
    }

    fn side(&self) -> Symbol<'static> {
        symbols!("after" "before")[usize::from(self.is_before)]
    }
}

/// For the network: a dependent with its head, whose own token is at `token`, and with the sister
/// before it.
fn part(
    layout: &Layout,
    (head, token): (&Vertex, usize),
    dependent: &Placed,
    sister: Option<&Placed>,
    sink: &mut dyn FeatureSink,
) {
    let mut symbols = SmallVec::<[Symbol; 28]>::from_slice(symbols!("net" "(link)"));
    symbols.push(head.predicate);
    symbols.extend(dependent.description(layout));
    symbols.extend([head.class, layout.tokens[token].tag, bin(dependent.gap(token))]);
    symbols.push(layout.mark_at(dependent.phrase.start));
    symbols.extend(sister.into_iter().flat_map(|sister| sister.description(layout)));
    sink.add(&symbols, 1.0);
}

fn link(head: &Vertex, token: usize, dependent: &Placed, sink: &mut dyn FeatureSink) {
    let Placed { vertex, role, phrase, is_before, .. } = *dependent;
    let (gap, side) = (dependent.gap(token), dependent.side());
    let near = if gap == 0 { symbols!("next" "previous")[usize::from(is_before)] } else { side };
    emit!(sink, Link "(gap)", role, side, head.class, vertex.class, bin(gap));
    emit!(sink, Link "(length)", role, side, head.class, vertex.class, bin(phrase.words));
    emit!(sink, Link "(head)", role, near, head.predicate, vertex.class);
    emit!(sink, Link "(side)", role, side, head.class, vertex.predicate);
    emit!(sink, Link "(dependent)", role, near, head.class, vertex.predicate);
    emit!(sink, Link "(both)", role, near, head.predicate, vertex.predicate);
    if let Some(object) = vertex.object {
        emit!(sink, Link "(object)", side, head.class, vertex.predicate, object);
    }
    if gap > 0 {
        emit!(sink, Link "(far)", role, side, vertex.class; (gap as f32).ln_1p() / 2.0);
    }
}

/// The last letters of a dependent's own word, which sort rare words into classes.
fn ending<'a>(layout: &Layout<'a>, dependent: &Placed) -> Symbol<'a> {
    let word = layout.tokens[dependent.token].text.text();
    Symbol::new(&word[word.char_indices().nth_back(1).map_or(0, |(at, _)| at)..])
}

/// Two dependents of one head, in their order.
fn sisters(
    layout: &Layout,
    features: &Features,
    head: &Vertex,
    [first, second]: [&Placed; 2],
    sink: &mut dyn FeatureSink,
) {
    let before = usize::from(first.is_before) + usize::from(second.is_before);
    let sides = symbols!("after" "around" "before")[before];
    let (a, b) = (first.vertex, second.vertex);
    if features.has(Template::Middle) {
        emit!(sink, Middle, sides, head.class, first.role, a.class, second.role, b.class);
    }
    if features.has(Template::Precedence) && a.kind != NOTHING && b.kind != NOTHING {
        emit!(sink, Precedence "(kinds)", a.kind, b.kind);
        emit!(sink, Precedence "(roles)", sides, first.role, a.kind, second.role, b.kind);
    }
    if !features.has(Template::Sisters) {
        return;
    }
    emit!(sink, Sisters "(first)", sides, a.predicate, second.role, b.class);
    emit!(sink, Sisters "(second)", sides, first.role, a.class, b.predicate);
    emit!(sink, Sisters "(both)", sides, a.predicate, b.predicate);
    let [short, long] = [first, second].map(|dependent| dependent.phrase.words);
    emit!(sink, Sisters "(lengths)", sides, first.role, second.role, bin(short), bin(long));
    let growth = ((long + 1) as f32 / (short + 1) as f32).ln() / 2.0;
    emit!(sink, Sisters "(growth)", sides, a.class, b.class; growth);
    if first.is_before == second.is_before {
        let [x, y] = [first, second].map(|dependent| layout.tokens[dependent.phrase.start].text);
        emit!(sink, Sisters "(longer)", sides, head.class, a.class, b.class, symbols!("shorter" "equal" "longer")[(short.cmp(&long) as isize + 1) as usize]);
        emit!(sink, Sisters "(first-head)", sides, head.predicate, a.predicate);
        emit!(sink, Sisters "(second-head)", sides, head.predicate, b.predicate);
        emit!(sink, Sisters "(first-ending)", sides, a.class, ending(layout, first));
        emit!(sink, Sisters "(second-ending)", sides, b.class, ending(layout, second));
        emit!(sink, Sisters "(first-word)", sides, head.class, x);
        emit!(sink, Sisters "(second-word)", sides, head.class, y);
        emit!(sink, Sisters "(first-object)", sides, a.class, a.object.unwrap_or(a.predicate));
        emit!(sink, Sisters "(second-object)", sides, b.class, b.object.unwrap_or(b.predicate));
    }
}
