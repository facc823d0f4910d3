//! The `serde` feature: round trips, the promised formats, and bad input.

use backcast::{
    Aabb, Body, Config, Crossing, Filter, Hit, Impact, LagPolicy, Mask, Nearest, Overlap, Part, Pose, ProxyId, Ray,
    Sample, Shape, Tracker, Tree, narrow,
};
use backcast_testkit::Rng;
use serde::{Serialize, de::DeserializeOwned};
use std::fmt::Debug;

/// Through a format that names its fields, and one that does not.
fn round_trips<T: Serialize + DeserializeOwned>(value: &T) -> [T; 2] {
    let (text, bytes) = (serde_json::to_string(value).unwrap(), postcard::to_stdvec(value).unwrap());
    [serde_json::from_str(&text).unwrap(), postcard::from_bytes(&bytes).unwrap()]
}

#[track_caller]
fn assert_form<T: Serialize + DeserializeOwned + Debug>(value: T, json: &str) {
    assert_eq!(serde_json::to_string(&value).unwrap(), json);
    round_trips(&value).iter().for_each(|back| assert_eq!(format!("{back:?}"), format!("{value:?}")));
}

#[track_caller]
fn assert_refused<T: DeserializeOwned + Debug>(json: &str, words: &str) {
    let message = serde_json::from_str::<T>(json).unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

/// Reads a sample that was saved once in both formats. Nothing is lost if each writes both files again, byte for byte.
#[track_caller]
fn open_sample<T: Serialize + DeserializeOwned>(json: &str, postcard: &[u8]) -> [T; 2] {
    let values: [T; 2] = [serde_json::from_str(json).unwrap(), postcard::from_bytes(postcard).unwrap()];
    for value in &values {
        assert_eq!(serde_json::to_string(value).unwrap(), json.trim_end());
        assert_eq!(postcard::to_stdvec(value).unwrap(), postcard);
    }
    values
}

#[test]
fn the_sample_of_values_shapes_and_results_opens() {
    type Values = (Pose, Aabb, Ray, [Mask; 2], ProxyId, Config, LagPolicy);
    type Results = (Hit, Overlap, Nearest, Impact, Sample);
    let (json, postcard) = (include_str!("../samples/serde.json"), include_bytes!("../samples/serde.postcard"));
    for (values, shapes, body, results) in open_sample::<(Values, Vec<Shape>, Body, Results)>(json, postcard) {
        assert_eq!(values.5, Config::new(16.0, 1.0).buckets(8).aabb_padding(0.5));
        let tops = shapes.iter().map(|shape| shape.aabb(Pose::IDENTITY).max()[1]);
        assert!(
            tops.zip([1.0, 2.25, 2.0, 2.0, 2.0, 2.0, 1.0, 2.5, 1.0])
                .all(|(top, expected)| (top - expected).abs() < 1e-5)
        );
        assert_eq!((body.get_parts()[1].get_category(), results.0.distance, results.3.time), (6, 8.0, 101.0));
    }
}

#[test]
fn the_sample_of_a_level_and_its_crossing_opens() {
    let (json, postcard) =
        (include_str!("../samples/serde_level.json"), include_bytes!("../samples/serde_level.postcard"));
    for (field, crossing) in open_sample::<(Shape, Crossing)>(json, postcard) {
        assert_eq!([1, 2].map(|child| field.triangle(child).is_some()), [true, false]);
        assert_eq!(field.aabb(Pose::IDENTITY).max()[0], 4.0);
        assert_eq!((crossing.hit.child, crossing.hit.distance, crossing.entering), (1, 8.0, true));
    }
}

#[test]
fn the_sample_of_a_mesh_with_categories_opens() {
    let (json, postcard) =
        (include_str!("../samples/serde_categories.json"), include_bytes!("../samples/serde_categories.postcard"));
    for mesh in open_sample::<Shape>(json, postcard) {
        assert_eq!([0, 1, 2].map(|child| mesh.triangle_category(child)), [Some(2), Some(5), None]);
    }
}

#[test]
fn the_sample_of_a_span_opens() {
    let (json, postcard) =
        (include_str!("../samples/serde_span.json"), include_bytes!("../samples/serde_span.postcard"));
    for span in open_sample::<backcast::Span>(json, postcard) {
        assert_eq!((span.hit.id, span.hit.distance, span.length), (7, 8.0, 0.25));
    }
}

#[test]
fn values_have_their_promised_form() {
    let pose = r#"{"position":[0.0,0.0,0.0],"rotation":[0.0,0.0,0.0,1.0]}"#;
    assert_form(Pose::IDENTITY, pose);
    assert_form(Aabb::new([0.0; 3], [1.0; 3]), r#"{"min":[0.0,0.0,0.0],"max":[1.0,1.0,1.0]}"#);
    assert_form(Ray::new([0.0; 3], [1.0; 3]), r#"{"origin":[0.0,0.0,0.0],"translation":[1.0,1.0,1.0]}"#);
    assert_form(
        [Mask::any(6), Mask::all(6), Mask::any(0), Mask::EVERYTHING],
        r#"[{"any":6},{"all":6},{"any":0},{"all":0}]"#,
    );
    assert_form(
        Config::new(0.25, 60.0).buckets(8).aabb_padding(0.5),
        r#"{"window":0.25,"rate":60.0,"buckets":8,"aabb_padding":0.5}"#,
    );
    assert_form(
        LagPolicy::new(6.0, 15.0).tolerance(2.0),
        r#"{"interpolation_delay":6.0,"max_rewind":15.0,"tolerance":2.0}"#,
    );
    let id = Tree::new().insert(Aabb::default(), 1, 0).unwrap();
    assert_form(id, &id.to_bits().to_string());

    let capsule = Shape::capsule(0.5, 1.0).unwrap().with_margin(2.0).unwrap();
    assert_eq!(postcard::to_stdvec(&capsule).unwrap(), [1, 0, 0, 0, 0x3f, 0, 0, 0x80, 0x3f, 0, 0, 0, 0x40]);
    let shape = r#"{"form":{"capsule":{"radius":0.5,"half_height":1.0}},"margin":2.0}"#;
    let body = Body::from(Part::new(capsule).category(4).enabled(false));
    assert_form(body, &format!(r#"[{{"shape":{shape},"offset":{pose},"category":4,"enabled":false}}]"#));
}

#[test]
fn a_policy_that_believes_every_claim_still_does_when_it_is_read() {
    let written = r#"{"interpolation_delay":4.0,"max_rewind":18.0,"tolerance":1.7976931348623157e308}"#;
    let policies = round_trips(&LagPolicy::new(4.0, 18.0).tolerance(f64::INFINITY));
    for policy in policies.into_iter().chain([serde_json::from_str(written).unwrap()]) {
        assert_eq!(policy.rewind_time(100.0, 1.0, 82.0), Ok(82.0));
    }
}

#[test]
fn what_is_left_out_has_the_constructors_default() {
    assert_eq!(serde_json::from_str::<Config>(r#"{"window":1,"rate":2}"#).unwrap(), Config::new(1.0, 2.0));
    let policy: LagPolicy = serde_json::from_str(r#"{"interpolation_delay":1,"max_rewind":2}"#).unwrap();
    assert_eq!(round_trips(&policy), [LagPolicy::new(1.0, 2.0); 2]);
    for (name, shape) in
        [("wedge", Shape::wedge([1.0, 2.0, 3.0])), ("corner_wedge", Shape::corner_wedge([1.0, 2.0, 3.0]))]
    {
        let json = format!(r#"{{"shape":{{"form":{{"{name}":{{"half_extents":[1,2,3]}}}}}}}}"#);
        let part: Part = serde_json::from_str(&json).unwrap();
        assert_eq!(serde_json::to_value(part).unwrap(), serde_json::to_value(Part::new(shape.unwrap())).unwrap());
    }
}

#[test]
fn every_shape_comes_back_with_the_same_answers() {
    let mut rng = Rng::new(1);
    for _ in 0..20 {
        let cloud: Vec<_> = (0..40).map(|_| rng.point(-1.0, 1.0)).collect();
        let [a, b, c] = rng.point(0.3, 1.0);
        let convex = [
            Shape::sphere(a),
            Shape::capsule(a, b),
            Shape::cuboid([a, b, c]),
            Shape::cylinder(a, b),
            Shape::ellipsoid([a, b, c]),
            Shape::wedge([a, b, c]),
            Shape::hull(cloud.clone()),
        ]
        .map(|shape| shape.unwrap().with_margin(rng.below(2) as f32 * 0.1).unwrap());
        let compound = Shape::compound(convex.iter().map(|shape| (shape.clone(), rng.pose(1.0))));
        let mesh = Shape::mesh(cloud, (0..38).map(|first| [first + 2, first, first + 1]));
        for shape in convex.into_iter().chain([compound.unwrap(), mesh.unwrap()]) {
            let rays: Vec<_> = (0..20)
                .map(|_| rng.direction())
                .map(|to| Ray::new(to.map(|c| -5.0 * c), to.map(|c| 10.0 * c)))
                .collect();
            let shoot = |shape: &Shape| {
                rays.iter().filter_map(|&ray| narrow::cast_ray(ray, shape, Pose::IDENTITY)).collect::<Vec<_>>()
            };
            assert!(!shoot(&shape).is_empty());
            round_trips(&shape).iter().for_each(|back| assert_eq!(shoot(back), shoot(&shape)));
        }
    }
}

#[test]
fn results_come_back_equal() {
    let (mut tracker, ball) = (Tracker::new(Config::new(1.0, 1.0)).unwrap(), Shape::sphere(2.0).unwrap());
    tracker.track(u64::MAX, ball.clone()).unwrap();
    tracker.snapshot(u64::MAX, Rng::new(2).pose(1.0), 0.0).unwrap();
    let (rewind, all, mut overlaps) = (tracker.at(0.0).unwrap(), Filter::ALL, Vec::new());
    let (start, down) = ([0.0, 9.0, 0.0], [0.0, -20.0, 0.0]);
    rewind.overlap(&ball, Pose::IDENTITY, &all, &mut overlaps);
    let results = (
        rewind.cast_ray(Ray::new(start, down), &all).unwrap(),
        overlaps[0],
        rewind.nearest(start, 99.0, &all).unwrap(),
        tracker.sweep(&ball, Pose::from_position(start), down, -1.0..0.0, &all).unwrap(),
        tracker.sweep(&ball, Pose::from_position(start), down, 0.0..0.0, &all).unwrap().unwrap(),
        tracker.pose_at(u64::MAX, 0.0).unwrap(),
    );
    assert_eq!(round_trips(&results), [results; 2]);

    let text = serde_json::to_string(&results).unwrap();
    assert_refused::<backcast::Hit>(
        &serde_json::to_string(&results.0).unwrap().replace("normal", "nromal"),
        "`nromal`",
    );
    for (start, _) in text.match_indices('{') {
        let padded = format!("{}{{\"extra\":0,{}", &text[..start], &text[start + 1..]);
        assert!(serde_json::from_str(&padded).map(|read| [results, read]).is_err(), "{padded}");
    }
}

#[test]
fn what_a_constructor_refuses_cannot_be_read() {
    assert_refused::<Pose>(r#"{"position":[0,0,0],"rotation":[0,0,0,0]}"#, "zero quaternion");
    assert_refused::<Pose>(r#"{"position":[1e20,0,0]}"#, "position");
    assert_refused::<Aabb>(r#"{"min":[1,0,0],"max":[0,0,0]}"#, "minimum exceeds");
    assert_refused::<Shape>(r#"{"form":{"sphere":{"radius":-1}}}"#, "radius is -1");
    assert_refused::<Shape>(r#"{"form":{"sphere":{"radius":1}},"margin":-1}"#, "margin is -1");
    assert_refused::<Shape>(r#"{"form":{"sphere":{"radius":1}},"margn":1}"#, "unknown field `margn`");
    assert_refused::<Shape>(r#"{"form":{"mesh":{"vertices":[[0,0,0]],"triangles":[[0,0,1]]}}}"#, "vertex 1");
    assert_refused::<Body>("[]", "1 to 4096 parts");
    assert_refused::<Config>(r#"{"window":1,"rate":1,"buckets":0}"#, "buckets is 0");
    assert_refused::<LagPolicy>(r#"{"interpolation_delay":0,"max_rewind":-1}"#, "max_rewind is -1");

    let nans = postcard::to_stdvec(&[f32::NAN; 7]).unwrap();
    assert!(postcard::from_bytes::<Pose>(&nans).is_err());
    assert!(postcard::from_bytes::<Aabb>(&nans).is_err());
    assert!(postcard::from_bytes::<Ray>(&nans).is_err());
}

#[test]
fn nested_compounds_are_refused_without_descending() {
    assert_refused::<Shape>(&r#"{"form":{"compound":{"children":[{"shape":"#.repeat(3), "must be convex");
    let compound_of_one = [8, 1];
    assert!(postcard::from_bytes::<Shape>(&compound_of_one.repeat(1_000_000)).is_err());
}
