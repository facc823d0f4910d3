//! Checking what C passes in.

use crate::status::{BackcastStatus, Failure, Result};
use std::ffi::{CStr, c_char};

/// Refuses a null pointer.
#[inline]
pub(crate) fn required<T>(name: &str, pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(|| Failure(BackcastStatus::NullPointer, format!("{name} is null")))
}

#[cold]
pub(crate) fn invalid(message: impl Into<String>) -> Failure {
    Failure(BackcastStatus::InvalidArgument, message.into())
}

/// Refuses unknown bits, which would otherwise be ignored in silence.
#[inline]
pub(crate) fn check_flags(flags: u32, known: u32) -> Result {
    if flags & !known == 0 { Ok(()) } else { Err(invalid(format!("unknown flags {:#x}", flags & !known))) }
}

/// # Safety
/// `first` is null or points at `count` elements that outlive `'a`.
#[inline]
pub(crate) unsafe fn array<'a, T>(name: &str, first: *const T, count: impl Into<u64>) -> Result<&'a [T]> {
    let count = count.into();
    if count == 0 {
        return Ok(&[]);
    }
    required(name, (!first.is_null()).then_some(()))?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(first, count as usize) })
}

/// # Safety
/// `first` is null or points at bytes that end in a zero and outlive `'a`.
pub(crate) unsafe fn text<'a>(name: &str, first: *const c_char) -> Result<&'a CStr> {
    required(name, (!first.is_null()).then_some(()))?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    Ok(unsafe { CStr::from_ptr(first) })
}

pub(crate) fn utf8<'a>(name: &str, text: &'a CStr) -> Result<&'a str> {
    text.to_str().map_err(|_| invalid(format!("{name} is not UTF-8")))
}
