//! Cuts a face into triangles.

use earcut::{Earcut, utils3d::project3d_to_2d};

/// A convex face gives a fan from its first corner, as other readers cut it, which matters where it is not flat. A fan
/// would wall up the notch of a concave one, such as a doorway.
pub fn triangulate(corners: &[u32], vertices: &[[f32; 3]], triangles: &mut Vec<[u32; 3]>) {
    let (mut outline, mut indices) = (Vec::new(), Vec::<u32>::new());
    if corners.len() > 3 {
        // Measuring from a corner keeps a small face that is far from the origin exact.
        let point = |corner: u32| vertices[corner as usize].map(f64::from);
        let offset = |&corner: &u32| std::array::from_fn(|axis| point(corner)[axis] - point(corners[0])[axis]);
        project3d_to_2d(&Vec::from_iter(corners.iter().map(offset)), corners.len(), &mut outline);
    }
    let turns = outline.array_windows().map(|[[a, b], [c, d]]| a * d - b * c);
    let is_fan = turns.clone().all(|turn| turn >= 0.0) || turns.clone().all(|turn| turn <= 0.0);
    if is_fan {
        triangles.extend(corners[1..].array_windows().map(|&[b, c]| [corners[0], b, c]));
    } else {
        Earcut::new().earcut(outline, &[], &mut indices);
        triangles.extend(indices.as_chunks().0.iter().map(|triangle| triangle.map(|index| corners[index as usize])));
    }
}
