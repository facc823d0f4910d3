//! Fog of war for whole teams, tick after tick.

use super::basis::Epochs;
use super::budget::Budget;
use super::level::LevelView;
use super::pairs::{Task, Viewer};
use super::prover::Prover;
use super::shaft::{PaddedAabb, Shaft};
use super::targets::{Indices, TargetList};
#[cfg(doc)]
use crate::error::Error;
use crate::error::{Result, check_range};
use crate::math::Aabb;
use crate::memory::{fit, is_oversized};
use crate::temporal::{Filter, Rewind};
use rustc_hash::FxHashMap;
use std::fmt;

/// So many pairs take over half a gigabyte.
const MAX_PAIRS: usize = 1 << 22;

/// A viewer that this many calls in a row have left out is forgotten. Until then, teams can take turns.
const MAX_ABSENCE: u64 = 64;

/// Fog of war: which players may see each other, on every tick.
///
/// It has the promise of [`Rewind::may_see`], and remembers each pair's proof for as long as that holds. A proof ends
/// at once with any change to what it rests on, so it is safe to give it any view, filter or tracker.
///
/// ```
/// use backcast::{Aabb, Config, Filter, Pose, Shape, Tracker, Visibility};
///
/// let mut tracker = Tracker::new(Config::new(1.0, 60.0))?;
/// tracker.track_static(100, Shape::cuboid([4.0, 2.0, 0.1])?, Pose::from_position([0.0, 2.0, 5.0]))?;
/// tracker.advance(0.0)?;
///
/// let eyes = [(1, Aabb::new([-0.3, 1.5, -0.3], [0.3, 1.7, 0.3]))];
/// let player_at = |x: f32| Aabb::new([x - 0.5, 0.1, 9.5], [x + 0.5, 1.8, 10.5]);
/// let enemies = [(2, player_at(0.0)), (3, player_at(12.0))];
///
/// let (mut visibility, mut sent) = (Visibility::new(), Vec::new());
/// visibility.update(&tracker.at(0.0)?, &eyes, &enemies, &Filter::ALL, |viewer, target| sent.push((viewer, target)))?;
/// assert_eq!(sent, [(1, 3)]);
/// # Ok::<(), backcast::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Visibility {
    viewers: FxHashMap<u64, Viewer>,
    calls: u64,
    epochs: Epochs,
    prover: Prover,
    budget: Budget,
    /// These three are of the call in turn.
    eyes: Indices,
    targets: TargetList,
    tasks: Vec<Task>,
}

impl Visibility {
    /// One that remembers nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Calls `report(viewer, target)` for each pair of different ids that may see each other, in the order of `eyes`
    /// and then of `targets`. Call it once for each team on each tick. Teams may share one `Visibility`.
    ///
    /// A new pair is tried at once. A pair whose proof has ended is tried again within 8 calls that name its viewer,
    /// and one that was visible or could not be proven within 24. Until then it is reported.
    ///
    /// A pair is forgotten when its viewer comes without its target, or when 64 calls have left its viewer out.
    ///
    /// # Errors
    ///
    /// - [`Error::NotFinite`] or [`Error::InvertedBounds`] for an AABB.
    /// - [`Error::DuplicateId`] if an id stands twice in one list.
    /// - [`Error::OutOfRange`] for more than 2²² pairs.
    pub fn update(
        &mut self,
        view: &Rewind<'_>,
        eyes: &[(u64, Aabb)],
        targets: &[(u64, Aabb)],
        filter: &Filter<'_>,
        mut report: impl FnMut(u64, u64),
    ) -> Result<()> {
        self.decide(view, eyes, targets, filter)?;
        for &(id, _) in eyes {
            self.viewers[&id].may_see().for_each(|target| report(id, target));
        }
        Ok(())
    }

    fn decide(
        &mut self,
        view: &Rewind<'_>,
        eyes: &[(u64, Aabb)],
        targets: &[(u64, Aabb)],
        filter: &Filter<'_>,
    ) -> Result<()> {
        let pairs = eyes.len().saturating_mul(targets.len());
        check_range("the number of pairs", pairs as f64, pairs <= MAX_PAIRS, "at most 4194304")?;
        self.eyes.load(eyes)?;
        self.targets.load(targets)?;

        let level = &self.epochs.level(view, filter);
        self.calls += 1;
        self.budget.start_call();
        self.tasks.clear();
        fit(&mut self.tasks, pairs);
        for (index, &(id, eye)) in (0..).zip(eyes) {
            let viewer = self.viewers.entry(id).or_insert_with(|| Viewer::new(id));
            viewer.start_call(self.calls, &self.targets);
            viewer.check(level, (index, PaddedAabb::new(eye)), &self.targets, &mut self.prover, &mut self.tasks);
            self.budget.charge(self.prover.take_work());
        }
        self.run_tasks(level, eyes);
        self.forget_absent_viewers();
        Ok(())
    }

    fn run_tasks(&mut self, level: &LevelView<'_>, eyes: &[(u64, Aabb)]) {
        self.tasks.sort_unstable();
        for task in &self.tasks {
            let (id, eye) = eyes[task.eye as usize];
            let viewer = self.viewers.get_mut(&id).expect("a viewer of this call made the task");
            let shaft = Shaft { eye: PaddedAabb::new(eye), target: self.targets.aabbs[task.target as usize] };
            let mut is_done = false;
            while !is_done {
                if task.can_wait && !self.budget.has_credit() {
                    return;
                }
                is_done = viewer.advance(task.target as usize, |proof| self.prover.step(level, &shaft, proof));
                let work = self.prover.take_work();
                self.budget.charge(if task.is_new { 0 } else { work });
            }
        }
    }

    fn forget_absent_viewers(&mut self) {
        self.viewers.retain(|_, viewer| self.calls - viewer.last_call < MAX_ABSENCE);
        if is_oversized(self.viewers.capacity(), self.viewers.len()) {
            self.viewers.shrink_to_fit();
        }
    }
}

impl fmt::Debug for Visibility {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Visibility").field("viewers", &self.viewers.len()).finish_non_exhaustive()
    }
}
