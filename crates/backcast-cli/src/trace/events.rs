//! Reads `events.csv`: teleports, deaths and respawns.

use super::limits::LISTED_ROWS;
use super::lines::Lines;
use super::memory;
use super::shapes::Roster;
use super::source::SHAPES;
use super::table::{Schema, Table};
use anyhow::Result;

const SCHEMA: Schema = Schema { required: &["time", "owner", "event"], optional: &[], allows_short_rows: false };

/// In the order in which a frame applies them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Teleport,
    Respawn,
    Death,
}

const KINDS: [(&str, Kind); 3] = [("teleport", Kind::Teleport), ("death", Kind::Death), ("respawn", Kind::Respawn)];

pub struct Event {
    pub time: f64,
    /// An index into [`Roster::owners`].
    pub owner: usize,
    pub kind: Kind,
}

/// The events by time, then owner, then kind.
pub fn read(lines: Lines<'_>, roster: &Roster, warnings: &mut Vec<String>) -> Result<Vec<Event>> {
    let mut table = Table::open(lines, &SCHEMA)?;
    let [time, owner, event] = ["time", "owner", "event"].map(|name| table.column(name));
    let mut events = Vec::new();
    while table.advance()? {
        table.check_room(events.len(), LISTED_ROWS, "events")?;
        let id = table.id(owner)?;
        let owner = roster.owner_index(id).ok_or_else(|| table.error(owner, format!("{SHAPES} has no owner {id}")))?;
        let event = Event { time: table.number(time)?, owner, kind: table.choice(event, &KINDS)? };
        memory::push(&mut events, event, "split the trace").map_err(|cause| table.row_error(cause))?;
    }
    events.sort_by(|a, b| a.time.total_cmp(&b.time).then((a.owner, a.kind).cmp(&(b.owner, b.kind))));
    let is_undone = |pair: &&[Event]| {
        (pair[0].time, pair[0].owner, pair[0].kind, pair[1].kind)
            == (pair[1].time, pair[1].owner, Kind::Respawn, Kind::Death)
    };
    if let Some([event, _]) = events.windows(2).find(is_undone) {
        let (label, id, time) = (table.label(), roster.owners[event.owner].id, event.time);
        warnings.push(format!("{label}: owner {id} respawns and dies at {time}; deaths apply last, so it stays dead"));
    }
    Ok(events)
}
