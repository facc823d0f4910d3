//! Casting many rays at once, on the [engine](crate::traversal)'s batch loop.

use super::bvh::BatchedRay;
use super::{Cast, Mask, Proxy, Stats, Tree};
use crate::math::{Aabb, Ray};
use crate::simd::{SlabTest, dispatch};
use crate::traversal::{BATCH_SIZE, Stack, traverse_batch};
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};

type Stacks = Box<[Stack; BATCH_SIZE]>;

thread_local! {
    /// They are too large for a fiber's call stack, and are taken out while in use, so a visitor may cast a batch too.
    static STACKS: Cell<Option<Stacks>> = const { Cell::new(None) };
}

impl Tree {
    /// [`cast_ray`](Self::cast_ray) from fraction 0 to 1 for many rays, which is faster than a call for each.
    ///
    /// The visitor also gets the ray's place among the rays, and its answer holds for that ray alone. Visits for
    /// different rays are interleaved. A thread's first call allocates 140 KB, which it keeps for the next.
    ///
    /// ```
    /// use backcast::{Aabb, Cast, Mask, Ray, Tree};
    ///
    /// let tree = Tree::build([(Aabb::new([0.0, 0.0, 5.0], [1.0, 1.0, 6.0]), 1, 42)])?;
    /// let rays = [0.5, 2.0].map(|x| Ray::new([x, 0.5, 0.0], [0.0, 0.0, 10.0]));
    /// let mut is_blocked = [false; 2];
    /// tree.cast_ray_many(rays, Mask::EVERYTHING, |ray, _| {
    ///     is_blocked[ray] = true;
    ///     Cast::Stop
    /// });
    /// assert_eq!(is_blocked, [true, false]);
    /// # Ok::<(), backcast::Error>(())
    /// ```
    #[inline]
    pub fn cast_ray_many<'a>(
        &'a self,
        rays: impl IntoIterator<Item = Ray>,
        mask: Mask,
        visit: impl FnMut(usize, Proxy<'a>) -> Cast,
    ) -> Stats {
        let (mut stacks, mut stats, visit) = (take_stacks(), Stats::default(), &RefCell::new(visit));
        let first = self.bvh.first_step();
        let mut rays = rays.into_iter().enumerate().filter_map(|(index, ray)| {
            let start = Aabb { min: ray.origin, max: ray.origin }.finite_part()?;
            ray.translation.is_finite().then_some((index, start, ray.translation))
        });
        dispatch!(simd => {
            let mut batch = SmallVec::<[_; BATCH_SIZE]>::new();
            loop {
                batch.clear();
                for (index, start, translation) in rays.by_ref().take(BATCH_SIZE) {
                    batch.push(BatchedRay::new(
                        &self.bvh,
                        SlabTest::new(simd, start, translation),
                        mask,
                        #[inline(always)]
                        move |leaf| visit.borrow_mut()(index, Proxy { tree: self, leaf }),
                    ));
                }
                traverse_batch::<_, true, _>(simd, &(), &mut batch, &mut stacks, |_, stack| {
                    stack.limit = 1.0;
                    first
                });
                for query in &batch {
                    stats.node_visits += query.stats.node_visits;
                    stats.leaf_visits += query.stats.leaf_visits;
                }
                if batch.len() < BATCH_SIZE {
                    break;
                }
            }
        });
        put_back(stacks);
        stats
    }
}

/// These two are calls apart so that each finds the thread-local anew, as a fiber may have moved to another thread.
#[inline(never)]
fn take_stacks() -> Stacks {
    let new = || vec![Stack::default(); BATCH_SIZE].try_into().unwrap_or_else(|_| unreachable!("the length is right"));
    STACKS.try_with(Cell::take).ok().flatten().unwrap_or_else(new)
}

#[inline(never)]
fn put_back(stacks: Stacks) {
    let _ = STACKS.try_with(|kept| kept.set(Some(stacks)));
}
