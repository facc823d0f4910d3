//! A sample as it is given.

use crate::error::Result;
use crate::math::{MAX_LENGTH, Pose, Quat, Vec3};
use crate::simd::{Simd, f32x4, prelude::*};
use crate::temporal::body::TrackedBody;
use crate::temporal::history::SampleKind;
use std::fmt;

/// One body's poses in a frame, for [`Tracker::snapshot_many`](crate::Tracker::snapshot_many).
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    pub(super) id: u64,
    /// The root's position and the first number of its rotation. A `Pose` is copied by two stores that overlap, and a
    /// vector load from those would wait for every store before them, cache misses and all.
    first_four: [f32; 4],
    rotation: Quat,
    pub(super) kind: SampleKind,
    /// Empty unless it is jointed.
    pub(super) locals: &'a [Pose],
}

/// An [irregular](super::irregular) sample that has passed its checks, and its body's slot.
pub(super) type Irregular<'a> = (u32, Snapshot<'a>);

impl<'a> Snapshot<'a> {
    /// What [`Tracker::snapshot`](crate::Tracker::snapshot) records.
    #[inline]
    pub fn new(id: u64, root: Pose) -> Self {
        let (Vec3 { x, y, z }, rotation) = (root.position, root.rotation);
        Self { id, first_four: [x, y, z, rotation.0[0]], rotation, kind: SampleKind::Plain, locals: &[] }
    }

    /// What [`Tracker::snapshot_parts`](crate::Tracker::snapshot_parts) records.
    #[inline]
    pub fn with_parts(id: u64, root: Pose, local_poses: &'a [Pose]) -> Self {
        Self { kind: SampleKind::Jointed, locals: local_poses, ..Self::new(id, root) }
    }

    /// What [`Tracker::snapshot_root_only`](crate::Tracker::snapshot_root_only) records.
    #[inline]
    pub fn root_only(id: u64, root: Pose) -> Self {
        Self { kind: SampleKind::RootOnly, ..Self::new(id, root) }
    }

    #[inline(always)]
    pub(super) fn root(&self) -> Pose {
        let [x, y, z, _] = self.first_four;
        Pose { position: Vec3::new(x, y, z), rotation: self.rotation }
    }

    /// Refuses a bad pose, and local poses that are not one for each part.
    pub(super) fn validate_poses(&self, body: &TrackedBody) -> Result<()> {
        self.root().validate()?;
        if self.kind == SampleKind::Jointed {
            body.check_part_count(self.locals.len())?;
        }
        self.locals.iter().try_for_each(Pose::validate)
    }

    /// [`Pose::validate`] from the first four numbers, as a bad rotation is bad in every component.
    #[inline(always)]
    pub(super) fn has_valid_root<S: Simd>(&self, simd: S) -> bool {
        f32x4::load_array_ref(simd, &self.first_four).abs().simd_le(MAX_LENGTH).all_true()
    }
}

impl fmt::Debug for Snapshot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Snapshot");
        fields
            .field("id", &self.id)
            .field("root", &self.root())
            .field("kind", &self.kind)
            .field("locals", &self.locals)
            .finish()
    }
}
