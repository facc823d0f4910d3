//! Distance and depth by optimising over separating planes, a method that the library does not use.

use super::Placed;
use glam::DMat3;

/// A vector in `f64`.
pub type Vector = glam::DVec3;

/// Each cut of the ellipsoid method shrinks lengths by 5.5 %, so these bring directions to within 1e-11.
const CUTS: usize = 450;

/// The set A − B, which holds the origin if the shapes touch. A may be moved, or swept along a stretch of its path.
#[derive(Clone, Copy, Debug)]
pub struct Difference<'a> {
    a: &'a Placed,
    b: &'a Placed,
    shifts: [Vector; 2],
}

impl<'a> Difference<'a> {
    /// The shapes where they stand.
    pub fn new(a: &'a Placed, b: &'a Placed) -> Self {
        Self { a, b, shifts: [Vector::ZERO; 2] }
    }

    /// With A moved by `shift`.
    pub fn moved(self, shift: Vector) -> Self {
        Self { shifts: [shift; 2], ..self }
    }

    /// With all that A covers as it moves by `translation`.
    pub fn swept(self, translation: Vector) -> Self {
        Self { shifts: [Vector::ZERO, translation], ..self }
    }

    fn lowest(&self, direction: Vector) -> Vector {
        let [from, to] = self.shifts;
        let shift = if to.dot(direction) < from.dot(direction) { to } else { from };
        (self.a.position() - self.b.position()) + shift + self.a.arm(-direction) - self.b.arm(direction)
    }

    /// The gap from B to A along a direction. It is negative by as much as they overlap along it.
    pub fn gap_along(&self, direction: Vector) -> f64 {
        let unit = direction.normalize();
        self.lowest(unit).dot(unit)
    }

    /// The distance, or 0 if the shapes touch.
    ///
    /// It is the greatest gap over the unit ball of directions. The gap is concave, so the ellipsoid method finds it.
    pub fn distance(&self) -> f64 {
        let (mut centre, mut axes, mut widest) = (Vector::ZERO, DMat3::IDENTITY, 0.0f64);
        for _ in 0..CUTS {
            let unit = centre.normalize_or(Vector::X);
            let lowest = self.lowest(unit);
            widest = widest.max(lowest.dot(unit));
            let uphill = if centre.length_squared() > 1.0 { -centre } else { lowest };
            let Some(cut) = (axes.transpose() * uphill).try_normalize() else { break };
            let step = axes * cut;
            centre += step / 4.0;
            let along_cut = DMat3::from_cols(step * cut.x, step * cut.y, step * cut.z);
            axes = (axes - along_cut * (1.0 - 0.5f64.sqrt())) * 1.125f64.sqrt();
        }
        widest
    }

    /// The least overlap that a search over directions finds, and so an upper bound on the true depth.
    pub fn least_overlap(&self) -> f64 {
        let [of_a, of_b] = [self.a, self.b].map(|shape| Vector::AXES.map(|axis| shape.rotation() * axis));
        let crossed = of_a.into_iter().flat_map(|a| of_b.map(|b| a.cross(b)));
        let mut rng = crate::Rng::new(1);
        let mut random = || super::widened(rng.direction());
        let scattered: Vec<_> = (0..60).map(|_| random()).collect();
        let starts = of_a.into_iter().chain(of_b).chain(crossed).chain(scattered).filter_map(Vector::try_normalize);
        let mut tried: Vec<_> = starts.flat_map(|start| [start, -start]).map(|at| (-self.gap_along(at), at)).collect();
        tried.sort_by(|a, b| a.0.total_cmp(&b.0));
        let descend = |&(mut least, mut at): &(f64, Vector)| {
            let mut turn = 0.3;
            while turn > 1e-5 {
                let next = (at + random() * turn).normalize();
                let overlap = -self.gap_along(next);
                (least, at, turn) = if overlap < least { (overlap, next, turn * 1.1) } else { (least, at, turn * 0.9) };
            }
            least
        };
        tried[..4].iter().map(descend).fold(f64::INFINITY, f64::min)
    }
}
