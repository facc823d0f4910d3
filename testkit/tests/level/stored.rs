//! Heightfields and scaled copies in captures and through `serde`.

use crate::{at, ray_between};
use backcast::{Capture, Cell, Error, Filter, Pose, Shape, narrow};
use backcast_testkit::damage::{extremes, resealed};
use backcast_testkit::shapes::{Terrain, closed_mesh};
use backcast_testkit::{Rng, level_capture, saved};

/// The file is `level_capture` as version 2 saves it.
#[test]
fn a_capture_of_version_2_opens_and_answers() {
    let file = include_bytes!("../../samples/v2.capture");
    for capture in [Capture::load(&file[..]).unwrap(), Capture::load(&saved(&level_capture())[..]).unwrap()] {
        let hits = capture.shots().map(|shot| shot.resolve().map(|hit| (hit.id, hit.child, hit.distance)));
        let expected =
            [Some((1, 2, 7.0)), None, Some((2, 2, 6.0)), Some((4, 0, 6.0)), None, Some((1, 2, 9.0)), Some((5, 0, 4.0))];
        assert_eq!(Vec::from_iter(hits), expected);
        assert_eq!((capture.tracker().oldest(), capture.tracker().now()), (Some(88.0), Some(100.0)));
    }
}

#[test]
fn damage_to_a_level_behind_a_right_checksum_is_refused_or_harmless() {
    for damaged in extremes(&saved(&level_capture())) {
        match Capture::load(&resealed(damaged)[..]) {
            Ok(capture) => capture.shots().for_each(|shot| assert_eq!(shot.explain().hit, shot.resolve())),
            Err(error) => assert!(matches!(error, Error::InvalidFile(_) | Error::UnsupportedVersion { .. }), "{error}"),
        }
    }
}

#[test]
fn a_capture_holds_shared_triangles_once() {
    let mut rng = Rng::new(1);
    let (vertices, triangles) = closed_mesh(&mut rng, 20);
    let rock = Shape::mesh(vertices, triangles).unwrap();
    let level = crate::Level::new(
        (0..300).map(|_| (rock.scaled(rng.point(-2.0, 2.0)).unwrap(), rng.pose(30.0))).collect::<Vec<_>>(),
    );
    let file = saved(&Capture::new(&level.0));
    assert!(file.len() < 4800 * 36 + 300 * 140, "{} bytes", file.len());
    let loaded = crate::Level(Capture::load(&file[..]).unwrap().tracker().clone());
    let rays = Vec::from_iter((0..200).map(|_| ray_between(rng.point(-30.0, 30.0), rng.point(-30.0, 30.0), 1.0)));
    let hits = |level: &crate::Level| Vec::from_iter(rays.iter().filter_map(|&ray| level.ray(ray, &Filter::ALL)));
    assert!(hits(&level).len() > 50 && hits(&loaded) == hits(&level));
    assert_eq!(saved(&Capture::new(&loaded.0)), file);
}

#[test]
fn serde_keeps_every_answer() {
    let mut rng = Rng::new(2);
    for round in 0..20 {
        let terrain = Terrain::random(&mut rng, 9);
        let bare = if round % 4 == 0 { terrain.mesh().whole } else { terrain.shape() };
        let shape = if round % 2 == 0 { bare.scaled(rng.point(-2.0, 2.0)) } else { bare.with_margin(0.25) }.unwrap();
        let (text, bytes) = (serde_json::to_string(&shape).unwrap(), postcard::to_stdvec(&shape).unwrap());
        for back in [serde_json::from_str::<Shape>(&text).unwrap(), postcard::from_bytes(&bytes).unwrap()] {
            assert!(
                (0..200).all(|child| back.triangle(child) == shape.triangle(child)) && back.margin() == shape.margin()
            );
            let ray = ray_between(rng.point(-5.0, 5.0), shape.triangle(0).unwrap()[0], 2.0);
            assert_eq!(narrow::cast_ray(ray, &back, Pose::IDENTITY), narrow::cast_ray(ray, &shape, Pose::IDENTITY));
        }
    }
}

#[test]
fn a_heightfield_has_its_promised_form() {
    let cells = [Cell::Flipped, Cell::Hole];
    let field = Shape::heightfield_with(3, [1.0, 2.0], [0.0; 6], |cell| cells[cell as usize]).unwrap();
    let grid = r#""columns":3,"cell":[1.0,2.0],"heights":[0.0,0.0,0.0,0.0,0.0,0.0]"#;
    let json = |rest: &str| format!(r#"{{"form":{{"heightfield":{{{grid}{rest}}}}},"margin":0.0}}"#);
    assert_eq!(serde_json::to_string(&field).unwrap(), json(r#","cells":["flipped","hole"],"scale":[1.0,1.0,1.0]"#));
    assert_eq!(postcard::to_stdvec(&field).unwrap()[..2], [10, 3]);
    assert_eq!(serde_json::from_str::<Shape>(&json("")).unwrap().aabb(at(0.0, 0.0, 0.0)).max(), [2.0, 0.0, 2.0]);
    let error = serde_json::from_str::<Shape>(&json(r#","cells":["hole"]"#)).unwrap_err();
    assert!(error.to_string().contains("has 2 cells, but lists 1"), "{error}");
}
