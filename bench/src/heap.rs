//! Counts the bytes that a structure holds on the heap, for libraries that cannot report all of theirs.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// The bytes allocated less those freed, while a count runs. Timed code pays only for seeing that none does.
    static BALANCE: Cell<Option<isize>> = const { Cell::new(None) };
}

/// Returns what `build` makes, and the bytes that this thread allocated for it and still holds.
pub(crate) fn count_bytes<T>(build: impl FnOnce() -> T) -> (T, usize) {
    BALANCE.set(Some(0));
    let built = build();
    (built, BALANCE.take().expect("counts do not nest") as usize)
}

#[inline]
fn add(bytes: isize) {
    if let Some(balance) = BALANCE.get() {
        BALANCE.set(Some(balance + bytes));
    }
}

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: every call goes to the system's allocator unchanged, and counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        add(layout.size() as isize);
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        add(layout.size() as isize);
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        add(new_size as isize - layout.size() as isize);
        // SAFETY: the block came from `System`, with this layout.
        unsafe { System.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        add(-(layout.size() as isize));
        // SAFETY: the block came from `System`, with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}
