//! Keeps a callback from changing the tree or tracker whose query called it, which would free memory under the query.

use crate::status::{BackcastStatus, Failure, Result};
use std::cell::Cell;
use std::ptr;

/// A query that is under way. Callbacks may start more, so they form a list on the stack.
struct Reading {
    target: *const (),
    outer: *const Reading,
}

thread_local! {
    static INNERMOST: Cell<*const Reading> = const { Cell::new(ptr::null()) };
}

impl Drop for Reading {
    #[inline]
    fn drop(&mut self) {
        INNERMOST.set(self.outer);
    }
}

/// Runs a query that calls back into C.
#[inline]
pub(crate) fn reading<T, R>(target: *const T, query: impl FnOnce() -> R) -> R {
    let reading = Reading { target: target.cast(), outer: INNERMOST.get() };
    INNERMOST.set(&raw const reading);
    query()
}

/// Refuses to change what this thread is querying.
#[inline]
pub(crate) fn check_unread<T>(target: *const T) -> Result {
    let mut next = INNERMOST.get();
    // SAFETY: a `Reading` stays where it is, further up this thread's stack, and leaves the list when it is dropped.
    while let Some(reading) = unsafe { next.as_ref() } {
        if reading.target == target.cast() {
            return Err(Failure(BackcastStatus::InCallback, "a callback may not change what is being queried".into()));
        }
        next = reading.outer;
    }
    Ok(())
}

/// Borrows a handle to change it.
///
/// # Safety
/// `handle` is null or valid, and no other thread uses it during `'a`.
#[inline]
pub(crate) unsafe fn exclusive<'a, T>(name: &str, handle: *mut T) -> Result<&'a mut T> {
    check_unread(handle)?;
    // SAFETY: no query on this thread has borrowed it, and the caller vouches for the rest.
    crate::arguments::required(name, unsafe { handle.as_mut() })
}

/// Borrows a handle to read it, for a kind that calls back while it is being changed.
///
/// # Safety
/// `handle` is null or valid, and no other thread changes it during `'a`.
pub(crate) unsafe fn shared<'a, T>(name: &str, handle: *const T) -> Result<&'a T> {
    check_unread(handle)?;
    // SAFETY: no call on this thread is changing it, and the caller vouches for the rest.
    crate::arguments::required(name, unsafe { handle.as_ref() })
}

/// Frees a handle, unless it is null or being queried.
///
/// # Safety
/// `handle` is null or came from a `Box`, and no other thread uses it.
pub(crate) unsafe fn destroy<T>(handle: *mut T) -> Result {
    check_unread(handle)?;
    if !handle.is_null() {
        // SAFETY: as in `exclusive`.
        drop(unsafe { Box::from_raw(handle) });
    }
    Ok(())
}
