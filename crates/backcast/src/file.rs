//! Versioned, checksummed framing, shared by every format that backcast defines.
//!
//! A file is 8 bytes of magic, a `u32` version, a `u64` payload length, the payload, and a CRC-32 of all that came
//! before. Every number is little-endian.

use crate::error::{Error, Result};
use std::io::{Read, Write};

const HEADER_BYTES: usize = 20;
const CHECKSUM_BYTES: usize = 4;

/// A kind of file, and the newest version of it.
pub(crate) struct Format {
    pub magic: [u8; 8],
    pub version: u32,
    pub name: &'static str,
}

impl Format {
    /// Frames and writes the payload that `fill` encodes.
    pub fn write(&self, mut writer: impl Write, fill: impl FnOnce(&mut Encoder)) -> Result<()> {
        let mut file = Encoder(self.magic.to_vec());
        file.put(self.version);
        file.put(0u64);
        fill(&mut file);
        let payload_bytes = (file.0.len() - HEADER_BYTES) as u64;
        file.0[12..HEADER_BYTES].copy_from_slice(&payload_bytes.to_le_bytes());
        file.put(crc32fast::hash(&file.0));
        writer.write_all(&file.0)?;
        Ok(writer.flush()?)
    }

    /// Reads one frame, and no byte beyond it, and hands its payload and its version to `parse`, which must use all of
    /// the payload.
    pub fn read<T>(&self, mut reader: impl Read, parse: impl FnOnce(&mut Decoder<'_>, u32) -> Result<T>) -> Result<T> {
        let mut file = Vec::new();
        let header = read_exactly(&mut reader, HEADER_BYTES as u64, &mut file);
        if file.iter().zip(self.magic).any(|(&found, wanted)| found != wanted) {
            return Err(invalid(format_args!("it is not a backcast {}", self.name)));
        }
        header?;
        let (version, payload_bytes): (u32, u64) = Decoder(&file[self.magic.len()..]).take()?;
        if !(1..=self.version).contains(&version) {
            return Err(Error::UnsupportedVersion { found: version, newest: self.version });
        }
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

/// An error for a file that is wrong for this reason.
pub(crate) fn invalid(reason: impl std::fmt::Display) -> Error {
    Error::InvalidFile(reason.to_string())
}

/// Readers pass what they find through the same checks as a caller's arguments. What those refuse is the file's fault.
pub(crate) fn blame_file(error: Error) -> Error {
    if matches!(error, Error::InvalidFile(_)) { error } else { invalid(error) }
}

/// Appends `count` bytes. Memory grows only as bytes arrive, so a false length cannot cause a huge allocation.
pub(crate) fn read_exactly(reader: &mut impl Read, count: u64, bytes: &mut Vec<u8>) -> Result<()> {
    if reader.take(count).read_to_end(bytes)? as u64 == count { Ok(()) } else { Err(truncated()) }
}

fn truncated() -> Error {
    invalid("it ends too early")
}

/// A value with a fixed little-endian form.
pub(crate) trait Field: Sized {
    fn encode(self, out: &mut Encoder);
    fn decode(input: &mut Decoder<'_>) -> Result<Self>;
}

macro_rules! number_fields {
    ($($number:ty),*) => {$(
        impl Field for $number {
            fn encode(self, out: &mut Encoder) {
                out.0.extend_from_slice(&self.to_le_bytes());
            }

            fn decode(input: &mut Decoder<'_>) -> Result<Self> {
                let (bytes, rest) = input.0.split_first_chunk().ok_or_else(truncated)?;
                input.0 = rest;
                Ok(Self::from_le_bytes(*bytes))
            }
        }
    )*};
}
number_fields!(u8, u16, u32, u64, i32, f32, f64);

impl Field for bool {
    fn encode(self, out: &mut Encoder) {
        out.put(u8::from(self));
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        match input.take::<u8>()? {
            flag @ (0 | 1) => Ok(flag == 1),
            other => Err(invalid(format_args!("a flag holds {other}"))),
        }
    }
}

impl<T: Field + Copy + Default, const N: usize> Field for [T; N] {
    fn encode(self, out: &mut Encoder) {
        self.into_iter().for_each(|item| out.put(item));
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = input.take()?;
        }
        Ok(items)
    }
}

impl<A: Field, B: Field> Field for (A, B) {
    fn encode(self, out: &mut Encoder) {
        out.put(self.0);
        out.put(self.1);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        Ok((input.take()?, input.take()?))
    }
}

impl<T: Field> Field for Option<T> {
    fn encode(self, out: &mut Encoder) {
        out.put(self.is_some());
        self.into_iter().for_each(|value| out.put(value));
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        input.take::<bool>()?.then(|| input.take()).transpose()
    }
}

/// Bytes being written.
#[derive(Default)]
pub(crate) struct Encoder(pub Vec<u8>);

impl Encoder {
    pub fn put<T: Field>(&mut self, value: T) {
        value.encode(self);
    }

    /// A `u64` count, then each item as `put_item` writes it.
    pub fn put_list<I: ExactSizeIterator>(&mut self, items: I, mut put_item: impl FnMut(&mut Self, I::Item)) {
        self.put(items.len() as u64);
        items.for_each(|item| put_item(self, item));
    }
}

/// Bytes yet to be read.
pub(crate) struct Decoder<'a>(pub &'a [u8]);

impl Decoder<'_> {
    pub fn take<T: Field>(&mut self) -> Result<T> {
        T::decode(self)
    }

    /// The inverse of [`Encoder::put_list`]. Every item must take at least one byte, which bounds the count.
    pub fn take_list<T>(&mut self, mut take_item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count: u64 = self.take()?;
        if count > self.0.len() as u64 {
            return Err(truncated());
        }
        (0..count).map(|_| take_item(self)).collect()
    }
}
