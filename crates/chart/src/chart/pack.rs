//! Adds finished edges, packing each into one that subsumes it (Oepen and Carroll 2000).

use locute_grammar::{Node, Type, View};
use smallvec::{SmallVec, smallvec};

use super::words::MAX_REPEATS;
use super::{Chart, Edge, EdgeId, EdgeState, Origin, Space, Step};
use crate::engine::Engine;
use crate::quick_check::{Digest, Probe, Role};
use crate::set::Set;
use crate::store::Sign;

/// A guided generator tests a new edge for subsumption against only so many with its cover: the
/// first, which are the likeliest. A search that is failing makes thousands, at a quadratic cost.
const GUIDED_PEERS: usize = 48;

/// The edges with one cover, oldest first.
#[derive(Default)]
pub(super) struct Peers {
    pub(super) edges: Vec<EdgeId>,
    /// Side by side, since a long input has thousands to scan.
    briefs: Vec<Brief>,
}

/// What packing first asks of an edge.
pub(super) struct Brief {
    class: u16,
    digest: Digest,
    /// That of the quick check which made the digest.
    version: u32,
}

/// A cover's position in the chart's peers, a sign, and the class of its type.
pub(super) type Guest = (u32, Sign, u16);

impl<S: Space> Chart<'_, '_, S> {
    /// Drafts the restricted form of a sign in the store, and gives the sign's own type.
    pub(super) fn draft_edge(&mut self, sign: Node) -> Option<Type> {
        let engine = &mut *self.engine;
        let ty = engine.heap.type_of(sign);
        let general =
            engine.edge_type.filter(|&general| engine.grammar.types().subsumes(general, ty));
        let sign = general.map_or(sign, |general| engine.heap.generalize(sign, general));
        self.counts.copies += 1;
        engine.store.draft(&mut engine.heap, sign, &engine.packed).then_some(ty)
    }

    /// Adds a derivation whose restricted sign the space admits.
    pub(super) fn add_edge(&mut self, origin: Origin, cover: Set, sign: Sign, ty: Type) {
        let class = self.engine.classes.of(&mut self.engine.heap, ty);
        if let Origin::Rule(rule, _) = origin
            && self.feeds_itself(&origin, cover, sign, class)
        {
            return self.note_cycle(rule);
        }
        let place = *self.places.entry(cover).or_insert_with(|| {
            self.peers.push(Peers::default());
            self.peers.len() as u32 - 1
        });
        // A forest must have no cycles, so an edge is no host for what is built on it.
        let guest = (place, sign, class);
        if let Some(&host) = self.hosts.get(&guest)
            && self.edges[host as usize].state != EdgeState::Replaced
            && !self.is_built_on(&origin, host)
        {
            return self.pack(origin, host);
        }

        let probe = *self.offer_of(sign);
        let brief =
            Brief { class, digest: probe.digest(), version: self.engine.quick_check.version };
        let mut replaced: SmallVec<[EdgeId; 4]> = SmallVec::new();
        for peer in self.close_peers(place, &brief) {
            let Edge { sign: old, state, .. } = self.edges[peer as usize];
            let theirs = self.offer_of(old);
            let (may_be_host, may_be_guest) =
                (theirs.may_subsume(&probe), probe.may_subsume(theirs));
            if may_be_host && self.subsumes(old, sign) {
                if !self.is_built_on(&origin, peer) {
                    self.hosts.insert(guest, peer);
                    return self.pack(origin, peer);
                }
            } else if may_be_guest && state == EdgeState::Waiting && self.subsumes(sign, old) {
                replaced.push(peer);
            }
        }

        let id = self.edges.len() as EdgeId;
        if let Some(guide) = self.space.guide() {
            let view = View::new(self.engine.grammar.types(), &self.engine.store[sign]);
            guide.add_origin(&origin, Some(view));
        }
        let (mut origins, peers) = (smallvec![origin], &mut self.peers[place as usize]);
        for &old in &replaced {
            self.edges[old as usize].state = EdgeState::Replaced;
            origins.append(&mut self.edges[old as usize].origins);
            let position = peers.edges.partition_point(|&peer| peer < old);
            peers.edges.remove(position);
            peers.briefs.remove(position);
        }
        peers.edges.push(id);
        peers.briefs.push(brief);
        self.hosts.insert(guest, id);
        self.edges.push(Edge { cover, sign, origins, ty, class, state: EdgeState::Waiting });
        self.counts.edges = self.counts.edges + 1 - replaced.len();
        self.follow_up(Step::Offer(id), cover);
    }

    /// The edges in a place that might subsume a new one, or be subsumed by it.
    fn close_peers(&mut self, place: u32, new: &Brief) -> SmallVec<[EdgeId; 32]> {
        let is_capped = !S::IS_TEXT && self.space.guide().is_some();
        let most = if is_capped { GUIDED_PEERS } else { usize::MAX };
        let mut peers = std::mem::take(&mut self.peers[place as usize]);
        let mut close = SmallVec::new();
        for (&peer, brief) in peers.edges.iter().zip(&mut peers.briefs).take(most) {
            if (brief.version != new.version) & (brief.class == new.class) {
                let digest = self.offer_of(self.edges[peer as usize].sign).digest();
                *brief = Brief { digest, ..*new };
            }
            if (brief.class == new.class) & brief.digest.is_comparable(&new.digest) {
                close.push(peer);
            }
        }
        self.peers[place as usize] = peers;
        close
    }

    fn subsumes(&mut self, general: Sign, specific: Sign) -> bool {
        let Engine { grammar, store, subsumption, .. } = &mut *self.engine;
        let mut holds = || subsumption.holds(grammar.types(), &store[general], &store[specific]);
        match S::IS_TEXT {
            true => *self.recall.subsumptions.entry((general, specific)).or_insert_with(holds),
            false => holds(),
        }
    }

    fn pack(&mut self, origin: Origin, host: EdgeId) {
        self.space.guide().into_iter().for_each(|guide| guide.add_origin(&origin, None));
        self.edges[host as usize].origins.push(origin);
    }

    /// What an edge covers and offers.
    pub(super) fn current_probe(&mut self, id: EdgeId) -> Probe {
        let Edge { sign, cover, .. } = self.edges[id as usize];
        self.offer_of(sign).with_cover(cover)
    }

    /// A sign's probe, with all that the quick check has learned; packing must not depend on that.
    fn offer_of(&mut self, sign: Sign) -> &Probe {
        let (engine, number) = (&mut *self.engine, sign.number() as usize);
        let version = engine.quick_check.version;
        self.offer_positions.resize(self.offer_positions.len().max(number + 1), None);
        let known = &mut self.offer_positions[number];
        let position = known.map_or(self.offers.len(), |known| known.1 as usize);
        if known.replace((version, position as u32)).is_none_or(|known| known.0 != version) {
            let types = engine.grammar.types();
            let view = View::new(types, &engine.store[sign]);
            let probe = engine.quick_check.probe(types, view, Set::default(), Role::Offer);
            match self.offers.get_mut(position) {
                Some(stale) => *stale = probe,
                None => self.offers.push(probe),
            }
        }
        &self.offers[position]
    }

    /// The daughters that cover all that their mother does.
    fn equal_daughters<'a>(
        &'a self,
        origin: &'a Origin,
        cover: Set,
    ) -> impl Iterator<Item = EdgeId> {
        let daughters = if let Origin::Rule(_, daughters) = origin { &daughters[..] } else { &[] };
        daughters
            .iter()
            .copied()
            .filter(move |&daughter| self.edges[daughter as usize].cover == cover)
    }

    /// Says yes, which costs only packing, if there is too much to look through.
    fn is_built_on(&self, origin: &Origin, edge: EdgeId) -> bool {
        const MOST_ORIGINS: usize = 64;
        let mut seen = 0;
        let cover = self.edges[edge as usize].cover;
        let mut below: SmallVec<[EdgeId; 16]> = self.equal_daughters(origin, cover).collect();
        let mut next = 0;
        while let Some(&daughter) = below.get(next).filter(|&&daughter| daughter != edge) {
            seen += self.edges[daughter as usize].origins.len();
            if seen > MOST_ORIGINS {
                return true;
            }
            for deeper in self.edges[daughter as usize]
                .origins
                .iter()
                .flat_map(|o| self.equal_daughters(o, cover))
            {
                below.extend((!below.contains(&deeper)).then_some(deeper));
            }
            next += 1;
        }
        next < below.len()
    }

    /// Whether steps that cover nothing new have led back to an equal edge, or keep repeating.
    fn feeds_itself(&self, origin: &Origin, cover: Set, sign: Sign, class: u16) -> bool {
        // A step is a rule with the empty words that it adds to the rest.
        let step = |origin: &Origin| {
            let Origin::Rule(rule, daughters) = origin else { return None };
            let rest = self.equal_daughters(origin, cover).last()?;
            let added =
                daughters.iter().position(|&daughter| daughter != rest).map(|at| daughters[at]);
            Some(((*rule, added), rest))
        };
        let Some((latest, _)) = step(origin) else { return false };
        let chain = || {
            std::iter::successors(step(origin), |&(_, rest)| {
                step(&self.edges[rest as usize].origins[0])
            })
        };
        let is_equal = |edge: &Edge| edge.sign == sign && edge.class == class;
        chain().any(|(_, rest)| is_equal(&self.edges[rest as usize]))
            || chain().filter(|&(step, _)| step == latest).count() > MAX_REPEATS
    }
}
