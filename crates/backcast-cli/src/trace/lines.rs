//! Numbered lines of text from bytes in any common encoding, with any kind of line end.

use super::limits::LINE_BYTES;
use anyhow::{Context, Error, Result, anyhow};
use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fmt::Display;
use std::io::{BufRead, BufReader, Cursor, Read};

/// Characters of a cell that a message repeats.
const QUOTED_CHARACTERS: usize = 40;

pub struct Lines<'a> {
    label: String,
    reader: BufReader<Box<dyn Read + 'a>>,
    bytes: Vec<u8>,
    text: String,
    number: u64,
    after_carriage_return: bool,
}

impl<'a> Lines<'a> {
    /// `label` is what messages call the file.
    pub fn new(label: String, mut reader: impl Read + 'a) -> Result<Self> {
        let mut start = Vec::new();
        reader.by_ref().take(4).read_to_end(&mut start).with_context(|| format!("cannot read {label}"))?;
        let unmarked_encoding = match start[..] {
            [1..=127, 0, 1..=127, 0] => Some(UTF_16LE),
            [0, 1..=127, 0, 1..=127] => Some(UTF_16BE),
            _ => None,
        };
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(unmarked_encoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(Cursor::new(start).chain(reader));
        let reader = BufReader::with_capacity(LINE_BYTES, Box::new(decoded) as Box<dyn Read>);
        Ok(Self { label, reader, bytes: Vec::new(), text: String::new(), number: 0, after_carriage_return: false })
    }

    /// Moves to the next line, or returns false at the end.
    pub fn advance(&mut self) -> Result<bool> {
        self.bytes.clear();
        let ended = loop {
            let mut waiting = self.reader.fill_buf().with_context(|| format!("cannot read {}", self.label))?;
            if waiting.is_empty() {
                break false;
            }
            if std::mem::take(&mut self.after_carriage_return) && waiting[0] == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = waiting.iter().position(|&byte| byte == b'\n' || byte == b'\r');
            if let Some(end) = end {
                self.after_carriage_return = waiting[end] == b'\r';
                waiting = &waiting[..end];
            }
            self.bytes.extend_from_slice(waiting);
            let used = waiting.len() + usize::from(end.is_some());
            self.reader.consume(used);
            if self.bytes.len() > LINE_BYTES {
                return Err(self.error_at(self.number + 1, format_args!("it is over the limit of {LINE_BYTES} bytes")));
            }
            if end.is_some() {
                break true;
            }
        };
        if !ended && self.bytes.is_empty() {
            return Ok(false);
        }
        self.number += 1;
        self.text.clear();
        match str::from_utf8(&self.bytes) {
            Ok(text) => self.text.push_str(text),
            // What a spreadsheet on Windows saves unless told otherwise. Only names can be affected.
            Err(_) => self.text.push_str(&WINDOWS_1252.decode_without_bom_handling(&self.bytes).0),
        }
        Ok(true)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Counts from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    pub fn label(&self) -> &str {
        &self.label
    }

    pub fn error(&self, cause: impl Display) -> Error {
        self.error_at(self.number, cause)
    }

    pub fn error_at(&self, line: u64, cause: impl Display) -> Error {
        anyhow!("{}, line {line}: {cause}", self.label)
    }
}

/// Text from a file, in quotes and cut short, for a message.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARACTERS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
