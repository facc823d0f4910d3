//! The level as one call sees it: the pieces that may block sight.

use crate::math::{Aabb, DVec3, Frame, Pose, Vec3};
use crate::narrow::CONTACT_TOLERANCE;
use crate::shape::{Convex, Core, Kind, Shape};
use crate::surface::{Heightfield, Region, Surface, Triangle, Triangles};
use crate::temporal::{Candidate, Filter, Rewind};
use crate::tree::{Cast, Mask};

/// A body's id, a part's number and a child's.
pub(super) type PieceKey = (u64, u32, u32);

#[derive(Clone, Copy)]
pub(super) struct LevelView<'a> {
    pub view: &'a Rewind<'a>,
    pub filter: &'a Filter<'a>,
    /// No other call has the same.
    pub call: u64,
    /// Calls with the same epoch see the same constant bodies, and accept the same parts of them.
    pub epoch: u64,
}

/// Margins are left out, which only lets more through.
pub(super) enum Piece<'a> {
    /// In the frame of its mesh.
    Triangle(&'a Triangle, &'a Frame),
    /// A cuboid or a hull, with the same as a shape and a pose.
    Solid(&'a Convex<'a>, (&'a Shape, Pose)),
    Terrain(PlacedField<'a>),
}

pub(super) struct PlacedField<'a> {
    pub field: &'a Heightfield,
    pub scale: Vec3,
    pub frame: &'a Frame,
}

/// A segment that moves, in the world. It sweeps a ray or a rectangle.
pub(super) struct SweptSegment {
    pub center: DVec3,
    pub half_length: DVec3,
    pub translation: DVec3,
}

impl SweptSegment {
    fn region_in(&self, frame: &Frame) -> Region {
        let center = frame.point_to_local(self.center);
        // The margin covers the rounding of the centre and the translation, and the tolerance of what lies there.
        let magnitude = frame.origin.abs().max_element() + center.abs().max_element() + self.translation.length();
        let half_extents = frame.unrotate(self.half_length).abs() + DVec3::splat(4.0 * CONTACT_TOLERANCE * magnitude);
        Region {
            center: center.into(),
            half_extents: half_extents.into(),
            translation: frame.unrotate(self.translation).into(),
        }
    }
}

fn start_of(region: &Region) -> Aabb {
    Aabb { min: region.center - region.half_extents, max: region.center + region.half_extents }
}

type Visitor<'v> = dyn FnMut(PieceKey, Piece<'_>) -> Cast + 'v;

impl LevelView<'_> {
    /// Visits the accepted pieces of statics and scenery that a segment may touch, in no set order.
    pub fn visit_pieces(&self, swept: &SweptSegment, visit: &mut Visitor<'_>) {
        let region = swept.region_in(&Frame::IDENTITY);
        self.view.candidates(start_of(&region), region.translation.to_array(), self.filter, |part| {
            self.visit_part(&part, swept, visit)
        });
    }

    fn visit_part(&self, part: &Candidate<'_>, swept: &SweptSegment, visit: &mut Visitor<'_>) -> Cast {
        let is_static = self.view.is_static(part.id);
        if !is_static && !self.view.scenery().matches(part.category) {
            return Cast::Continue;
        }
        let (frame, mut verdict) = (Frame::from(part.pose), Cast::Continue);
        let mut offer = |child: u32, piece: Piece<'_>| {
            if is_static || self.view.scenery().matches(part.category_of(child)) {
                verdict = visit((part.id, part.part, child), piece);
            }
            verdict
        };
        let mut offer_solid = |child: u32, solid: Convex<'_>, shape: (&Shape, Pose)| match solid.core {
            Core::Cuboid(_) | Core::Hull(_) => offer(child, Piece::Solid(&Convex { radius: 0.0, ..solid }, shape)),
            _ => Cast::Continue,
        };
        match &part.shape.kind {
            Kind::Surface(surface) => match &**surface {
                Surface { triangles: Triangles::Heightfield(field), scale, .. } => {
                    offer(0, Piece::Terrain(PlacedField { field, scale: *scale, frame: &frame }));
                }
                mesh => {
                    let (region, mask) = (swept.region_in(&frame), self.filter.mask);
                    let offer = &mut |triangle: &Triangle, child| offer(child, Piece::Triangle(triangle, &frame));
                    match swept.half_length == DVec3::ZERO {
                        true => mesh.cast_ray_any(&region, 1.0, mask, offer),
                        false => mesh.cast_aabb(&region, 1.0, mask, offer),
                    }
                }
            },
            Kind::Compound(compound) => {
                let region = swept.region_in(&frame);
                compound.tree.cast_box(
                    start_of(&region),
                    region.translation.to_array(),
                    1.0,
                    Mask::EVERYTHING,
                    |proxy| {
                        let index = proxy.id().index() as usize;
                        let (shape, pose) = &compound.children[index];
                        offer_solid(index as u32, compound.child(index, &frame, 0.0), (shape, part.pose * *pose))
                    },
                );
            }
            _ => {
                if let Ok(solid) = part.shape.convex(frame, 0.0) {
                    offer_solid(0, solid, (part.shape, part.pose));
                }
            }
        }
        verdict
    }
}

/// How far a piece may lie from where a proof takes it to be, if its vertices reach this far in its frame. A hole that
/// is closed by growing all of its sides this much is no wider than the contact tolerance.
#[inline]
pub(super) fn tolerance(frame: &Frame, reach: f64) -> f64 {
    CONTACT_TOLERANCE / 3.0 * (frame.origin.abs().max_element() + reach)
}

/// The largest coordinate of a triangle.
#[inline]
pub(super) fn reach_of(triangle: &Triangle) -> f64 {
    let size = |vertex: usize| Vec3::from_array(triangle[vertex]).abs();
    size(0).max(size(1)).max(size(2)).max_element().into()
}
