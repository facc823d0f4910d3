//! The twin of a category mask, so that the brute-force models do not rely on the test that they check.

use crate::Rng;
use backcast::Mask;

/// Which categories a query wants.
#[derive(Clone, Copy, Debug)]
pub enum Bits {
    /// Those with any of these bits.
    Any(u64),
    /// Those with all of these bits.
    All(u64),
}

impl Bits {
    /// Every category, 0 included.
    pub const EVERYTHING: Self = Self::All(0);

    /// Everything half of the time, else a mask that parts the categories of [`Rng::category`].
    pub fn random(rng: &mut Rng) -> Self {
        match rng.below(4) {
            0 => Self::Any(rng.category()),
            1 => Self::All(rng.category() & rng.category()),
            _ => Self::EVERYTHING,
        }
    }

    /// Whether a query wants this category.
    pub fn accepts(self, category: u64) -> bool {
        match self {
            Self::Any(bits) => category & bits != 0,
            Self::All(bits) => bits & !category == 0,
        }
    }

    /// The library's form.
    pub fn mask(self) -> Mask {
        match self {
            Self::Any(bits) => Mask::any(bits),
            Self::All(bits) => Mask::all(bits),
        }
    }
}

impl Rng {
    /// Any subset of four bits, which lie in both halves of the word and at both its ends.
    pub fn category(&mut self) -> u64 {
        self.bits() & (1 << 63 | 1 << 32 | 0b11)
    }
}
