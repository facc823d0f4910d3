//! Reads `poses.csv` a row at a time.

use super::limits::UNSORTED_POSES;
use super::memory;
use super::shapes::Roster;
use super::source::{POSES, SHAPES, Source, required};
use super::table::{Column, Schema, Table};
use anyhow::Result;
use backcast::Pose;

const SCHEMA: Schema = Schema {
    required: &["time", "id", "x", "y", "z", "qx", "qy", "qz", "qw"],
    optional: &[],
    allows_short_rows: false,
};

pub struct Row {
    pub time: f64,
    pub line: u64,
    /// An index into [`Roster::hitboxes`].
    pub hitbox: usize,
    pub pose: Pose,
}

pub struct Poses<'a> {
    table: Table<'a>,
    roster: &'a Roster,
    time: Column,
    id: Column,
    position: [Column; 3],
    rotation: [Column; 4],
}

impl<'a> Poses<'a> {
    pub fn open(source: &'a dyn Source, roster: &'a Roster) -> Result<Self> {
        let table = Table::open(required(source, POSES)?, &SCHEMA)?;
        let column = |name| table.column(name);
        let (position, rotation) = (["x", "y", "z"].map(column), ["qx", "qy", "qz", "qw"].map(column));
        Ok(Self { time: column("time"), id: column("id"), position, rotation, table, roster })
    }

    pub fn next_row(&mut self) -> Result<Option<Row>> {
        if !self.table.advance()? {
            return Ok(None);
        }
        let table = &self.table;
        let (time, id) = (table.number(self.time)?, table.id(self.id)?);
        let unknown = || table.error(self.id, format_args!("{SHAPES} has no hitbox {id}"));
        let hitbox = self.roster.hitbox_index(id).ok_or_else(unknown)?;
        let pose = Pose::new(
            table.numbers(self.position)?.map(|coordinate| coordinate as f32),
            table.unit_vector(self.rotation, "rotation")?.map(|component| component as f32),
        );
        Ok(Some(Row { time, line: table.line(), hitbox, pose }))
    }

    /// Every row, by time and then line.
    pub fn sorted(mut self) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        while let Some(row) = self.next_row()? {
            self.table.check_room(rows.len(), UNSORTED_POSES, "poses out of time order; sort the file by time")?;
            memory::push(&mut rows, row, "sort the file by time").map_err(|cause| self.table.row_error(cause))?;
        }
        rows.sort_unstable_by(|a, b| a.time.total_cmp(&b.time).then(a.line.cmp(&b.line)));
        Ok(rows)
    }
}
