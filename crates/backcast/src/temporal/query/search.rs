//! Finding the bodies that a query may touch, at each of the times that a rewind sees, and offering it their parts.

use super::candidate::Candidate;
use super::filter::Filter;
use super::part_culler::{Criteria, offer_parts};
use super::pass::{Pass, Phase};
use super::rewind::Rewind;
use crate::math::{Aabb, Vec3};
use crate::shape::QueryVolume;
use crate::temporal::body::TrackedBody;
use crate::temporal::statics::Static;
use crate::temporal::world::World;
use crate::tree::Cast;

/// What a search does with the parts that it finds.
type Visitor<'c, 'a> = dyn FnMut(&Candidate<'a>) -> Cast + 'c;

/// The state of one query's traversal of the world.
struct Search<'s, 'a> {
    world: &'a World,
    pass: Pass<'s>,
    criteria: Criteria<'s>,
    visitor: &'s mut Visitor<'s, 'a>,
    /// Whether the visitor wants every part, in any order.
    is_listing: bool,
    is_stopped: bool,
}

impl<'a> Rewind<'a> {
    /// Visits the parts that an AABB may touch as it moves by `translation`, for those who bring their own exact test.
    ///
    /// A ray is an AABB that is a point, and an infinite AABB lists the whole world. Which parts that are not touched
    /// are visited as well, and the order, are not promised.
    pub fn candidates(
        &self,
        aabb: Aabb,
        translation: impl Into<[f32; 3]>,
        filter: &Filter<'_>,
        mut visit: impl FnMut(Candidate<'a>) -> Cast,
    ) {
        let volume = QueryVolume::of_aabb(aabb, Vec3::from_array(translation.into()));
        self.search(volume, filter, &mut |part| visit(*part));
    }

    /// Offers `visit` the parts that a volume, if there is one, may touch along its whole translation.
    pub(crate) fn search(&self, volume: Option<QueryVolume>, filter: &Filter<'_>, visit: &mut Visitor<'_, 'a>) {
        if let Some(volume) = &volume {
            self.search_by(Criteria::new(volume, filter, 1.0), visit);
        }
    }

    /// [`Self::search`] for a visitor that wants them all, in any order.
    pub(crate) fn list(
        &self,
        volume: Option<QueryVolume>,
        filter: &Filter<'_>,
        visit: &mut impl FnMut(&Candidate<'a>),
    ) {
        if let Some(volume) = &volume {
            self.search_with(Criteria::new(volume, filter, 1.0), true, &mut |part| {
                visit(part);
                Cast::Continue
            });
        }
    }

    /// Offers `visit` the parts that may meet the criteria. Around a point, it searches outward from the volume's lower
    /// corner, and the visitor clips to a squared distance.
    pub(crate) fn search_by(&self, criteria: Criteria<'_>, visitor: &mut Visitor<'_, 'a>) {
        self.search_with(criteria, false, visitor);
    }

    fn search_with(&self, criteria: Criteria<'_>, is_listing: bool, visitor: &mut Visitor<'_, 'a>) {
        let (world, pass) = (self.world, Pass::first_of(&self.view));
        let mut search = Search { world, pass, criteria, visitor, is_listing, is_stopped: false };
        loop {
            match search.pass.few_bodies(world) {
                Some(mut slots) => _ = slots.any(|slot| search.visit_body(&world.bodies[slot]) == Cast::Stop),
                None => _ = Phase::of(world).any(|phase| search.run(phase) == Cast::Stop),
            }
            let Some(next) = search.pass.next().filter(|_| !search.is_stopped) else { return };
            search.pass = next;
        }
    }
}

impl<'a> Search<'_, 'a> {
    #[inline(always)]
    fn run(&mut self, phase: Phase) -> Cast {
        let (world, pass, criteria) = (self.world, self.pass, self.criteria);
        let (bodies, region, limit, mask) =
            (&world.broad_phase, criteria.region(), criteria.limit, criteria.filter.mask);
        match phase {
            Phase::Statics if criteria.skips_statics => {}
            Phase::Statics if self.is_listing => {
                let (QueryVolume { aabb, translation, .. }, level) = (criteria.volume, world.statics.level());
                if let Some(level) = level {
                    level.bvh().list_along(aabb, *translation, mask, &mut |index| {
                        self.visit_static(level.view().bodies.at(index as usize));
                    });
                }
            }
            Phase::Statics => world.statics.search(region, limit, mask, |body| self.visit_static(body)),
            Phase::Sleeping => {
                bodies.sleeping().search(region, limit, mask, &mut |slot| self.visit_body(&world.bodies[slot]))
            }
            Phase::Awake => {
                let visit = &mut |key: u32| self.visit_body(&world.bodies[bodies.owners()[key as usize].slot]);
                match pass.blend() {
                    Some((to, _)) => bodies.between([pass.time, to]).search(region, limit, mask, visit),
                    None => bodies.bucket_at(pass.time).search(region, limit, mask, visit),
                }
            }
        }
        self.verdict()
    }

    fn visit_static(&mut self, body: &'a Static) -> Cast {
        match body.plain() {
            Ok(plain) if self.pass.is_first() && self.criteria.filter.accepts_plain(plain) => {
                self.offer(&Candidate::of_plain_static(plain));
            }
            Ok(_) => {}
            Err(body) => _ = self.visit_body(body),
        }
        self.verdict()
    }

    #[inline(never)]
    fn visit_body(&mut self, body: &'a TrackedBody) -> Cast {
        if self.criteria.filter.excludes(body.id) {
            return Cast::Continue;
        }
        self.is_stopped = offer_parts(&mut self.criteria, body, self.pass, self.visitor).is_break();
        self.verdict()
    }

    #[inline(always)]
    fn offer(&mut self, part: &Candidate<'a>) {
        self.is_stopped = (self.visitor)(part).apply(&mut self.criteria.limit).is_break();
    }

    /// What to tell the traversal that is under way.
    #[inline]
    fn verdict(&self) -> Cast {
        if self.is_stopped { Cast::Stop } else { Cast::Clip(self.criteria.limit) }
    }
}
