//! Firing a shot of a capture or of a recording.

use crate::trace::Watcher;
use crate::trace::fired::{Fired, Outcome};
use crate::trace::playback::Played;
use anyhow::Result;
use backcast::CapturedShot;
use std::time::Instant;

/// Resolves the next shot, counts it, and shows it to the watcher.
pub fn play(shot: &CapturedShot<'_>, played: &mut Played, watcher: &mut impl Watcher) -> Result<Outcome> {
    let start = Instant::now();
    let (tracker, rewind) = (shot.tracker(), shot.rewind());
    let fired = Fired {
        number: played.shot_count(),
        tracker,
        time: shot.server_time().or(tracker.now()).unwrap_or(rewind.time()),
        seen_at: rewind.blended_time(),
        rewind: Some(rewind),
        shooter: shot.shooter(),
        filter: shot.filter(),
        ray: shot.ray(),
        radius: shot.radius(),
    };
    let outcome = fired.resolve();
    played.resolving += start.elapsed();
    played.count(&outcome);
    watcher.shot(&fired, &outcome).map(|()| outcome)
}
