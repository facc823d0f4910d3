//! Writing a whole match as it is played.

use super::catalog::Catalog;
use super::names::put_name;
use super::refusals::Asking;
use super::shots::Shot;
use super::window;
use crate::error::Result;
use crate::file::{BlockWriter, Encoder, Format, empty_block};
use crate::math::Ray;
use crate::temporal::journal::{Calls, Subscription, Tag};
use crate::temporal::query::{Filter, Rewind};
use crate::temporal::tracker::Tracker;
use crate::temporal::world::World;
use std::{fmt, io::Write};

#[cfg(doc)]
use crate::{Capture, Error};

pub(super) const FORMAT: Format = Format { magic: *b"BKCTRECD", version: 2, name: "recording" };

/// A server's flight recorder. It writes all that a tracker is told, and the shots, to a file that only grows. A
/// [`Playback`](crate::Playback) and the `backcast` program resolve each shot to the live server's bits.
///
/// ```
/// use backcast::{Config, Filter, Pose, Ray, Recorder, Shape, Tracker};
///
/// let mut tracker = Tracker::new(Config::new(16.0, 1.0))?;
/// tracker.track(7, Shape::sphere(0.5)?)?;
/// let mut recorder = Recorder::new(Vec::new())?; // or a `File`
/// recorder.set_name(7, None, "Ada");
///
/// for tick in 0..100 {
///     let now = f64::from(tick);
///     tracker.snapshot(7, Pose::from_position([0.1 * tick as f32, 0.0, 10.0]), now)?;
///     recorder.update(&tracker)?;
///     if tick == 56 {
///         let (shooter, shot) = (3, Ray::new([5.0, 0.0, 0.0], [0.0, 0.0, 100.0]));
///         recorder.add_shot_by(Some(shooter), now, &tracker.at(50.0)?, shot, 0.0, &Filter::ALL.excluding(shooter))?;
///     }
/// }
/// let file: Vec<u8> = recorder.finish()?;
/// # Ok::<(), backcast::Error>(())
/// ```
///
/// The first [`update`](Self::update) writes the window and the level. From then on the tracker keeps a copy of each
/// call that it accepts until the next, and stops when the recorder is dropped. Nothing that a recorder does, or fails
/// to do, changes an answer of the tracker. After a failed write, every later call gives that error again.
pub struct Recorder<W> {
    blocks: BlockWriter<W>,
    catalog: Catalog,
    /// The journal in the tracker that it follows, and that tracker's clock when it was last seen.
    followed: Option<(Subscription, f64)>,
    /// Whether the file lacks calls that the tracker was given.
    has_lost_calls: bool,
    /// Names and bodies, which go in a block before the calls.
    definitions: Encoder,
    /// Between calls it holds none. It changes places with the journal's.
    calls: Calls,
}

impl<W: Write> Recorder<W> {
    /// Starts a recording. Each block goes to the writer in one piece, so a `File` needs no `BufWriter`.
    ///
    /// # Errors
    ///
    /// [`Error::Io`].
    pub fn new(writer: W) -> Result<Self> {
        Ok(Self {
            blocks: BlockWriter::new(&FORMAT, writer)?,
            catalog: Catalog::default(),
            followed: None,
            has_lost_calls: false,
            definitions: empty_block(),
            calls: Calls { out: empty_block(), bodies: Vec::new() },
        })
    }

    /// Writes what the tracker has been told since the last call, and flushes the writer. Call it each tick.
    ///
    /// A body that was given no call costs nothing. If this is not the tracker of the last call, even if it is a clone,
    /// its window is written anew, without the shapes that the file holds already.
    ///
    /// The clock may leap by any amount between two calls. But the tracker keeps calls for a forgotten recorder only
    /// until they fill both 16 windows and 1 MiB. The recording then goes on with the present window, and
    /// [has lost calls](crate::Playback::has_lost_calls).
    ///
    /// # Errors
    ///
    /// [`Error::Io`]. What was written before stays readable, and the rest of the match needs a new recorder.
    pub fn update(&mut self, tracker: &Tracker) -> Result<()> {
        self.write(tracker.world(), None)?;
        self.blocks.flush()
    }

    /// Writes a shot, as [`Capture::add_shot`] takes it. It will meet the rewind's tracker as that is now, whether or not
    /// [`update`](Self::update) was called first.
    ///
    /// A closure in the filter is asked now about each part that can move and each static one along the shot.
    ///
    /// # Errors
    ///
    /// Those of `update`, and those of [`Shape::sphere`](crate::Shape::sphere), after which the recorder goes on.
    pub fn add_shot(&mut self, rewind: &Rewind<'_>, ray: Ray, radius: f32, filter: &Filter<'_>) -> Result<()> {
        self.write(rewind.world, Some(Shot::new(rewind, ray, radius, filter, Asking::AlongShot)?))
    }

    /// Like [`add_shot`](Self::add_shot), with the shooter's id, if it has one, and the time at which the server had the
    /// shot. With those, `backcast diagnose` can tell shooters and lags apart.
    ///
    /// # Errors
    ///
    /// Those of `add_shot`, and [`Error::NotFinite`] for the time.
    pub fn add_shot_by(
        &mut self,
        shooter: Option<u64>,
        server_time: f64,
        rewind: &Rewind<'_>,
        ray: Ray,
        radius: f32,
        filter: &Filter<'_>,
    ) -> Result<()> {
        let shot = Shot::new(rewind, ray, radius, filter, Asking::AlongShot)?.by(shooter, server_time)?;
        self.write(rewind.world, Some(shot))
    }

    /// Names a body, or one of its parts, for those who open the recording. It is written with the next block. An id
    /// that passes to another player can be named again.
    pub fn set_name(&mut self, id: u64, part: Option<u32>, name: &str) {
        put_name(&mut self.definitions, id, part, name);
    }

    /// Ends the recording at the last update or shot, flushes the writer and returns it. It marks the file as whole
    /// unless calls were lost. A file without this mark plays too, as one that was cut short.
    ///
    /// # Errors
    ///
    /// [`Error::Io`].
    pub fn finish(mut self) -> Result<W> {
        if self.followed.as_ref().is_some_and(|(subscription, _)| subscription.has_overflowed()) {
            self.note_lost_calls();
        }
        if !self.has_lost_calls {
            self.definitions.put_tag(Tag::End);
        }
        self.blocks.write(&mut self.definitions)?;
        self.blocks.flush().map(|()| self.blocks.into_inner())
    }

    fn write(&mut self, world: &World, shot: Option<Shot>) -> Result<()> {
        let outcome = self.take_calls(world).and_then(|()| {
            self.catalog.define(&mut self.calls, &mut self.definitions);
            shot.iter().for_each(|shot| shot.encode(&mut self.calls.out));
            self.blocks.write(&mut self.definitions).and_then(|()| self.blocks.write(&mut self.calls.out))
        });
        if self.blocks.check().is_err() {
            self.followed = None;
        }
        outcome
    }

    fn note_lost_calls(&mut self) {
        self.has_lost_calls = true;
        self.definitions.put_tag(Tag::LostCalls);
    }

    /// Puts into `self.calls` what the file lacks of this world.
    fn take_calls(&mut self, world: &World) -> Result<()> {
        self.blocks.check()?;
        let (now, window) = (world.clock.now(), world.config.window);
        if let Some((subscription, last_seen)) = &mut self.followed {
            if world.journals.take(subscription, now, &mut self.calls) {
                *last_seen = now;
                return Ok(());
            }
            if subscription.has_overflowed() || window::has_passed_calls_after(world, *last_seen) {
                self.note_lost_calls();
            }
        }
        let mut writer = window::encode(world, empty_block());
        std::mem::swap(&mut writer.calls, &mut self.calls);
        self.followed = Some((world.journals.open(writer, now, window), now));
        Ok(())
    }
}

impl<W> fmt::Debug for Recorder<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").finish_non_exhaustive()
    }
}
