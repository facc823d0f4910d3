//! A group: the hitboxes of one root that appeared in the same tick, which are one body of the tracker.
//!
//! A body's number of parts is fixed, but entities come and go. So a hitbox that leaves stays as a disabled part, and one
//! that arrives later starts another group. Neither disturbs the history of the rest.

use crate::Hitbox;
use crate::placement::{Placement, Poses};
use backcast::{Body, Part, Pose, Result, Shape, Snapshot, Tracker};
use bevy_ecs::entity::Entity;
use bevy_math::Vec3;

/// Scale factors that differ by less than this share count as equal. A deep skeleton's rounding stays well below it.
const SCALE_TOLERANCE: f32 = 1e-4;

#[derive(Debug)]
pub(crate) struct Group {
    pub root: Entity,
    /// A static group has one member, whose pose in the world is its part's offset, so that it can change.
    pub is_static: bool,
    pub members: Vec<Member>,
    /// When its last member left.
    pub ended: Option<f64>,
    root_pose: Pose,
    locals: Vec<Pose>,
    has_teleported: bool,
    body_has_changed: bool,
}

#[derive(Debug)]
pub(crate) struct Member {
    pub entity: Entity,
    pub has_left: bool,
    was_seen: bool,
    part: Part,
    /// The scale that the part's shape has, or `None` while the entity cannot be placed.
    scale: Option<Vec3>,
}

impl Group {
    pub fn new(root: Entity, is_static: bool) -> Self {
        let (members, locals, root_pose) = (Vec::new(), Vec::new(), Pose::IDENTITY);
        Self { root, is_static, members, ended: None, root_pose, locals, has_teleported: false, body_has_changed: true }
    }

    pub fn add(&mut self, entity: Entity, hitbox: &Hitbox, placement: &Placement) {
        let part = Part::new(hitbox.shape.clone());
        self.members.push(Member { entity, has_left: false, was_seen: true, part, scale: Some(Vec3::ONE) });
        self.locals.push(Pose::IDENTITY);
        self.update(self.members.len() - 1, hitbox, true, placement);
    }

    /// Notes how a member is in this tick.
    pub fn update(&mut self, index: usize, hitbox: &Hitbox, has_changed: bool, placement: &Placement) {
        let member = &mut self.members[index];
        member.was_seen = true;
        self.has_teleported |= placement.has_teleported;
        let Poses { root, local, scale } = match placement.poses() {
            Ok(poses) => poses,
            Err(error) => {
                if member.scale.take().is_some() {
                    log::warn!("the hitbox of {} is off until its transform is usable: {error}", member.entity);
                    member.disable();
                    self.body_has_changed = true;
                }
                return;
            }
        };
        let has_moved = (self.root_pose, self.locals[index]) != (root, local);
        (self.root_pose, self.locals[index]) = (root, local);
        // A mirror is told as a negative scale and a half turn, which nobody saw happen.
        self.has_teleported |= member.scale.is_some_and(|old| old.x * scale.x < 0.0);
        let keeps_scale = member.scale.is_some_and(|old| (0..3).all(|axis| about_equal(old[axis], scale[axis])));
        if has_changed || !keeps_scale || self.is_static && has_moved {
            let part = Part::new(scaled(&hitbox.shape, scale, member.entity));
            let offset = if self.is_static { root * local } else { Pose::IDENTITY };
            member.part = part.offset(offset).category(hitbox.category).enabled(hitbox.enabled);
            (member.scale, self.body_has_changed) = (Some(scale), true);
        }
    }

    /// Registers the group. A static body is there at every time, so it starts disabled until its first change.
    pub fn track(&self, id: u64, tracker: &mut Tracker) -> Result<()> {
        let body: Body = self.members.iter().map(|member| member.part.clone().enabled(false)).collect();
        if self.is_static { tracker.track_static(id, body, Pose::IDENTITY) } else { tracker.track(id, body) }
    }

    /// Ends the tick's updates. `on_leaving` gets each member that had none.
    pub fn settle(
        &mut self,
        id: u64,
        tracker: &mut Tracker,
        time: f64,
        mut on_leaving: impl FnMut(Entity),
    ) -> Result<()> {
        for member in &mut self.members {
            if !std::mem::take(&mut member.was_seen) && !member.has_left {
                member.disable();
                (member.has_left, self.body_has_changed) = (true, true);
                on_leaving(member.entity);
            }
        }
        if std::mem::take(&mut self.has_teleported) && !self.is_static {
            tracker.mark_teleport(id)?;
        }
        if !std::mem::take(&mut self.body_has_changed) {
            return Ok(());
        }
        self.ended = self.members.iter().all(|member| member.has_left).then_some(time);
        if self.ended.is_some() && !self.is_static {
            return tracker.retire(id, time);
        }
        tracker.set_body(id, self.members.iter().map(|member| member.part.clone()).collect::<Body>(), time)
    }

    pub fn snapshot(&self, id: u64) -> Option<Snapshot<'_>> {
        (!self.is_static && self.ended.is_none()).then(|| match self.locals[..] {
            // The tracker keeps less for a body without local poses.
            [only] if only == Pose::IDENTITY => Snapshot::new(id, self.root_pose),
            _ => Snapshot::with_parts(id, self.root_pose, &self.locals),
        })
    }
}

impl Member {
    fn disable(&mut self) {
        self.part = self.part.clone().enabled(false);
    }
}

fn about_equal(a: f32, b: f32) -> bool {
    (a - b).abs() <= SCALE_TOLERANCE * a.abs()
}

/// The shape at a scale whose rounding is taken out, since a capsule needs equal factors.
fn scaled(shape: &Shape, scale: Vec3, entity: Entity) -> Shape {
    let sizes = [1.0, scale.x.abs(), scale.y.abs(), scale.z.abs()];
    let snap = |factor: f32| {
        sizes.into_iter().find(|&size| about_equal(size, factor.abs())).map_or(factor, |size| size.copysign(factor))
    };
    let factors = scale.map(snap);
    if factors == Vec3::ONE {
        return shape.clone();
    }
    shape.scaled(factors).unwrap_or_else(|error| {
        log::warn!("the hitbox of {entity} cannot take the scale {factors}, and takes its largest factor: {error}");
        shape.scaled(Vec3::splat(factors.abs().max_element())).unwrap_or_else(|_| shape.clone())
    })
}
