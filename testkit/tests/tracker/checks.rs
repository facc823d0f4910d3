//! Every query on a rig's trackers, compared with brute force.

use crate::rig::Rig;
use backcast::{Aabb, Cast, Hit, Hits, Mask, Pose, Ray, Rewind, Sample};
use backcast_testkit::{BruteFilter, BruteHit, BruteNearest, View, World, add_scaled, cube, everywhere};
use std::collections::BTreeSet;

/// Tells whether the stories reach what they are meant to.
#[derive(Debug, Default)]
pub struct Coverage {
    pub rays: usize,
    pub hits: usize,
    pub ties: usize,
    pub dead_hits: usize,
}

/// Asks every kind of query of a random view, with a random filter.
pub fn check_queries(rig: &mut Rig, rays: usize, coverage: &mut Coverage) {
    let (view, filter) = (rig.story.view(), rig.story.filter());
    let world = rig.story.brute.world(&view);
    check_read_back(rig, &view, &world);
    let world = world.filtered(&filter);
    let scene = Scene { view, filter, world };
    for _ in 0..rays {
        let ray = rig.story.ray(&scene.world);
        scene.check_ray(rig, ray, coverage);
    }
    scene.check_shapes(rig);
    scene.check_candidates(rig);
}

/// `ids`, `pose` and `part` give the world of a view, and nothing else.
fn check_read_back(rig: &Rig, view: &View, world: &World) {
    let brute = &rig.story.brute;
    rig.each(|tracker| {
        let rewind = view.rewind(tracker);
        let mut ids = Vec::from_iter(rewind.ids());
        ids.sort_unstable();
        assert!(ids.iter().eq(&BTreeSet::from_iter(world.0.iter().map(|part| part.id))), "{view:?}");
        for id in brute.ids().into_iter().chain([1]) {
            assert_eq!(rewind.pose(id), world.0.iter().find(|part| part.id == id).map(|part| part.root), "{view:?}");
            for number in 0..=brute.part_count(id).unwrap_or(0) as u32 {
                let found = rewind.part(id, number);
                let found = found.map(|(part, pose)| (pose, part.get_category(), part.get_shape().aabb(pose)));
                let right = world.find(id, number).filter(|part| part.enabled);
                assert_eq!(found, right.map(|part| (part.pose, part.category, part.shape.aabb(part.pose))), "{view:?}");
            }
        }
    });
}

/// Casts a short ray at the first part of each body, which finds it only if the body's bounds hold it.
pub fn check_first_parts(rig: &Rig, view: View, coverage: &mut Coverage) {
    let world = rig.story.brute.world(&view).filtered(&BruteFilter::ALL);
    let scene = Scene { view, filter: BruteFilter::ALL, world };
    for part in scene.world.0.iter().filter(|part| part.part == 0) {
        scene.check_ray(rig, Ray::new(part.pose.position(), [0.0, 0.1, 0.0]), coverage);
    }
}

pub fn check_records(rig: &mut Rig) {
    let (id, drift) = (rig.story.rng.bits() as usize, rig.story.rng.pick(&[0.0, 0.0, 0.0, -0.7, 0.7, -9.0]));
    let (time, part) = (rig.story.time() + drift * rig.story.window, rig.story.rng.below(4));
    let (brute, plain) = (&rig.story.brute, |sample: Option<Sample>| sample.map(|s| (s.pose, s.in_range)));
    let ids = brute.ids();
    rig.each(|tracker| {
        tracker.validate().unwrap();
        assert_eq!(tracker.now(), brute.span().map(|span| span.1));
        assert_eq!(tracker.oldest(), brute.span().map(|span| span.0));
        assert!(tracker.ids().collect::<BTreeSet<_>>().iter().eq(&ids) && tracker.len() == ids.len());
        for &id in ids.iter().cycle().skip(id % 200).take(4) {
            assert_eq!(plain(tracker.pose_at(id, time)), brute.pose_at(id, None, time), "{id} at {time}");
            let right = brute.pose_at(id, Some(part), time);
            assert_eq!(plain(tracker.part_pose_at(id, part as u32, time)), right, "{id}, part {part}, at {time}");
        }
    });
}

/// `tree()` and `Rewind::bounds` hold each part's farthest points, and the tree has its category.
pub fn check_bounds(rig: &mut Rig) {
    const AXES: [[f32; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let view = View::at(rig.story.time());
    let world = rig.story.brute.world(&view).filtered(&BruteFilter::ALL);
    let skip = rig.story.rng.below(world.0.len().max(1));
    for part in world.0.iter().skip(skip).step_by(3).take(4) {
        let extremes = AXES.iter().flat_map(|axis| [*axis, axis.map(|c| -c)]).map(|way| cube(part.extreme(way), 0.0));
        let extent = extremes.reduce(|a, b| a.union(b)).unwrap();
        rig.each(|tracker| {
            let proxies: Vec<_> = tracker.tree().iter().filter(|proxy| proxy.data() == part.id).collect();
            assert!(proxies.len() == 1 && Mask::all(part.category).matches(proxies[0].category()), "{part:?}");
            for bounds in [proxies[0].bounds(), view.rewind(tracker).bounds(part.id).unwrap()] {
                assert!(bounds.contains(extent), "{bounds:?} lacks {extent:?} of {part:?} at {}", view.time);
            }
        });
    }
    rig.each(|tracker| {
        tracker.tree().validate().unwrap();
        assert!(tracker.tree().iter().all(|proxy| tracker.contains(proxy.data())));
    });
}

/// A view, a filter and the parts that they leave.
struct Scene {
    view: View,
    filter: BruteFilter,
    world: World,
}

impl Scene {
    fn each(&self, rig: &Rig, mut check: impl FnMut(&Rewind<'_>, &backcast::Filter<'_>)) {
        rig.each(|tracker| check(&self.view.rewind(tracker), &self.filter.filter()));
    }

    /// The closest hit, all hits, and the first hit of each body.
    fn check_hits(&self, right: &[BruteHit], ray: Ray, closest: Option<Hit>, all: impl Fn(Hits, &mut Vec<Hit>)) {
        let context = || format!("{ray:?} in {:?} with {:?}", self.view, self.filter);
        let normal = closest.and_then(|hit| hit.normal);
        let first = right.first().map(|&own| self.world.across_seams(own, normal, ray.translation()));
        assert_eq!(closest.map(BruteHit::from), first, "{}", context());
        let length = ray.translation().iter().map(|c| c * c).sum::<f32>().sqrt();
        let mut hits = Vec::from_iter(closest);
        for (which, keeps_repeats) in [(Hits::EveryPart, true), (Hits::OnePerBody, false)] {
            all(which, &mut hits);
            let mut seen = BTreeSet::new();
            let right: Vec<_> = right.iter().copied().filter(|hit| seen.insert(hit.id) || keeps_repeats).collect();
            assert_eq!(hits.iter().map(|&hit| hit.into()).collect::<Vec<BruteHit>>(), right, "{}", context());
            assert!(hits.iter().all(|hit| (hit.distance - hit.fraction * length).abs() <= 1e-6 * hit.distance));
        }
    }

    /// The twin's hits, and those on parts that a ray would miss alone. It may hit such a part only in a crack, which is
    /// within rounding of that part and of another.
    fn hits_with_cracks(&self, rig: &Rig, ray: Ray) -> Vec<BruteHit> {
        let (mut right, mut found) = (self.world.cast_ray(ray), Vec::new());
        self.view.rewind(rig.first()).cast_ray_all(ray, &self.filter.filter(), Hits::EveryPart, &mut found);
        found.retain(|hit| right.iter().all(|own| (own.id, own.part) != (hit.id, hit.part)));
        for hit in found {
            let rounding = 8.0 * f32::EPSILON * hit.point.iter().map(|c| c.abs()).fold(0.0, f32::max);
            let ball = backcast::Shape::sphere(rounding).unwrap();
            let near =
                Vec::from_iter(self.world.overlap(&ball, Pose::from_position(hit.point)).map(|p| (p.id, p.part)));
            assert!(near.len() > 1 && near.contains(&(hit.id, hit.part)), "{hit:?} is in no crack");
            let place =
                right.partition_point(|own| (own.fraction, own.id, own.part) < (hit.fraction, hit.id, hit.part));
            right.insert(place, hit.into());
        }
        right
    }

    fn check_ray(&self, rig: &Rig, ray: Ray, coverage: &mut Coverage) {
        let right = self.hits_with_cracks(rig, ray);
        self.each(rig, |rewind, filter| {
            let all = |which, hits: &mut _| rewind.cast_ray_all(ray, filter, which, hits);
            self.check_hits(&right, ray, rewind.cast_ray(ray, filter), all);
            assert_eq!(rewind.cast_ray_any(ray, filter), !right.is_empty());
        });
        coverage.rays += 1;
        coverage.hits += usize::from(!right.is_empty());
        coverage.ties += usize::from(right.len() > 1 && right[0].fraction == right[1].fraction);
        coverage.dead_hits += usize::from(right.first().is_some_and(|hit| hit.despawned));
    }

    fn check_shapes(&self, rig: &mut Rig) {
        let story = &mut rig.story;
        let (ray, shape) = (story.ray(&self.world), story.rng.pick(&story.shapes));
        let (from, way) = (Pose::new(ray.origin(), story.rng.rotation()), ray.translation());
        let spot = add_scaled(ray.point_at(story.rng.pick(&[0.0, 0.5, 1.0])), 0.5, story.rng.direction());
        let place = Pose::new(spot, story.rng.rotation());

        let hits = self.world.cast_shape(&shape, from, way);
        let touched: Vec<_> = self.world.overlap(&shape, place).map(|p| (p.id, p.part, p.pose, p.despawned)).collect();
        let nearest = self.world.nearest(spot, f32::INFINITY);
        let reach = nearest.map_or(1.0, |nearest| nearest.distance);
        self.each(rig, |rewind, filter| {
            let all = |which, hits: &mut _| rewind.cast_shape_all(&shape, from, way, filter, which, hits);
            self.check_hits(&hits, ray, rewind.cast_shape(&shape, from, way, filter), all);

            let mut overlaps = Vec::new();
            rewind.overlap(&shape, place, filter, &mut overlaps);
            assert_eq!(overlaps.iter().map(|o| (o.id, o.part, o.pose, o.despawned)).collect::<Vec<_>>(), touched);

            for (limit, right) in [(f32::INFINITY, nearest), (reach, nearest), (reach.next_down(), None)] {
                assert_eq!(rewind.nearest(spot, limit, filter).map(BruteNearest::from), right, "{spot:?}, {limit}");
            }
        });
    }

    fn check_candidates(&self, rig: &mut Rig) {
        let ray = rig.story.ray(&self.world);
        let hits = self.world.cast_ray(ray);
        self.each(rig, |rewind, filter| {
            let offers = |aabb: Aabb, way: [f32; 3], answer: Cast| {
                let mut offered = BTreeSet::new();
                rewind.candidates(aabb, way, filter, |seen| {
                    let part = self.world.find(seen.id, seen.part).expect("a candidate is present and accepted");
                    assert_eq!((seen.pose, seen.category, seen.despawned), (part.pose, part.category, part.despawned));
                    assert_eq!(seen.shape.aabb(part.pose), part.shape.aabb(part.pose));
                    assert!(offered.insert((seen.id, seen.part)), "a part was offered twice");
                    answer
                });
                offered
            };
            assert_eq!(offers(everywhere(), [0.0; 3], Cast::Continue).len(), self.world.0.len());
            assert_eq!(offers(everywhere(), [0.0; 3], Cast::Stop).len(), self.world.0.len().min(1));
            for (answer, end) in [(Cast::Continue, 1.0), (Cast::Clip(0.5), 0.5)] {
                let offered = offers(cube(ray.origin(), 0.0), ray.translation(), answer);
                assert!(hits.iter().all(|hit| hit.fraction > end || offered.contains(&(hit.id, hit.part))), "{ray:?}");
            }
        });
    }
}
