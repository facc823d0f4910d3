//! Reads `level.obj`: the vertices and faces of a Wavefront file, as triangles.

use super::limits::{FACE_CORNERS, MAGNITUDE, TRIANGLES, VERTICES};
use super::lines::{Lines, quoted};
use anyhow::{Context, Result, ensure};
use backcast::Shape;

pub struct Level {
    pub vertices: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
    pub shape: Shape,
}

impl Level {
    pub(super) fn read(mut lines: Lines<'_>) -> Result<Self> {
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        while lines.advance()? {
            let mut words = lines.text().split('#').next().unwrap_or_default().split_whitespace();
            match words.next() {
                Some("v" | "V") => vertices.push(vertex(words).map_err(|cause| lines.error(cause))?),
                Some("f" | "F") => {
                    let corners = face(words, vertices.len()).map_err(|cause| lines.error(cause))?;
                    triangulate(corners, &vertices, &mut triangles);
                }
                _ => {}
            }
            if triangles.len() > TRIANGLES || vertices.len() > VERTICES {
                let cause = format!("it is over the limit of {TRIANGLES} triangles or {VERTICES} vertices");
                return Err(lines.error(cause));
            }
        }
        ensure!(!triangles.is_empty(), "{} has no faces; remove it if there is no level", lines.label());
        let shape = Shape::mesh(vertices.iter().copied(), triangles.iter().copied());
        Ok(Self { shape: shape.with_context(|| lines.label().to_owned())?, vertices, triangles })
    }
}

/// A coordinate in a file whose numbers are parted by spaces, where a comma can only be a decimal mark.
pub fn coordinate(word: &str) -> Result<f32, String> {
    let value = word.parse().or_else(|_| word.replace(',', ".").parse::<f32>()).ok();
    value
        .filter(|value| value.abs() <= MAGNITUDE as f32)
        .ok_or_else(|| format!("{} is not a number within ±{MAGNITUDE:e}", quoted(word)))
}

fn vertex<'a>(mut words: impl Iterator<Item = &'a str>) -> Result<[f32; 3], String> {
    let mut next = || coordinate(words.next().ok_or("a vertex needs three coordinates")?);
    Ok([next()?, next()?, next()?])
}

/// Indices count from 1, or back from the newest vertex if negative.
fn face<'a>(words: impl Iterator<Item = &'a str>, vertex_count: usize) -> Result<Vec<u32>, String> {
    let count = vertex_count as i64;
    let corner = |word: &str| match word.split('/').next().unwrap_or_default().parse::<i64>() {
        Ok(index) if (1..=count).contains(&index) => Ok((index - 1) as u32),
        Ok(index) if (-count..0).contains(&index) => Ok((count + index) as u32),
        _ => Err(format!("{} names none of the {count} vertices above it", quoted(word))),
    };
    let corners = words.map(corner).collect::<Result<Vec<_>, _>>()?;
    if (3..=FACE_CORNERS).contains(&corners.len()) {
        Ok(corners)
    } else {
        Err(format!("a face needs 3 to {FACE_CORNERS} corners, but this has {}", corners.len()))
    }
}

/// Clips ears, because a fan would wall up the notch of a concave face, such as a doorway. A convex face gives a fan.
fn triangulate(mut corners: Vec<u32>, vertices: &[[f32; 3]], triangles: &mut Vec<[u32; 3]>) {
    let point = |corner: u32| vertices[corner as usize].map(f64::from);
    let area_about = |axis: usize, [a, b, c]: [u32; 3]| {
        let ([a, b, c], u, v) = ([a, b, c].map(point), (axis + 1) % 3, (axis + 2) % 3);
        (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u])
    };
    let normal: [f64; 3] =
        [0, 1, 2].map(|axis| corners.windows(2).map(|edge| area_about(axis, [corners[0], edge[0], edge[1]])).sum());
    let axis = (0..3).max_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs())).unwrap_or(0);
    let turns_inward = |triangle| area_about(axis, triangle) * normal[axis] >= 0.0;

    while corners.len() >= 3 {
        let count = corners.len();
        let around = |tip: usize| [tip - 1, tip, tip + 1].map(|index| corners[index % count]);
        let is_ear = |&tip: &usize| {
            let ear @ [a, b, c] = around(tip);
            let lies_in_ear = |&other: &u32| {
                !ear.map(point).contains(&point(other))
                    && [[a, b, other], [b, c, other], [c, a, other]].into_iter().all(turns_inward)
            };
            turns_inward(ear) && !corners.iter().any(lies_in_ear)
        };
        // A face that crosses itself may have no ear.
        let tip = (1..=count).find(is_ear).unwrap_or(1);
        triangles.push(around(tip));
        corners.remove(tip % count);
    }
}
