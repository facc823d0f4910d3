//! A part that has passed culling, posed for an exact test.

use crate::math::Pose;
use crate::shape::Shape;

/// A part that a query may touch, as it was at the rewound time.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Candidate<'a> {
    /// The body.
    pub id: u64,
    /// The part's number.
    pub part: u32,
    /// The part's shape.
    pub shape: &'a Shape,
    /// The part's pose in the world.
    pub pose: Pose,
    /// The part's category bits.
    pub category: u64,
    /// Whether the life that is seen has ended since.
    pub despawned: bool,
    pub(crate) enabled: bool,
}

impl<'a> Candidate<'a> {
    /// The only part of a plain static body.
    #[inline]
    pub(super) fn of_plain_static(id: u64, shape: &'a Shape, pose: Pose, category: u64) -> Self {
        Self { id, part: 0, shape, pose, category, despawned: false, enabled: true }
    }
}
