//! Vectors, poses and rays as C lays them out.

use crate::status::Result;
use backcast::{Error, Pose, Ray};

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct BackcastVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A rotation, which is scaled to unit length. The identity is {0, 0, 0, 1}; all zeros are an error.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BackcastQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BackcastPose {
    pub position: BackcastVec3,
    pub rotation: BackcastQuat,
}

/// The closed segment from origin to origin + translation.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BackcastRay {
    pub origin: BackcastVec3,
    pub translation: BackcastVec3,
}

impl From<BackcastVec3> for [f32; 3] {
    fn from(BackcastVec3 { x, y, z }: BackcastVec3) -> Self {
        [x, y, z]
    }
}

impl From<[f32; 3]> for BackcastVec3 {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<BackcastPose> for Pose {
    fn from(BackcastPose { position, rotation: BackcastQuat { x, y, z, w } }: BackcastPose) -> Self {
        Self::new(position, [x, y, z, w])
    }
}

impl From<Pose> for BackcastPose {
    fn from(pose: Pose) -> Self {
        let [x, y, z, w] = pose.rotation();
        Self { position: pose.position().into(), rotation: BackcastQuat { x, y, z, w } }
    }
}

// In Rust a query with a bad number finds nothing. Here it is an error, because a struct that was left unset or
// marshalled wrongly would otherwise look like a miss.

impl BackcastVec3 {
    pub(crate) fn checked(self, what: &'static str) -> Result<[f32; 3]> {
        let array: [f32; 3] = self.into();
        if array.iter().all(|c| c.is_finite()) { Ok(array) } else { Err(Error::NotFinite { what }.into()) }
    }
}

impl BackcastPose {
    pub(crate) fn checked(self) -> Result<Pose> {
        let pose = Pose::from(self);
        pose.validate()?;
        Ok(pose)
    }
}

impl BackcastRay {
    pub(crate) fn checked(self) -> Result<Ray> {
        Ok(Ray::new(self.origin.checked("the ray's origin")?, self.translation.checked("the ray's translation")?))
    }
}
