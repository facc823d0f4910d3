//! A batch's way through the awake bodies: all rays walk their buckets together, and then test their parts in turns.

use super::filter::Filter;
use super::part_culler::{Criteria, PartCuller};
use super::ray::RayCaster;
use super::volume::QueryVolume;
use crate::simd::{CastProbe, Simd, dispatch, prefetch};
use crate::temporal::history::Blend;
use crate::temporal::world::World;
use crate::tree::Cast;
use crate::tree::bvh::{BatchProbe, Found, MOST_PROBES, Storage, Worklist, walk_batch};

/// No hit shortens a ray while its bodies are being found. So rays that cross more boxes than this between them
/// look for their bodies one by one.
const MOST_BODIES: usize = 16 * MOST_PROBES;

/// What has been read of this many bodies is still in the cache when their parts are tested.
const BODIES_AT_ONCE: usize = 48;

/// A body's samples start to load this many bodies before its turn, and the body itself twice as many. Asking for all at
/// once would overflow the processor's queue of loads.
const LEAD: usize = 8;

/// The limit of a sight line that a body has blocked.
const BLOCKED: f32 = -1.0;

/// A ray that the level has not blocked.
#[derive(Clone, Copy)]
struct OpenRay<'a> {
    /// The index of its caster.
    caster: usize,
    time: f64,
    filter: &'a Filter<'a>,
    volume: QueryVolume,
    /// The fraction of its nearest hit so far, or [`BLOCKED`].
    limit: f32,
}

impl OpenRay<'_> {
    #[inline]
    fn criteria(&self) -> Criteria<'_> {
        Criteria::new(&self.volume, self.filter, self.limit)
    }
}

/// With the index of its ray.
type RayAndCuller<'a> = (usize, PartCuller<'a, Blend<'a>>);

struct Batch<'b, 'a> {
    world: &'a World,
    rays: &'b mut [OpenRay<'a>],
    casters: &'b mut [RayCaster<'a>],
}

/// There are at most [`MOST_PROBES`] casters.
pub(super) fn test_awake_bodies<'a>(world: &'a World, casters: &mut [RayCaster<'a>]) {
    let (mut ray_storage, mut body_storage) = (Storage::<_, MOST_PROBES>::new(), Storage::<_, MOST_BODIES>::new());
    let (mut rays, mut bodies) = (Worklist::new(&mut ray_storage), Worklist::new(&mut body_storage));
    for (index, caster) in casters.iter().enumerate().filter(|(_, caster)| !caster.is_blocked) {
        if let Some(volume) = caster.volume() {
            rays.push(OpenRay {
                caster: index,
                time: caster.time,
                filter: caster.filter,
                volume,
                limit: caster.limit(),
            });
        }
    }
    let mut batch = Batch { world, rays: rays.written(), casters };
    match dispatch!(simd => batch.find_bodies(simd, &mut bodies)) {
        Some(bodies) => dispatch!(simd => batch.test_bodies(simd, bodies)),
        None => casters.iter_mut().for_each(RayCaster::walk_awake_bodies),
    }
}

impl<'a> Batch<'_, 'a> {
    /// The bodies whose boxes the rays cross, with their slots for keys, or `None` if there are too many.
    #[inline(always)]
    fn find_bodies<'b, S: Simd>(
        &self,
        simd: S,
        found: &'b mut Worklist<'_, Found, MOST_BODIES>,
    ) -> Option<&'b [Found]> {
        let (broad_phase, mut storage) = (&self.world.broad_phase, Storage::<_, MOST_PROBES>::new());
        let mut probes = Worklist::new(&mut storage);
        for OpenRay { time, filter, volume, limit, .. } in &*self.rays {
            let probe = CastProbe::new(simd, volume.aabb, volume.translation);
            probes.push(BatchProbe::new(broad_phase.bucket_at(*time), probe, *limit, filter.mask));
        }
        if !walk_batch(simd, probes.written(), found) {
            return None;
        }
        found.retain_mut(|body| {
            let owner = &broad_phase.owners()[body.key() as usize];
            *body = body.with_key(owner.slot);
            !self.rays[body.probe()].filter.excludes(owner.id)
        });
        Some(found.written())
    }

    /// Each turn starts loading one body and another's samples, and culls the parts of a third.
    #[inline(always)]
    fn test_bodies<S: Simd>(&mut self, simd: S, found: &[Found]) {
        let mut storage = Storage::<_, BODIES_AT_ONCE>::new();
        let (bodies, mut cullers, mut guesses) = (&self.world.bodies, Worklist::new(&mut storage), [0; LEAD]);
        let turns = found.len() + 2 * LEAD;
        for turn in 0..turns {
            if let Some(later) = found.get(turn) {
                prefetch::<2, _>(bodies.all().as_ptr().wrapping_add(later.key() as usize));
            }
            let guess = guesses[turn % LEAD];
            if let Some(soon) = found.get(turn.wrapping_sub(LEAD)) {
                let body = &bodies[soon.key()];
                guesses[turn % LEAD] = body.guess(self.rays[soon.probe()].time);
                body.history.prefetch_for_culling(guesses[turn % LEAD]);
            }
            let Some(due) = found.get(turn.wrapping_sub(2 * LEAD)) else { continue };
            let ray = &self.rays[due.probe()];
            if let Some(culler) = PartCuller::at(&ray.criteria(), &bodies[due.key()], guess, ray.time) {
                let (_, culler) = cullers.push((due.probe(), culler));
                culler.start(simd, &ray.criteria());
                culler.prefetch_next_part();
            }
            if cullers.end() == BODIES_AT_ONCE || turn + 1 == turns {
                self.test_parts(simd, cullers.written());
                cullers.clear();
            }
        }
    }

    #[inline(always)]
    fn test_parts<S: Simd>(&mut self, simd: S, cullers: &mut [RayAndCuller<'a>]) {
        let mut storage = Storage::<_, BODIES_AT_ONCE>::new();
        let mut open = Worklist::new(&mut storage);
        open.extend(std::array::from_fn::<_, BODIES_AT_ONCE, _>(|index| index as u8), cullers.len());
        loop {
            open.retain_mut(|&mut index| {
                let (ray, culler) = &cullers[usize::from(index)];
                let limit = self.rays[*ray].limit;
                culler.has_more(limit) & (limit != BLOCKED)
            });
            if open.is_empty() {
                return;
            }
            self.test_nearest_parts(simd, cullers, open.written());
        }
    }

    /// Tests one more part for each ray, on the nearest of its bodies that are `open`.
    #[inline(always)]
    fn test_nearest_parts<S: Simd>(&mut self, simd: S, cullers: &mut [RayAndCuller<'a>], open: &[u8]) {
        // With its index in its lowest bits, the least rank names its own culler.
        let (mut nearest, mut waiting) = ([u64::MAX; MOST_PROBES], 0u32);
        for &index in open {
            let (ray, culler) = &cullers[usize::from(index)];
            nearest[*ray] = nearest[*ray].min(u64::from(culler.rank()) << u8::BITS | u64::from(index));
            waiting |= 1 << ray;
        }
        let mut storage = Storage::<_, MOST_PROBES>::new();
        let mut candidates = Worklist::new(&mut storage);
        while waiting != 0 {
            let (ray, culler) = &mut cullers[usize::from(nearest[waiting.trailing_zeros() as usize] as u8)];
            waiting &= waiting - 1;
            if let Some(number) = culler.next_part(simd, &self.rays[*ray].criteria()) {
                candidates.push((*ray, culler.candidate(number, self.rays[*ray].time)));
            }
        }
        for (ray, candidate) in candidates.written() {
            let ray = &mut self.rays[*ray];
            match self.casters[ray.caster].test(candidate) {
                Cast::Continue => {}
                Cast::Clip(fraction) => ray.limit = fraction,
                Cast::Stop => ray.limit = BLOCKED,
            }
        }
    }
}
