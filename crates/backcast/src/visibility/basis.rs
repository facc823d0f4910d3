//! The parts that an occluder rests on, and whether they are still as they were.

use super::level::LevelView;
use crate::math::{Pose, Vec3};
use crate::shape::{Kind, Shape};
use crate::temporal::{Filter, Rewind};
use crate::tree::Mask;
use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

pub(super) struct Basis {
    /// The filter's mask and the scenery's, which chose among a mesh's triangles.
    masks: [Mask; 2],
    parts: Box<[Dependency]>,
    /// The last epoch throughout which it stood, or else the last call in which it did. Many pairs share it.
    confirmed: AtomicU64,
}

struct Dependency {
    id: u64,
    part: u32,
    is_static: bool,
    pose: Pose,
    shape: ShapeIdentity,
}

/// Tells a shape from any other, without keeping its geometry alive.
enum ShapeIdentity {
    Cuboid(Vec3),
    Shared(Weak<dyn Any + Send + Sync + std::panic::RefUnwindSafe>),
}

impl ShapeIdentity {
    fn of(shape: &Shape) -> Option<Self> {
        Some(match &shape.kind {
            Kind::Cuboid(half_extents) => Self::Cuboid(*half_extents),
            Kind::Hull(hull) => Self::Shared(Arc::downgrade(hull) as _),
            Kind::Compound(compound) => Self::Shared(Arc::downgrade(compound) as _),
            Kind::Surface(surface) => Self::Shared(Arc::downgrade(surface) as _),
            _ => return None,
        })
    }

    fn is(&self, shape: &Shape) -> bool {
        match (self, &shape.kind) {
            (Self::Cuboid(own), Kind::Cuboid(half_extents)) => own == half_extents,
            (Self::Shared(own), Kind::Hull(hull)) => std::ptr::addr_eq(own.as_ptr(), Arc::as_ptr(hull)),
            (Self::Shared(own), Kind::Compound(compound)) => std::ptr::addr_eq(own.as_ptr(), Arc::as_ptr(compound)),
            (Self::Shared(own), Kind::Surface(surface)) => std::ptr::addr_eq(own.as_ptr(), Arc::as_ptr(surface)),
            _ => false,
        }
    }
}

impl Basis {
    /// These parts, by id and number, as they are now.
    pub fn new(level: &LevelView<'_>, parts: &[(u64, u32)]) -> Option<Self> {
        let support = |&(id, part): &(u64, u32)| {
            let (shape, pose) = level.view.level_part(id, part, level.filter)?;
            Some(Dependency { id, part, is_static: level.view.is_static(id), pose, shape: ShapeIdentity::of(shape)? })
        };
        Some(Self {
            masks: masks(level),
            parts: parts.iter().map(support).collect::<Option<_>>()?,
            confirmed: AtomicU64::new(0),
        })
    }

    #[inline]
    pub fn validity(&self, level: &LevelView<'_>) -> Validity {
        let confirmed = self.confirmed.load(Ordering::Relaxed);
        if confirmed == level.epoch {
            Validity::ThisEpoch
        } else if confirmed == level.call {
            Validity::ThisCall
        } else {
            self.compare(level)
        }
    }

    fn compare(&self, level: &LevelView<'_>) -> Validity {
        let is_unchanged = |own: &Dependency| {
            let now = level.view.level_part(own.id, own.part, level.filter);
            now.is_some_and(|(shape, pose)| pose == own.pose && own.shape.is(shape))
                && (!own.is_static || level.view.is_static(own.id))
        };
        if self.masks != masks(level) || !self.parts.iter().all(is_unchanged) {
            return Validity::Changed;
        }
        let is_constant = self.parts.iter().all(|own| level.view.is_constant(own.id));
        self.confirmed.store(if is_constant { level.epoch } else { level.call }, Ordering::Relaxed);
        if is_constant { Validity::ThisEpoch } else { Validity::ThisCall }
    }
}

/// For how long a basis is known to stand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Validity {
    Changed,
    ThisCall,
    ThisEpoch,
}

fn masks(level: &LevelView<'_>) -> [Mask; 2] {
    [level.filter.mask, level.view.scenery()]
}

/// Starts a new epoch at each change to what constant bodies depend on: the statics and the filter.
#[derive(Clone, Default)]
pub(super) struct Epochs {
    epoch: u64,
    /// Of the last call. `None` if its filter had a closure, which may answer differently each time.
    setting: Option<(u64, [Mask; 2])>,
    excluded: Vec<u64>,
}

impl Epochs {
    /// The level of the next call.
    pub fn level<'a>(&mut self, view: &'a Rewind<'a>, filter: &'a Filter<'a>) -> LevelView<'a> {
        // Clones of a `Visibility` share their occluders, so no two calls anywhere get the same stamps.
        static NEXT_STAMP: AtomicU64 = AtomicU64::new(1);
        let call = NEXT_STAMP.fetch_add(2, Ordering::Relaxed);
        let level = LevelView { view, filter, call, epoch: call + 1 };
        let setting = (!filter.has_closure()).then(|| (view.statics_revision(), masks(&level)));
        if setting.is_none() || setting != self.setting || self.excluded != filter.get_excluded() {
            (self.epoch, self.setting) = (level.epoch, setting);
            filter.get_excluded().clone_into(&mut self.excluded);
        }
        LevelView { epoch: self.epoch, ..level }
    }
}
