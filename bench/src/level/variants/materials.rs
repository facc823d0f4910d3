//! The level as one mesh with a category for each material, whose queries pass its force fields.

use super::LAST_TICK;
use crate::level::ours::GROUND_ID;
use crate::level::{Built, WINDOW};
use crate::rewind::scene::{RATE, time_of};
use backcast::{Config, Mask, Pose, Shape, Tracker};
use backcast_testkit::levels::Plat23;
use std::collections::BTreeSet;

/// Each other material has a bit of its own.
const FORCE_FIELD: u64 = 1 << 63;

pub(super) const OPAQUE: Mask = Mask::any(!FORCE_FIELD);

pub(super) fn make(map: &Plat23, _: &Built) -> Tracker {
    let objects = || map.brushes.iter().chain(&map.patches);
    let materials = BTreeSet::from_iter(objects().map(|object| &object.material));
    let categories = objects().flat_map(|object| {
        let number = materials.range::<&String, _>(..&object.material).count();
        let category = if object.material.contains("forcefield") { FORCE_FIELD } else { 1 << number };
        std::iter::repeat_n(category, object.mesh.triangles.len())
    });
    let mesh = map.mesh();
    let level = Shape::mesh_with(mesh.vertices, mesh.triangles, categories).unwrap();
    let mut tracker = Tracker::new(Config::new(WINDOW, RATE)).unwrap();
    tracker.track_static(GROUND_ID, level, Pose::IDENTITY).unwrap();
    tracker.advance(time_of(LAST_TICK)).unwrap();
    tracker
}
