//! Shapes as plain data, seeded scenes of them, and slow references for the exact queries.

mod model;
mod pieces;
mod reference;
mod scenes;
mod terrain;

pub use model::{Form, Model, Placed, narrowed, widened};
pub use pieces::{Pieces, closed_mesh, outward_mesh, parse_obj};
pub use reference::{Difference, Vector};
pub use scenes::{Case, FORMS, Hazard, random_form, random_model};
pub use terrain::Terrain;
