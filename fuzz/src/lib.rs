//! What the fuzz targets share: a way past the checksum, and checks on a tree that has loaded.

use backcast::{Aabb, Cast, Mask, Ray, Rebuild, Tree};
use std::ops::ControlFlow;

/// The magic, the version and the payload's length.
const HEADER_BYTES: usize = 20;
const CHECKSUM_BYTES: usize = 4;
/// Parts the files of a trace within one input.
pub const FILE_SEPARATOR: u8 = 0x1c;
/// The order in which they stand there.
pub const TRACE_FILES: [&str; 5] = ["shapes.csv", "poses.csv", "shots.csv", "events.csv", "level.obj"];

/// The input with a right header and checksum in place of its own, so that a mutation reaches the parser.
pub fn reframed(magic: &[u8; 8], input: &[u8]) -> Vec<u8> {
    let payload = input.get(HEADER_BYTES..input.len().saturating_sub(CHECKSUM_BYTES)).unwrap_or_default();
    let mut file = [magic, &1u32.to_le_bytes()[..], &(payload.len() as u64).to_le_bytes(), payload].concat();
    file.extend(crc32fast::hash(&file).to_le_bytes());
    file
}

/// A tree that loads is valid, answers as a list of its boxes does, saves again, and can be changed.
pub fn exercise(mut tree: Tree) {
    tree.validate().unwrap();
    let proxies: Vec<_> = tree.iter().map(|proxy| (proxy.id(), proxy.bounds())).collect();
    assert_eq!(proxies.len(), tree.len());
    for &(_, bounds) in proxies.iter().take(4) {
        let found = tree.query(bounds, Mask::EVERYTHING, |_| ControlFlow::Continue(())).leaf_visits;
        assert_eq!(found, proxies.iter().filter(|(_, other)| other.overlaps(bounds)).count());
        let cast = tree.cast_ray(Ray::new(bounds.min(), [1.0, -2.0, 0.0]), 1.0, Mask::EVERYTHING, |_| Cast::Continue);
        assert!(cast.leaf_visits > 0, "a ray from a box's corner touches it");
        tree.nearest(bounds.max(), f32::INFINITY, Mask::any(1), |_| 1.0);
    }
    tree.pairs(Mask::EVERYTHING, |_, _| ControlFlow::Continue(()));

    let mut saved = Vec::new();
    tree.save(&mut saved).unwrap();
    let again = Tree::load(&saved[..]).unwrap();
    assert!(again.iter().map(|proxy| (proxy.id(), proxy.bounds())).eq(proxies.iter().copied()));

    for (index, &(id, bounds)) in proxies.iter().enumerate().take(24) {
        match index % 3 {
            0 => _ = tree.remove(id).unwrap(),
            1 => tree.set_bounds(id, proxies[index / 2].1).unwrap(),
            _ => _ = tree.insert(bounds, 1, 0).unwrap(),
        }
    }
    tree.insert(Aabb::new([0.0; 3], [1.0; 3]), 1, 0).unwrap();
    tree.validate().unwrap();
    for rebuild in [Rebuild::Changed, Rebuild::Full] {
        tree.rebuild(rebuild);
        tree.validate().unwrap();
    }
}
