//! Both trees answer as brute force does, except that Box3D may now and then lose a hit that only grazes.

use crate::files::{to_ours, to_theirs};
use crate::records;
use backcast::{Aabb, Cast, Mask, Ray, Tree};
use backcast_bench::box3d::{Bits, Box3dTree, Leaf};
use backcast_testkit::Rng;
use glam::{DVec3, Vec3};
use std::ops::ControlFlow;

/// Box3D's casts are not conservative. Above this share of them, its losses would be a fault in the comparison.
const MOST_LOST: f64 = 0.01;

/// The fraction at which `mover` first touches `target`, worked out in `f64`, or infinity.
fn first_touch(mover: Aabb, translation: Vec3, target: Aabb) -> f32 {
    let exact = |corner| Vec3::from(corner).as_dvec3();
    let (low, high) = (exact(target.min()) - exact(mover.max()), exact(target.max()) - exact(mover.min()));
    let (translation, mut entry, mut exit): (DVec3, f64, f64) = (translation.as_dvec3(), 0.0, 1.0);
    for axis in 0..3 {
        if translation[axis] != 0.0 {
            let (a, b) = (low[axis] / translation[axis], high[axis] / translation[axis]);
            (entry, exit) = (entry.max(a.min(b)), exit.min(a.max(b)));
        } else if low[axis] > 0.0 || high[axis] < 0.0 {
            return f32::INFINITY;
        }
    }
    if entry <= exit { entry as f32 } else { f32::INFINITY }
}

fn distance_squared(point: Vec3, target: Aabb) -> f32 {
    point.distance_squared(point.clamp(target.min().into(), target.max().into()))
}

/// One mask, as each library takes it, and the boxes that it lets through.
struct Pair<'a> {
    ours: &'a Tree,
    theirs: &'a Box3dTree,
    mask: Mask,
    bits: Bits,
    boxes: Vec<(u32, Aabb)>,
}

impl Pair<'_> {
    fn least(&self, measure: impl Fn(Aabb) -> f32) -> f32 {
        self.boxes.iter().map(|&(_, bounds)| measure(bounds)).fold(f32::INFINITY, f32::min)
    }

    fn check_overlap(&self, region: Aabb) {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        self.ours.query(region, self.mask, |proxy| {
            ours.push(proxy.id().index());
            ControlFlow::Continue(())
        });
        self.theirs.query(region, self.bits, |leaf| {
            theirs.push(leaf.id as u32);
            true
        });
        ours.sort();
        theirs.sort();
        let touching = self.boxes.iter().filter(|(_, bounds)| bounds.overlaps(region));
        assert_eq!(ours, touching.map(|&(index, _)| index).collect::<Vec<_>>(), "{region:?}");
        assert_eq!(theirs, ours, "{region:?}");
    }

    /// Equally near proxies may be found in either order, so it is the distances that are compared.
    fn check_nearest(&self, point: Vec3) {
        let mut ours = f32::INFINITY;
        self.ours.nearest(point, ours, self.mask, |proxy| {
            ours = ours.min(distance_squared(point, proxy.bounds()));
            ours
        });
        let theirs = self.theirs.nearest(point.into(), self.bits, |leaf| distance_squared(point, leaf.bounds()));
        assert_eq!(ours, self.least(|bounds| distance_squared(point, bounds)), "{point}");
        assert_eq!(theirs, ours, "{point}");
    }

    /// Casts a ray if `mover` is a point. Returns whether Box3D lost the closest hit.
    fn check_cast(&self, mover: Aabb, translation: Vec3) -> bool {
        let (mut ours, mut theirs) = (f32::INFINITY, f32::INFINITY);
        let our_visitor = |proxy: backcast::Proxy| {
            ours = ours.min(first_touch(mover, translation, proxy.bounds()));
            Cast::Clip(ours)
        };
        let their_visitor = |leaf: Leaf| {
            theirs = theirs.min(first_touch(mover, translation, leaf.bounds()));
            theirs
        };
        if mover.min() == mover.max() {
            let ray = Ray::new(mover.min(), translation);
            self.ours.cast_ray(ray, 1.0, self.mask, our_visitor);
            self.theirs.cast_ray(ray, self.bits, their_visitor);
        } else {
            self.ours.cast_box(mover, translation, 1.0, self.mask, our_visitor);
            self.theirs.cast_box(mover, translation.into(), self.bits, their_visitor);
        }
        assert_eq!(ours, self.least(|bounds| first_touch(mover, translation, bounds)), "{mover:?} by {translation}");
        assert!(theirs >= ours, "{mover:?} by {translation}");
        theirs > ours
    }
}

/// Checks that the trees hold the same proxies, and answer `rounds` queries of each kind and mask alike.
pub fn assert_alike(ours: &Tree, theirs: &Box3dTree, rounds: usize) {
    let proxies = records(ours);
    assert_eq!(theirs.proxies(), proxies);
    assert_eq!(theirs.proxy_count(), ours.len());

    let root = ours.root_bounds().unwrap_or_default().padded(1.0);
    let (corner, size) = (Vec3::from(root.min()), Vec3::from(root.max()) - Vec3::from(root.min()));
    let mut rng = Rng::new(7);
    for (mask, bits) in
        [(Mask::any(u64::MAX), Bits::ANY), (Mask::any(5), Bits(5, false)), (Mask::all(3), Bits(3, true))]
    {
        let boxes = proxies.iter().filter(|proxy| mask.matches(proxy.2)).map(|proxy| (proxy.0, proxy.1)).collect();
        let pair = Pair { ours, theirs, mask, bits, boxes };
        let mut lost = 0;
        for _ in 0..rounds {
            let [from, anywhere] = [(); 2].map(|()| corner + size * Vec3::from(rng.point(0.0, 1.0)));
            // Rays between random points miss a sparse scene, so half are aimed at a box.
            let aimed = (!proxies.is_empty() && rng.chance(0.5)).then(|| proxies[rng.below(proxies.len())].1);
            let to = aimed.map_or(anywhere, |bounds| Vec3::from(bounds.min()).midpoint(bounds.max().into()));
            let reach = size * rng.range(0.001, 0.05);
            pair.check_overlap(Aabb::new(to - reach, to + reach));
            pair.check_nearest(from);
            lost += usize::from(pair.check_cast(Aabb::new(from, from), 1.5 * (to - from)));
            lost += usize::from(pair.check_cast(Aabb::new(from - reach, from + reach), to - from));
        }
        assert!(lost as f64 <= MOST_LOST * (2 * rounds) as f64, "Box3D lost {lost} hits");
    }
}

#[test]
#[ignore = "reads ../shared/data/boxes"]
fn real_scenes_are_answered_as_box3d_answers_them() {
    for name in ["bounds01.txt", "bounds02.txt", "bounds03.txt"] {
        let text = backcast_bench::shared_data(&format!("boxes/{name}")).expect("the data is there");
        let boxes = backcast_bench::tree::parse_boxes(&text);
        assert!(boxes.len() > 200, "{name}");
        let (mut ours, mut theirs) = (Tree::new(), Box3dTree::with_capacity(boxes.len()));
        for (&bounds, index) in boxes.iter().zip(0..) {
            ours.insert(bounds, 1 + index % 7, index).unwrap();
            theirs.insert(bounds, 1 + index % 7, index);
        }
        // Indices agree only through a file. So each library's inserted tree meets the other's rebuilt one.
        assert_alike(&to_ours(&theirs, name), &theirs, 100);
        let mut theirs = to_theirs(&ours, name);
        theirs.rebuild(true);
        assert_alike(&ours, &theirs, 100);
    }
}
