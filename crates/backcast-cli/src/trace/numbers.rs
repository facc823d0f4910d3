//! Reads numbers with either decimal mark, and refuses to guess where a mark could also group thousands.

use super::limits::MAGNITUDE;
use super::lines::quoted;
use std::cell::{Cell, OnceCell};

/// Where a cell stands: its line and its column's name.
pub type Place = (u64, &'static str);

/// Reads one file's numbers, which must all use the same decimal mark.
#[derive(Default)]
pub struct Numbers {
    first_mark: OnceCell<(char, Place, String)>,
    comma_is_decimal: Cell<bool>,
}

impl Numbers {
    /// Those who separate cells by semicolons do so because their comma is the decimal mark.
    pub fn for_separator(separator: u8) -> Self {
        Self { comma_is_decimal: Cell::new(separator == b';'), ..Self::default() }
    }

    pub fn real(&self, text: &str, place: Place) -> Result<f64, String> {
        let value = text.parse().or_else(|_| text.replace(',', ".").replace('−', "-").parse::<f64>());
        match value {
            _ if text.is_empty() => Err("it is empty, but needs a number".into()),
            // Adding zero turns -0 into 0, so that equal times sort as equal.
            Ok(value) if value.abs() <= MAGNITUDE => self.note_mark(text, place).map(|()| value + 0.0),
            Ok(value) if value.is_finite() => Err(format!("{} is beyond the limit of ±{MAGNITUDE:e}", quoted(text))),
            Ok(_) => Err(format!("{} is not a finite number", quoted(text))),
            Err(_) => Err(format!("{} is not a number", quoted(text))),
        }
    }

    /// Any `u64`, exactly, also when it is written as `7.0` or `7e0`.
    pub fn id(&self, text: &str, place: Place) -> Result<u64, String> {
        let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
        if let Ok(id) = whole.parse()
            && fraction.bytes().all(|digit| digit == b'0')
        {
            return self.note_mark(text, place).map(|()| id);
        }
        match self.real(text, place) {
            Ok(value) if value >= 0.0 && value.fract() == 0.0 => Ok(value as u64),
            _ if text.is_empty() => Err("it is empty, but needs an id".into()),
            _ => Err(format!("{} is not an id: ids are whole numbers from 0 to 2^64 - 1", quoted(text))),
        }
    }

    /// Once the file is read: the first number with a comma, if every one of them could be read as thousands.
    pub fn unsettled(&self) -> Option<(Place, String)> {
        let (mark, place, text) = self.first_mark.get()?;
        (*mark == ',' && !self.comma_is_decimal.get()).then(|| {
            (*place, format!("the comma in {} may mark decimals or thousands; write a point, or no mark", quoted(text)))
        })
    }

    fn note_mark(&self, text: &str, place: Place) -> Result<(), String> {
        let Some(mark) = text.bytes().find(|byte| b".,".contains(byte)).map(char::from) else { return Ok(()) };
        let (first, (line, _), example) = self.first_mark.get_or_init(|| (mark, place, text.into()));
        if *first != mark {
            let (text, example) = (quoted(text), quoted(example));
            return Err(format!(
                "{text} and {example} on line {line} differ in their decimal mark; use one, and none for thousands"
            ));
        }
        if mark == ',' && !could_group_thousands(text) {
            self.comma_is_decimal.set(true);
        }
        Ok(())
    }
}

fn could_group_thousands(text: &str) -> bool {
    text.trim_start_matches(['-', '+', '−']).split_once(',').is_some_and(|(before, after)| {
        (1..=3).contains(&before.len()) && !before.starts_with('0') && after.len() == 3 && after.parse::<u16>().is_ok()
    })
}
