//! The `narrow` suite: exact shape queries against parry's.
//!
//! backcast has one `Shape` type and finds out each shape's kind at run time. parry enters twice, and its faster way
//! counts: through its dispatcher, which does the same, and by calling the routine for the two concrete types.
//! Rays, casts and contacts produce their normals and points on both sides. parry's `distance` has no points to give.

mod scenes;

use crate::runner::{Race, Runner};
use backcast::{Pose, Ray, Shape, narrow};
use backcast_testkit::{Rng, shapes::parse_obj};
use parry3d::math::{Pose as ParryPose, Vector};
use parry3d::query::{self, RayCast, ShapeCastOptions, details};
use parry3d::shape::{Ball, Capsule, ConvexPolyhedron, Cuboid, Cylinder, Shape as ParryShape, TriMesh};
use scenes::{Case, Kind, Shapes};
use std::hint::black_box;

/// Too many for a branch predictor to learn, and few enough to stay in the cache.
const CASES: usize = 8192;
const SMALL_CASES: usize = 64;

/// Runs the suite.
pub fn run(runner: &mut Runner) {
    rays::<Ball>(runner);
    rays::<Capsule>(runner);
    rays::<Cuboid>(runner);
    rays::<Cylinder>(runner);
    rays::<ConvexPolyhedron>(runner);
    rays_at_mixed_hitboxes(runner);
    mesh_rays(runner);

    pairs::<Ball, Ball>(runner);
    pairs::<Ball, Cuboid>(runner);
    pairs::<Capsule, Capsule>(runner);
    pairs::<Capsule, Cuboid>(runner);
    pairs::<Cuboid, Cuboid>(runner);
    pairs::<Cylinder, Cuboid>(runner);
    pairs::<Cylinder, Cylinder>(runner);
    pairs::<Capsule, ConvexPolyhedron>(runner);
    pairs::<ConvexPolyhedron, ConvexPolyhedron>(runner);
}

/// Enters a contender whose checksum is the sum of its answers.
fn enter<'a, T>(race: &mut Race<'a>, name: &str, items: &'a [T], answer: impl Fn(&T) -> f32 + 'a) {
    race.enter(name, || move |watch| watch.time(|| items.iter().map(|item| f64::from(answer(item))).sum()));
}

/// A hit counts 1 and its fraction or depth. All of it must be worked out.
#[inline(always)]
fn score<T>(hit: Option<T>, length: impl Fn(&T) -> f32) -> f32 {
    hit.map_or(0.0, |hit| 1.0 + length(black_box(&hit)))
}

fn both_cases(runner: &Runner, a: &[Shape], b: &[Shape], is_moving: bool) -> (Vec<Case<Pose>>, Vec<Case<ParryPose>>) {
    let ours = scenes::cases(&mut Rng::new(2), runner.size(CASES, SMALL_CASES), a, b, is_moving);
    let theirs = ours.iter().map(Case::for_parry).collect();
    (ours, theirs)
}

fn rays<K: Kind>(runner: &mut Runner) {
    let shapes = Shapes::<K>::new(&mut Rng::new(1));
    race_rays(runner, K::NAME, &shapes.ours, |index| &shapes.theirs[index]);
}

/// Spheres, capsules and boxes in random order, as a player's hitboxes are.
fn rays_at_mixed_hitboxes(runner: &mut Runner) {
    let rng = &mut Rng::new(1);
    let (balls, capsules, boxes) = (Shapes::<Ball>::new(rng), Shapes::<Capsule>::new(rng), Shapes::<Cuboid>::new(rng));
    fn erased<K: Kind>(shapes: &Shapes<K>) -> impl Iterator<Item = &dyn ParryShape> {
        shapes.theirs.iter().map(|shape| shape as _)
    }
    let theirs: Vec<_> = erased(&balls).chain(erased(&capsules)).chain(erased(&boxes)).collect();
    race_rays(runner, "mixed", &[&balls.ours[..], &capsules.ours, &boxes.ours].concat(), |index| theirs[index]);
}

fn race_rays<'a, T: RayCast + ?Sized + 'a>(
    runner: &mut Runner,
    scene: &str,
    ours: &[Shape],
    theirs: impl Fn(usize) -> &'a T,
) {
    if !runner.wants(scene, "ray") {
        return;
    }
    let (our_cases, their_cases) = both_cases(runner, &[Shape::sphere(0.0).expect("a point")], ours, true);
    let mut race = runner.race(scene, "ray", our_cases.len());
    enter(&mut race, "backcast", &our_cases, |case| {
        let ray = Ray::new(case.pose_a.position(), case.translation);
        score(narrow::cast_ray(ray, &ours[case.b], case.pose_b), |hit| hit.fraction)
    });
    enter(&mut race, "parry", &their_cases, |case| {
        let ray = query::Ray::new(case.pose_a.translation, case.translation.into());
        score(theirs(case.b).cast_ray_and_get_normal(&case.pose_b, &ray, 1.0, true), |hit| hit.time_of_impact)
    });
    race.run();
}

fn mesh_rays(runner: &mut Runner) {
    let text = runner.wants("dungeon", "mesh-ray").then(|| crate::shared_data("level/dungeon.obj"));
    let Some((vertices, triangles)) = text.flatten().as_deref().map(parse_obj) else { return };
    let ours = Shape::mesh(vertices.iter().copied(), triangles.iter().copied()).expect("a legal mesh");
    let theirs = TriMesh::new(vertices.into_iter().map(Vector::from).collect(), triangles).expect("a legal mesh");
    let rays = scenes::rays_within(&mut Rng::new(3), runner.size(4 * CASES, SMALL_CASES), ours.aabb(Pose::IDENTITY));
    let mut race = runner.race("dungeon", "mesh-ray", rays.len());
    enter(&mut race, "backcast", &rays, |&ray| score(narrow::cast_ray(ray, &ours, Pose::IDENTITY), |hit| hit.fraction));
    enter(&mut race, "parry", &rays, |ray| {
        let ray = query::Ray::new(ray.origin().into(), ray.translation().into());
        score(theirs.cast_local_ray_and_get_normal(&ray, 1.0, true), |hit| hit.time_of_impact)
    });
    race.run();
}

fn pairs<A: Kind, B: Kind>(runner: &mut Runner) {
    let scene = &format!("{}-{}", A::NAME, B::NAME);
    let rng = &mut Rng::new(1);
    let (a, b) = (Shapes::<A>::new(rng), Shapes::<B>::new(rng));
    let options = ShapeCastOptions::with_max_time_of_impact(1.0);
    let still = std::cell::OnceCell::new();

    // Each way is an expression of the two shapes, their poses, the path, and B's pose as seen from A.
    macro_rules! race {
        ($operation:literal, $cases:expr, |$a:ident, $pose_a:ident, $b:ident, $pose_b:ident, $path:pat_param|
         backcast: $ours:expr, dispatcher: $dispatcher:expr, typed: |$relative:ident| $typed:expr $(,)?) => {
            if runner.wants(scene, $operation) {
                let (our_cases, their_cases) = $cases;
                let mut race = runner.race(scene, $operation, our_cases.len());
                enter(&mut race, "backcast", our_cases, |case| {
                    let &Case { pose_a: $pose_a, pose_b: $pose_b, translation: $path, .. } = case;
                    let ($a, $b) = (&a.ours[case.a], &b.ours[case.b]);
                    $ours
                });
                enter(&mut race, "parry/typed", their_cases, |case| {
                    let Case { pose_a: $pose_a, pose_b: $pose_b, translation: $path, .. } = case;
                    let ($a, $b, $relative) = (&a.theirs[case.a], &b.theirs[case.b], &$pose_a.inv_mul($pose_b));
                    $typed
                });
                enter(&mut race, "parry/dispatcher", their_cases, |case| {
                    let Case { pose_a: $pose_a, pose_b: $pose_b, translation: $path, .. } = case;
                    let ($a, $b) = (&a.theirs[case.a], &b.theirs[case.b]);
                    $dispatcher.expect("parry supports every pair")
                });
                race.run();
            }
        };
    }

    race!("intersects", still.get_or_init(|| both_cases(runner, &a.ours, &b.ours, false)), |a, pose_a, b, pose_b, _|
        backcast: narrow::intersects(a, pose_a, b, pose_b).into(),
        dispatcher: query::intersection_test(pose_a, a, pose_b, b).map(|found| found.intersecting.into()),
        typed: |relative| typed::intersects(relative, a, b).into(),
    );
    race!("distance", still.get_or_init(|| both_cases(runner, &a.ours, &b.ours, false)), |a, pose_a, b, pose_b, _|
        backcast: narrow::distance(a, pose_a, b, pose_b).map_or(0.0, |found| found.distance),
        dispatcher: query::distance(pose_a, a, pose_b, b).map(|found| found.distance),
        typed: |relative| typed::distance(relative, a, b),
    );
    race!("contact", still.get_or_init(|| both_cases(runner, &a.ours, &b.ours, false)), |a, pose_a, b, pose_b, _|
        backcast: score(narrow::contact(a, pose_a, b, pose_b), |contact| contact.depth),
        dispatcher: query::contact(pose_a, a, pose_b, b, 0.0).map(|found| score(found, |contact| -contact.dist)),
        typed: |relative| {
            let mut found = typed::contact(relative, a, b);
            found.iter_mut().for_each(|contact| contact.transform_by_mut(pose_a, pose_b));
            score(found, |contact| -contact.dist)
        },
    );
    race!("cast", &both_cases(runner, &a.ours, &b.ours, true), |a, pose_a, b, pose_b, path|
        backcast: score(narrow::cast_shape(a, pose_a, path, b, pose_b), |hit| hit.fraction),
        dispatcher: query::cast_shapes(pose_a, (*path).into(), a, pose_b, Vector::ZERO, b, options)
            .map(|found| score(found, |hit| hit.time_of_impact)),
        typed: |relative| {
            let velocity = pose_a.rotation.inverse() * -Vector::from(*path);
            score(typed::cast(relative, velocity, a, b, options), |hit| hit.time_of_impact)
        },
    );
}

/// parry's routine for each pair of types. The types are known, so the choice is made when this is compiled.
mod typed {
    use super::{Ball, Cuboid, Kind, ParryPose, ShapeCastOptions, Vector, details, query};

    #[inline(always)]
    fn cast_to<T: 'static>(shape: &impl Kind) -> Option<&T> {
        (shape as &dyn std::any::Any).downcast_ref()
    }

    #[inline(always)]
    pub fn intersects(relative: &ParryPose, a: &impl Kind, b: &impl Kind) -> bool {
        match (cast_to::<Ball>(a), cast_to::<Ball>(b), cast_to::<Cuboid>(a).zip(cast_to(b))) {
            (Some(a), Some(b), _) => details::intersection_test_ball_ball(relative.translation, a, b),
            (Some(a), ..) => details::intersection_test_ball_point_query(relative, a, b).intersecting,
            (.., Some((a, b))) => details::intersection_test_cuboid_cuboid(relative, a, b),
            _ => details::intersection_test_support_map_support_map(relative, a, b),
        }
    }

    #[inline(always)]
    pub fn distance(relative: &ParryPose, a: &impl Kind, b: &impl Kind) -> f32 {
        match (cast_to::<Ball>(a), cast_to::<Ball>(b)) {
            (Some(a), Some(b)) => details::distance_ball_ball(a, relative.translation, b),
            (Some(a), None) => details::distance_ball_convex_polyhedron(relative, a, b),
            _ => details::distance_support_map_support_map(relative, a, b),
        }
    }

    #[inline(always)]
    pub fn contact(relative: &ParryPose, a: &impl Kind, b: &impl Kind) -> Option<query::Contact> {
        match (cast_to::<Ball>(a), cast_to::<Ball>(b)) {
            (Some(a), Some(b)) => details::contact_ball_ball(relative, a, b, 0.0),
            (Some(a), None) => details::contact_ball_convex_polyhedron(relative, a, b, 0.0),
            _ => details::contact_support_map_support_map(relative, a, b, 0.0),
        }
    }

    #[inline(always)]
    pub fn cast(
        relative: &ParryPose,
        velocity: Vector,
        a: &impl Kind,
        b: &impl Kind,
        options: ShapeCastOptions,
    ) -> Option<query::ShapeCastHit> {
        match cast_to::<Ball>(a).zip(cast_to(b)) {
            Some((a, b)) => details::cast_shapes_ball_ball(relative, velocity, a, b, options),
            None => details::cast_shapes_support_map_support_map(relative, velocity, a, b, options),
        }
    }
}
