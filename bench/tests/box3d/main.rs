//! backcast's tree against the real Box3D: the files that they exchange, and their answers.

mod answers;
mod files;

use backcast::Aabb;
use backcast_testkit::Rng;

/// A proxy's index, box, category and data.
type Record = (u32, Aabb, u64, u64);

/// Boxes of all sizes, some flat, with a few category bits each.
fn random_proxy(rng: &mut Rng) -> (Aabb, u64, u64) {
    let (corner, scale) = (rng.point(-20.0, 20.0), if rng.chance(0.1) { 10.0 } else { 1.5 });
    let far_corner = corner.map(|start| if rng.chance(0.05) { start } else { start + rng.range(0.0, scale) });
    (Aabb::new(corner, far_corner), rng.bits() & rng.bits(), rng.bits())
}

fn records(tree: &backcast::Tree) -> Vec<Record> {
    tree.iter().map(|proxy| (proxy.id().index(), proxy.bounds(), proxy.category(), proxy.data())).collect()
}
