//! What the chart needs to know about parsing.

use locute_grammar::{Cell, View};

use super::guide::ParseGuide;
use crate::chart::{Chart, Guide, Shelves, Space, Word};
use crate::engine::Engine;
use crate::set::Set;
use crate::store::Sign;

pub(super) type TextChart<'e, 'g> = Chart<'e, 'g, TextSpace<'e>>;

/// Files edges under the vertices at their ends. A cover is the gaps between the vertices it spans.
#[derive(Default)]
pub(super) struct TextSpace<'a> {
    pub(super) everything: Set,
    /// For each rule, whether it may only build an edge that covers everything.
    pub(super) spanning_only: &'a [bool],
    pub(super) banned: &'a [bool],
    pub(super) guide: Option<ParseGuide<'a>>,
}

fn starting_at(vertex: usize) -> usize {
    2 * vertex
}

fn ending_at(vertex: usize) -> usize {
    2 * vertex + 1
}

impl Space for TextSpace<'_> {
    const IS_TEXT: bool = true;

    fn shelves_of(&self, cover: Set, _: View) -> Shelves {
        let hull = cover.hull();
        Shelves::from_buf([starting_at(hull.start), ending_at(hull.end)])
    }

    fn shelves_for(&self, cover: Set, _: Option<View>, is_rightward: bool) -> Shelves {
        let hull = cover.hull();
        Shelves::from_slice(&[if is_rightward {
            starting_at(hull.end)
        } else {
            ending_at(hull.start)
        }])
    }

    fn admits_rule(&self, rule: u32, cover: Set, missing: [bool; 2]) -> bool {
        let (own, all) = (cover.hull(), self.everything.hull());
        let has_room = [own.start > all.start, own.end < all.end];
        !self.banned[rule as usize]
            && (0..2).all(|side| match missing[side] {
                true => has_room[side],
                false => !(has_room[side] && self.spanning_only[rule as usize]),
            })
    }

    fn admits(&mut self, _: Set, _: &[Cell]) -> bool {
        true
    }

    fn admits_word(&self, _: &Word) -> bool {
        true
    }

    fn admits_whole(&mut self, _: &mut Engine, _: Set, _: Sign, _: &[Sign]) -> bool {
        true
    }

    fn guide(&mut self) -> Option<&mut dyn Guide> {
        self.guide.as_mut().map(|guide| guide as _)
    }
}
