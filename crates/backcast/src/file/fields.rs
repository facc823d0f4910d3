//! Values as little-endian bytes.

use super::refusal::{invalid, truncated};
use crate::error::Result;

/// A value with a fixed little-endian form.
pub(crate) trait Field: Sized {
    fn encode(self, out: &mut Encoder);
    fn decode(input: &mut Decoder<'_>) -> Result<Self>;
}

macro_rules! number_fields {
    ($($number:ty),*) => {$(
        impl Field for $number {
            #[inline]
            fn encode(self, out: &mut Encoder) {
                out.0.extend_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn decode(input: &mut Decoder<'_>) -> Result<Self> {
                let (bytes, rest) = input.0.split_first_chunk().ok_or_else(truncated)?;
                input.0 = rest;
                Ok(Self::from_le_bytes(*bytes))
            }
        }
    )*};
}
number_fields!(u8, u16, u32, u64, i32, f32, f64);

/// A number that is mostly small: seven bits a byte, lowest first, with the top bit set on all bytes but the last.
#[derive(Clone, Copy)]
pub(crate) struct Varint(pub u64);

impl Field for Varint {
    #[inline]
    fn encode(self, out: &mut Encoder) {
        let mut rest = self.0;
        while rest >= 0x80 {
            out.0.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.0.push(rest as u8);
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte: u8 = input.take()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(Self(number));
            }
        }
        Err(invalid("a number is over 64 bits long"))
    }
}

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

    /// A list of UTF-8 bytes.
    pub fn put_text(&mut self, text: &str) {
        self.put_list(text.bytes(), Self::put);
    }
}

/// Bytes yet to be read.
pub(crate) struct Decoder<'a>(pub &'a [u8]);

impl<'a> Decoder<'a> {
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

    /// The inverse of [`Encoder::put_text`].
    pub fn take_text(&mut self) -> Result<&'a str> {
        let length = self.take()?;
        str::from_utf8(self.take_chunks::<1>(length)?.as_flattened()).map_err(|_| invalid("a name is not UTF-8"))
    }

    /// The bytes of `count` values of one size.
    #[inline]
    pub fn take_chunks<const BYTES: usize>(&mut self, count: u64) -> Result<&'a [[u8; BYTES]]> {
        let chunks =
            usize::try_from(count).ok().and_then(|count| self.0.as_chunks().0.get(..count)).ok_or_else(truncated)?;
        self.0 = &self.0[size_of_val(chunks)..];
        Ok(chunks)
    }
}
