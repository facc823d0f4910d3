//! The plain tree over the whole window, which is built only for those who ask for it.

use super::Tracker;
use crate::math::Aabb;
use crate::tree::bvh::heap_bytes;
use crate::tree::{ProxyId, Rebuild, Tree};

const IN_STEP: &str = "the window tree holds the proxies that it lists, and their boxes are finite";

#[derive(Clone, Default)]
pub(super) struct WindowTree {
    pub tree: Tree,
    /// By slot.
    proxies: Vec<Option<ProxyId>>,
    moves: Vec<(ProxyId, Aabb)>,
}

/// The proxy that a slot should have.
#[derive(Clone, Copy)]
struct Wanted {
    aabb: Aabb,
    category: u64,
    id: u64,
}

impl WindowTree {
    pub fn byte_count(&self) -> usize {
        self.tree.byte_count() + heap_bytes(&self.proxies) + heap_bytes(&self.moves)
    }

    /// Adds or removes a slot's proxy and sets its category. Returns the move that is left to make, if any.
    fn reconcile(&mut self, slot: u32, wanted: Option<Wanted>) -> Option<(ProxyId, Aabb)> {
        if self.proxies.len() <= slot as usize {
            self.proxies.resize(slot as usize + 1, None);
        }
        let proxy = &mut self.proxies[slot as usize];
        match (*proxy, wanted) {
            (Some(held), Some(Wanted { aabb, category, .. })) => {
                if self.tree.category(held) != Ok(category) {
                    self.tree.set_category(held, category).expect(IN_STEP);
                }
                return (self.tree.bounds(held) != Ok(aabb)).then_some((held, aabb));
            }
            (Some(held), None) => *proxy = self.tree.remove(held).map(|_| None).expect(IN_STEP),
            (None, Some(new)) => *proxy = Some(self.tree.insert(new.aabb, new.category, new.id).expect(IN_STEP)),
            (None, None) => {}
        }
        None
    }
}

impl Tracker {
    /// A plain [`Tree`] with a proxy around everywhere that each body was during the window, and for at most one
    /// bucket before, or one step between samples if that is longer. A proxy's data is the body's id, and its category
    /// the union of its parts'. Static bodies and the recently dead are in it.
    ///
    /// Rewinds do not use it, and are much faster. The first call builds it; from then on, recording also keeps it current.
    pub fn tree(&self) -> &Tree {
        let build = || {
            let mut window = WindowTree::default();
            for slot in 0..self.tracks.len() as u32 {
                window.reconcile(slot, self.wanted_proxy(slot));
            }
            window.tree.rebuild(Rebuild::Full);
            window
        };
        &self.window_tree.get_or_init(build).tree
    }

    fn wanted_proxy(&self, slot: u32) -> Option<Wanted> {
        let track = self.tracks[slot as usize].as_ref()?;
        let bounds = self.statics.leaf(slot).map(|leaf| leaf.bounds()).or_else(|| self.buckets.window_bounds(slot))?;
        let aabb = bounds.aabb().padded(self.config.aabb_padding);
        let category = track.bodies_since(self.horizon()).fold(0, |union, body| union | body.categories);
        Some(Wanted { aabb, category, id: track.id })
    }

    /// Follows a sample, which can only have grown the body's box in the newest bucket.
    #[inline(always)]
    pub(super) fn grow_window_tree(&mut self, slot: u32) {
        let Some(window) = self.window_tree.get() else { return };
        let held = window.proxies.get(slot as usize).and_then(|&proxy| window.tree.bounds(proxy?).ok());
        if !held.is_some_and(|held| held.contains(self.buckets.open_bounds(slot).aabb())) {
            self.sync_window_tree(slot);
        }
    }

    /// Follows any change to one body.
    pub(super) fn sync_window_tree(&mut self, slot: u32) {
        self.edit_window_tree(|tracker, window| {
            if let Some((proxy, aabb)) = window.reconcile(slot, tracker.wanted_proxy(slot)) {
                window.tree.enlarge(proxy, aabb).expect(IN_STEP);
            }
        });
    }

    /// Follows the loss of a bucket, which can shrink every box.
    pub(super) fn tighten_window_tree(&mut self) {
        self.edit_window_tree(|tracker, window| {
            window.moves.clear();
            for slot in 0..tracker.tracks.len() as u32 {
                let step = window.reconcile(slot, tracker.wanted_proxy(slot));
                window.moves.extend(step);
            }
            window.tree.set_bounds_many(&window.moves).expect(IN_STEP);
            window.tree.maintain();
        });
    }

    fn edit_window_tree(&mut self, edit: impl FnOnce(&Self, &mut WindowTree)) {
        if let Some(mut window) = self.window_tree.take() {
            edit(self, &mut window);
            self.window_tree = window.into();
        }
    }
}
