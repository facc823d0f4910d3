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
    /// When it was first recorded.
    pub began: f64,
    /// When its last member left.
    pub ended: Option<f64>,
    root_pose: Pose,
    locals: Vec<Pose>,
    has_teleported: bool,
    /// Those of this tick.
    edits: Vec<Edit>,
}

#[derive(Debug)]
pub(crate) struct Member {
    pub entity: Entity,
    pub has_left: bool,
    was_seen: bool,
    /// Whether `part` must be made anew from the entity, whatever Bevy says has changed.
    is_stale: bool,
    part: Part,
    /// The scale that the part's shape has, or `None` while the entity cannot be placed.
    scale: Option<Vec3>,
}

/// A change to a member's part, with what a rollback cannot read from the entity again.
#[derive(Debug)]
pub(crate) struct Edit {
    member: usize,
    scale_before: Option<Vec3>,
}

impl Group {
    pub fn new(placement: &Placement, began: f64) -> Self {
        Self {
            root: placement.root,
            is_static: placement.is_static,
            members: Vec::new(),
            began,
            ended: None,
            root_pose: Pose::IDENTITY,
            locals: Vec::new(),
            has_teleported: false,
            edits: Vec::new(),
        }
    }

    pub fn add(&mut self, entity: Entity, hitbox: &Hitbox, placement: &Placement) {
        let (part, scale) = (Part::new(hitbox.shape.clone()), Some(Vec3::ONE));
        self.members.push(Member { entity, has_left: false, was_seen: true, is_stale: false, part, scale });
        self.locals.push(Pose::IDENTITY);
        self.update(self.members.len() - 1, hitbox, true, placement);
    }

    /// Notes how a member is in this tick.
    pub fn update(&mut self, index: usize, hitbox: &Hitbox, has_changed: bool, placement: &Placement) {
        let member = &mut self.members[index];
        member.was_seen = true;
        self.has_teleported |= placement.has_teleported;
        let edit = Edit { member: index, scale_before: member.scale };
        let Poses { root, local, scale } = match placement.poses() {
            Ok(poses) => poses,
            Err(error) => {
                if member.scale.take().is_some() {
                    log::warn!("the hitbox of {} is off until its transform is usable: {error}", member.entity);
                    member.disable();
                    self.edits.push(edit);
                }
                return;
            }
        };
        let has_moved = (self.root_pose, self.locals[index]) != (root, local);
        (self.root_pose, self.locals[index]) = (root, local);
        // A mirror is told as a negative scale and a half turn, which nobody saw happen.
        self.has_teleported |= member.scale.is_some_and(|old| old.x * scale.x < 0.0);
        let keeps_scale = member.scale.is_some_and(|old| (0..3).all(|axis| about_equal(old[axis], scale[axis])));
        if has_changed || member.is_stale || !keeps_scale || self.is_static && has_moved {
            let part = Part::new(scaled(&hitbox.shape, scale, member.entity));
            let offset = if self.is_static { root * local } else { Pose::IDENTITY };
            member.part = part.offset(offset).category(hitbox.category).enabled(hitbox.enabled);
            (member.scale, member.is_stale) = (Some(scale), false);
            self.edits.push(edit);
        }
    }

    /// Registers the group. A static body is there at every time, so it starts disabled until its first change.
    pub fn track(&self, id: u64, tracker: &mut Tracker) -> Result<()> {
        let body: Body = self.members.iter().map(|member| member.part.clone().enabled(false)).collect();
        if self.is_static { tracker.track_static(id, body, Pose::IDENTITY) } else { tracker.track(id, body) }
    }

    /// Ends the tick's updates, and returns its edits. A member that had no update leaves.
    pub fn settle(&mut self, time: f64) -> Vec<Edit> {
        for (index, member) in self.members.iter_mut().enumerate() {
            if !std::mem::take(&mut member.was_seen) && !member.has_left {
                member.disable();
                member.has_left = true;
                self.edits.push(Edit { member: index, scale_before: member.scale });
            }
        }
        self.ended = self.members.iter().all(|member| member.has_left).then_some(time);
        std::mem::take(&mut self.edits)
    }

    /// Keeps what these edits have switched off where it was last recorded, since it is blended up to this tick. The
    /// tracker is asked, as the group's own poses may be those of a tick that was rolled back.
    pub fn hold_poses(&mut self, edits: &[Edit], id: u64, tracker: &Tracker, time: f64) {
        let Some(root) = tracker.pose_at(id, time).filter(|_| !self.is_static).map(|sample| sample.pose) else {
            return;
        };
        if self.members.iter().all(Member::is_off) {
            self.root_pose = root;
        }
        for &Edit { member, .. } in edits.iter().filter(|edit| self.members[edit.member].is_off()) {
            let pose = tracker.part_pose_at(id, member as u32, time).map(|sample| sample.pose);
            self.locals[member] =
                pose.filter(|&pose| pose != root).map_or(Pose::IDENTITY, |pose| root.inverse() * pose);
        }
    }

    /// Tells the tracker of a teleport in this tick, if there was one.
    pub fn write_teleport(&mut self, id: u64, tracker: &mut Tracker) -> Result<()> {
        if std::mem::take(&mut self.has_teleported) && !self.is_static { tracker.mark_teleport(id) } else { Ok(()) }
    }

    /// Tells the tracker of its parts as they now are, or of its end.
    pub fn write_body(&self, id: u64, tracker: &mut Tracker, time: f64) -> Result<()> {
        if self.ended.is_some() && !self.is_static {
            return tracker.retire(id, time);
        }
        tracker.set_body(id, self.members.iter().map(|member| member.part.clone()).collect::<Body>(), time)
    }

    /// Takes an edit back, and returns its hitbox, whose part the next tick makes anew.
    pub fn undo(&mut self, edit: &Edit) -> Entity {
        self.ended = None;
        let member = &mut self.members[edit.member];
        member.disable();
        (member.scale, member.has_left, member.is_stale) = (edit.scale_before, false, true);
        member.entity
    }

    pub fn snapshot(&self, id: u64) -> Snapshot<'_> {
        match self.locals[..] {
            // The tracker keeps less for a body without local poses.
            [only] if only == Pose::IDENTITY => Snapshot::new(id, self.root_pose),
            _ => Snapshot::with_parts(id, self.root_pose, &self.locals),
        }
    }
}

impl Member {
    fn is_off(&self) -> bool {
        self.has_left || self.scale.is_none()
    }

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
