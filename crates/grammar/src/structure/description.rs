//! A TDL definition as a short program that builds its structure. The lexicon is stored in this
//! form, which is fifty times smaller than the signs.

use bytemuck::{Pod, Zeroable};
use smallvec::SmallVec;

use super::{Heap, Node};
use crate::{Feature, Type};

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Instruction(u32);

impl Instruction {
    const TYPE: u32 = 0;
    const TAG: u32 = 1;
    const ENTER: u32 = 2;
    pub(crate) const LEAVE: Self = Self(3);

    pub(crate) fn constrain(ty: Type) -> Self {
        Self(ty.0 << 2 | Self::TYPE)
    }

    pub(crate) fn tag(tag: u32) -> Self {
        Self(tag << 2 | Self::TAG)
    }

    pub(crate) fn enter(feature: Feature) -> Self {
        Self(u32::from(feature.0) << 2 | Self::ENTER)
    }
}

impl Heap {
    /// Adds what `description` says to `root`. On failure, gives the instruction that failed.
    pub(crate) fn apply(&mut self, root: Node, description: &[Instruction]) -> Result<(), usize> {
        let mut node = root;
        let mut above: SmallVec<[(Node, Feature); 16]> = SmallVec::new();
        let mut tags: SmallVec<[Option<Node>; 8]> = SmallVec::new();
        for (position, &Instruction(word)) in description.iter().enumerate() {
            let operand = word >> 2;
            let succeeded = match word & 3 {
                Instruction::TYPE => self.constrain(node, Type(operand)),
                Instruction::TAG => {
                    tags.resize(tags.len().max(operand as usize + 1), None);
                    let tagged = *tags[operand as usize].get_or_insert(node);
                    self.unify(tagged, node)
                }
                Instruction::ENTER => {
                    let feature = Feature(operand as u16);
                    let value = self.make_path(node, &[feature]);
                    above.extend(value.map(|value| (std::mem::replace(&mut node, value), feature)));
                    value.is_some()
                }
                _ => above.pop().map(|(parent, _)| node = parent).is_some(),
            };
            if !succeeded {
                self.failed_path.extend(above.iter().rev().map(|&(_, feature)| feature));
                return Err(position);
            }
        }
        Ok(())
    }
}
