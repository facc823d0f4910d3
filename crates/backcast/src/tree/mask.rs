//! Choosing by category bits.

use crate::error::Result;
use crate::file::{Decoder, Encoder, Field};
use crate::simd::LANES;

/// A test on 64 category bits.
///
/// ```
/// use backcast::Mask;
///
/// assert!(Mask::any(0b11).matches(0b01));
/// assert!(!Mask::all(0b11).matches(0b01));
/// assert!(Mask::EVERYTHING.matches(0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mask {
    pub(crate) bits: u64,
    /// A category matches if its share of `bits` is at least this, which makes both kinds of mask one comparison.
    least: u64,
}

impl Mask {
    /// Matches every category, 0 included.
    pub const EVERYTHING: Self = Self::all(0);

    /// Matches a category that has at least one of these bits. `any(0)` matches nothing.
    pub const fn any(bits: u64) -> Self {
        Self { bits, least: 1 }
    }

    /// Matches a category that has all of these bits.
    pub const fn all(bits: u64) -> Self {
        Self { bits, least: bits }
    }

    /// Whether a category passes.
    #[inline(always)]
    pub const fn matches(self, category: u64) -> bool {
        category & self.bits >= self.least
    }

    #[inline(always)]
    pub(crate) fn matching_lanes(self, categories: &[u64; LANES]) -> u8 {
        (0..LANES).fold(0, |lanes, lane| lanes | u8::from(self.matches(categories[lane])) << lane)
    }
}

impl Default for Mask {
    fn default() -> Self {
        Self::EVERYTHING
    }
}

impl Field for Mask {
    fn encode(self, out: &mut Encoder) {
        out.put((self.bits, self == Self::all(self.bits)));
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        input.take().map(|(bits, needs_all)| if needs_all { Self::all(bits) } else { Self::any(bits) })
    }
}
