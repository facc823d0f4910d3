//! Splits a row of delimited text into trimmed cells.
//!
//! The `csv` crate does not fit here: it takes a quote after a space for text, and accepts a quote that is never closed.

use std::ops::Range;

#[derive(Default)]
pub struct Cells {
    text: String,
    spans: Vec<Range<usize>>,
    /// Where the cell starts whose closing quote has not come yet.
    open_cell: Option<usize>,
}

impl Cells {
    /// Replaces the cells with those of a line.
    pub fn split(&mut self, line: &str, separator: u8) {
        self.text.clear();
        self.spans.clear();
        self.open_cell = None;
        self.append(line, separator);
    }

    /// Adds the next line of a row that [`is_open`](Self::is_open).
    pub fn resume(&mut self, line: &str, separator: u8) {
        self.text.push('\n');
        self.append(line, separator);
    }

    /// Whether the last line ended within quotes.
    pub fn is_open(&self) -> bool {
        self.open_cell.is_some()
    }

    pub fn byte_count(&self) -> usize {
        self.text.len() + self.spans.len()
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// The number of cells up to the last that holds something.
    pub fn filled_len(&self) -> usize {
        (0..self.len()).rfind(|&index| !self.get(index).is_empty()).map_or(0, |last| last + 1)
    }

    /// Empty beyond the last cell.
    pub fn get(&self, index: usize) -> &str {
        self.spans.get(index).map_or("", |span| self.text[span.clone()].trim())
    }

    fn append(&mut self, mut rest: &str, separator: u8) {
        loop {
            let start = self.open_cell.unwrap_or(self.text.len());
            if !self.is_open()
                && let Some(inside) = rest.trim_start_matches(' ').strip_prefix('"')
            {
                (self.open_cell, rest) = (Some(start), inside);
            }
            if self.is_open() {
                let Some(after) = self.append_quoted(rest) else { return };
                (self.open_cell, rest) = (None, after);
            }
            let end = rest.bytes().position(|byte| byte == separator);
            self.text.push_str(&rest[..end.unwrap_or(rest.len())]);
            self.spans.push(start..self.text.len());
            let Some(end) = end else { return };
            rest = &rest[end + 1..];
        }
    }

    /// Copies up to the closing quote, and returns what follows it.
    fn append_quoted<'a>(&mut self, mut rest: &'a str) -> Option<&'a str> {
        while let Some((inside, after)) = rest.split_once('"') {
            self.text.push_str(inside);
            let Some(after_doubled) = after.strip_prefix('"') else { return Some(after) };
            self.text.push('"');
            rest = after_doubled;
        }
        self.text.push_str(rest);
        None
    }
}
