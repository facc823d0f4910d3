//! A body's parts.

use crate::error::{Result, invalid_shape};
use crate::math::{DVec3, Pose, max};
use crate::memory::ByteCounter;
use crate::narrow::Hitbox;
use crate::shape::{Extent, SHAPE_SLACK, Shape, Spheres};
use crate::simd::{LANES, Simd};
use smallvec::SmallVec;
use std::{fmt, sync::Arc};

const MAX_PARTS: usize = 4096;

/// One hitbox of a [`Body`]. Its pose in the world is `root * local * offset`, of which the first two are recorded.
#[derive(Clone, Debug)]
pub struct Part {
    pub(crate) shape: Shape,
    pub(crate) offset: Pose,
    pub(crate) has_offset: bool,
    pub(crate) category: u64,
    pub(crate) enabled: bool,
}

impl Part {
    /// An enabled part of category 1, with no offset.
    pub fn new(shape: Shape) -> Self {
        Self { shape, offset: Pose::IDENTITY, has_offset: false, category: 1, enabled: true }
    }

    /// A capsule from one point of its bone's frame to another, such as from joint to joint. Setting an
    /// [`offset`](Self::offset) afterwards replaces that placement.
    ///
    /// ```
    /// use backcast::{Part, Pose};
    ///
    /// let forearm = Part::capsule_between([0.0; 3], [0.25, 0.0, 0.0], 0.05)?;
    /// assert_eq!(forearm.get_offset().position(), [0.125, 0.0, 0.0]);
    /// # Ok::<(), backcast::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`Pose::validate`] for either point, and those of [`Shape::capsule`].
    pub fn capsule_between(a: impl Into<[f32; 3]>, b: impl Into<[f32; 3]>, radius: f32) -> Result<Self> {
        let [a, b] = [a.into(), b.into()].map(Pose::from_position);
        a.validate().and(b.validate())?;
        let (a, b) = (DVec3::from(a.position), DVec3::from(b.position));
        let shape = Shape::capsule(radius, ((b - a).length() / 2.0) as f32)?;
        Ok(Self::new(shape).offset(Pose::along((a + b) * 0.5, b - a)))
    }

    /// Sets where the shape sits on its bone, or on the root if no local poses are recorded.
    #[must_use]
    pub fn offset(self, offset: Pose) -> Self {
        Self { offset, has_offset: offset != Pose::IDENTITY, ..self }
    }

    /// Sets the bits that a [`Mask`](crate::Mask) tests. The triangles of a [`Shape::mesh_with`] have their own
    /// instead.
    #[must_use]
    pub fn category(self, category: u64) -> Self {
        Self { category, ..self }
    }

    /// Sets whether queries can find the part. A disabled part keeps its number.
    #[must_use]
    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// Its shape.
    pub fn get_shape(&self) -> &Shape {
        &self.shape
    }

    /// What [`offset`](Self::offset) has set.
    pub fn get_offset(&self) -> Pose {
        self.offset
    }

    /// What [`category`](Self::category) has set.
    pub fn get_category(&self) -> u64 {
        self.category
    }

    /// What [`enabled`](Self::enabled) has set.
    pub fn get_enabled(&self) -> bool {
        self.enabled
    }

    /// Its category, or the union of its triangles' if they have their own.
    #[inline]
    pub(crate) fn categories(&self) -> u64 {
        self.shape.categories().map_or(self.category, |own| own.union)
    }

    /// The category of one of its shape's children.
    pub(crate) fn category_of(&self, child: u32) -> u64 {
        self.shape.triangle_category(child).unwrap_or(self.category)
    }

    /// How far the part reaches from its bone.
    pub(crate) fn reach(&self) -> f32 {
        self.offset.position.length() + self.shape.reach()
    }

    /// The part's pose, given its bone's pose in the world.
    #[inline(always)]
    pub(crate) fn on(&self, bone: Pose) -> Pose {
        if self.has_offset { bone * self.offset } else { bone }
    }
}

/// The hitboxes of one tracked thing: a [`Shape`], a [`Part`], or a list of 1 to 4,096 parts, numbered from 0.
///
/// Cloning is cheap, and bodies that share a clone share its memory, which also makes queries faster.
///
/// ```
/// use backcast::{Body, Part, Pose, Shape};
///
/// const HEAD: u64 = 0b10;
/// let player = Body::from(vec![
///     Part::new(Shape::capsule(0.3, 0.45)?).offset(Pose::from_position([0.0, 0.75, 0.0])),
///     Part::new(Shape::sphere(0.15)?).offset(Pose::from_position([0.0, 1.65, 0.0])).category(HEAD),
/// ]);
/// # Ok::<(), backcast::Error>(())
/// ```
#[derive(Clone)]
pub struct Body(pub(crate) Arc<Layout>);

/// A body's parts, with all that culling needs to know about them.
pub(crate) struct Layout {
    pub parts: Box<[Part]>,
    /// One for every eight parts.
    pub spheres: Box<[Spheres]>,
    /// One for each part.
    pub hitboxes: SmallVec<[Hitbox; 1]>,
    /// Around all parts, while every local pose is the identity.
    pub rigid_extent: Extent,
    /// The union of the parts' categories.
    pub categories: u64,
}

const _: () = assert!(size_of::<Layout>() <= 96);

impl Layout {
    /// Around all parts with these local poses, or with none.
    #[inline(always)]
    pub fn extent<S: Simd>(&self, simd: S, locals: &[Pose]) -> Extent {
        if locals.is_empty() { self.rigid_extent } else { self.around_bones(simd, locals).0 }
    }

    /// The extent with a local pose for each part, and whether those are surely valid.
    #[inline(always)]
    pub fn around_bones<S: Simd>(&self, simd: S, locals: &[Pose]) -> (Extent, bool) {
        Extent::around_bones(simd, &self.spheres, locals)
    }
}

impl Body {
    /// Its parts, by number.
    pub fn get_parts(&self) -> &[Part] {
        &self.0.parts
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let count = self.0.parts.len();
        if !(1..=MAX_PARTS).contains(&count) {
            return Err(invalid_shape(format!("a body has 1 to {MAX_PARTS} parts, but this has {count}")));
        }
        self.0.parts.iter().try_for_each(|part| part.offset.validate())
    }

    pub(super) fn count_bytes(&self, counter: &mut ByteCounter) {
        if let Some(layout) = counter.claim(&self.0) {
            counter.bytes += size_of_val(&*layout.parts) + size_of_val(&*layout.spheres);
            counter.bytes += if layout.hitboxes.spilled() { size_of_val(&*layout.hitboxes) } else { 0 };
            layout.parts.iter().for_each(|part| part.shape.count_bytes(counter));
        }
    }
}

impl From<Vec<Part>> for Body {
    fn from(parts: Vec<Part>) -> Self {
        let aabbs =
            parts.iter().map(|part| part.shape.loose_aabb(part.offset).padded(SHAPE_SLACK * part.shape.reach()));
        let bounds = aabbs.reduce(|all, aabb| all.union(aabb)).unwrap_or_default();
        let radius = parts.iter().map(Part::reach).fold(0.0, max) * (1.0 + SHAPE_SLACK);
        let sphere = |part: &Part| (part.offset.position, part.shape.reach(), part.reach(), part.enabled);
        let spheres: Box<[_]> = parts.chunks(LANES).map(|parts| Spheres::new(parts.iter().map(sphere))).collect();
        let mut hitboxes = SmallVec::with_capacity(parts.len());
        hitboxes.extend(parts.iter().map(|part| Hitbox::of(&part.shape)));
        Self(Arc::new(Layout {
            spheres,
            hitboxes,
            rigid_extent: Extent::new(bounds, radius),
            categories: parts.iter().fold(0, |union, part| union | part.categories()),
            parts: parts.into(),
        }))
    }
}

impl FromIterator<Part> for Body {
    fn from_iter<I: IntoIterator<Item = Part>>(parts: I) -> Self {
        Vec::from_iter(parts).into()
    }
}

impl From<Part> for Body {
    fn from(part: Part) -> Self {
        vec![part].into()
    }
}

impl From<Shape> for Body {
    fn from(shape: Shape) -> Self {
        Part::new(shape).into()
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Body").field(&self.0.parts).finish()
    }
}
