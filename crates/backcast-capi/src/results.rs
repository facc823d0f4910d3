//! Writing what C gets back.

use crate::arguments::required;
use crate::status::{BackcastStatus, Result, answer, run};
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// Makes a handle that C owns.
pub(crate) fn create<T>(out: Option<&mut MaybeUninit<*mut T>>, make: impl FnOnce() -> Result<T>) -> BackcastStatus {
    create_if_found(out, || make().map(Some))
}

/// Makes a handle that C owns, or stores null and gives `NotFound`.
pub(crate) fn create_if_found<T>(
    out: Option<&mut MaybeUninit<*mut T>>,
    make: impl FnOnce() -> Result<Option<T>>,
) -> BackcastStatus {
    answer(|| {
        let out = required("out", out)?.write(std::ptr::null_mut());
        let Some(made) = make()? else { return Ok(BackcastStatus::NotFound) };
        *out = Box::into_raw(Box::new(made));
        Ok(BackcastStatus::Ok)
    })
}

/// Runs a call that always has one result.
#[inline]
pub(crate) fn give<T>(name: &str, out: Option<&mut MaybeUninit<T>>, get: impl FnOnce() -> Result<T>) -> BackcastStatus {
    run(|| {
        required(name, out)?.write(get()?);
        Ok(())
    })
}

/// Runs a query for one result, and writes that if there is one.
#[inline]
pub(crate) fn give_if_found<T: Into<U>, U>(
    name: &str,
    out: Option<&mut MaybeUninit<U>>,
    find: impl FnOnce() -> Result<Option<T>>,
) -> BackcastStatus {
    answer(|| {
        let out = required(name, out)?;
        Ok(BackcastStatus::found(find()?.map(|found| out.write(found.into())).is_some()))
    })
}

/// # Safety
/// `first` is null or points at room for `capacity` elements, which nothing else uses during `'a`.
#[inline]
pub(crate) unsafe fn buffer<'a, T>(
    name: &str,
    first: *mut T,
    capacity: impl Into<u64>,
) -> Result<&'a mut [MaybeUninit<T>]> {
    let capacity = capacity.into();
    if capacity == 0 {
        return Ok(&mut []);
    }
    required(name, (!first.is_null()).then_some(()))?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts_mut(first.cast(), capacity as usize) })
}

/// The caller's buffer for a list. It keeps as many results as fit, and counts all.
pub(crate) struct List<'a, T> {
    room: &'a mut [MaybeUninit<T>],
    count: &'a mut MaybeUninit<u32>,
    len: usize,
}

impl<'a, T> List<'a, T> {
    /// # Safety
    /// As for [`buffer`].
    pub unsafe fn new(
        name: &str,
        first: *mut T,
        capacity: u32,
        count: Option<&'a mut MaybeUninit<u32>>,
    ) -> Result<Self> {
        // SAFETY: the caller vouches for it.
        Ok(Self { count: required("count", count)?, room: unsafe { buffer(name, first, capacity)? }, len: 0 })
    }

    pub fn push(&mut self, result: T) {
        if let Some(place) = self.room.get_mut(self.len) {
            place.write(result);
        }
        self.len += 1;
    }

    pub fn finish(self) -> BackcastStatus {
        self.count.write(self.len.try_into().unwrap_or(u32::MAX));
        BackcastStatus::fitted(self.len <= self.room.len())
    }

    pub fn fill(mut self, results: impl IntoIterator<Item: Into<T>>) -> BackcastStatus {
        results.into_iter().for_each(|result| self.push(result.into()));
        self.finish()
    }
}

/// Writes as many whole characters as fit, and a zero. `size` gets the bytes that all of it needs, the zero included.
///
/// # Safety
/// `first` is null or points at room for `capacity` bytes.
pub(crate) unsafe fn write_text(
    text: &str,
    first: *mut c_char,
    capacity: u32,
    size: Option<&mut MaybeUninit<u32>>,
) -> Result<BackcastStatus> {
    // SAFETY: the caller vouches for it.
    let room = unsafe { buffer("text", first.cast::<u8>(), capacity)? };
    required("size", size)?.write((text.len() + 1).try_into().unwrap_or(u32::MAX));
    if let Some(most) = room.len().checked_sub(1) {
        let kept = text.floor_char_boundary(most);
        room[..kept].write_copy_of_slice(&text.as_bytes()[..kept]);
        room[kept].write(0);
    }
    Ok(BackcastStatus::fitted(text.len() < room.len()))
}
