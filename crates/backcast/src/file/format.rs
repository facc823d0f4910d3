//! Versioned, checksummed framing for a file that is written at once.
//!
//! It is 8 bytes of magic, a `u32` version, a `u64` payload length, the payload, and a CRC-32 of all that came before.

use super::fields::{Decoder, Encoder};
use super::refusal::{blame_file, invalid, truncated};
use crate::error::{Error, Result};
use std::io::{Read, Write};

/// The magic and the version.
const START_BYTES: usize = 12;
const HEADER_BYTES: usize = START_BYTES + size_of::<u64>();
pub(super) const CHECKSUM_BYTES: usize = 4;

/// A kind of file, and the newest version of it.
pub(crate) struct Format {
    pub magic: [u8; 8],
    pub version: u32,
    pub name: &'static str,
}

impl Format {
    /// The magic and the version.
    pub(super) fn start(&self) -> Encoder {
        let mut file = Encoder(self.magic.to_vec());
        file.put(self.version);
        file
    }

    /// Reads the magic and the version into an empty list, and returns the version.
    pub(super) fn read_start(&self, reader: &mut impl Read, file: &mut Vec<u8>) -> Result<u32> {
        let start = read_exactly(reader, START_BYTES as u64, file);
        if file.iter().zip(self.magic).any(|(&found, wanted)| found != wanted) {
            return Err(invalid(format_args!("it is not a backcast {}", self.name)));
        }
        start?;
        match Decoder(&file[self.magic.len()..]).take()? {
            version if (1..=self.version).contains(&version) => Ok(version),
            found => Err(Error::UnsupportedVersion { found, newest: self.version }),
        }
    }

    /// Frames and writes the payload that `fill` encodes.
    pub fn write(&self, mut writer: impl Write, fill: impl FnOnce(&mut Encoder)) -> Result<()> {
        let mut file = self.start();
        file.put(0u64);
        fill(&mut file);
        let payload_bytes = (file.0.len() - HEADER_BYTES) as u64;
        file.0[START_BYTES..HEADER_BYTES].copy_from_slice(&payload_bytes.to_le_bytes());
        file.put(crc32fast::hash(&file.0));
        writer.write_all(&file.0)?;
        Ok(writer.flush()?)
    }

    /// Reads one frame, and no byte beyond it, and hands its payload and its version to `parse`, which must use all of
    /// the payload.
    pub fn read<T>(&self, mut reader: impl Read, parse: impl FnOnce(&mut Decoder<'_>, u32) -> Result<T>) -> Result<T> {
        let mut file = Vec::new();
        let version = self.read_start(&mut reader, &mut file)?;
        read_exactly(&mut reader, size_of::<u64>() as u64, &mut file)?;
        let payload_bytes: u64 = Decoder(&file[START_BYTES..]).take()?;
        read_exactly(&mut reader, payload_bytes.saturating_add(CHECKSUM_BYTES as u64), &mut file)?;
        let (covered, checksum) = file.split_at(file.len() - CHECKSUM_BYTES);
        if crc32fast::hash(covered).to_le_bytes() != checksum {
            return Err(invalid("its checksum does not match"));
        }
        let mut payload = Decoder(&covered[HEADER_BYTES..]);
        let parsed = parse(&mut payload, version).map_err(blame_file)?;
        if payload.0.is_empty() { Ok(parsed) } else { Err(invalid("it has bytes beyond its content")) }
    }
}

/// Appends `count` bytes. Memory grows only as bytes arrive, so a false length cannot cause a huge allocation.
pub(crate) fn read_exactly(reader: &mut impl Read, count: u64, bytes: &mut Vec<u8>) -> Result<()> {
    if reader.take(count).read_to_end(bytes)? as u64 == count { Ok(()) } else { Err(truncated()) }
}
