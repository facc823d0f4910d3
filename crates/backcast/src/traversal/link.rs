//! Links, which name what a step tests and so which kind of step it is.

use super::kind::{self, Kind};

/// A kind in the highest four bits, and an index below.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Link(pub u32);

impl Link {
    pub const INDEX_BITS: u32 = 28;
    pub const DONE: Self = Self::new(kind::DONE, 0);

    #[inline(always)]
    pub const fn new(kind: Kind, index: usize) -> Self {
        Self((kind as u32) << Self::INDEX_BITS | index as u32)
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        (self.0 >> Self::INDEX_BITS) as Kind
    }

    /// Whether it names a leaf of some hierarchy, and not a node.
    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.kind() % 2 == 1
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize % (1 << Self::INDEX_BITS)
    }
}
