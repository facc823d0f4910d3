//! The calls that change a tracker, as values.

use backcast::{Body, Part, Pose, Shape, Snapshot, Tracker};

/// A [`Part`] whose fields can be read.
#[derive(Clone, Debug)]
pub struct PartSpec {
    /// The shape.
    pub shape: Shape,
    /// Where the shape sits on its bone.
    pub offset: Pose,
    /// The category bits.
    pub category: u64,
    /// Whether queries see it.
    pub enabled: bool,
}

impl PartSpec {
    /// The library's form of a list of parts.
    pub fn body(parts: &[Self]) -> Body {
        parts
            .iter()
            .map(|p| Part::new(p.shape.clone()).offset(p.offset).category(p.category).enabled(p.enabled))
            .collect()
    }
}

/// One body's share of a frame.
#[derive(Clone, Debug)]
pub struct Posed {
    /// The body.
    pub id: u64,
    /// Its root pose.
    pub root: Pose,
    /// Its parts' poses, or `None` for identities.
    pub locals: Option<Vec<Pose>>,
    /// Whether it says nothing of its parts. `locals` is then `None`.
    pub is_root_only: bool,
}

impl Posed {
    /// With these local poses, or with identities.
    pub fn new(id: u64, root: Pose, locals: Option<Vec<Pose>>) -> Self {
        Self { id, root, locals, is_root_only: false }
    }

    /// With no word of the local poses.
    pub fn root_only(id: u64, root: Pose) -> Self {
        Self { id, root, locals: None, is_root_only: true }
    }

    /// The library's form.
    pub fn snapshot(&self) -> Snapshot<'_> {
        match &self.locals {
            Some(locals) => Snapshot::with_parts(self.id, self.root, locals),
            None if self.is_root_only => Snapshot::root_only(self.id, self.root),
            None => Snapshot::new(self.id, self.root),
        }
    }
}

/// A call that changes a tracker, with the arguments of the method of that name.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each variant is the tracker's method of that name")]
pub enum Call {
    Track(u64, Vec<PartSpec>),
    TrackStatic(u64, Vec<PartSpec>, Pose),
    Snapshot(Posed, f64),
    SnapshotMany(Vec<Posed>, f64),
    SnapshotEach(Vec<Posed>, f64),
    Hold(u64, f64),
    MarkTeleport(u64),
    SetBody(u64, Vec<PartSpec>, f64),
    Despawn(u64, f64),
    Retire(u64, f64),
    Reset(u64),
    Untrack(u64),
    Advance(f64),
    RollBack(f64),
    SetMaxGap(f64),
    Clear,
}

impl Call {
    /// Makes this call on a real tracker.
    pub fn apply(&self, tracker: &mut Tracker) -> backcast::Result<()> {
        self.apply_reporting(tracker, &mut Vec::new())
    }

    /// Like [`apply`](Self::apply), and adds to `refused` the ids that `snapshot_each` reports.
    pub fn apply_reporting(&self, tracker: &mut Tracker, refused: &mut Vec<u64>) -> backcast::Result<()> {
        match *self {
            Self::Track(id, ref parts) => tracker.track(id, PartSpec::body(parts)),
            Self::TrackStatic(id, ref parts, pose) => tracker.track_static(id, PartSpec::body(parts), pose),
            Self::Snapshot(Posed { id, root, is_root_only: true, .. }, time) => {
                tracker.snapshot_root_only(id, root, time)
            }
            Self::Snapshot(Posed { id, root, locals: None, .. }, time) => tracker.snapshot(id, root, time),
            Self::Snapshot(Posed { id, root, locals: Some(ref locals), .. }, time) => {
                tracker.snapshot_parts(id, root, locals, time)
            }
            Self::SnapshotMany(ref frame, time) => tracker.snapshot_many(frame.iter().map(Posed::snapshot), time),
            Self::SnapshotEach(ref frame, time) => {
                tracker.snapshot_each(frame.iter().map(Posed::snapshot), time, |id, _| refused.push(id))
            }
            Self::Hold(id, time) => tracker.hold(id, time),
            Self::RollBack(time) => tracker.roll_back(time),
            Self::SetMaxGap(gap) => tracker.set_max_gap(gap),
            Self::MarkTeleport(id) => tracker.mark_teleport(id),
            Self::SetBody(id, ref parts, time) => tracker.set_body(id, PartSpec::body(parts), time),
            Self::Despawn(id, time) => tracker.despawn(id, time),
            Self::Retire(id, time) => tracker.retire(id, time),
            Self::Reset(id) => tracker.reset(id),
            Self::Untrack(id) => tracker.untrack(id),
            Self::Advance(time) => tracker.advance(time),
            Self::Clear => {
                tracker.clear();
                Ok(())
            }
        }
    }

    /// The time that it is given, after which a rollback undoes it.
    pub fn time(&self) -> Option<f64> {
        match *self {
            Self::Snapshot(_, time)
            | Self::SnapshotMany(_, time)
            | Self::SnapshotEach(_, time)
            | Self::Hold(_, time)
            | Self::SetBody(_, _, time)
            | Self::Despawn(_, time)
            | Self::Retire(_, time)
            | Self::Advance(time) => Some(time),
            _ => None,
        }
    }
}
