//! How each hitbox and each body's bucket bounds change over time, packed as `viewer/scene.js` reads them.

use super::encoding::{binary, corners};
use super::geometry::Geometries;
use crate::recording::Recording;
use crate::report::decimal;
use backcast::{Aabb, Candidate, Cast, Filter, Pose, Rewind, Shape, Tracker};
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};

/// The size of a sample and of a box, each with its time.
const RECORD_BYTES: usize = 32;

/// How a hitbox comes to a sample from the one before.
#[derive(Clone, Copy)]
pub enum Arrival {
    Blend = 0,
    Jump = 1,
    /// It holds still, and is absent from the sample's time on.
    Vanish = 2,
}

/// One hitbox with one shape.
struct Track {
    owner: u64,
    part: u32,
    geometry: usize,
    samples: Vec<u8>,
    /// `None` while it is absent.
    pose: Option<Pose>,
}

#[derive(Default)]
pub struct Tracks {
    pub geometries: Geometries,
    /// Geometries, and where they stand.
    pub statics: Vec<(usize, Pose)>,
    tracks: Vec<Track>,
    /// By owner: the latest box, and the records of all.
    bounds: BTreeMap<u64, (Option<Aabb>, Vec<u8>)>,
    record_count: usize,
    /// For captures, whose tracker stays as it is, so that a shape's address stands for the shape.
    geometry_by_address: HashMap<*const Shape, usize>,
    track_by_part: HashMap<(u64, u32, usize), usize>,
}

impl Tracks {
    pub fn byte_count(&self) -> usize {
        self.record_count * RECORD_BYTES + self.geometries.byte_count
    }

    /// Tracks are numbered in the order in which they are added.
    pub fn add(&mut self, owner: u64, part: u32, geometry: usize) -> usize {
        self.bounds.entry(owner).or_default();
        self.tracks.push(Track { owner, part, geometry, samples: Vec::new(), pose: None });
        self.tracks.len() - 1
    }

    pub fn sample(&mut self, track: usize, time: f64, pose: Pose, arrival: Arrival) {
        let track = &mut self.tracks[track];
        track.pose = (!matches!(arrival, Arrival::Vanish)).then_some(pose);
        track.samples.extend(time.to_le_bytes());
        track.samples.extend(pose.position().into_iter().flat_map(f32::to_le_bytes));
        let rotation = pose.rotation().map(|component| (component * f32::from(i16::MAX)).round() as i16);
        track.samples.extend(rotation.into_iter().flat_map(i16::to_le_bytes));
        track.samples.extend((arrival as u32).to_le_bytes());
        self.record_count += 1;
    }

    /// Notes the boxes of the bucket that this rewind reads, where they have changed.
    pub fn sample_bounds(&mut self, world: &Rewind<'_>) {
        for (&owner, (latest, records)) in &mut self.bounds {
            if let Some(bounds) = world.bounds(owner).filter(|&bounds| latest.replace(bounds) != Some(bounds)) {
                records.extend(world.time().to_le_bytes());
                records.extend(corners(&bounds).flat_map(f32::to_le_bytes));
                self.record_count += 1;
            }
        }
    }

    /// Notes every part of a capture's world that has changed.
    pub fn sample_world(&mut self, tracker: &Tracker, world: &Rewind<'_>) {
        let poses = self.poses_in(tracker, world);
        for track in 0..self.tracks.len() {
            match poses.get(&track).copied() {
                pose if pose == self.tracks[track].pose => {}
                Some(pose) => self.sample(track, world.time(), pose, Arrival::Jump),
                None => self.sample(track, world.time(), Pose::IDENTITY, Arrival::Vanish),
            }
        }
        self.sample_bounds(world);
    }

    /// The poses of a capture's moving parts, by track. Parts not seen before get a track.
    pub fn poses_in(&mut self, tracker: &Tracker, world: &Rewind<'_>) -> BTreeMap<usize, Pose> {
        let mut poses = BTreeMap::new();
        visit_parts(world, |part| {
            if !tracker.is_static(part.id) {
                let geometry = self.geometry_by_address.entry(part.shape);
                let key = (part.id, part.part, *geometry.or_insert_with(|| self.geometries.add(part.shape)));
                let track = self.track_by_part.get(&key).copied().unwrap_or_else(|| self.add(key.0, key.1, key.2));
                self.track_by_part.insert(key, track);
                poses.insert(track, part.pose);
            }
        });
        poses
    }

    /// It stops once the page is over `byte_limit`. Scaled copies are small in a capture, but each is a whole mesh here.
    pub fn add_statics(&mut self, tracker: &Tracker, world: &Rewind<'_>, byte_limit: usize) {
        visit_parts(world, |part| {
            if tracker.is_static(part.id) && self.byte_count() <= byte_limit {
                self.statics.push((self.geometries.add(part.shape), part.pose));
            }
        });
    }

    /// Ids are text, because JavaScript's numbers cannot hold every `u64`.
    pub fn to_json(&self, recording: &Recording) -> Value {
        let bodies = self.bounds.iter().map(|(&id, (_, records))| {
            json!({ "id": id.to_string(), "name": recording.describe_body(id), "bounds": binary(records) })
        });
        let tracks = self.tracks.iter().map(|track| {
            json!({
                "body": track.owner.to_string(),
                "part": track.part,
                "shape": track.geometry,
                "samples": binary(&track.samples),
            })
        });
        let statics = self.statics.iter().map(|(geometry, pose)| json!({ "shape": geometry, "pose": pose_json(pose) }));
        json!({
            "shapes": self.geometries.shapes,
            "bodies": bodies.collect::<Value>(),
            "tracks": tracks.collect::<Value>(),
            "statics": statics.collect::<Value>(),
        })
    }
}

pub fn pose_json(pose: &Pose) -> Value {
    json!({ "position": pose.position().map(decimal), "rotation": pose.rotation().map(decimal) })
}

fn visit_parts(world: &Rewind<'_>, mut visit: impl FnMut(Candidate<'_>)) {
    let everywhere = Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY; 3]);
    world.candidates(everywhere, [0.0; 3], &Filter::ALL, |part| {
        visit(part);
        Cast::Continue
    });
}
