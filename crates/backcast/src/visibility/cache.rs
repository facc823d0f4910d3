//! The walls that were found lately, in a tree. Players near each other are hidden by the same ones.

use super::basis::Validity;
use super::level::LevelView;
use super::occluder::Occluder;
use super::packet::{OccluderData, Packet};
use super::shaft::Shaft;
use super::work;
use crate::simd::{LANES, Lanes};
use crate::tree::{Cast, Mask, ProxyId, Tree};
use std::cmp::Reverse;
use std::sync::Arc;

/// Enough for the walls that matter on a large map.
const CAPACITY: usize = 4096;

#[derive(Clone, Default)]
pub(super) struct WallCache {
    /// A proxy's data is its place.
    tree: Tree,
    places: Vec<Option<Entry>>,
    /// The next place to fill, by the clock algorithm.
    hand: usize,
    /// The places of the walls that a ray may meet.
    met: Vec<usize>,
    packet: Packet,
}

#[derive(Clone)]
struct Entry {
    data: OccluderData,
    area: f32,
    occluder: Arc<Occluder>,
    proxy: ProxyId,
    /// Whether it has served since the hand last passed it.
    is_referenced: bool,
}

impl WallCache {
    /// A wall that hides the last of some shafts, which are ever thinner. Of those that hide the earliest, it is
    /// the largest.
    pub fn find(&mut self, level: &LevelView<'_>, shafts: &[Shaft], work: &mut u32) -> Option<Arc<Occluder>> {
        *work += work::LOOKUP;
        self.met.clear();
        self.tree.cast_ray(shafts.last()?.ray(), 1.0, Mask::EVERYTHING, |proxy| {
            self.met.push(proxy.data() as usize);
            Cast::Continue
        });
        loop {
            let place = self.best_met(shafts)?;
            let entry = self.places[place].as_mut()?;
            if entry.occluder.basis.validity(level) != Validity::Changed {
                entry.is_referenced = true;
                return Some(entry.occluder.clone());
            }
            self.remove(place);
        }
    }

    fn best_met(&mut self, shafts: &[Shaft]) -> Option<usize> {
        // The bits of an area order as it does.
        let mut best: Option<(usize, Reverse<u32>, usize)> = None;
        for places in self.met.chunks(LANES) {
            let mut areas = [0.0; LANES];
            self.packet.clear(u8::MAX);
            for (lane, entry) in
                places.iter().enumerate().filter_map(|(lane, &place)| Some((lane, self.places[place].as_ref()?)))
            {
                self.packet.set(lane, &entry.data);
                areas[lane] = entry.area;
            }
            let (mut index, mut lanes) = (shafts.len() - 1, self.packet.hiding(shafts.last()?));
            if lanes != 0 {
                let earlier = shafts[..index].iter().map(|shaft| self.packet.hiding(shaft) & lanes).enumerate();
                let worth_trying = best.map_or(index, |(best, ..)| best + 1);
                (index, lanes) = earlier.take(worth_trying).find(|&(_, lanes)| lanes != 0).unwrap_or((index, lanes));
            }
            best = best
                .into_iter()
                .chain(Lanes(lanes).map(|lane| (index, Reverse(f32::to_bits(areas[lane])), places[lane])))
                .min();
        }
        best.map(|(.., place)| place)
    }

    fn remove(&mut self, place: usize) {
        if let Some(entry) = self.places[place].take() {
            self.tree.remove(entry.proxy).expect("an entry has a proxy");
        }
    }

    pub fn insert(&mut self, occluder: &Arc<Occluder>) {
        let Some(wall) = &occluder.wall else { return };
        while let Some(Some(entry)) = self.places.get_mut(self.hand)
            && std::mem::take(&mut entry.is_referenced)
        {
            self.hand = (self.hand + 1) % CAPACITY;
        }
        let place = self.hand;
        self.hand = (place + 1) % CAPACITY;
        if place == self.places.len() {
            self.places.push(None);
        }
        self.remove(place);
        let entry = |proxy| Entry {
            occluder: occluder.clone(),
            proxy,
            area: wall.rect.area() as f32,
            is_referenced: false,
            data: occluder.data,
        };
        self.places[place] = self.tree.insert(wall.aabb(), 1, place as u64).ok().map(entry);
    }
}
