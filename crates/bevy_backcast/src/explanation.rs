//! Why a shot hit or missed, in entities.

use crate::{Found, Past, Targets};
use backcast::{Explanation, Hit, NearMiss, PassedOver, Ray, Rejection};
use std::fmt;

/// backcast's [`Explanation`], for entities. It prints as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShotExplanation {
    /// What the cast returns.
    pub hit: Option<Found<Hit>>,
    /// Whether `hit` is on the level: a static hitbox, or [scenery](crate::BackcastPlugin::scenery).
    pub blocked: bool,
    /// The first accepted hit beyond `hit` that is neither on the level nor on the victim's root.
    pub behind: Option<Found<Hit>>,
    /// The nearest accepted hitbox that is not of the level, if the shot touches no such hitbox.
    pub near_miss: Option<Found<NearMiss>>,
    /// The hitboxes that the shot crossed before `hit` but could not hit, nearest first.
    pub passed_over: Vec<Found<PassedOver>>,
    sentence: String,
}

impl fmt::Display for ShotExplanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sentence)
    }
}

impl Past<'_> {
    /// Says in a sentence why a ray hits or misses. It is slow: for disputes, not for every shot.
    pub fn explain(&self, ray: Ray, targets: &Targets<'_>) -> String {
        self.explanation(ray, 0.0, targets).sentence
    }

    /// Like [`explain`](Self::explain), with each finding as a field, for a ray or, with a radius, a sphere.
    ///
    /// ```
    /// use bevy_backcast::{Past, Targets, backcast::Ray};
    ///
    /// /// The change of time with which a miss would have hit.
    /// fn mistiming(past: &Past<'_>, ray: Ray) -> Option<f64> {
    ///     past.explanation(ray, 0.0, &Targets::ALL).near_miss?.time_offset
    /// }
    /// ```
    pub fn explanation(&self, ray: Ray, radius: f32, targets: &Targets<'_>) -> ShotExplanation {
        let registry = self.registry;
        let explain = |targets: &Targets<'_>| -> Explanation {
            targets.apply(registry, |filter| self.rewind.explain_sphere(ray, radius, filter))
        };
        let mut why = explain(targets);
        // The tracker looks behind the victim's body, and a root may be several of those.
        if let (Some(hit), Some(behind), false) = (why.hit, why.behind, why.blocked)
            && let victim = self.found(hit).root
            && self.found(behind).root == victim
        {
            let without_victim = explain(&targets.clone().excluding(victim));
            why.behind = if without_victim.blocked { without_victim.behind } else { without_victim.hit };
        }
        // To the tracker, `live_only` is a closure.
        for passed in &mut why.passed_over {
            if passed.reason == Rejection::Closure && targets.live_only && self.found(passed.hit).despawned {
                passed.reason = Rejection::Despawned;
            }
        }
        ShotExplanation {
            hit: why.hit.map(|hit| self.found(hit)),
            blocked: why.blocked,
            behind: why.behind.map(|hit| self.found(hit)),
            near_miss: why.near_miss.map(|miss| registry.found(miss.id, miss.part, miss)),
            passed_over: why.passed_over.iter().map(|passed| registry.found_at(&passed.hit, *passed)).collect(),
            sentence: why.describe(|id, part| {
                let Found { root, hitbox, .. } = registry.found(id, part, ());
                if root == hitbox { format!("entity {root}") } else { format!("hitbox {hitbox} of entity {root}") }
            }),
        }
    }
}
