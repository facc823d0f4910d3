//! Reads `shots.csv`.

use super::limits::LISTED_ROWS;
use super::lines::Lines;
use super::memory;
use super::shapes::Roster;
use super::source::SHAPES;
use super::table::{Schema, Table};
use anyhow::Result;
use backcast::Ray;

const SCHEMA: Schema = Schema {
    required: &["time", "shooter", "ox", "oy", "oz", "dx", "dy", "dz"],
    optional: &["rewind", "range", "radius"],
    allows_short_rows: false,
};
const DEFAULT_RANGE: f32 = 1000.0;

#[derive(Clone, Copy)]
pub struct Shot {
    /// When the server had it.
    pub time: f64,
    pub rewind: f64,
    pub shooter: Option<u64>,
    pub ray: Ray,
    /// Zero for a ray.
    pub radius: f32,
}

pub fn read(lines: Lines<'_>, roster: &Roster, warnings: &mut Vec<String>) -> Result<Vec<Shot>> {
    let mut table = Table::open(lines, &SCHEMA)?;
    warnings.extend(table.near_names(&SCHEMA));
    let [time, shooter, rewind, range, radius] =
        ["time", "shooter", "rewind", "range", "radius"].map(|name| table.column(name));
    let [origin, direction] =
        [["ox", "oy", "oz"], ["dx", "dy", "dz"]].map(|names| names.map(|name| table.column(name)));
    let mut shots = Vec::new();
    let mut first_stranger = None;
    while table.advance()? {
        table.check_room(shots.len(), LISTED_ROWS, "shots")?;
        let length = f64::from(table.optional(range, Table::size)?.unwrap_or(DEFAULT_RANGE));
        let shot = Shot {
            time: table.number(time)?,
            shooter: table.optional(shooter, Table::id)?,
            ray: Ray::new(
                table.numbers(origin)?.map(|coordinate| coordinate as f32),
                table.unit_vector(direction, "direction")?.map(|component| (component * length) as f32),
            ),
            rewind: table.optional(rewind, Table::number)?.unwrap_or(0.0),
            radius: table.optional(radius, Table::size)?.unwrap_or(0.0),
        };
        // A turret may shoot and have no hitbox, so this is no error.
        if let Some(id) = shot.shooter.filter(|&id| first_stranger.is_none() && roster.owner_index(id).is_none()) {
            let cause = format!("{SHAPES} has no owner {id}, so its shots can hit everyone");
            first_stranger = Some(table.error(shooter, cause).to_string());
        }
        memory::push(&mut shots, shot, "split the trace").map_err(|cause| table.row_error(cause))?;
    }
    warnings.extend(first_stranger);
    Ok(shots)
}
