//! A list in copy-on-write pages.

use super::{ByteCounter, fit, heap_bytes};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// Clones share every page of `N` items, and a write copies only the page that it touches.
#[derive(Clone, Debug)]
pub(crate) struct Pages<T, const N: usize> {
    /// Beyond `len`, the last page holds default values.
    pages: Vec<Arc<[T; N]>>,
    len: usize,
}

impl<T, const N: usize> Default for Pages<T, N> {
    fn default() -> Self {
        Self { pages: Vec::new(), len: 0 }
    }
}

impl<T: Clone + Default, const N: usize> Pages<T, N> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn as_slice(&self) -> PageSlice<'_, T, N> {
        PageSlice(&self.pages)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.pages.iter().flat_map(|page| page.iter()).take(self.len)
    }

    pub fn push(&mut self, item: T) {
        let index = self.len;
        if index.is_multiple_of(N) {
            self.pages.push(Arc::new(std::array::from_fn(|_| T::default())));
        }
        self.len += 1;
        self[index] = item;
    }

    pub fn truncate(&mut self, len: usize) {
        let kept = len.div_ceil(N);
        (len..self.len.min(kept * N)).for_each(|index| self[index] = T::default());
        self.pages.truncate(kept);
        fit(&mut self.pages, kept);
        self.len = self.len.min(len);
    }

    /// Where an item lies, for a prefetch. Any index gives some address, without a branch.
    #[inline(always)]
    pub fn address(&self, index: usize) -> *const T {
        let page = self.pages.get((index / N).min(self.pages.len().wrapping_sub(1)));
        page.map_or(std::ptr::null(), |page| page.as_ptr().wrapping_add(index % N))
    }

    /// Counts the pages, and has `count_item` count what their items point to.
    pub fn count_bytes(&self, counter: &mut ByteCounter, count_item: impl Fn(&T, &mut ByteCounter)) {
        counter.bytes += heap_bytes(&self.pages);
        for page in &self.pages {
            counter.claim(page).into_iter().flatten().for_each(|item| count_item(item, counter));
        }
    }
}

/// The items of [`Pages`], which a loop can hold in registers.
pub(crate) struct PageSlice<'a, T, const N: usize>(&'a [Arc<[T; N]>]);

impl<T, const N: usize> Clone for PageSlice<'_, T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for PageSlice<'_, T, N> {}

impl<'a, T, const N: usize> PageSlice<'a, T, N> {
    #[inline(always)]
    pub fn at(self, index: usize) -> &'a T {
        &self.0[index / N][index % N]
    }
}

impl<T, const N: usize> Index<usize> for Pages<T, N> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        PageSlice(&self.pages).at(index)
    }
}

impl<T: Clone, const N: usize> IndexMut<usize> for Pages<T, N> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut Arc::make_mut(&mut self.pages[index / N])[index % N]
    }
}
