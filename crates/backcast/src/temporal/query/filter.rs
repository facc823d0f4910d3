//! Choosing which bodies and parts a query may find.

use crate::temporal::statics::PlainStatic;
use crate::tree::Mask;
use smallvec::SmallVec;
use std::fmt;

/// Which bodies and parts a rewound query may find. It applies before a hit shortens a cast, so what it passes over
/// never hides what lies behind.
///
/// ```
/// use backcast::{Filter, Mask};
///
/// const ENEMIES: u64 = 0b10;
/// let (shooter, vehicle) = (7, 31);
/// let is_vulnerable = |id: u64, _part: u32| id != 12;
/// let filter = Filter::ALL.excluding(shooter).excluding(vehicle).mask(Mask::any(ENEMIES)).matching(&is_vulnerable);
/// ```
#[derive(Clone)]
pub struct Filter<'a> {
    pub(crate) excluded: SmallVec<[u64; 4]>,
    pub(crate) mask: Mask,
    pub(crate) live_only: bool,
    pub(crate) entering_only: bool,
    pub(crate) predicate: Predicate<'a>,
}

/// The caller's own test of a part.
#[derive(Clone, Copy)]
pub(crate) enum Predicate<'a> {
    None,
    Closure(&'a (dyn Fn(u64, u32) -> bool + Sync)),
    /// What a closure refused when its shot was stored, in order.
    Refusing(&'a [PartRange]),
}

/// A body's id, and its parts from one number to another, both included.
pub(crate) type PartRange = (u64, [u32; 2]);

impl Predicate<'_> {
    #[inline]
    pub fn accepts(self, id: u64, part: u32) -> bool {
        match self {
            Self::None => true,
            Self::Closure(accepts) => accepts(id, part),
            Self::Refusing(refused) => !is_among(refused, id, part),
        }
    }
}

#[inline(never)]
fn is_among(ranges: &[PartRange], id: u64, part: u32) -> bool {
    let after = ranges.partition_point(|&(other, [first, _])| (other, first) <= (id, part));
    ranges[..after].last().is_some_and(|&(other, [_, last])| other == id && part <= last)
}

impl<'a> Filter<'a> {
    /// Accepts every enabled part.
    pub const ALL: Self = Self {
        excluded: SmallVec::new_const(),
        mask: Mask::EVERYTHING,
        live_only: false,
        entering_only: false,
        predicate: Predicate::None,
    };

    /// Also passes over this body. The first four ids need no allocation.
    #[inline]
    #[must_use]
    pub fn excluding(mut self, id: u64) -> Self {
        self.excluded.push(id);
        self
    }

    /// Accepts only the parts whose category matched at the rewound time. It replaces an earlier mask.
    #[inline]
    #[must_use]
    pub fn mask(mut self, mask: Mask) -> Self {
        self.mask = mask;
        self
    }

    /// Passes over bodies that have despawned since the rewound time, even if they have come back.
    #[inline]
    #[must_use]
    pub fn live_only(mut self) -> Self {
        self.live_only = true;
        self
    }

    /// Makes a cast or a sweep hit only what it goes into from outside. Other queries ignore it.
    ///
    /// It passes over the backs of triangles, what it would only graze, and a convex piece that a ray starts inside. So
    /// a shape that rests on a floor can slide along it. A start on a surface counts as just outside it, so a ray from
    /// a [`Hit::point`](crate::Hit::point) is free outward, and hits at 0 inward. A shape that starts in a piece hits
    /// it only if it moves deeper. Every hit has a normal.
    ///
    /// ```
    /// use backcast::{Config, Filter, Pose, Ray, Shape, Tracker};
    ///
    /// let mut tracker = Tracker::new(Config::new(1.0, 60.0))?;
    /// tracker.track_static(1, Shape::cuboid([5.0, 5.0, 0.1])?, Pose::from_position([0.0, 0.0, 10.0]))?;
    /// tracker.advance(0.0)?;
    ///
    /// let (world, filter) = (tracker.at(0.0)?, Filter::ALL.entering_only());
    /// let impact = world.cast_ray(Ray::new([0.0; 3], [1.0, 2.0, 30.0]), &filter).unwrap().point;
    /// assert!(!world.cast_ray_any(Ray::new(impact, [0.0, 0.0, -3.0]), &filter));
    /// assert!(world.cast_ray_any(Ray::new(impact, [0.0, 0.0, 3.0]), &filter));
    /// # Ok::<(), backcast::Error>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn entering_only(mut self) -> Self {
        self.entering_only = true;
        self
    }

    /// Accepts only the parts for which `accepts(id, part)` is true. It replaces an earlier closure. Which parts it is
    /// asked about, and in what order, is not promised.
    #[inline]
    #[must_use]
    pub fn matching(mut self, accepts: &'a (dyn Fn(u64, u32) -> bool + Sync)) -> Self {
        self.predicate = Predicate::Closure(accepts);
        self
    }

    /// The ids that [`excluding`](Self::excluding) was given, in order.
    pub fn get_excluded(&self) -> &[u64] {
        &self.excluded
    }

    #[inline]
    pub(crate) fn has_mask(&self) -> bool {
        self.mask != Mask::EVERYTHING
    }

    #[inline]
    pub(crate) fn has_closure(&self) -> bool {
        !matches!(self.predicate, Predicate::None)
    }

    #[inline]
    pub(crate) fn excludes(&self, id: u64) -> bool {
        // Most lists hold the shooter and perhaps a target, and `contains` is built for long ones.
        match self.excluded.len() {
            0 => false,
            len @ 1..=2 => (self.excluded[0] == id) | (self.excluded[len - 1] == id),
            _ => self.excluded.contains(&id),
        }
    }

    #[inline]
    pub(crate) fn rejects_despawned(&self, despawned: bool) -> bool {
        self.live_only && despawned
    }

    /// Whether it lets a body through, whatever it says of its parts.
    #[inline]
    pub(crate) fn accepts_body(&self, id: u64, despawned: bool) -> bool {
        !(self.rejects_despawned(despawned) || self.excludes(id))
    }

    #[inline]
    pub(crate) fn accepts_part(&self, id: u64, part: u32, category: u64) -> bool {
        self.mask.matches(category) && self.predicate.accepts(id, part)
    }

    #[inline(always)]
    pub(crate) fn accepts_plain(&self, plain: &PlainStatic) -> bool {
        !self.excludes(plain.id)
            && (!self.has_mask() || self.mask.matches(plain.categories()))
            && self.predicate.accepts(plain.id, 0)
    }
}

impl Default for Filter<'_> {
    fn default() -> Self {
        Self::ALL
    }
}

impl fmt::Debug for Filter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Filter")
            .field("excluded", &self.excluded)
            .field("mask", &self.mask)
            .field("live_only", &self.live_only)
            .field("entering_only", &self.entering_only)
            .field("has_closure", &self.has_closure())
            .finish()
    }
}
