//! Drawing hitboxes with Bevy's gizmos.

use crate::{HitboxHistory, Past, Targets};
use bevy_color::Color;
use bevy_color::palettes::basic::LIME;
use bevy_gizmos::config::GizmoConfigGroup;
use bevy_gizmos::gizmos::{GizmoBuffer, Gizmos};

impl Past<'_> {
    /// Draws the outlines of these hitboxes as they were. It takes `&mut Gizmos` too.
    pub fn draw<Group: GizmoConfigGroup, Clear: Send + Sync + 'static>(
        &self,
        gizmos: &mut GizmoBuffer<Group, Clear>,
        targets: &Targets<'_>,
        color: impl Into<Color>,
    ) {
        let color = color.into();
        targets.apply(self.registry, |filter| {
            backcast::draw::world(&self.rewind, filter, |from, to, _| gizmos.line(from.into(), to.into(), color));
        });
    }
}

/// A system that draws every hitbox as it was last recorded. Add it to `Update`.
pub fn draw_hitboxes(history: HitboxHistory, mut gizmos: Gizmos) {
    if let Ok(present) = history.at_clamped(f64::INFINITY) {
        present.draw(&mut gizmos, &Targets::ALL, LIME);
    }
}
