//! Where a hierarchy keeps its lists: each in one block, or in pages that clones share.

use crate::memory::Pages;
use crate::traversal::{Kind, kind};
use std::fmt::Debug;
use std::ops::IndexMut;

pub(crate) trait Storage {
    /// The kind of its nodes' links. That of its leaves is the next.
    const NODE: Kind;

    /// If it has pages, each holds `PAGE` items.
    type List<T: Item, const PAGE: usize>: List<T>;
}

#[derive(Clone, Debug)]
pub(crate) struct Contiguous;

impl Storage for Contiguous {
    const NODE: Kind = kind::BODY_NODE;
    type List<T: Item, const PAGE: usize> = Vec<T>;
}

#[derive(Clone, Debug)]
pub(crate) struct Paged;

impl Storage for Paged {
    const NODE: Kind = kind::LEVEL_NODE;
    type List<T: Item, const PAGE: usize> = Pages<T, PAGE>;
}

pub(crate) trait Item: Copy + Default + Debug {}

impl<T: Copy + Default + Debug> Item for T {}

/// What a hierarchy needs of a `Vec`.
pub(crate) trait List<T>: Default + Debug + IndexMut<usize, Output = T> {
    fn len(&self) -> usize;

    fn push(&mut self, item: T);

    fn truncate(&mut self, len: usize);

    /// For a prefetch, so the index may be any.
    fn address(&self, index: usize) -> *const T;

    /// Reuses this one's memory.
    fn copy_from(&mut self, source: &Self);
}

impl<T: Item> List<T> for Vec<T> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn push(&mut self, item: T) {
        self.push(item);
    }

    fn truncate(&mut self, len: usize) {
        self.truncate(len);
    }

    #[inline(always)]
    fn address(&self, index: usize) -> *const T {
        self.as_ptr().wrapping_add(index)
    }

    /// It matches the source's spare room, so that a copy grows no sooner than the source would.
    fn copy_from(&mut self, source: &Self) {
        self.clear();
        self.reserve_exact(source.capacity());
        self.extend_from_slice(source);
    }
}

impl<T: Item, const PAGE: usize> List<T> for Pages<T, PAGE> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.len()
    }

    fn push(&mut self, item: T) {
        self.push(item);
    }

    fn truncate(&mut self, len: usize) {
        self.truncate(len);
    }

    #[inline(always)]
    fn address(&self, index: usize) -> *const T {
        self.address(index)
    }

    fn copy_from(&mut self, source: &Self) {
        self.clone_from(source);
    }
}
