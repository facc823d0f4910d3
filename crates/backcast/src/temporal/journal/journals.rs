//! The calls that a tracker has accepted since each of its recorders last took them.
//!
//! A recorder has the tracker only to read, so it opens and empties its journal under a lock. The calls that fill one have
//! the tracker to themselves, and take no lock. A tracker that no recorder follows pays one branch a call.

use super::call_writer::{Call, CallWriter, Calls};
use crate::error::{Error, Result};
use crate::memory::{Census, heap_bytes};
use crate::temporal::body::Registry;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// A recorder's claim on a journal. Once it is dropped, the tracker's next call frees the journal.
pub(crate) struct Subscription(Arc<()>);

#[derive(Default)]
pub(crate) struct Journals(Mutex<Vec<Journal>>);

struct Journal {
    subscription: Weak<()>,
    window: f64,
    /// The clock when the calls were last taken, or else the first time since. Minus infinity while there is neither.
    since: f64,
    /// After a gap it is the error, so that a recorder that is never updated cannot fill the memory.
    writer: Result<CallWriter>,
}

/// Refuses to go from one time to another that is more than a window later, but for their rounding.
pub(crate) fn check_gap(from: f64, to: f64, window: f64) -> Result<()> {
    let rounding = 4.0 * f64::EPSILON * from.abs().max(to.abs());
    if from.is_finite() && to - from > window + rounding { Err(Error::RecordingGap { from, to }) } else { Ok(()) }
}

impl Journal {
    fn writer_at(&mut self, time: Option<f64>) -> Option<&mut CallWriter> {
        if let (Some(time), Ok(_)) = (time, &self.writer) {
            if !self.since.is_finite() {
                self.since = time;
            }
            if let Err(gap) = check_gap(self.since, time, self.window) {
                self.writer = Err(gap);
            }
        }
        self.writer.as_mut().ok()
    }
}

/// The tracker's side.
impl Journals {
    #[inline]
    pub fn are_open(&mut self) -> bool {
        !self.0.get_mut().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    pub fn note(&mut self, call: Call<'_>) {
        for journal in self.subscribed() {
            if matches!(call, Call::Clear) {
                journal.since = f64::NEG_INFINITY;
            }
            journal.writer_at(call.time()).into_iter().for_each(|writer| writer.put(call));
        }
    }

    /// Notes the sample that the body in each slot has just been given.
    #[inline]
    pub fn note_newest_samples(&mut self, bodies: &Registry, slots: impl Iterator<Item = u32> + Clone, time: f64) {
        for writer in self.subscribed().iter_mut().filter_map(|journal| journal.writer_at(Some(time))) {
            slots.clone().for_each(|slot| {
                let (body, history) = (&bodies[slot], &bodies[slot].history);
                let root = history.newest().expect("the body has just been given a sample");
                writer.put_sample(slot, body, root, if root.is_root_only() { &[] } else { history.newest_locals() });
            });
        }
    }

    pub fn count_bytes(&self, census: &mut Census) {
        let journals = self.lock();
        let writers = journals.iter().filter_map(|journal| journal.writer.as_ref().ok());
        census.bytes += heap_bytes(&journals) + writers.map(CallWriter::byte_count).sum::<usize>();
    }

    #[inline]
    fn subscribed(&mut self) -> &mut [Journal] {
        let journals = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        journals.retain(|journal| journal.subscription.strong_count() > 0);
        journals
    }
}

/// The recorder's side.
impl Journals {
    /// Opens a journal that goes on from what `writer` has written, while the clock stands at `now`.
    pub fn open(&self, writer: CallWriter, now: f64, window: f64) -> Subscription {
        let (subscription, mut journals) = (Arc::new(()), self.lock());
        journals.retain(|journal| journal.subscription.strong_count() > 0);
        journals.push(Journal { subscription: Arc::downgrade(&subscription), window, since: now, writer: Ok(writer) });
        Subscription(subscription)
    }

    /// Swaps a journal's calls for `calls`, which hold none. `None` if the journal is another tracker's.
    pub fn take(&self, subscription: &Subscription, now: f64, calls: &mut Calls) -> Option<Result<()>> {
        let mut journals = self.lock();
        let is_subscribed = |journal: &&mut Journal| journal.subscription.as_ptr() == Arc::as_ptr(&subscription.0);
        let journal = journals.iter_mut().find(is_subscribed)?;
        journal.since = now;
        Some(journal.writer.as_mut().map(|writer| std::mem::swap(&mut writer.calls, calls)).map_err(|gap| gap.clone()))
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Journal>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
