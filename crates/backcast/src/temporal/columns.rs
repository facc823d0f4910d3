//! Where the keys of all histories are kept.
//!
//! A ring is a column of a page that it shares with others. Bodies that are sampled together then write neighbouring
//! keys, so a frame is a few runs of memory, and not a cache miss and a page miss for each body.

use super::history::{Arrival, Key};
use crate::math::Pose;
use crate::tree::bvh::heap_bytes;

/// A row of this many keys is about a page of memory.
const MOST_COLUMNS: usize = 128;

/// A new page adds at most one column in this many, which bounds the memory that lies unused.
const COLUMNS_PER_NEW_COLUMN: usize = 8;

/// The room for one ring. The default has none.
#[derive(Clone, Copy, Default)]
pub(super) struct Column {
    page: u32,
    capacity: u32,
    offset: u8,
    stride: u8,
}

impl Column {
    #[inline(always)]
    pub fn capacity(self) -> usize {
        self.capacity as usize
    }

    /// Where in its page the key at a place of the ring is.
    #[inline(always)]
    pub fn index(self, place: usize) -> usize {
        place * usize::from(self.stride) + usize::from(self.offset)
    }
}

/// The columns of one capacity.
#[derive(Clone, Default)]
struct Class {
    capacity: usize,
    columns: usize,
    free: Vec<Column>,
}

#[derive(Clone)]
pub(super) struct Columns {
    /// Page 0 is empty, and so is a free page.
    pages: Vec<Box<[Key]>>,
    free_pages: Vec<u32>,
    classes: Vec<Class>,
}

impl Columns {
    pub fn new() -> Self {
        Self { pages: vec![Box::default()], free_pages: Vec::new(), classes: Vec::new() }
    }

    pub fn byte_count(&self) -> usize {
        let keys: usize = self.pages.iter().map(|page| size_of_val(&**page)).sum();
        let free: usize = self.classes.iter().map(|class| heap_bytes(&class.free)).sum();
        keys + free + heap_bytes(&self.pages) + heap_bytes(&self.free_pages) + heap_bytes(&self.classes)
    }

    #[inline(always)]
    pub fn page(&self, column: Column) -> &[Key] {
        &self.pages[column.page as usize]
    }

    #[inline(always)]
    pub fn page_mut(&mut self, column: Column) -> &mut [Key] {
        &mut self.pages[column.page as usize]
    }

    pub fn take(&mut self, capacity: usize) -> Column {
        let class = self.class(capacity);
        if let Some(column) = self.classes[class].free.pop() {
            return column;
        }
        let class = &mut self.classes[class];
        let stride = (class.columns / COLUMNS_PER_NEW_COLUMN).clamp(1, MOST_COLUMNS);
        let page = self.free_pages.pop().unwrap_or_else(|| {
            self.pages.push(Box::default());
            self.pages.len() as u32 - 1
        });
        let blank = Key { time: 0.0, root: Pose::IDENTITY, arrival: Arrival::Jump };
        self.pages[page as usize] = vec![blank; capacity * stride].into();
        class.columns += stride;
        class.free.reserve(class.columns);
        let column =
            |offset: usize| Column { page, capacity: capacity as u32, offset: offset as u8, stride: stride as u8 };
        class.free.extend((1..stride).rev().map(column));
        column(0)
    }

    /// Keeps a column for reuse. If its ring outgrew it and no other of its size is in use, their pages are freed.
    pub fn give_back(&mut self, column: Column, outgrown: bool) {
        if column.capacity == 0 {
            return;
        }
        let index = self.class(column.capacity());
        let class = &mut self.classes[index];
        class.free.push(column);
        if outgrown && class.free.len() == class.columns {
            for column in self.classes.swap_remove(index).free.into_iter().filter(|column| column.offset == 0) {
                self.pages[column.page as usize] = Box::default();
                self.free_pages.push(column.page);
            }
        }
    }

    fn class(&mut self, capacity: usize) -> usize {
        self.classes.iter().position(|class| class.capacity == capacity).unwrap_or_else(|| {
            self.classes.push(Class { capacity, ..Class::default() });
            self.classes.len() - 1
        })
    }
}
