//! Rules that tie the queries to each other.

use crate::{Verdict, at_most, for_every_pair, require, rounding, tolerance};
use backcast::{Pose, Shape, narrow};
use backcast_testkit::Rng;
use backcast_testkit::shapes::{Case, Form, Model, Pieces, narrowed, widened};

/// The distance, or minus the depth.
fn signed_distance(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose) -> f64 {
    let depth = narrow::contact(a, pose_a, b, pose_b).map_or(0.0, |contact| contact.depth);
    f64::from(narrow::distance(a, pose_a, b, pose_b).unwrap().distance - depth)
}

fn agree(first: f64, second: f64, tolerance: f64) -> Verdict {
    at_most((first - second).abs(), 2.0 * tolerance + rounding(first), "the difference in signed distance")
}

#[test]
fn swapping_the_shapes_changes_no_length() {
    for_every_pair(4, |case @ Case { a, b, .. }| {
        let (shape_a, shape_b) = (a.model.shape(), b.model.shape());
        let swapped = signed_distance(&shape_b, b.pose, &shape_a, a.pose);
        agree(signed_distance(&shape_a, a.pose, &shape_b, b.pose), swapped, tolerance(case))
    });
}

#[test]
fn moving_both_shapes_changes_no_length() {
    let turn = Pose::new([0.0; 3], [0.3, -0.5, 0.2, 0.7]);
    for_every_pair(4, |case @ Case { a, b, .. }| {
        let (shape_a, shape_b) = (a.model.shape(), b.model.shape());
        let moved = signed_distance(&shape_a, turn * a.pose, &shape_b, turn * b.pose);
        let slack = 4.0 * rounding(a.position().length() + b.position().length() + a.model.size() + b.model.size());
        agree(signed_distance(&shape_a, a.pose, &shape_b, b.pose), moved, tolerance(case) + slack)
    });
}

#[test]
fn a_far_origin_changes_no_bit_of_a_length() {
    let mut rng = Rng::new(1);
    for round in 0..300 {
        let (a, b) = (Pieces::random(&mut rng, round % 3).whole, Pieces::random(&mut rng, round / 3 % 3).whole);
        let (offset, rotations) = (rng.point(-4.0, 4.0).map(f32::round), [rng.rotation(), rng.rotation()]);
        let answers = |at: f32| {
            let (pose_a, pose_b) = (Pose::new(offset.map(|c| c + at), rotations[0]), Pose::new([at; 3], rotations[1]));
            let hit = narrow::cast_shape(&a, pose_a, offset.map(|c| -c), &b, pose_b);
            (signed_distance(&a, pose_a, &b, pose_b), hit.map(|hit| (hit.fraction, hit.normal, hit.child)))
        };
        assert_eq!(answers(0.0), answers(1e7), "round {round}");
    }
}

#[test]
fn every_query_agrees_on_whether_shapes_touch() {
    for_every_pair(4, |case @ Case { a, b, .. }| {
        let (shape_a, shape_b) = (a.model.shape(), b.model.shape());
        let touches = narrow::intersects(&shape_a, a.pose, &shape_b, b.pose);
        let distance = narrow::distance(&shape_a, a.pose, &shape_b, b.pose).unwrap().distance;
        require(touches == (distance == 0.0), "shapes intersect just if their distance is 0")?;
        if signed_distance(&shape_a, a.pose, &shape_b, b.pose).abs() <= 2.0 * tolerance(case) {
            return Ok(());
        }
        let standing = narrow::cast_shape(&shape_a, a.pose, [0.0; 3], &shape_b, b.pose);
        require(touches == standing.is_some(), "a cast of no length hits just if the shapes intersect")?;
        require(touches == narrow::contact(&shape_a, a.pose, &shape_b, b.pose).is_some(), "contact agrees")?;
        require(touches == narrow::mpr(&shape_a, a.pose, &shape_b, b.pose).is_some(), "mpr agrees")
    });
}

#[test]
fn a_cast_stops_where_stepping_first_finds_an_overlap() {
    const STEPS: u16 = 50;
    let (mut rng, mut hits) = (Rng::new(2), 0);
    for round in 0..360 {
        let (a, b) = (Pieces::random(&mut rng, round % 3).whole, Pieces::random(&mut rng, round / 3 % 3).whole);
        let (from, pose_b) = (rng.pose(7.0), rng.pose(1.0));
        let translation = widened(rng.point(-3.0, 3.0)) - widened(from.position());
        let at = |fraction: f32| {
            Pose::new(narrowed(widened(from.position()) + translation * f64::from(fraction)), from.rotation())
        };
        let hit = narrow::cast_shape(&a, from, narrowed(translation), &b, pose_b);
        let steps = (0..=STEPS).map(|step| f32::from(step) / f32::from(STEPS));
        for fraction in steps.take_while(|&fraction| hit.is_none_or(|hit| fraction < hit.fraction - 1e-4)) {
            assert!(!narrow::intersects(&a, at(fraction), &b, pose_b), "round {round}: {hit:?} is after {fraction}");
        }
        if let Some(hit) = hit {
            assert!(narrow::distance(&a, at(hit.fraction), &b, pose_b).unwrap().distance < 1e-4, "round {round}");
            hits += 1;
        }
    }
    assert!((100..340).contains(&hits), "{hits} hits");
}

/// The same solid as a hull, which has no closed forms.
fn as_hull(model: &Model) -> Shape {
    let (points, radius) = match model.form {
        Form::Sphere(radius) => (vec![[0.0; 3]], radius),
        Form::Capsule(radius, half) => (vec![[0.0, -half, 0.0], [0.0, half, 0.0]], radius),
        Form::Cuboid([x, y, z]) => {
            ([-x, x].into_iter().flat_map(|x| [[x, y, z], [x, y, -z], [x, -y, z], [x, -y, -z]]).collect(), 0.0)
        }
        _ => return model.shape(),
    };
    Model { form: Form::Hull(points), margin: model.margin + radius }.shape()
}

#[test]
fn closed_forms_agree_with_the_general_method() {
    for_every_pair(4, |case @ Case { a, b, .. }| {
        let general = signed_distance(&as_hull(&a.model), a.pose, &as_hull(&b.model), b.pose);
        agree(signed_distance(&a.model.shape(), a.pose, &b.model.shape(), b.pose), general, tolerance(case))
    });
}

#[test]
fn a_compound_of_one_child_is_that_child() {
    let inner = Pose::new([0.0; 3], [0.1, 0.9, -0.3, 0.4]);
    for_every_pair(2, |case @ Case { a, b, .. }| {
        let (shape_a, shape_b) = (a.model.shape(), b.model.shape());
        let wrapped = Shape::compound([(shape_b.clone(), inner)]).unwrap();
        let direct = signed_distance(&shape_a, a.pose, &shape_b, b.pose * inner);
        agree(
            signed_distance(&shape_a, a.pose, &wrapped, b.pose),
            direct,
            tolerance(case) + 4.0 * rounding(b.model.size()),
        )
    });
}

#[test]
fn mpr_is_near_the_true_depth_for_shallow_overlaps_of_round_shapes() {
    let (mut rng, mut excess) = (Rng::new(3), 0.0);
    let (a, b) =
        (Shape::ellipsoid([1.0, 0.9, 1.1]).unwrap(), Shape::cylinder(0.8, 0.8).unwrap().with_margin(0.2).unwrap());
    for _ in 0..200 {
        let (pose_a, pose_b) = (Pose::new(rng.direction().map(|c| c * 1.8), rng.rotation()), rng.pose(0.0));
        let estimate = narrow::mpr(&a, pose_a, &b, pose_b).unwrap().depth;
        let exact = narrow::contact(&a, pose_a, &b, pose_b).unwrap().depth;
        assert!(estimate >= exact - 2e-5);
        excess += (estimate - exact) / exact / 200.0;
    }
    assert!(excess > 1e-4 && excess < 0.05, "{excess}");
}

#[test]
fn normals_on_round_ellipsoids_are_within_three_milliradians_of_those_on_spheres() {
    let (mut rng, mut compared) = (Rng::new(1), 0);
    for _ in 0..2000 {
        let radii = [(); 2].map(|()| rng.range(0.1, 1.1));
        let (pose_a, pose_b, way) = (rng.pose(2.0), rng.pose(0.5), rng.point(-4.0, 4.0));
        let normals = |[a, b]: [Shape; 2]| {
            let shallow =
                narrow::contact(&a, pose_a, &b, pose_b).filter(|contact| contact.depth < radii[0].min(radii[1]));
            [
                narrow::cast_shape(&a, pose_a, way, &b, pose_b).and_then(|hit| hit.normal),
                shallow.map(|contact| contact.normal),
            ]
        };
        let right = normals(radii.map(|radius| Shape::sphere(radius).unwrap()));
        let found = normals(radii.map(|radius| Shape::ellipsoid([radius; 3]).unwrap()));
        for (right, found) in right.into_iter().zip(found).filter_map(|(right, found)| right.zip(found)) {
            assert!(glam::Vec3::from(right).distance(found.into()) < 3e-3, "{found:?}, not {right:?}");
            compared += 1;
        }
    }
    assert!(compared > 200, "{compared}");
}
