//! The [engine](crate::traversal)'s steps through the level, and the step that enters a placed surface.

use super::body::{PlainStatic, Static};
use super::chunk::MOST_BODIES;
use super::level::{MOST_CHUNKS, Statics};
use crate::math::{Aabb, Quat, Ray, Vec3};
use crate::simd::{Simd, dispatch, f32x4, prefetch, prelude::*, widen};
use crate::surface::{Cursor, MAX_HEIGHT, RayProbe, Surface, THICKEST_RAY};
use crate::traversal::{Kind, Link, MAX_DEPTH, Motion, Node, Probe, Stack, Step, Traversal, kind, traverse};
use crate::tree::bvh::height_limit;
use crate::tree::{Cast, Mask};
use std::hint::select_unpredictable;
use std::ops::RangeInclusive;

const _: () = assert!((height_limit(MOST_CHUNKS) + height_limit(MOST_BODIES)) as usize + MAX_HEIGHT <= MAX_DEPTH);

/// One kind of step serves the nodes over chunks and the chunks' own. The former have this bit in their index.
const OVER_CHUNKS: usize = 1 << 27;

/// The chunk that a query is in. Its stack holds no link of any other, so leaving a chunk takes no step.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct LevelCursor<'a> {
    /// The chunk's, and those over the chunks.
    nodes: [&'a [Node]; 2],
    bodies: &'a [Static],
    level: &'a Statics,
    chunk: u32,
}

impl<'a> LevelCursor<'a> {
    #[inline(always)]
    pub fn new(level: &'a Statics) -> Self {
        Self { nodes: [&[], level.bvh.nodes()], bodies: &[], level, chunk: 0 }
    }

    /// It skips a node that has only one child.
    #[inline(always)]
    pub fn first_step(&mut self) -> Step {
        match self.level.chunks.len() {
            0 => Step::DONE,
            1 => self.enter_chunk(Step::first(Link::new(kind::CHUNK, 0))),
            _ => Step::first(Link::new(kind::LEVEL_NODE, OVER_CHUNKS)),
        }
    }

    /// The step of [`kind::CHUNK`].
    #[inline(always)]
    pub fn enter_chunk(&mut self, step: Step) -> Step {
        let chunk = &*self.level.chunks[step.link.index()];
        (self.nodes[0], self.bodies, self.chunk) = (chunk.bvh().nodes(), chunk.bodies(), step.link.index() as u32);
        step.then(Link::new(if self.bodies.len() == 1 { kind::STATIC } else { kind::LEVEL_NODE }, 0))
    }

    /// The step of [`kind::LEVEL_NODE`]. `mask` may be `None` if it matches everything.
    #[inline(always)]
    pub fn node_step<S: Simd, const ORDERED: bool>(
        &self,
        simd: S,
        (probe, mask): (&Probe, Option<&Mask>),
        stack: &mut Stack,
        step: Step,
    ) -> Step {
        static LINKS: [[Link; 2]; 2] = [
            [Link::new(kind::LEVEL_NODE, 0), Link::new(kind::STATIC, 0)],
            [Link::new(kind::LEVEL_NODE, OVER_CHUNKS), Link::new(kind::CHUNK, 0)],
        ];
        let (tier, index) = (step.link.index() / OVER_CHUNKS, step.link.index() % OVER_CHUNKS);
        let node = &self.nodes[tier][index];
        let mut intervals = probe.intersect(simd, &node.boxes, stack.limit);
        if let Some(mask) = mask {
            let bvh = if tier == 0 { self.level.chunks[self.chunk as usize].bvh() } else { &self.level.bvh };
            bvh.apply_mask(mask, index, &mut intervals);
        }
        stack.push_children::<S, ORDERED>(step, intervals, node.links(simd, LINKS[tier][0], LINKS[tier][1]), None)
    }

    /// What a link of [`kind::STATIC`] names. The mask may still refuse it.
    #[inline(always)]
    pub fn body(&self, link: Link) -> &'a Static {
        &self.bodies[link.index()]
    }

    /// Starts loading the node or the body that a link names. For a chunk's it wastes the hint.
    #[inline(always)]
    pub fn prefetch(&self, link: Link) {
        let node =
            self.nodes[link.index() / OVER_CHUNKS].as_ptr().wrapping_add(link.index() % OVER_CHUNKS).cast::<u8>();
        let body = self.bodies.as_ptr().wrapping_add(link.index()).cast::<u8>();
        prefetch::<4, _>(select_unpredictable(link.is_leaf(), body, node));
    }
}

impl PlainStatic {
    /// Takes a ray into the frame of a surface's stored triangles, and gives the root's link. The ray is also as thick as
    /// `skin`. `None` for any other shape, and for a ray or a scale so large that they need more care.
    #[inline(always)]
    pub fn enter<'a, S: Simd>(
        &'a self,
        simd: S,
        (ray, motion, skin): (&Ray, &Motion, Option<f32>),
        probe: &mut RayProbe,
    ) -> Option<(Cursor<'a>, Link)> {
        let entered = match &self.mesh {
            Some(mesh) => Cursor::of_mesh(mesh),
            None => Cursor::of(self.part.shape.bare_surface()?),
        };
        let pose = self.pose();
        let offset = widen(simd, ray.origin) - widen(simd, pose.position);
        let thickness =
            self.thickness + self.blur * offset.abs().reduce_max() + skin.map_or(0.0, |skin| skin * self.stretch());
        (thickness < THICKEST_RAY).then_some(())?;
        let mut local = [offset, f32x4::load_array(simd, motion.direction)];
        if !pose.rotation.is(Quat::IDENTITY) || self.scale != Surface::UNSCALED {
            let (rotation, scale) = (f32x4::load_array(simd, pose.rotation.0), widen(simd, self.scale));
            local = [unrotate(rotation, local[0]) / scale, unrotate(rotation, local[1]) / scale];
        }
        *probe = RayProbe::of_ray(local[0], local[1], thickness);
        Some(entered)
    }
}

/// Undoes a quaternion's rotation of a vector, whose fourth lane repeats its third.
#[inline(always)]
fn unrotate<S: Simd>(rotation: f32x4<S>, vector: f32x4<S>) -> f32x4<S> {
    #[inline(always)]
    fn cross<S: Simd>(a: f32x4<S>, b: f32x4<S>) -> f32x4<S> {
        let (simd, [ax, ay, az, _], [bx, by, bz, _]) = (a.simd, a.to_array(), b.to_array());
        let behind = f32x4::load_array(simd, [az, ax, ay, ay]) * f32x4::load_array(simd, [by, bz, bx, bx]);
        f32x4::load_array(simd, [ay, az, ax, ax]).mul_sub(f32x4::load_array(simd, [bz, bx, by, by]), behind)
    }
    let twice = cross(vector + vector, rotation);
    twice.mul_add(rotation.to_array()[3], vector) + cross(twice, rotation)
}

impl Statics {
    /// Offers `visit` the bodies whose boxes a box meets as it moves, within the fraction `limit`, nearer ones mostly first.
    /// The box must be finite. The mask may still refuse a body.
    #[inline(never)]
    pub fn cast_box<'a>(
        &'a self,
        (aabb, translation): (&Aabb, Vec3),
        limit: f32,
        mask: Mask,
        visit: &mut dyn FnMut(&'a Static) -> Cast,
    ) {
        if self.len() == 0 {
            return;
        }
        let mut stack = Stack::default();
        dispatch!(simd => {
            let (probe, motion) = Probe::of_box(simd, aabb, translation);
            let mut cast = BoxCast { cursor: LevelCursor::new(self), probe, motion, mask, visit };
            stack.limit = motion.length_at(limit);
            let first = cast.cursor.first_step();
            traverse::<_, true, _>(simd, &mut cast, &mut stack, first);
        });
    }
}

struct BoxCast<'v, 'a> {
    cursor: LevelCursor<'a>,
    probe: Probe,
    motion: Motion,
    mask: Mask,
    visit: &'v mut dyn FnMut(&'a Static) -> Cast,
}

impl Traversal<true> for BoxCast<'_, '_> {
    type State = Stack;
    const KINDS: RangeInclusive<Kind> = kind::CHUNK..=kind::STATIC;

    #[inline(always)]
    fn step<S: Simd, const KIND: Kind>(&mut self, simd: S, stack: &mut Stack, step: Step) -> Step {
        match KIND {
            kind::CHUNK => self.cursor.enter_chunk(step),
            kind::LEVEL_NODE => self.cursor.node_step::<S, true>(simd, (&self.probe, Some(&self.mask)), stack, step),
            _ => (self.visit)(self.cursor.body(step.link)).next_step(simd, stack, step, &self.motion),
        }
    }

    #[inline(always)]
    fn prefetch<const AFTER: Kind>(&self, link: Link) {
        if AFTER == kind::LEVEL_NODE && self.cursor.level.should_prefetch() {
            self.cursor.prefetch(link);
        }
    }
}
