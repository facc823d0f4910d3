//! Shapes and the rewound world as line segments, for debugging.

use crate::math::{BackcastPose, BackcastVec3};
use crate::query::{BackcastQuery, with_rewind};
use crate::results::List;
use crate::shape::BackcastShape;
use crate::status::{BackcastStatus, answer};
use crate::tracker::BackcastTracker;
use backcast::draw;
use std::mem::MaybeUninit;

/// A segment of a wireframe.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BackcastLine {
    /// The body, or 0 for a lone shape.
    pub id: u64,
    pub from: BackcastVec3,
    pub to: BackcastVec3,
}

/// Lists a shape's edges and, where it is round, its outlines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_draw_shape(
    shape: Option<&BackcastShape>,
    pose: BackcastPose,
    lines: *mut BackcastLine,
    capacity: u32,
    count: Option<&mut MaybeUninit<u32>>,
) -> BackcastStatus {
    answer(|| {
        // SAFETY: the header's contract.
        let mut list = unsafe { List::new("lines", lines, capacity, count)? };
        draw::shape(BackcastShape::get(shape)?, pose.checked()?, |from, to| {
            list.push(BackcastLine { id: 0, from: from.into(), to: to.into() });
        });
        Ok(list.finish())
    })
}

/// Lists the lines of every part that the query accepts. A level has three for each triangle, so mask it out.
/// Errors: NO_TIME_YET, TOO_OLD, TOO_NEW.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_draw_world(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    lines: *mut BackcastLine,
    capacity: u32,
    count: Option<&mut MaybeUninit<u32>>,
) -> BackcastStatus {
    answer(|| {
        // SAFETY: the header's contract.
        let mut list = unsafe { List::new("lines", lines, capacity, count)? };
        with_rewind(tracker, query, |rewind, filter| {
            draw::world(rewind, filter, |from, to, id| {
                list.push(BackcastLine { id, from: from.into(), to: to.into() })
            });
            Ok(list.finish())
        })
    })
}
