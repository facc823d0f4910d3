//! The client: it blends the states that arrive, and fires at what that shows. It has no need of backcast.

use crate::{INTERPOLATION_DELAY, Input, Link, MATCH_TICKS, Result, State, ticks_since};
use glam::Vec3;
use std::time::Instant;

const TICKS_BETWEEN_SHOTS: f64 = 3.3;

/// Plays the match, and returns the number of shots fired.
pub fn run(mut link: Link) -> Result<u32> {
    let (start, mut newest_arrived) = (Instant::now(), Instant::now());
    let mut states: Vec<State> = Vec::new();
    let (mut fired, mut reloaded_at) = (0, 0.0);
    while ticks_since(start) < f64::from(MATCH_TICKS) {
        if let Some(state) = link.poll::<State>()?
            && states.last().is_none_or(|newest| newest.tick < state.tick)
        {
            link.send(&Input::Ack(state.tick))?;
            states.push(state);
            newest_arrived = Instant::now();
        }
        let Some(newest) = states.last() else { continue };
        let shown = f64::from(newest.tick) + ticks_since(newest_arrived) - INTERPOLATION_DELAY;

        if ticks_since(start) >= reloaded_at
            && let Some([from, to]) = states.array_windows().rfind(|[from, _]| f64::from(from.tick) <= shown)
        {
            let alpha = ((shown - f64::from(from.tick)) / f64::from(to.tick - from.tick)).min(1.0) as f32;
            let target = Vec3::from(from.target).lerp(to.target.into(), alpha);
            link.send(&Input::Fire { aim: target.normalize().into(), from: from.tick, to: to.tick, alpha })?;
            (fired, reloaded_at) = (fired + 1, ticks_since(start) + TICKS_BETWEEN_SHOTS);
        }
    }
    Ok(fired)
}
