//! Reads `shapes.csv`: the hitboxes, grouped into bodies by their owner.

use super::limits::{HITBOXES, HITBOXES_PER_OWNER};
use super::lines::Lines;
use super::table::{DECIMAL_COMMA_HINT, Schema, Table};
use anyhow::{Result, ensure};
use backcast::Shape;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

const SCHEMA: Schema = Schema {
    required: &["id", "owner", "shape"],
    optional: &["name", "radius", "half_height", "hx", "hy", "hz"],
    allows_short_rows: true,
};

#[derive(Clone, Copy)]
enum Kind {
    Sphere,
    Capsule,
    Cylinder,
    Box,
}

const KINDS: [(&str, Kind); 4] =
    [("sphere", Kind::Sphere), ("capsule", Kind::Capsule), ("cylinder", Kind::Cylinder), ("box", Kind::Box)];

pub struct Hitbox {
    pub id: u64,
    pub name: String,
    pub shape: Shape,
    /// An index into [`Roster::owners`].
    pub owner: usize,
}

pub struct Owner {
    pub id: u64,
    /// Indices into [`Roster::hitboxes`]. The first is the body's part 0.
    pub hitboxes: Range<usize>,
}

/// Owners in the order of their ids, and hitboxes by owner and then id, so that the order of rows changes no answer.
pub struct Roster {
    pub owners: Vec<Owner>,
    pub hitboxes: Vec<Hitbox>,
    index_by_id: HashMap<u64, usize>,
}

impl Roster {
    pub(super) fn read(lines: Lines<'_>, warnings: &mut Vec<String>) -> Result<Self> {
        let mut table = Table::open(lines, &SCHEMA)?;
        warnings.extend(table.near_names());
        let [id_column, owner_column, name] = ["id", "owner", "name"].map(|name| table.column(name));
        let mut bodies = BTreeMap::<u64, Vec<Hitbox>>::new();
        let mut line_by_id = HashMap::new();
        while table.advance()? {
            table.check_room(line_by_id.len(), HITBOXES, "hitboxes")?;
            let id = table.id(id_column)?;
            if let Some(line) = line_by_id.insert(id, table.line()) {
                return Err(table.error(id_column, format_args!("hitbox {id} is already defined on line {line}")));
            }
            let body = bodies.entry(table.id(owner_column)?).or_default();
            table.check_room(body.len(), HITBOXES_PER_OWNER, "hitboxes for one owner")?;
            body.push(Hitbox { id, name: table.text(name).into(), shape: read_shape(&table)?, owner: 0 });
        }
        ensure!(!bodies.is_empty(), "{} has no rows below its header", table.label());

        let (mut owners, mut hitboxes) = (Vec::new(), Vec::new());
        for (id, mut body) in bodies {
            body.sort_by_key(|hitbox| hitbox.id);
            let first = hitboxes.len();
            hitboxes.extend(body.into_iter().map(|hitbox| Hitbox { owner: owners.len(), ..hitbox }));
            owners.push(Owner { id, hitboxes: first..hitboxes.len() });
        }
        let index_by_id = hitboxes.iter().enumerate().map(|(index, hitbox)| (hitbox.id, index)).collect();
        Ok(Self { owners, hitboxes, index_by_id })
    }

    pub fn hitbox_index(&self, id: u64) -> Option<usize> {
        self.index_by_id.get(&id).copied()
    }

    pub fn owner_index(&self, id: u64) -> Option<usize> {
        self.owners.binary_search_by_key(&id, |owner| owner.id).ok()
    }

    /// The hitbox that a tracker knows as this part of this body.
    pub fn part(&self, owner: u64, part: u32) -> Option<&Hitbox> {
        self.hitboxes[self.owners[self.owner_index(owner)?].hitboxes.clone()].get(part as usize)
    }

    /// The highest id that no owner has, so that a hitbox wins a tie with the level.
    pub fn level_id(&self) -> u64 {
        self.owners.iter().rev().fold(u64::MAX, |free, owner| free - u64::from(owner.id == free))
    }
}

fn read_shape(table: &Table<'_>) -> Result<Shape> {
    const SIZES: [&str; 5] = ["radius", "half_height", "hx", "hy", "hz"];
    let size = |name| table.size(table.column(name));
    let kind = table.column("shape");
    let (shape, used) = match table.choice(kind, &KINDS)? {
        Kind::Sphere => (Shape::sphere(size("radius")?), &SIZES[..1]),
        Kind::Capsule => (Shape::capsule(size("radius")?, size("half_height")?), &SIZES[..2]),
        Kind::Cylinder => (Shape::cylinder(size("radius")?, size("half_height")?), &SIZES[..2]),
        Kind::Box => (Shape::cuboid([size("hx")?, size("hy")?, size("hz")?]), &SIZES[2..]),
    };
    // A row may be short, so its width cannot show a decimal comma. A program that fills unused sizes fills them all.
    let mut unused = SIZES.into_iter().filter(|name| !used.contains(name)).map(|name| table.column(name));
    if unused.clone().any(|column| column.is_in_header() && table.text(column).is_empty())
        && let Some(column) = unused.find(|&column| table.may_be_decimals(column) && table.text(column) != "0")
    {
        return Err(table.error(column, format_args!("this shape has no such size; {DECIMAL_COMMA_HINT}")));
    }
    shape.map_err(|error| table.error(kind, error))
}
