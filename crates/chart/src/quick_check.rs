//! Predicts failing unifications with one AND of two bit vectors, and learns how as it goes.
//!
//! Each bit stands for a path and a type. A finished sign sets it if its value there is at least as
//! specific as the type; a wanted daughter sets it if its value there clashes with the type. So a
//! common bit proves a clash. Bits are chosen from the failures that got through, which needs no
//! configuration and suits whatever grammar and inputs come. Only speed depends on what was learned.

use locute_grammar::{Feature, Heap, Type, Types, View};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::paths::Paths;
use crate::set::Set;

const LANES: usize = 160;
const BITS_PER_LANE: usize = 8;
const MAX_PATH_LENGTH: usize = 12;

/// What a sign covers and offers, or what an unfinished edge covers and wants.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Probe {
    pub(crate) cover: Set,
    lanes: [u64; LANES / 8],
}

/// A probe's bits, folded onto a fifth of the room.
#[derive(Clone, Copy, Default)]
pub(crate) struct Digest([u64; 4]);

impl Digest {
    /// False if neither sign can subsume the other.
    #[inline]
    pub(crate) fn is_comparable(&self, other: &Self) -> bool {
        let extra = |a: &Self, b: &Self| a.0.iter().zip(b.0).fold(0, |any, (a, b)| any | a & !b);
        (extra(self, other) == 0) | (extra(other, self) == 0)
    }
}

impl Probe {
    #[inline]
    pub(crate) fn with_cover(&self, cover: Set) -> Self {
        Self { cover, ..*self }
    }

    pub(crate) fn digest(&self) -> Digest {
        let mut digest = Digest::default();
        // Lanes fill from their low bits, so each round is shifted to those that are mostly free.
        for (lanes, shift) in self.lanes.as_chunks::<4>().0.iter().zip([0, 6, 4, 2, 7]) {
            digest.0.iter_mut().zip(lanes).for_each(|(own, lane)| *own |= lane.rotate_left(shift));
        }
        digest
    }

    /// Whether the two cover nothing in common, and might unify.
    #[inline]
    pub(crate) fn admits(&self, other: &Self) -> bool {
        are_disjoint(&self.cover.0, &other.cover.0) && are_disjoint(&self.lanes, &other.lanes)
    }

    /// False if the sign that offers this cannot subsume the one that offers `specific`.
    #[inline]
    pub(crate) fn may_subsume(&self, specific: &Self) -> bool {
        self.lanes.iter().zip(&specific.lanes).fold(0, |any, (a, b)| any | a & !b) == 0
    }

    /// The first cache line, with the bits that were learned first, settles most pairs.
    #[inline(always)]
    fn head(&self) -> Lines<8> {
        Lines(std::array::from_fn(|at| if at < 4 { self.cover.0[at] } else { self.lanes[at - 4] }))
    }

    #[inline(always)]
    fn tail(&self) -> Lines<16> {
        Lines(std::array::from_fn(|at| self.lanes[4 + at]))
    }
}

#[repr(align(64))]
struct Lines<const WORDS: usize>([u64; WORDS]);

#[inline(always)]
fn are_disjoint<const WORDS: usize>(a: &[u64; WORDS], b: &[u64; WORDS]) -> bool {
    (0..WORDS).fold(0, |any, word| any | a[word] & b[word]) == 0
}

/// Probes side by side, for scanning, and whose they are.
#[derive(Default)]
pub(crate) struct Shelf {
    heads: Vec<Lines<8>>,
    tails: Vec<Lines<16>>,
    owners: Vec<u32>,
}

impl Shelf {
    pub(crate) fn push(&mut self, probe: Probe, owner: u32) {
        self.heads.push(probe.head());
        self.tails.push(probe.tail());
        self.owners.push(owner);
    }

    /// Appends the owners of the probes that `probe` admits, with the widest vectors at hand.
    pub(crate) fn select(&self, probe: &Probe, owners: &mut Vec<u32>) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            #[target_feature(enable = "avx2")]
            fn vectorized(shelf: &Shelf, probe: &Probe, owners: &mut Vec<u32>) {
                shelf.scan(probe, owners);
            }
            // SAFETY: the processor was just seen to have AVX2.
            return unsafe { vectorized(self, probe, owners) };
        }
        self.scan(probe, owners);
    }

    /// A mask for each block of heads keeps branches out of the inner loop.
    #[inline(always)]
    fn scan(&self, probe: &Probe, owners: &mut Vec<u32>) {
        let (head, tail) = (probe.head(), probe.tail());
        for (block, heads) in self.heads.chunks(64).enumerate() {
            let mut passed = 0u64;
            for (at, other) in heads.iter().enumerate() {
                passed |= u64::from(are_disjoint(&head.0, &other.0)) << at;
            }
            while passed != 0 {
                let at = 64 * block + passed.trailing_zeros() as usize;
                if are_disjoint(&tail.0, &self.tails[at].0) {
                    owners.push(self.owners[at]);
                }
                passed &= passed - 1;
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Offer,
    Want,
}

enum Lane {
    /// Tells strings and Skolem constants apart.
    Strings,
    /// A bit for each witness; `bits` remembers what each type offers and wants.
    Types { witnesses: Vec<Type>, bits: Vec<[u8; 2]> },
}

/// No type both offers and wants a bit.
const UNKNOWN: [u8; 2] = [u8::MAX; 2];

/// The 70 bytes with four bits set: one shares a bit with the complement of each other.
const STRING_CODES: [u8; 70] = {
    let (mut codes, mut count, mut byte) = ([0; 70], 0, 0u8);
    while count < codes.len() {
        codes[count] = byte;
        count += (byte.count_ones() == 4) as usize;
        byte += 1;
    }
    codes
};

/// A bit that would have caught a failure: a path, and a witness or `None` for strings.
type Candidate = (SmallVec<[Feature; MAX_PATH_LENGTH]>, Option<Type>);

/// All that it takes to make a quick check again.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Experience {
    /// The candidates that were adopted, in order.
    bits: Vec<(Vec<Feature>, Option<Type>)>,
    /// How many batches of failures were studied.
    pub(crate) batches: usize,
}

#[derive(Default)]
pub(crate) struct QuickCheck {
    /// With the lanes at each.
    paths: Paths<SmallVec<[u8; 8]>>,
    lanes: Vec<Lane>,
    /// Grows whenever bits are added. An older probe is still sound, but says less.
    pub(crate) version: u32,
    samples: Vec<Vec<Candidate>>,
    pub(crate) experience: Experience,
    witnesses: FxHashMap<(Type, Type), Type>,
    supertypes: FxHashMap<Type, Vec<Type>>,
    failures: u64,
}

impl QuickCheck {
    /// Any bit is sound, so an experience with other types costs only speed.
    pub(crate) fn with_experience(types: &Types, experience: &Experience) -> Self {
        let mut check = Self::default();
        check.experience.batches = experience.batches;
        for (path, witness) in &experience.bits {
            if path.iter().all(|&feature| types.has_feature(feature))
                && witness.is_none_or(|witness| !types.is_string(witness))
            {
                check.add_bit(types, &(SmallVec::from_slice(path), *witness));
            }
        }
        check
    }

    pub(crate) fn probe(&mut self, types: &Types, sign: View, cover: Set, role: Role) -> Probe {
        let mut probe = Probe { cover, lanes: [0; _] };
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut probe.lanes);
        self.paths.read(sign, &mut |lanes, ty| {
            for &lane in lanes {
                bytes[usize::from(lane)] =
                    self.lanes[usize::from(lane)].bits(types, ty)[role as usize];
            }
        });
        probe
    }

    /// Whether to study the failure that just happened. Fewer are studied as more is known.
    pub(crate) fn is_curious(&mut self) -> bool {
        self.failures += 1;
        self.failures.is_multiple_of(1 + (self.experience.batches as u64).pow(2) / 512)
    }

    /// Studies a failure that the probes did not predict.
    pub(crate) fn learn(&mut self, types: &Types, wanted: View, offered: View) {
        let mut candidates = Vec::new();
        self.find_clashes(types, wanted, offered, &mut SmallVec::new(), &mut candidates);
        self.samples.push(candidates);
        // Small batches at first, since the first bits save the most.
        if self.samples.len() >= 16 + self.experience.batches.min(45).pow(2) / 2 {
            self.adopt_best(types);
        }
    }

    fn find_clashes(
        &mut self,
        types: &Types,
        wanted: View,
        offered: View,
        path: &mut SmallVec<[Feature; MAX_PATH_LENGTH]>,
        found: &mut Vec<Candidate>,
    ) {
        const ENOUGH: usize = 12;
        let (want, offer) = (wanted.ty(), offered.ty());
        if types.glb(want, offer).is_none() {
            let are_strings = types.is_string(want) && types.is_string(offer);
            found.push((path.clone(), (!are_strings).then(|| self.witness(types, want, offer))));
        } else if path.len() < MAX_PATH_LENGTH
            && (wanted.is_spelled_out() || offered.is_spelled_out())
        {
            for (feature, value) in wanted.arcs() {
                if let Some(other) = offered.get(feature).filter(|_| found.len() < ENOUGH) {
                    path.push(feature);
                    self.find_clashes(types, value, other, path, found);
                    path.pop();
                }
            }
        }
    }

    /// The most general supertype of `offer` that still clashes with `want`.
    fn witness(&mut self, types: &Types, want: Type, offer: Type) -> Type {
        let [want, offer] =
            [want, offer].map(|ty| if types.is_string(ty) { types.string_type() } else { ty });
        *self.witnesses.entry((want, offer)).or_insert_with(|| {
            let above = || {
                let earlier = types.iter().take(offer.index());
                Vec::from_iter(earlier.filter(|&ty| types.subsumes(ty, offer)))
            };
            let mut supertypes = self.supertypes.entry(offer).or_insert_with(above).iter().copied();
            supertypes.find(|&ty| types.glb(ty, want).is_none()).unwrap_or(offer)
        })
    }

    /// Greedy set cover of the sampled failures.
    fn adopt_best(&mut self, types: &Types) {
        let mut samples = std::mem::take(&mut self.samples);
        let least_support = 3 + samples.len() / 100;
        loop {
            let mut support = FxHashMap::<&Candidate, usize>::default();
            samples
                .iter()
                .flatten()
                .for_each(|candidate| *support.entry(candidate).or_default() += 1);
            // A path that is walked anyway costs nothing more, and a short one little.
            let merit = |&(candidate, count): &(&Candidate, usize)| {
                8 * count + self.paths.find(&candidate.0).0 - candidate.0.len().min(8 * count)
            };
            let best =
                support.into_iter().filter(|&(_, count)| count >= least_support).max_by_key(merit);
            let Some(best) = best.map(|(candidate, _)| candidate.clone()) else { break };
            self.add_bit(types, &best);
            samples.retain(|sample| !sample.contains(&best));
        }
        self.experience.batches += 1;
    }

    fn add_bit(&mut self, types: &Types, candidate: &Candidate) {
        if self.adopt(types, candidate) {
            self.version += 1;
            self.experience.bits.push((candidate.0.to_vec(), candidate.1));
        }
    }

    /// Finds a lane for a bit, if it is new and there is room.
    fn adopt(&mut self, types: &Types, (path, witness): &Candidate) -> bool {
        for &lane in self.paths.find(path).1.into_iter().flatten() {
            match (&mut self.lanes[usize::from(lane)], witness) {
                (Lane::Strings, None) => return false,
                (Lane::Types { witnesses, .. }, Some(witness)) if witnesses.contains(witness) => {
                    return false;
                }
                (Lane::Types { witnesses, bits }, Some(witness))
                    if witnesses.len() < BITS_PER_LANE =>
                {
                    witnesses.push(*witness);
                    bits.fill(UNKNOWN);
                    return true;
                }
                _ => {}
            }
        }
        let has_room = self.lanes.len() < LANES;
        if has_room {
            self.paths.entry(path).push(self.lanes.len() as u8);
            let lane = |witness| Lane::Types {
                witnesses: vec![witness],
                bits: vec![UNKNOWN; types.count()],
            };
            self.lanes.push(witness.map_or(Lane::Strings, lane));
        }
        has_room
    }
}

impl Lane {
    #[inline(always)]
    fn bits(&mut self, types: &Types, ty: Type) -> [u8; 2] {
        match self {
            Self::Strings if types.is_string(ty) => {
                let code = STRING_CODES[ty.index() % STRING_CODES.len()];
                [code, !code]
            }
            Self::Strings => [0; 2],
            Self::Types { witnesses, bits } => {
                let ty = if types.is_string(ty) { types.string_type() } else { ty };
                if bits[ty.index()] == UNKNOWN {
                    bits[ty.index()] = witness_bits(types, witnesses, ty);
                }
                bits[ty.index()]
            }
        }
    }
}

#[cold]
fn witness_bits(types: &Types, witnesses: &[Type], ty: Type) -> [u8; 2] {
    let byte = |test: &dyn Fn(Type) -> bool| {
        witnesses.iter().rev().fold(0, |byte, &witness| byte << 1 | u8::from(test(witness)))
    };
    [
        byte(&|witness| types.subsumes(witness, ty)),
        byte(&|witness| types.glb(witness, ty).is_none()),
    ]
}

/// Groups the types of signs by the daughters that they could be.
pub(crate) struct SignClasses {
    daughter_types: Vec<Type>,
    classes: FxHashMap<Type, u16>,
    numbers: FxHashMap<Vec<bool>, u16>,
}

impl SignClasses {
    pub(crate) fn new(mut daughter_types: Vec<Type>) -> Self {
        daughter_types.sort_unstable();
        daughter_types.dedup();
        Self { daughter_types, classes: FxHashMap::default(), numbers: FxHashMap::default() }
    }

    pub(crate) fn of(&mut self, heap: &mut Heap, ty: Type) -> u16 {
        *self.classes.entry(ty).or_insert_with(|| {
            let fits =
                self.daughter_types.iter().map(|&daughter| heap.compatible(daughter, ty)).collect();
            let next = self.numbers.len() as u16;
            *self.numbers.entry(fits).or_insert(next)
        })
    }
}
