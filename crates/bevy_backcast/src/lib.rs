//! Lag-compensated hit detection for Bevy.
//!
//! [`BackcastPlugin`] records every [`Hitbox`] after each fixed tick, and [`HitboxHistory`] rewinds them.
//!
//! ```
//! use bevy_app::App;
//! use bevy_backcast::backcast::{Ray, Shape};
//! use bevy_backcast::{BackcastPlugin, Hitbox, HitboxHistory, Targets};
//! use bevy_ecs::system::RunSystemOnce;
//! use bevy_time::{TimePlugin, TimeUpdateStrategy};
//! use bevy_transform::components::Transform;
//!
//! let mut app = App::new();
//! app.add_plugins((TimePlugin, BackcastPlugin::default())).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
//! let barrel = app.world_mut().spawn((Hitbox::new(Shape::cylinder(0.4, 0.6)?), Transform::from_xyz(0.0, 0.0, 9.0))).id();
//! (0..10).for_each(|_| app.update());
//!
//! let shoot = |history: HitboxHistory| {
//!     let past = history.at(history.now()? - 0.1).ok()?;
//!     past.cast_ray(Ray::new([0.0; 3], [0.0, 0.0, 100.0]), &Targets::ALL).map(|hit| hit.root)
//! };
//! assert_eq!(app.world_mut().run_system_once(shoot).unwrap(), Some(barrel));
//! # Ok::<(), backcast::Error>(())
//! ```

mod components;
#[cfg(feature = "gizmos")]
mod gizmos;
mod group;
mod history;
mod past;
mod placement;
mod recorder;
mod targets;

pub use backcast;
pub use components::{Hitbox, HitboxRoot, StaticHitboxes, Teleported};
#[cfg(feature = "gizmos")]
pub use gizmos::draw_hitboxes;
pub use history::{Found, HitboxHistory};
pub use past::Past;
pub use targets::Targets;

use backcast::{Config, Result, Tracker};
use bevy_app::{App, FixedLast, Plugin};
use bevy_ecs::schedule::{IntoScheduleConfigs, SystemSet};
use recorder::Recorder;

/// Records every [`Hitbox`] after each fixed tick. It needs Bevy's `TimePlugin`, and by default keeps one second.
#[derive(Clone, Debug)]
pub struct BackcastPlugin {
    empty: Tracker,
}

/// The recording, in `FixedLast`. A system there that moves hitboxes belongs before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SystemSet)]
pub struct RecordHitboxes;

impl BackcastPlugin {
    /// A plugin with your own settings. Time is in seconds.
    pub fn new(config: Config) -> Result<Self> {
        Tracker::new(config).map(|empty| Self { empty })
    }
}

impl Default for BackcastPlugin {
    fn default() -> Self {
        Self::new(Config::new(1.0, 64.0)).expect("a second at Bevy's default rate is a valid configuration")
    }
}

impl Plugin for BackcastPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(Recorder::new(self.empty.clone()))
            .add_systems(FixedLast, recorder::record.in_set(RecordHitboxes));
    }
}

/// The manual's page as a doctest. It lies outside the package, so only tests read it.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
mod manual {}
