//! A shape as a query with a mask sees it.

use crate::shape::Shape;
use crate::tree::Mask;
use std::ops::Deref;

/// A shape without those triangles whose own categories a mask refuses. Only a [`Shape::mesh_with`] has any.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub shape: &'a Shape,
    pub mask: Mask,
}

impl<'a> From<&'a Shape> for Target<'a> {
    #[inline(always)]
    fn from(shape: &'a Shape) -> Self {
        Self { shape, mask: Mask::EVERYTHING }
    }
}

impl Deref for Target<'_> {
    type Target = Shape;

    #[inline(always)]
    fn deref(&self) -> &Shape {
        self.shape
    }
}
