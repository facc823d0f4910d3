//! Checking what C passes in, and writing what it gets back.

use crate::status::{BackcastStatus, Failure, Result, run};
use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::{self, BufWriter};
use std::mem::MaybeUninit;
use std::path::Path;

/// Refuses a null pointer.
#[inline]
pub(crate) fn required<T>(name: &str, pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(|| Failure(BackcastStatus::NullPointer, format!("{name} is null")))
}

#[cold]
pub(crate) fn invalid(message: impl Into<String>) -> Failure {
    Failure(BackcastStatus::InvalidArgument, message.into())
}

/// Refuses unknown bits, so that a later release can give them a meaning.
#[inline]
pub(crate) fn check_flags(flags: u32, known: u32) -> Result {
    if flags & !known == 0 { Ok(()) } else { Err(invalid(format!("unknown flags {:#x}", flags & !known))) }
}

/// # Safety
/// `first` is null or points at `count` elements that outlive `'a`.
#[inline]
pub(crate) unsafe fn array<'a, T>(name: &str, first: *const T, count: u32) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    required(name, (!first.is_null()).then_some(()))?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(first, count as usize) })
}

/// # Safety
/// `first` is null or points at room for `capacity` elements, which nothing else uses during `'a`.
#[inline]
pub(crate) unsafe fn buffer<'a, T>(name: &str, first: *mut T, capacity: u32) -> Result<&'a mut [MaybeUninit<T>]> {
    if capacity == 0 {
        return Ok(&mut []);
    }
    required(name, (!first.is_null()).then_some(()))?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts_mut(first.cast(), capacity as usize) })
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

/// Opens a file, and names it in any error. A path is any bytes on Unix, and UTF-8 elsewhere.
pub(crate) fn open(path: &CStr, how: fn(&Path) -> io::Result<File>) -> Result<File> {
    #[cfg(unix)]
    let path = Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path.to_bytes()));
    #[cfg(not(unix))]
    let path = Path::new(utf8("the path", path)?);
    how(path).map_err(|error| Failure(BackcastStatus::Io, format!("cannot open {}: {error}", path.display())))
}

pub(crate) fn save(path: &CStr, write: impl FnOnce(&mut BufWriter<File>) -> backcast::Result<()>) -> Result {
    let mut writer = BufWriter::new(open(path, |path| File::create(path))?);
    write(&mut writer)?;
    Ok(io::Write::flush(&mut writer).map_err(backcast::Error::from)?)
}

/// Makes a handle that C owns.
pub(crate) fn create<T>(out: Option<&mut MaybeUninit<*mut T>>, make: impl FnOnce() -> Result<T>) -> BackcastStatus {
    run(|| {
        let out = required("out", out)?.write(std::ptr::null_mut());
        *out = Box::into_raw(Box::new(make()?));
        Ok(())
    })
}

/// Writes the result of a query for one, if there is one.
#[inline]
pub(crate) fn write_one<T>(out: &mut MaybeUninit<T>, found: Option<T>) -> BackcastStatus {
    found.map_or(BackcastStatus::NotFound, |found| {
        out.write(found);
        BackcastStatus::Ok
    })
}

/// Writes as many results as fit, and the number of all.
pub(crate) fn write_many<T: Copy, U: From<T>>(
    found: &[T],
    out: &mut [MaybeUninit<U>],
    count: &mut MaybeUninit<u32>,
) -> BackcastStatus {
    for (place, &result) in out.iter_mut().zip(found) {
        place.write(result.into());
    }
    count.write(found.len().try_into().unwrap_or(u32::MAX));
    if found.len() > out.len() { BackcastStatus::Truncated } else { BackcastStatus::Ok }
}
