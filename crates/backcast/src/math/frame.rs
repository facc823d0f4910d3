//! A pose as a double-precision matrix, for queries that transform many points.

use super::{DVec3, Pose};

/// An origin and three axes that are orthonormal to about 1e-12.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub origin: DVec3,
    pub axes: [DVec3; 3],
}

impl Frame {
    #[inline(always)]
    fn new(origin: DVec3, vector: DVec3, w: f64) -> Self {
        // An `f32` quaternion is only near unit length, and there 2 − n is 1/n.
        let twice = vector * (4.0 - 2.0 * (vector.length_squared() + w * w));
        let (squares, mixed, turns) = (vector.times(twice), vector.times(twice.cycled()), twice * w);
        let axes = [
            DVec3::new(1.0 - (squares.y + squares.z), mixed.x + turns.z, mixed.z - turns.y),
            DVec3::new(mixed.x - turns.z, 1.0 - (squares.x + squares.z), mixed.y + turns.x),
            DVec3::new(mixed.z + turns.y, mixed.y - turns.x, 1.0 - (squares.x + squares.y)),
        ];
        Self { origin, axes }
    }

    #[inline(always)]
    pub fn rotate(&self, local: DVec3) -> DVec3 {
        self.axes[0] * local.x + self.axes[1] * local.y + self.axes[2] * local.z
    }

    #[inline(always)]
    pub fn unrotate(&self, outer: DVec3) -> DVec3 {
        DVec3::new(self.axes[0].dot(outer), self.axes[1].dot(outer), self.axes[2].dot(outer))
    }

    /// The half extents of the outer box around a local box of these half extents.
    #[inline(always)]
    pub fn spread(&self, half_extents: DVec3) -> DVec3 {
        Self { origin: self.origin, axes: self.axes.map(DVec3::abs) }.rotate(half_extents)
    }
}

impl From<Pose> for Frame {
    #[inline(always)]
    fn from(pose: Pose) -> Self {
        let [x, y, z, w] = pose.rotation.0;
        Self::new(pose.position.into(), DVec3::new(x.into(), y.into(), z.into()), w.into())
    }
}
