//! One static body. The commonest kind holds all that a ray needs of it, and nothing else.

use crate::math::{Pose, Vec3};
use crate::memory::ByteCounter;
use crate::narrow::{HullIntervals, Placement};
use crate::shape::Shape;
use crate::surface::{CULLING_ROUNDING, MIN_GROWTH, Mesh, Surface, Triangle, Triangles, scaled_triangle};
use crate::temporal::body::{Part, TrackedBody};
use std::borrow::Cow;
use std::sync::Arc;

/// Beyond these factors a ray's direction may overflow or vanish in a scaled surface's frame.
const USUAL_SCALES: std::ops::RangeInclusive<f32> = 1e-6..=1e6;

#[derive(Clone)]
pub(crate) enum Static {
    Plain(PlainStatic),
    General(Box<GeneralStatic>),
}

/// A static body with several parts or a disabled one, or one that has been changed.
#[derive(Clone)]
pub(crate) struct GeneralStatic {
    body: TrackedBody,
    /// Its plain form, once the window has passed its changes.
    plain: Option<PlainStatic>,
}

const _: () = assert!(size_of::<Static>() == 128);

/// A static body of one enabled part that is the same throughout the window.
#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct PlainStatic {
    pub id: u64,
    /// The part's mesh, if it has no margin. Through the shape it would be one more dependent load away.
    pub mesh: Option<Arc<Mesh>>,
    pub root: Pose,
    /// These three are for a surface or a hull. In the frame of its stored triangles or planes, a ray is culled as if it were `thickness`
    /// thick, plus `radius_per_distance` times its distance. The thickness is infinite where a ray must be prepared
    /// with more care.
    pub scale: Vec3,
    pub thickness: f32,
    pub radius_per_distance: f32,
    pub part: Part,
}

impl PlainStatic {
    fn new(id: u64, part: Part, root: Pose) -> Self {
        let mut plain =
            Self { id, mesh: None, root, scale: Vec3::ZERO, thickness: f32::INFINITY, radius_per_distance: 0.0, part };
        if plain.part.shape.bare_hull().is_some_and(|hull| hull.planes.len() == 1) {
            (plain.scale, plain.radius_per_distance) = (Surface::UNSCALED, HullIntervals::THICKNESS_PER_DISTANCE);
            plain.thickness = HullIntervals::min_thickness(&plain.part.shape, &plain.pose());
        }
        let Some(surface) = plain.part.shape.bare_surface() else { return plain };
        plain.scale = surface.scale;
        if surface.scale.abs().to_array().iter().all(|factor| USUAL_SCALES.contains(factor)) {
            let (placement, stretch) = (Placement::new(&plain.part.shape, plain.pose()), plain.stretch());
            (plain.thickness, plain.radius_per_distance) = if surface.is_scaled || placement.is_rotated {
                let of_reach = placement.radius * stretch + CULLING_ROUNDING * surface.stored_reach();
                // A rotation can make the largest coordinate √3 times as large.
                (of_reach + MIN_GROWTH, (placement.radius_per_distance + 2.0 * CULLING_ROUNDING) * stretch)
            } else {
                // A translation rounds only the ray's origin.
                (placement.radius + MIN_GROWTH, placement.radius_per_distance + f32::EPSILON)
            };
        }
        if let Triangles::Mesh(mesh) = &surface.triangles {
            plain.mesh = Some(mesh.clone());
        }
        plain
    }

    /// The part's pose in the world.
    #[inline(always)]
    pub fn pose(&self) -> Pose {
        self.part.on(self.root)
    }

    /// [`Part::categories`], without the dependent load of its shape.
    #[inline(always)]
    pub fn categories(&self) -> u64 {
        match &self.mesh {
            Some(mesh) => mesh.categories.as_ref().map_or(self.part.category, |own| own.union),
            None => self.part.categories(),
        }
    }

    /// [`Surface::as_scaled`], which would be a cache miss away: a quarter of a shot's time among many props.
    #[inline(always)]
    pub fn as_scaled(&self, stored: Triangle) -> Triangle {
        if self.scale == Surface::UNSCALED { stored } else { scaled_triangle(&stored, self.scale) }
    }

    /// The most that undoing a surface's scale lengthens anything.
    #[inline]
    pub fn stretch(&self) -> f32 {
        self.scale.map(|factor| factor.abs().recip()).max_element()
    }
}

impl Default for Static {
    /// The filler for unused entries of a page.
    fn default() -> Self {
        Self::Plain(PlainStatic::new(0, Part::new(Shape::POINT), Pose::IDENTITY))
    }
}

impl Static {
    pub(super) fn new(body: TrackedBody) -> Self {
        match plain_form(&body) {
            Some(plain) if body.life.latest() == f64::NEG_INFINITY => Self::Plain(plain),
            plain => Self::General(Box::new(GeneralStatic { body, plain })),
        }
    }

    /// Its plain form, or else the body.
    #[inline(always)]
    pub fn plain(&self) -> Result<&PlainStatic, &TrackedBody> {
        match self {
            Self::Plain(plain) => Ok(plain),
            Self::General(general) => general.plain.as_ref().ok_or(&general.body),
        }
    }

    #[inline]
    pub fn id(&self) -> u64 {
        self.plain().map_or_else(|body| body.id, |plain| plain.id)
    }

    pub fn part_count(&self) -> usize {
        self.plain().map_or_else(TrackedBody::part_count, |_| 1)
    }

    /// The union of its parts' categories over the window.
    pub fn categories(&self) -> u64 {
        self.plain().map_or_else(|body| body.timeline.categories(), |plain| plain.part.categories())
    }

    /// The body with its timeline and its history, unless it has never needed them.
    pub fn general(&self) -> Option<&TrackedBody> {
        if let Self::General(general) = self { Some(&general.body) } else { None }
    }

    /// The same for any, which may allocate.
    pub fn tracked(&self) -> Cow<'_, TrackedBody> {
        match self {
            Self::Plain(plain) => Cow::Owned(TrackedBody::new_static(plain.id, plain.part.clone().into(), plain.root)),
            Self::General(general) => Cow::Borrowed(&general.body),
        }
    }

    /// Changes its timeline, and gives what `change` does.
    pub(super) fn edit<T>(&mut self, change: impl FnOnce(&mut TrackedBody) -> T) -> T {
        let Self::General(general) = self else {
            let mut body = self.tracked().into_owned();
            let result = change(&mut body);
            *self = Self::new(body);
            return result;
        };
        let result = change(&mut general.body);
        general.plain = plain_form(&general.body);
        if let Some(plain) = general.plain.take_if(|_| general.body.life.latest() == f64::NEG_INFINITY) {
            *self = Self::Plain(plain);
        }
        result
    }

    /// Counts the heap memory that it owns.
    pub(super) fn count_bytes(&self, counter: &mut ByteCounter) {
        if let Ok(plain) = self.plain() {
            plain.part.shape.count_bytes(counter);
            counter.bytes += plain.mesh.as_ref().and_then(|mesh| counter.claim(mesh)).map_or(0, Mesh::heap_bytes);
        }
        if let Some(body) = self.general() {
            counter.bytes += size_of::<GeneralStatic>();
            body.count_bytes(counter);
        }
    }
}

/// `None` unless the body is one enabled part throughout the window.
fn plain_form(body: &TrackedBody) -> Option<PlainStatic> {
    let [part] = &*body.timeline.current().0.parts else { return None };
    (part.enabled && body.timeline.expiry().is_none())
        .then(|| PlainStatic::new(body.id, part.clone(), body.history.root(0).pose))
}
