//! All that a query needs of the commonest kinds of static body, close at hand.
//!
//! A body's part is otherwise several dependent loads away, which a ray through thousands of props would wait for at each.

use crate::math::Pose;
use crate::narrow::Placement;
use crate::shape::Shape;
use crate::surface::Surface;
use crate::temporal::body::TrackedBody;

/// A static body of one enabled part that is the same throughout the window, in one cache line.
#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct PlainStatic {
    pub id: u64,
    pub shape: Shape,
    /// The part's, in the world.
    pub pose: Pose,
}

const _: () = assert!(size_of::<Option<PlainStatic>>() == 64);

impl PlainStatic {
    /// `None` if the static body is of another kind.
    pub(super) fn of(body: &TrackedBody) -> Option<Self> {
        let [part] = &*body.timeline.current().0.parts else { return None };
        let is_plain = part.enabled && body.timeline.expiry().is_none();
        is_plain.then(|| Self { id: body.id, shape: part.shape.clone(), pose: part.on(body.history.root(0).pose) })
    }
}

/// A level that is one mesh or heightfield, as most are. A ray needs no tree above the surface's own.
#[derive(Clone)]
pub(crate) struct SoleSurface {
    pub id: u64,
    pub category: u64,
    pub shape: Shape,
    pub surface: Surface,
    pub placement: Placement,
}

impl SoleSurface {
    /// `None` if the shape is of another kind.
    pub(super) fn of(&PlainStatic { id, ref shape, pose }: &PlainStatic, category: u64) -> Option<Self> {
        let surface = shape.bare_surface()?.clone();
        Some(Self { id, category, shape: shape.clone(), surface, placement: Placement::new(shape, pose) })
    }
}
