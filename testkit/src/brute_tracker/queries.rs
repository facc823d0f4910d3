//! Every part at a past time, and each query as a pass over all of them.

use super::BruteTracker;
use crate::Bits;
use backcast::{Filter, Hit, Pose, Ray, Rejection, Rewind, Shape, Tracker, narrow};

/// Which past a query sees: the arguments of `at` or `between`, and of each `and_at` and `and_ids_at`.
#[derive(Clone, Debug)]
pub struct View {
    /// The time, or the start of the blend.
    pub time: f64,
    /// The end of the blend, and how far along it.
    pub towards: Option<(f64, f32)>,
    /// Parts that are seen at other times.
    pub layers: Vec<(Selection, f64)>,
}

/// The parts that a layer of a [`View`] names.
#[derive(Clone, Debug)]
pub enum Selection {
    /// The mask of `and_at`.
    Categories(Bits),
    /// The ids of `and_ids_at`.
    Bodies(Vec<u64>),
}

impl View {
    /// Everything at one time.
    pub fn at(time: f64) -> Self {
        Self { time, towards: None, layers: Vec::new() }
    }

    /// The library's form. Panics if a time is outside the window.
    pub fn rewind<'a>(&self, tracker: &'a Tracker) -> Rewind<'a> {
        let base = match self.towards {
            Some((to, alpha)) => tracker.between(self.time, to, alpha),
            None => tracker.at(self.time),
        };
        let layered = self.layers.iter().fold(base, |rewind, (selection, time)| match selection {
            Selection::Categories(bits) => rewind?.and_at(bits.mask(), *time),
            Selection::Bodies(ids) => rewind?.and_ids_at(ids, *time),
        });
        layered.expect("the view lies in the window")
    }
}

/// A [`Filter`] whose fields can be read.
#[derive(Clone, Debug)]
pub struct BruteFilter {
    /// Bodies to pass over.
    pub excluded: Vec<u64>,
    /// The categories wanted.
    pub bits: Bits,
    /// Whether to pass over lives that have ended.
    pub live_only: bool,
    /// A verdict on each body and part.
    pub closure: Option<fn(u64, u32) -> bool>,
}

impl BruteFilter {
    /// Accepts every enabled part.
    pub const ALL: Self = Self { excluded: Vec::new(), bits: Bits::EVERYTHING, live_only: false, closure: None };

    /// The library's form.
    pub fn filter(&self) -> Filter<'_> {
        let filter = self.excluded.iter().fold(Filter::ALL, |filter, &id| filter.excluding(id)).mask(self.bits.mask());
        let filter = if self.live_only { filter.live_only() } else { filter };
        match &self.closure {
            Some(closure) => filter.matching(closure),
            None => filter,
        }
    }

    /// Every reason to pass over a part. It is accepted if there is none.
    pub fn objections(&self, placed: &SeenPart) -> impl Iterator<Item = Rejection> {
        let tests = [
            (Rejection::Excluded, self.excluded.contains(&placed.id)),
            (Rejection::Category, !self.bits.accepts(placed.category)),
            (Rejection::Disabled, !placed.enabled),
            (Rejection::Despawned, self.live_only && placed.despawned),
            (Rejection::Closure, self.closure.is_some_and(|accepts| !accepts(placed.id, placed.part))),
        ];
        tests.into_iter().filter_map(|(reason, applies)| applies.then_some(reason))
    }
}

/// A part where a view sees it.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the fields are those of the library's Candidate, and the body's root")]
pub struct SeenPart {
    pub id: u64,
    pub part: u32,
    pub shape: Shape,
    pub root: Pose,
    pub pose: Pose,
    pub category: u64,
    pub despawned: bool,
    pub enabled: bool,
    pub is_static: bool,
}

impl SeenPart {
    /// Where a ray meets this part.
    pub fn cast_ray(&self, ray: Ray) -> Option<BruteHit> {
        narrow::cast_ray(ray, &self.shape, self.pose).map(|hit| self.hit(hit))
    }

    fn hit(&self, hit: narrow::CastHit) -> BruteHit {
        let (Self { id, part, pose, despawned, .. }, narrow::CastHit { fraction, point, normal, child, .. }) =
            (self, hit);
        BruteHit { fraction, id: *id, part: *part, child, point, normal, pose: *pose, despawned: *despawned }
    }
}

/// A [`Hit`] without its distance, which follows from its fraction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the fields are those of the library's Hit")]
pub struct BruteHit {
    pub fraction: f32,
    pub id: u64,
    pub part: u32,
    pub child: u32,
    pub point: [f32; 3],
    pub normal: Option<[f32; 3]>,
    pub pose: Pose,
    pub despawned: bool,
}

impl From<Hit> for BruteHit {
    fn from(Hit { fraction, id, part, child, point, normal, pose, despawned, .. }: Hit) -> Self {
        Self { fraction, id, part, child, point, normal, pose, despawned }
    }
}

/// The answer of `nearest`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the fields are those of the library's Nearest")]
pub struct BruteNearest {
    pub distance: f32,
    pub id: u64,
    pub part: u32,
    pub child: u32,
    pub point: [f32; 3],
    pub pose: Pose,
    pub despawned: bool,
}

impl From<backcast::Nearest> for BruteNearest {
    fn from(backcast::Nearest { distance, id, part, child, point, pose, despawned, .. }: backcast::Nearest) -> Self {
        Self { distance, id, part, child, point, pose, despawned }
    }
}

/// Parts, in the order of their id and then their number. Searches are stable, so that this order breaks every tie.
#[derive(Clone, Debug)]
pub struct World(pub Vec<SeenPart>);

impl World {
    /// The parts that a filter accepts.
    pub fn filtered(&self, filter: &BruteFilter) -> Self {
        Self(self.0.iter().filter(|placed| filter.objections(placed).next().is_none()).cloned().collect())
    }

    /// One part, if it is present.
    pub fn find(&self, id: u64, part: u32) -> Option<&SeenPart> {
        self.0.iter().find(|placed| (placed.id, placed.part) == (id, part))
    }

    /// Every hit of a ray, nearest first.
    pub fn cast_ray(&self, ray: Ray) -> Vec<BruteHit> {
        self.sorted_hits(|placed| placed.cast_ray(ray))
    }

    /// Every hit of a moving shape, nearest first.
    pub fn cast_shape(&self, shape: &Shape, pose: Pose, translation: [f32; 3]) -> Vec<BruteHit> {
        self.sorted_hits(|p| narrow::cast_shape(shape, pose, translation, &p.shape, p.pose).map(|hit| p.hit(hit)))
    }

    /// The closest hit to expect of a cast by `translation`. Where another part meets the one that was hit, the normal is
    /// that of the whole surface, so there any `found` one stands if it faces the cast. The level's tests check which.
    pub fn across_seams(&self, own: BruteHit, found: Option<[f32; 3]>, translation: [f32; 3]) -> BruteHit {
        let largest = own.point.iter().chain(&translation).fold(0.0, |largest, c| c.abs().max(largest));
        let around = Shape::sphere(6.0 * f32::EPSILON * largest).expect("a hit is within range");
        let is_on_seam = self.overlap(&around, Pose::from_position(own.point)).count() > 1;
        let faces_the_cast = found.is_some_and(|normal| (0..3).map(|i| normal[i] * translation[i]).sum::<f32>() < 0.0);
        if is_on_seam && faces_the_cast && own.normal.is_some() { BruteHit { normal: found, ..own } } else { own }
    }

    /// Every part that touches a shape.
    pub fn overlap<'a>(&'a self, shape: &'a Shape, pose: Pose) -> impl Iterator<Item = &'a SeenPart> {
        self.0.iter().filter(move |placed| narrow::intersects(shape, pose, &placed.shape, placed.pose))
    }

    /// The part nearest to a point.
    pub fn nearest(&self, point: [f32; 3], max_distance: f32) -> Option<BruteNearest> {
        let dot = Shape::sphere(0.0).expect("a point is a shape");
        let measure = |&SeenPart { id, part, ref shape, pose, despawned, .. }: &SeenPart| {
            let gap = narrow::distance(&dot, Pose::from_position(point), shape, pose)?;
            let (distance, child, point) = (gap.distance, gap.child_b, gap.point_b);
            (distance <= max_distance).then_some(BruteNearest { distance, id, part, child, point, pose, despawned })
        };
        self.0.iter().filter_map(measure).reduce(|best, next| if next.distance < best.distance { next } else { best })
    }

    fn sorted_hits(&self, test: impl Fn(&SeenPart) -> Option<BruteHit>) -> Vec<BruteHit> {
        let mut hits: Vec<_> = self.0.iter().filter_map(test).collect();
        hits.sort_by(|a, b| a.fraction.partial_cmp(&b.fraction).expect("a fraction is a number"));
        hits
    }
}

impl BruteTracker {
    /// Every part that is present in a view, the disabled ones included.
    pub fn world(&self, view: &View) -> World {
        let mut world = Vec::new();
        for (&id, body) in &self.bodies {
            let (to, alpha) = view.towards.unwrap_or((view.time, 0.0));
            let from = if alpha == 1.0 { to } else { view.time };
            let base = (from, body.seen(from, to, alpha));
            let layers: Vec<_> =
                view.layers.iter().map(|&(ref named, at)| (named, (at, body.seen(at, at, 0.0)))).collect();
            for index in 0..body.part_count() {
                let claim = layers.iter().rfind(|(named, (time, _))| match named {
                    Selection::Categories(bits) => bits.accepts(body.parts_at(*time)[index].category),
                    Selection::Bodies(ids) => ids.contains(&id),
                });
                let (time, Some((stance, despawned))) = claim.map_or(&base, |claim| &claim.1) else { continue };
                let part = &body.parts_at(*time)[index];
                world.push(SeenPart {
                    id,
                    part: index as u32,
                    shape: part.shape.clone(),
                    root: stance.root,
                    pose: stance.place(index, part),
                    category: part.category,
                    despawned: *despawned,
                    enabled: part.enabled,
                    is_static: body.fixed.is_some(),
                });
            }
        }
        World(world)
    }
}
