//! Convex queries allocate nothing.

use crate::{for_every_pair, require};
use backcast::{Ray, narrow};
use backcast_testkit::shapes::Case;
use std::hint::black_box;

#[test]
fn convex_queries_and_margins_allocate_nothing() {
    for_every_pair(1, |Case { a, b, start, translation }| {
        let (shape_a, shape_b) = (a.model.shape(), b.model.shape());
        let counts = allocation_counter::measure(|| {
            black_box(narrow::cast_ray(Ray::new(start.pose.position(), *translation), &shape_b, b.pose));
            black_box(narrow::cast_shape(&shape_a, start.pose, *translation, &shape_b, b.pose));
            black_box(narrow::intersects(&shape_a, a.pose, &shape_b, b.pose));
            black_box(narrow::distance(&shape_a, a.pose, &shape_b, b.pose));
            black_box(narrow::contact(&shape_a, a.pose, &shape_b, b.pose));
            black_box(narrow::mpr(&shape_a, a.pose, &shape_b, b.pose));
            black_box(shape_a.with_margin(0.5).unwrap().swept_aabb(start.pose, a.pose));
        });
        require(counts.count_total == 0, "nothing is allocated")
    });
}
