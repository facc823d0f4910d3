//! A capture as a whole, and its file.

use super::calls;
use super::shots::{CapturedShot, Shot};
use crate::error::Result;
use crate::file::{Format, invalid};
use crate::math::Ray;
use crate::temporal::query::{Filter, Rewind};
use crate::temporal::tracker::Tracker;
use std::collections::BTreeMap;
use std::io::{Read, Write};

const FORMAT: Format = Format { magic: *b"BKCTCAPT", version: 2, name: "capture" };

/// A tracker's window and some shots, which can be saved, loaded anywhere, and resolved to the same bits. It turns a
/// dispute into a regression test, and the `backcast` program opens it.
///
/// ```
/// use backcast::{Capture, Config, Filter, Pose, Ray, Shape, Tracker};
///
/// # let mut tracker = Tracker::new(Config::new(1.0, 60.0))?;
/// # tracker.track(7, Shape::sphere(0.5)?)?;
/// # tracker.snapshot(7, Pose::from_position([0.0, 0.0, 10.0]), 0.0)?;
/// let (rewind, shot, filter) = (tracker.at(0.0)?, Ray::new([0.0; 3], [0.0, 0.0, 100.0]), Filter::ALL.excluding(3));
///
/// let mut capture = Capture::new(&tracker);
/// capture.add_shot(&rewind, shot, 0.0, &filter)?;
/// let mut file = Vec::new();
/// capture.save(&mut file)?;
///
/// let loaded = Capture::load(file.as_slice())?;
/// assert_eq!(loaded.shots().next().and_then(|shot| shot.resolve()), rewind.cast_ray(shot, &filter));
/// # Ok::<(), backcast::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Capture {
    tracker: Tracker,
    shots: Vec<Shot>,
    names: BTreeMap<(u64, Option<u32>), String>,
}

impl Capture {
    /// Copies a tracker as it is now. The copy shares the static bodies, and can be saved on another thread while the
    /// server goes on.
    pub fn new(tracker: &Tracker) -> Self {
        Self { tracker: tracker.clone(), shots: Vec::new(), names: BTreeMap::new() }
    }

    /// Adds a shot: a ray, or with a `radius` above 0 a sphere cast along it, at the times of `rewind`, which must lie in
    /// the captured window. A closure in the filter is asked about every part now, and its answers are kept.
    ///
    /// # Errors
    ///
    /// Those of [`Tracker::at`] for a time outside the captured window, and those of [`Shape::sphere`](crate::Shape::sphere).
    pub fn add_shot(&mut self, rewind: &Rewind<'_>, ray: Ray, radius: f32, filter: &Filter<'_>) -> Result<()> {
        self.shots.push(Shot::new(&self.tracker, &rewind.view, ray, radius, filter)?);
        Ok(())
    }

    /// Names a body, or one of its parts, for those who open the capture.
    pub fn set_name(&mut self, id: u64, part: Option<u32>, name: &str) {
        self.names.insert((id, part), name.to_owned());
    }

    /// What [`set_name`](Self::set_name) was given.
    pub fn name(&self, id: u64, part: Option<u32>) -> Option<&str> {
        self.names.get(&(id, part)).map(String::as_str)
    }

    /// The captured world.
    pub fn tracker(&self) -> &Tracker {
        &self.tracker
    }

    /// The shots, in the order in which they were added.
    pub fn shots(&self) -> impl ExactSizeIterator<Item = CapturedShot<'_>> {
        self.shots.iter().map(|shot| CapturedShot { tracker: &self.tracker, shot })
    }

    /// Writes the capture in a versioned, checksummed, little-endian form.
    ///
    /// # Errors
    ///
    /// [`Error::Io`](crate::Error::Io) if the writer fails.
    pub fn save(&self, writer: impl Write) -> Result<()> {
        FORMAT.write(writer, |out| {
            calls::encode(self.tracker.world(), out);
            out.put_list(self.shots.iter(), |out, shot| shot.encode(out));
            out.put_list(self.names.iter(), |out, (&key, name)| {
                out.put(key);
                out.put_list(name.bytes(), |out, byte| out.put(byte));
            });
        })
    }

    /// Reads what [`save`](Self::save) wrote, and no byte beyond it.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidFile`](crate::Error::InvalidFile), [`Error::UnsupportedVersion`](crate::Error::UnsupportedVersion),
    /// or [`Error::Io`](crate::Error::Io) if the reader fails.
    pub fn load(reader: impl Read) -> Result<Self> {
        FORMAT.read(reader, |input, version| {
            let tracker = calls::decode(input, version)?;
            let shots = input.take_list(|input| Shot::decode(input, version, &tracker))?;
            let names = input.take_list(|input| {
                let (key, name) = (input.take()?, String::from_utf8(input.take_list(|input| input.take())?));
                Ok((key, name.map_err(|_| invalid("a name is not UTF-8"))?))
            })?;
            Ok(Self { tracker, shots, names: names.into_iter().collect() })
        })
    }
}
