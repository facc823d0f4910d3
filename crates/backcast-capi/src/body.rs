//! Making bodies.

use crate::arguments::{array, check_flags, required};
use crate::math::BackcastPose;
use crate::results::create;
use crate::shape::BackcastShape;
use crate::status::{BackcastStatus, Result};
use backcast::{Body, Part};
use std::mem::MaybeUninit;

/// No query finds the part, but it keeps its number.
pub const BACKCAST_PART_DISABLED: u32 = 1;

/// The hitboxes of one tracked thing. It never changes, and a tracker keeps its own share. Give many ids the same one.
#[derive(Debug)]
pub struct BackcastBody(pub(crate) Body);

/// One hitbox. Its pose in the world is root * local * offset.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BackcastPart<'a> {
    /// The bits that a query's mask tests.
    pub category: u64,
    pub offset: BackcastPose,
    /// BACKCAST_PART_ bits.
    pub flags: u32,
    pub shape: Option<&'a BackcastShape>,
}

impl BackcastPart<'_> {
    fn checked(&self) -> Result<Part> {
        check_flags(self.flags, BACKCAST_PART_DISABLED)?;
        let part = Part::new(required("a part's shape", self.shape)?.0.clone()).offset(self.offset.checked()?);
        Ok(part.category(self.category).enabled(self.flags & BACKCAST_PART_DISABLED == 0))
    }
}

/// A body of parts, which are numbered from 0. A tracker takes bodies of 1 to 4096.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_body_create(
    parts: *const BackcastPart,
    count: u32,
    out: Option<&mut MaybeUninit<*mut BackcastBody>>,
) -> BackcastStatus {
    create(out, || {
        // SAFETY: the header's contract.
        let parts = unsafe { array("parts", parts, count)? };
        parts.iter().map(BackcastPart::checked).collect::<Result<Body>>().map(BackcastBody)
    })
}

/// A body of one part, with category 1 and no offset.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_body_from_shape(
    shape: Option<&BackcastShape>,
    out: Option<&mut MaybeUninit<*mut BackcastBody>>,
) -> BackcastStatus {
    create(out, || Ok(BackcastBody(required("shape", shape)?.0.clone().into())))
}

#[unsafe(no_mangle)]
pub extern "C" fn backcast_body_destroy(body: Option<Box<BackcastBody>>) {
    drop(body);
}
