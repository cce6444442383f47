//! Adds finished edges, packing each into one that subsumes it (Oepen and Carroll 2000).

use locute_grammar::{Node, Type, View};
use smallvec::{SmallVec, smallvec};

use super::words::MAX_REPEATS;
use super::{Chart, Edge, EdgeId, EdgeState, Origin, Space, Step};
use crate::quick_check::{Digest, Probe, Role};
use crate::set::Set;
use crate::store::Sign;

/// A guided generator tests a new edge for subsumption against only so many with its cover: the
/// first, which are the likeliest. A search that is failing makes thousands, at a quadratic cost.
const GUIDED_PEERS: usize = 48;

/// What packing first asks of an edge. A long input has thousands with one cover, and to look at
/// each one's sign and probe would miss the cache.
pub(super) struct Brief {
    sign: Sign,
    class: u16,
    digest: Digest,
    /// That of the quick check which made the probe.
    version: u32,
}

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

    pub(super) fn add_drafted_edge(&mut self, origin: Origin, cover: Set, ty: Type) {
        if !self.space.admits(cover, self.engine.store.drafted()) {
            return;
        }
        let class = self.engine.classes.of(&mut self.engine.heap, ty);
        let equal = (self.engine.store.find_draft())
            .map(|sign| self.peers(cover, class, usize::MAX, |peer| peer.sign == sign))
            .unwrap_or_default();
        if let Origin::Rule(rule, _) = origin
            && self.feeds_itself(&origin, cover, &equal)
        {
            return self.note_cycle(rule);
        }
        // A forest must have no cycles, so an edge is no host for what is built on it.
        if let Some(&host) = equal.iter().find(|&&host| !self.is_built_on(&origin, host)) {
            return self.pack(origin, host);
        }

        let engine = &mut *self.engine;
        let types = engine.grammar.types();
        let probe = engine.quick_check.probe(
            types,
            View::new(types, engine.store.drafted()),
            cover,
            Role::Offer,
        );
        let mut replaced: SmallVec<[EdgeId; 4]> = SmallVec::new();
        let (digest, version) = (probe.digest(), engine.quick_check.version);
        let is_close = |peer: &Brief| peer.version != version || peer.digest.is_comparable(&digest);
        let is_capped = !S::IS_TEXT && self.space.guide().is_some();
        let most = if is_capped { GUIDED_PEERS } else { usize::MAX };
        for peer in self.peers(cover, class, most, is_close) {
            let theirs = self.current_probe(peer);
            let (may_be_host, may_be_guest) =
                (theirs.may_subsume(&probe), probe.may_subsume(theirs));
            let (engine, edge) = (&mut *self.engine, &self.edges[peer as usize]);
            let (old, new) = (&engine.store[edge.sign], engine.store.drafted());
            if may_be_host && engine.subsumption.holds(types, old, new) {
                if !self.is_built_on(&origin, peer) {
                    return self.pack(origin, peer);
                }
            } else if may_be_guest
                && edge.state == EdgeState::Waiting
                && engine.subsumption.holds(types, new, old)
            {
                replaced.push(peer);
            }
        }

        let id = self.edges.len() as EdgeId;
        if let Some(guide) = self.space.guide() {
            guide.add_origin(&origin, Some(View::new(types, self.engine.store.drafted())));
        }
        let mut origins = smallvec![origin];
        for &old in &replaced {
            self.edges[old as usize].state = EdgeState::Replaced;
            origins.append(&mut self.edges[old as usize].origins);
        }
        let peers = self.by_cover.entry(cover).or_default();
        if !replaced.is_empty() {
            peers.retain(|peer| !replaced.contains(peer));
        }
        peers.push(id);
        let sign = self.engine.store.keep_draft();
        self.briefs.push(Brief { sign, class, digest, version });
        self.edges.push(Edge { cover, sign, origins, ty, probe, state: EdgeState::Waiting });
        self.counts.edges = self.counts.edges + 1 - replaced.len();
        self.follow_up(Step::Offer(id), cover);
    }

    /// Of the first `most` edges with a cover, those of a class that pass a test.
    fn peers(
        &self,
        cover: Set,
        class: u16,
        most: usize,
        test: impl Fn(&Brief) -> bool,
    ) -> SmallVec<[EdgeId; 8]> {
        let passes = |&peer: &EdgeId| {
            let brief = &self.briefs[peer as usize];
            brief.class == class && test(brief)
        };
        self.covering(cover).iter().take(most).copied().filter(passes).collect()
    }

    fn pack(&mut self, origin: Origin, host: EdgeId) {
        self.space.guide().into_iter().for_each(|guide| guide.add_origin(&origin, None));
        self.edges[host as usize].origins.push(origin);
    }

    /// An edge's probe, with all that the quick check has learned; packing must not depend on that.
    pub(super) fn current_probe(&mut self, id: EdgeId) -> &Probe {
        let (engine, edge) = (&mut *self.engine, &mut self.edges[id as usize]);
        let brief = &mut self.briefs[id as usize];
        if std::mem::replace(&mut brief.version, engine.quick_check.version)
            != engine.quick_check.version
        {
            let types = engine.grammar.types();
            edge.probe = engine.quick_check.probe(
                types,
                View::new(types, &engine.store[edge.sign]),
                edge.cover,
                Role::Offer,
            );
            brief.digest = edge.probe.digest();
        }
        &edge.probe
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

    /// Whether steps that cover nothing new have led back to an `equal` edge, or keep repeating.
    fn feeds_itself(&self, origin: &Origin, cover: Set, equal: &[EdgeId]) -> bool {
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
        chain().any(|(_, rest)| equal.contains(&rest))
            || chain().filter(|&(step, _)| step == latest).count() > MAX_REPEATS
    }
}
