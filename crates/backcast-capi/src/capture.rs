//! Saving a window and its disputed shots for the `backcast` program.

use crate::arguments::{create, required, save, text, utf8};
use crate::math::BackcastRay;
use crate::query::BackcastQuery;
use crate::reentry::{check_unread, destroy, exclusive, reading};
use crate::status::{BackcastStatus, run};
use crate::tracker::{BACKCAST_NO_PART, BackcastTracker};
use backcast::Capture;
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// A copy of a tracker with some shots, which the backcast program opens. Another thread may save it.
#[derive(Debug)]
pub struct BackcastCapture(Capture);

#[unsafe(no_mangle)]
pub extern "C" fn backcast_capture_create(
    tracker: Option<&BackcastTracker>,
    out: Option<&mut MaybeUninit<*mut BackcastCapture>>,
) -> BackcastStatus {
    create(out, || Ok(BackcastCapture(Capture::new(&required("tracker", tracker)?.tracker))))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_capture_destroy(capture: *mut BackcastCapture) {
    // SAFETY: the header's contract.
    run(|| unsafe { destroy(capture) });
}

/// Adds a ray, or with a radius above 0 a sphere cast, at the times that the query has on this tracker.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_capture_add_shot(
    capture: *mut BackcastCapture,
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    ray: BackcastRay,
    radius: f32,
) -> BackcastStatus {
    run(|| {
        // SAFETY: the header's contract.
        let shots = &mut unsafe { exclusive("capture", capture) }?.0;
        required("query", query)?.put_to(required("tracker", tracker)?, |rewind, filter| {
            reading(capture, || Ok(shots.add_shot(rewind, ray.checked()?, radius, filter)?))
        })
    })
}

/// Names a part, or with BACKCAST_NO_PART a body, in UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_capture_set_name(
    capture: *mut BackcastCapture,
    id: u64,
    part: u32,
    name: *const c_char,
) -> BackcastStatus {
    run(|| {
        // SAFETY: the header's contract.
        let (capture, name) = unsafe { (exclusive("capture", capture)?, text("name", name)?) };
        capture.0.set_name(id, (part != BACKCAST_NO_PART).then_some(part), utf8("name", name)?);
        Ok(())
    })
}

/// Writes the capture to a file. The path is any bytes on Unix, and UTF-8 elsewhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_capture_save(capture: *const BackcastCapture, path: *const c_char) -> BackcastStatus {
    run(|| {
        check_unread(capture)?;
        // SAFETY: the header's contract, and no shot is being added.
        let (capture, path) = unsafe { (required("capture", capture.as_ref())?, text("path", path)?) };
        save(path, |file| capture.0.save(file))
    })
}
