//! What a rewound query finds.

use crate::math::{BackcastPose, BackcastVec3};
use backcast::{Crossing, Hit, Nearest, Overlap, Pose, Span};

/// The life that was found has ended since.
pub const BACKCAST_HIT_DESPAWNED: u32 = 1;

/// There is a normal. A cast that starts inside has none, and nor have overlaps and distances.
pub const BACKCAST_HIT_HAS_NORMAL: u32 = 2;

/// For a crossing: the ray goes in, or meets the front of a mesh or a heightfield.
pub const BACKCAST_HIT_ENTERING: u32 = 4;

/// A part that a query found. What a query does not work out is 0. Ties go to the lower id, then the lower part.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct BackcastHit {
    pub id: u64,
    pub part: u32,
    /// The child of a compound or the triangle of a mesh or a heightfield.
    pub child: u32,
    /// How much of the translation lies before the hit, from 0 to 1.
    pub fraction: f32,
    pub distance: f32,
    /// On the part.
    pub point: BackcastVec3,
    /// The part's outward unit normal.
    pub normal: BackcastVec3,
    /// The part's pose at the rewound time.
    pub pose: BackcastPose,
    /// BACKCAST_HIT_ bits.
    pub flags: u32,
}

/// A stretch of a ray that lies inside something.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BackcastSpan {
    /// Where it starts, and in what. The normal faces the ray, and there is none where the ray starts inside.
    pub hit: BackcastHit,
    /// How far the ray runs inside.
    pub length: f32,
}

impl BackcastHit {
    fn of_part(id: u64, part: u32, pose: Pose, despawned: bool) -> Self {
        let (zero, flags) = (BackcastVec3::default(), if despawned { BACKCAST_HIT_DESPAWNED } else { 0 });
        Self { id, part, child: 0, fraction: 0.0, distance: 0.0, point: zero, normal: zero, pose: pose.into(), flags }
    }
}

impl From<Hit> for BackcastHit {
    #[inline]
    fn from(Hit { id, part, child, fraction, distance, point, normal, pose, despawned, .. }: Hit) -> Self {
        let base = Self::of_part(id, part, pose, despawned);
        let flags = base.flags | normal.map_or(0, |_| BACKCAST_HIT_HAS_NORMAL);
        Self {
            child,
            fraction,
            distance,
            point: point.into(),
            normal: normal.unwrap_or_default().into(),
            flags,
            ..base
        }
    }
}

impl From<Overlap> for BackcastHit {
    fn from(Overlap { id, part, pose, despawned, .. }: Overlap) -> Self {
        Self::of_part(id, part, pose, despawned)
    }
}

impl From<Nearest> for BackcastHit {
    fn from(Nearest { id, part, child, distance, point, pose, despawned, .. }: Nearest) -> Self {
        Self { child, distance, point: point.into(), ..Self::of_part(id, part, pose, despawned) }
    }
}

impl From<Crossing> for BackcastHit {
    fn from(Crossing { hit, entering, .. }: Crossing) -> Self {
        let base = Self::from(hit);
        Self { flags: base.flags | if entering { BACKCAST_HIT_ENTERING } else { 0 }, ..base }
    }
}

impl From<Span> for BackcastSpan {
    fn from(Span { hit, length, .. }: Span) -> Self {
        Self { hit: hit.into(), length }
    }
}
