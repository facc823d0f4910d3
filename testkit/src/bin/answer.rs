//! Answers shape queries, given as one JSON object a line on standard input, through the public API.

use backcast::{Pose, Ray, Shape, narrow};
use serde_json::{Value, json};
use std::io::{self, Write};
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    for (index, line) in io::stdin().lines().enumerate() {
        if let Err(error) = line.map_err(Into::into).and_then(|line| answer_line(&line)) {
            eprintln!("line {}: {error}", index + 1);
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn answer_line(line: &str) -> Result<()> {
    if !line.trim().is_empty() {
        let query: Value = serde_json::from_str(line)?;
        let mut answer = answer(&query)?;
        answer["name"] = query["name"].clone();
        writeln!(io::stdout(), "{answer}")?;
    }
    Ok(())
}

fn answer(query: &Value) -> Result<Value> {
    let (a, pose_a) = placed_shape(&query["a"])?;
    let cast = |hit: Option<narrow::CastHit>| match hit {
        Some(hit) => json!({ "hit": true, "fraction": hit.fraction, "normal": hit.normal }),
        None => json!({ "hit": false }),
    };
    if query["op"] == "raycast" {
        let ray = Ray::new(numbers::<3>(&query["origin"])?, numbers::<3>(&query["translation"])?);
        return Ok(cast(narrow::cast_ray(ray, &a, pose_a)));
    }
    let (b, pose_b) = placed_shape(&query["b"])?;
    Ok(match query["op"].as_str() {
        Some("shapecast") => cast(narrow::cast_shape(&a, pose_a, numbers::<3>(&query["translation"])?, &b, pose_b)),
        Some("intersects") => json!({ "intersects": narrow::intersects(&a, pose_a, &b, pose_b) }),
        Some("distance") => json!({ "distance": narrow::distance(&a, pose_a, &b, pose_b).map(|found| found.distance) }),
        Some("contact") => json!({ "depth": narrow::contact(&a, pose_a, &b, pose_b).map(|found| found.depth) }),
        _ => return Err(format!("{} is no operation", query["op"]).into()),
    })
}

fn placed_shape(placed: &Value) -> Result<(Shape, Pose)> {
    let shape = &placed["shape"];
    let bare = match shape["type"].as_str() {
        Some("sphere") => Shape::sphere(number(&shape["radius"])?),
        Some("box") => Shape::cuboid(numbers::<3>(&shape["half_extents"])?),
        Some("capsule") => Shape::capsule(number(&shape["radius"])?, number(&shape["half_height"])?),
        Some("cylinder") => Shape::cylinder(number(&shape["radius"])?, number(&shape["half_height"])?),
        Some("ellipsoid") => Shape::ellipsoid(numbers::<3>(&shape["radii"])?),
        Some("hull") => Shape::hull(list(&shape["points"], numbers::<3>)?),
        _ => return Err(format!("{} is no type of shape", shape["type"]).into()),
    };
    let margin = shape.get("margin").map_or(Ok(0.0), number)?;
    let pose = Pose::new(numbers::<3>(&placed["position"])?, numbers::<4>(&placed["rotation"])?);
    Ok((bare?.with_margin(margin)?, pose))
}

fn number(value: &Value) -> Result<f32> {
    Ok(value.as_f64().ok_or_else(|| format!("{value} is no number"))? as f32)
}

fn list<T>(value: &Value, item: fn(&Value) -> Result<T>) -> Result<Vec<T>> {
    value.as_array().ok_or_else(|| format!("{value} is no list"))?.iter().map(item).collect()
}

fn numbers<const N: usize>(value: &Value) -> Result<[f32; N]> {
    list(value, number)?.try_into().map_err(|_| format!("{value} does not hold {N} numbers").into())
}
