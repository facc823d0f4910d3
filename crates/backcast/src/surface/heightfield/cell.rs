//! The ways in which a cell is cut into triangles.

/// How a cell of a [heightfield](crate::Shape::heightfield_with) is cut into its two triangles.
///
/// The table gives the samples at the corners of the cell that starts at sample (i, j). All fronts face up.
///
/// | | First child | Second child |
/// |---|---|---|
/// | `Plain` | (i, j), (i, j+1), (i+1, j) | (i+1, j), (i, j+1), (i+1, j+1) |
/// | `Flipped` | (i, j), (i, j+1), (i+1, j+1) | (i+1, j), (i, j), (i+1, j+1) |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cell {
    /// Cut from its corner towards −X and +Z to the one towards +X and −Z.
    #[default]
    Plain,
    /// Cut along the other diagonal.
    Flipped,
    /// No triangles. The cell keeps its two child numbers.
    Hole,
}
