//! The limit on memory. A few rows can make a tracker hold gigabytes, so what counts is what the allocator has given out.

use super::limits::MEMORY_BYTES;
use anyhow::{Result, ensure};
use cap::Cap;
use std::alloc::System;

/// It only counts. An allocation that it refused would abort the program, so the callers ask first.
#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

pub fn held() -> usize {
    ALLOCATOR.allocated()
}

/// Refuses to go on unless `growth` more bytes fit. `advice` says how to need fewer.
pub fn check_room(growth: usize, advice: &str) -> Result<()> {
    let limit = MEMORY_BYTES >> 20;
    ensure!(held().saturating_add(growth) <= MEMORY_BYTES, "this would pass the memory limit of {limit} MiB; {advice}");
    Ok(())
}

/// Appends to a list that can be long. It grows by an eighth, where doubling could pass the limit for nothing.
pub fn push<T>(list: &mut Vec<T>, item: T, advice: &str) -> Result<()> {
    if list.len() == list.capacity() {
        let more = list.len() / 8 + 64;
        check_room(more * size_of::<T>(), advice)?;
        list.reserve_exact(more);
    }
    list.push(item);
    Ok(())
}
