//! The world at a past time. This file settles which time; [`search`] finds the bodies that a query may touch,
//! [`approach`] their parts, and [`cast`], [`ray`] and [`near`] test those. [`volley`] takes these steps for many rays
//! at once.

mod approach;
mod cast;
mod level_batch;
mod near;
mod ray;
mod seams;
mod search;
mod volley;
mod zone;

pub(super) use cast::Mover;
pub use cast::{Hit, Hits};
pub use near::{Nearest, Overlap};
pub(super) use seams::Accepted;
pub use search::Candidate;
pub(super) use search::{Closure, Search};
pub(super) use zone::Zone;

use super::Tracker;
use crate::error::{Result, check_finite, check_range};
use crate::math::Aabb;
use crate::tree::Mask;
use smallvec::SmallVec;

/// The world at a past time, to put queries to. It is cheap to make, so make one for each shot.
///
/// Every answer equals that of testing every part, bit for bit. Ties go to the lower id, then the lower part. Only
/// the normal of a closest hit heeds other parts: those that meet there count as one surface. A query
/// with a NaN, or with an infinite ray or pose, finds nothing.
///
/// ```
/// use backcast::{Config, Filter, Hits, Pose, Ray, Shape, Tracker};
///
/// let mut tracker = Tracker::new(Config::new(16.0, 1.0))?;
/// for (id, z) in [(1, 10.0), (2, 20.0)] {
///     tracker.track(id, Shape::sphere(0.5)?)?;
///     tracker.snapshot(id, Pose::from_position([0.0, 0.0, z]), 100.0)?;
/// }
/// tracker.despawn(1, 105.0)?;
///
/// let mut hits = Vec::new();
/// tracker.at(103.0)?.cast_ray_all(Ray::new([0.0; 3], [0.0, 0.0, 100.0]), &Filter::ALL, Hits::OnePerBody, &mut hits);
/// assert_eq!(hits.iter().map(|hit| (hit.id, hit.despawned)).collect::<Vec<_>>(), [(1, true), (2, false)]);
/// # Ok::<(), backcast::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rewind<'a> {
    pub(super) tracker: &'a Tracker,
    pub(super) view: View,
}

/// The times at which a rewind sees things.
#[derive(Clone, Debug)]
pub(super) struct View {
    pub requested: f64,
    pub time: f64,
    /// For `between`: the later time, and how far towards its poses.
    pub blend: Option<(f64, f32)>,
    /// For `and_at`.
    pub layers: SmallVec<[(Mask, f64); 2]>,
}

impl Tracker {
    /// The world at `time`, which must lie from `now - window` to `now`. Any other time is an error, not a miss.
    #[inline]
    pub fn at(&self, time: f64) -> Result<Rewind<'_>> {
        self.check_in_window(time)?;
        Ok(self.at_valid(time))
    }

    /// [`Self::at`], for a time that has been checked.
    #[inline(always)]
    fn at_valid(&self, time: f64) -> Rewind<'_> {
        Rewind { tracker: self, view: View { requested: time, time, blend: None, layers: SmallVec::new() } }
    }

    /// The world at the time in the window that is nearest to `time`. The rewind tells [both](Rewind::requested_time).
    pub fn at_clamped(&self, time: f64) -> Result<Rewind<'_>> {
        if time.is_nan() {
            check_finite("time", time)?;
        }
        let mut rewind = self.at(self.now().map_or(0.0, |now| time.clamp(self.horizon().max(f64::MIN), now)))?;
        rewind.view.requested = time;
        Ok(rewind)
    }

    /// The world as drawn by a client that blended the poses at `from` and at a later `to`, with none between, as it
    /// does when snapshots are lost. `alpha` runs from 0 to 1.
    ///
    /// Presence, shapes and categories are those at `from`. A body that jumps or dies in between stays at its pose at
    /// `from`. Blended poses lie in no bucket, so queries take time linear in the number of bodies.
    pub fn between(&self, from: f64, to: f64, alpha: f32) -> Result<Rewind<'_>> {
        let mut rewind = self.at(from)?;
        self.check_in_window(to)?;
        check_range("the time to blend to", to, to >= from, "at least the time to blend from")?;
        check_range("alpha", alpha.into(), (0.0..=1.0).contains(&alpha), "from 0 to 1")?;
        rewind.view.blend = Some((to, alpha));
        Ok(rewind)
    }
}

impl Rewind<'_> {
    /// The time that this rewind sees. For [`Tracker::between`] it is `from`.
    pub fn time(&self) -> f64 {
        self.view.time
    }

    /// The time that was asked for, which differs from [`time`](Self::time) if [`Tracker::at_clamped`] had to clamp.
    pub fn requested_time(&self) -> f64 {
        self.view.requested
    }

    /// Sees the parts whose category matched `mask` at `time` as they were at `time`, in the same queries. Use it when
    /// clients draw players, NPCs and vehicles with different delays. If several entries match a part, the last wins.
    pub fn and_at(mut self, mask: Mask, time: f64) -> Result<Self> {
        self.tracker.check_in_window(time)?;
        self.view.layers.push((mask, time));
        Ok(self)
    }

    /// A body's box in the bucket that holds [`time`](Self::time), for debugging. It depends on the
    /// [`Config`](super::Config), and may change between releases.
    pub fn bounds(&self, id: u64) -> Option<Aabb> {
        let slot = self.tracker.slot_of(id).ok()?;
        let leaf = self.tracker.statics.leaf(slot).or_else(|| self.tracker.buckets.at(self.view.time).leaf(slot))?;
        Some(leaf.bounds().aabb())
    }
}
