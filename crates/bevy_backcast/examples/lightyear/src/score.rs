//! Counts how often the server agrees with the shooters' screens.

use crate::game::HitboxId;
use bevy::prelude::*;
use std::collections::BTreeMap;
use std::fmt;

#[derive(Default, Resource)]
pub struct Score {
    pub shots: u32,
    hits_on_screen: u32,
    /// For each way to resolve a shot.
    tallies: BTreeMap<&'static str, Tally>,
}

#[derive(Default)]
struct Tally {
    same_hitbox: u32,
    hit_only_on_server: u32,
}

impl Score {
    /// Counts one shot, given what it hit on the server in each way.
    pub fn add(&mut self, on_screen: Option<HitboxId>, verdicts: &[(&'static str, Option<HitboxId>)]) {
        self.shots += 1;
        self.hits_on_screen += u32::from(on_screen.is_some());
        for &(way, on_server) in verdicts {
            let tally = self.tallies.entry(way).or_default();
            tally.same_hitbox += u32::from(on_screen.is_some() && on_server == on_screen);
            tally.hit_only_on_server += u32::from(on_screen.is_none() && on_server.is_some());
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} of {} shots hit on a client's screen", self.hits_on_screen, self.shots)?;
        for (way, Tally { same_hitbox, hit_only_on_server }) in &self.tallies {
            let share = 100.0 * f64::from(*same_hitbox) / f64::from(self.hits_on_screen.max(1));
            writeln!(
                f,
                "{way}: {share:.2} % of those hit the same hitbox, and {hit_only_on_server} of the misses hit"
            )?;
        }
        Ok(())
    }
}
