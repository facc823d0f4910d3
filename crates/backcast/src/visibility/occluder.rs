//! An occluder with what it rests on, and eight of them that are dropped when that changes.

use super::basis::{Basis, Validity};
use super::level::LevelView;
use super::packet::{OccluderData, Packet};
use super::shaft::Shaft;
use super::wall::Wall;
use crate::simd::{LANES, Lanes};
use std::sync::Arc;

pub(super) struct Occluder {
    pub data: OccluderData,
    /// `None` for zones.
    pub wall: Option<Wall>,
    pub basis: Basis,
}

#[derive(Clone, Default)]
pub(super) struct Occluders {
    packet: Packet,
    /// The lanes that hold for as long as the level's epoch is `epoch`.
    trusted: u8,
    epoch: u64,
    lanes: [Option<Arc<Occluder>>; LANES],
}

impl Occluders {
    /// What it says counts only for lanes that were [confirmed](Self::confirm) in this call.
    #[inline]
    pub fn packet(&self) -> &Packet {
        &self.packet
    }

    pub fn get(&self, lane: usize) -> Option<Arc<Occluder>> {
        self.lanes[lane].clone()
    }

    #[inline]
    pub fn wall(&self, lane: usize) -> Option<&Wall> {
        self.lanes[lane].as_ref()?.wall.as_ref()
    }

    pub fn set(&mut self, lane: usize, occluder: Arc<Occluder>) {
        self.packet.set(lane, &occluder.data);
        (self.lanes[lane], self.trusted) = (Some(occluder), self.trusted & !(1 << lane));
    }

    /// Fills a lane with zones that are hidden until the epoch of the last [`confirm`](Self::confirm) ends.
    pub fn set_for_epoch(&mut self, lane: usize, zones: &Shaft) {
        self.packet.set(lane, &OccluderData::of_zones(zones));
        (self.lanes[lane], self.trusted) = (None, self.trusted | 1 << lane);
    }

    #[inline]
    pub fn clear(&mut self, lanes: u8) {
        Lanes(lanes & self.packet.used()).for_each(|lane| self.lanes[lane] = None);
        self.packet.clear(lanes);
        self.trusted &= !lanes;
    }

    /// Clears those of `lanes` whose basis has changed, and returns the rest.
    #[inline]
    pub fn confirm(&mut self, lanes: u8, level: &LevelView<'_>) -> u8 {
        if self.epoch != level.epoch {
            (self.epoch, self.trusted) = (level.epoch, 0);
        }
        for lane in Lanes(lanes & self.packet.used() & !self.trusted) {
            match self.lanes[lane].as_ref().map_or(Validity::Changed, |occluder| occluder.basis.validity(level)) {
                Validity::Changed => self.clear(1 << lane),
                Validity::ThisCall => {}
                Validity::ThisEpoch => self.trusted |= 1 << lane,
            }
        }
        lanes & self.packet.used()
    }

    /// Confirms all of them, and gives one that hides the shaft alone.
    pub fn one_that_hides(&mut self, level: &LevelView<'_>, shaft: &Shaft) -> Option<Arc<Occluder>> {
        self.confirm(u8::MAX, level);
        Lanes(self.packet.hiding(shaft)).find_map(|lane| self.get(lane))
    }

    /// Whether all hold until the epoch of the last [`confirm`](Self::confirm) ends.
    pub fn are_constant(&self) -> bool {
        self.trusted == self.packet.used()
    }
}
