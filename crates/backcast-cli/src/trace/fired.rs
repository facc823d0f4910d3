//! A shot at the moment when the server resolves it, whether it comes from a trace, a capture or a recording.

use backcast::{Explanation, Filter, Hit, Pose, Ray, Rejection, Rewind, Shape, Tracker};

/// What became of a shot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Hit(Hit),
    Miss,
    /// By the level: something static, or scenery.
    Blocked(Hit),
    TooOld,
    TooNew,
}

impl Outcome {
    /// Every [`word`](Self::word), in the order of a summary.
    pub const WORDS: [&str; 5] = ["hit", "miss", "blocked", "too_old", "too_new"];

    pub fn word(&self) -> &'static str {
        Self::WORDS[self.kind()]
    }

    /// Its place in [`Self::WORDS`].
    pub fn kind(&self) -> usize {
        match self {
            Self::Hit(_) => 0,
            Self::Miss => 1,
            Self::Blocked(_) => 2,
            Self::TooOld => 3,
            Self::TooNew => 4,
        }
    }

    /// Where the shot stopped.
    pub fn impact(&self) -> Option<&Hit> {
        if let Self::Hit(hit) | Self::Blocked(hit) = self { Some(hit) } else { None }
    }

    /// The hit, unless it was on the level.
    pub fn victim(&self) -> Option<&Hit> {
        if let Self::Hit(hit) = self { Some(hit) } else { None }
    }
}

/// The part that a shot hit, or would have hit but for the level, or else came nearest to.
pub struct Target {
    pub id: u64,
    pub part: u32,
    /// Where the shot meets it, or comes nearest.
    pub point: [f32; 3],
}

impl Target {
    pub fn of(Explanation { hit, blocked, behind, near_miss, .. }: &Explanation) -> Option<Self> {
        let struck = if *blocked { behind } else { hit };
        let struck = struck.map(|hit| Self { id: hit.id, part: hit.part, point: hit.point });
        struck.or(near_miss.map(|miss| Self { id: miss.id, part: miss.part, point: miss.ray_point }))
    }
}

pub struct Fired<'a> {
    pub number: usize,
    pub tracker: &'a Tracker,
    /// When the server had the shot.
    pub time: f64,
    /// The time of the world that the shooter saw.
    pub seen_at: f64,
    /// That world, unless it lies outside the window.
    pub rewind: Option<Rewind<'a>>,
    pub shooter: Option<u64>,
    pub filter: Filter<'a>,
    pub ray: Ray,
    /// Zero for a ray.
    pub radius: f32,
}

impl Fired<'_> {
    pub fn resolve(&self) -> Outcome {
        self.resolve_in(self.rewind.as_ref(), self.seen_at)
    }

    /// What a server that does not rewind would have found.
    pub fn resolve_without_rewind(&self) -> Outcome {
        self.resolve_in(self.tracker.at(self.time).ok().as_ref(), self.time)
    }

    /// `None` outside the window.
    pub fn explain(&self) -> Option<Explanation> {
        let world = self.rewind.as_ref()?;
        let mut explanation = if self.radius > 0.0 {
            world.explain_sphere(self.ray, self.radius, &self.filter)
        } else {
            world.explain(self.ray, &self.filter)
        };
        // Nearly every shot starts in its shooter's own head, which explains nothing.
        explanation.passed_over.retain(|part| (part.reason, Some(part.hit.id)) != (Rejection::Excluded, self.shooter));
        Some(explanation)
    }

    fn resolve_in(&self, world: Option<&Rewind<'_>>, time: f64) -> Outcome {
        let Some(world) = world else {
            return if self.tracker.now().is_some_and(|now| time < now) { Outcome::TooOld } else { Outcome::TooNew };
        };
        self.cast_in(world)
    }

    /// What the shot would do in another view of its tracker.
    pub fn cast_in(&self, world: &Rewind<'_>) -> Outcome {
        let hit = if self.radius > 0.0 {
            let start = Pose::from_position(self.ray.origin());
            let ball = Shape::sphere(self.radius).expect("every reader refuses a radius that is no sphere's");
            world.cast_shape(&ball, start, self.ray.translation(), &self.filter)
        } else {
            world.cast_ray(self.ray, &self.filter)
        };
        match hit {
            Some(hit) if world.is_level(hit.id, hit.part) => Outcome::Blocked(hit),
            Some(hit) => Outcome::Hit(hit),
            None => Outcome::Miss,
        }
    }
}
