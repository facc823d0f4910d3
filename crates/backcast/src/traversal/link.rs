//! Links, which name what a step tests and so which kind of step it is.

use super::kind::{self, Kind};
use crate::simd::{Simd, mask32x8, prelude::*, u32x8};

/// An index, above a kind in the lowest four bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Link(pub u32);

impl Link {
    pub const DONE: Self = Self::new(kind::DONE, 0);
    pub(super) const KIND_MASK: u8 = 0xf;
    const KIND_BITS: u32 = Self::KIND_MASK.count_ones();

    #[inline(always)]
    pub const fn new(kind: Kind, index: usize) -> Self {
        Self(Self::offset(index as u32) | kind as u32)
    }

    /// What a link's bits grow by when its index grows by this much.
    #[inline(always)]
    pub const fn offset(indices: u32) -> u32 {
        indices << Self::KIND_BITS
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        self.0 as u8 & Self::KIND_MASK
    }

    /// Whether it names a leaf of some hierarchy, and not a node.
    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 % 2 == 1
    }

    /// [`Self::is_leaf`] of eight.
    #[inline(always)]
    pub fn are_leaves<S: Simd>(links: u32x8<S>) -> mask32x8<S> {
        (links & 1).simd_eq(1)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 >> Self::KIND_BITS) as usize
    }

    /// [`Self::index`] of eight.
    #[inline(always)]
    pub fn indices<S: Simd>(links: u32x8<S>) -> u32x8<S> {
        links >> Self::KIND_BITS
    }
}
