//! Prints the manual's picture of every shape: `cargo run -p backcast --example draw_shapes > docs/shapes.svg`.

use backcast::{Cell, Form, Pose, Result, Shape, draw};

const CELL: [f32; 2] = [200.0, 200.0];
const COLUMNS: usize = 5;
const PIXELS_PER_UNIT: f32 = 52.0;

fn shapes() -> Result<Vec<(&'static str, Shape)>> {
    let gem =
        [[0.0, -1.1, 0.0], [1.0, 0.4, 0.0], [0.3, 0.4, 0.9], [-0.8, 0.4, 0.6], [-0.8, 0.4, -0.6], [0.3, 0.4, -0.9]];
    let crown = gem[1..].iter().map(|&[x, _, z]| [x * 0.6, 0.9, z * 0.6]);
    let hammer = [
        (Shape::capsule(0.13, 0.75)?, Pose::from_position([0.0, -0.3, 0.0])),
        (Shape::cuboid([0.7, 0.25, 0.25])?, Pose::from_position([0.0, 0.8, 0.0])),
    ];
    let heights = [0.5, 0.2, 0.4, 0.0, 0.3, -0.1, -0.4, -0.2, -0.5];
    let terrain = heights.into_iter().enumerate().map(|(i, y)| [(i % 3) as f32 - 1.0, y, (i / 3) as f32 - 1.0]);
    let triangles = [0, 1, 3, 4].into_iter().flat_map(|i| [[i, i + 1, i + 4], [i, i + 4, i + 3]]);
    let hill = (0..25).map(|i: i32| 0.6 - 0.12 * ((i % 5 - 2).pow(2) + (i / 5 - 2).pow(2)) as f32);
    let crater = |cell| if cell == 10 { Cell::Hole } else { Cell::Plain };
    Ok(vec![
        ("sphere", Shape::sphere(1.0)?),
        ("capsule", Shape::capsule(0.55, 0.65)?),
        ("cuboid", Shape::cuboid([1.0, 0.6, 0.7])?),
        ("cylinder", Shape::cylinder(0.75, 0.85)?),
        ("ellipsoid", Shape::ellipsoid([1.4, 0.6, 0.8])?),
        ("wedge", Shape::wedge([0.7, 0.7, 1.0])?),
        ("corner_wedge", Shape::corner_wedge([0.7, 0.95, 0.9])?),
        ("hull", Shape::hull(gem.into_iter().chain(crown))?),
        ("compound", Shape::compound(hammer)?),
        ("mesh", Shape::mesh(terrain, triangles)?),
        ("heightfield", Shape::heightfield_with(5, [0.5; 2], hill, crater)?),
        ("with_margin", Shape::cuboid([0.8, 0.45, 0.5])?.with_margin(0.3)?),
    ])
}

/// Where a point lies in the picture, seen from above and from the side of +X and +Z.
fn project(cell: usize, [x, y, z]: [f32; 3]) -> [f32; 2] {
    let (right, down) = (0.85 * x - 0.53 * z, 0.19 * x - 0.93 * y + 0.31 * z);
    let (column, row) = ((cell % COLUMNS) as f32, (cell / COLUMNS) as f32);
    [(column + 0.5) * CELL[0] + right * PIXELS_PER_UNIT, (row + 0.45) * CELL[1] + down * PIXELS_PER_UNIT]
}

fn print_path(cell: usize, lines: &[[[f32; 3]; 2]]) {
    print!(r##"<path fill="none" stroke="#1f6feb" stroke-width="1.3" stroke-linejoin="round" d=""##);
    let mut pen = None;
    for &[from, to] in lines {
        let ([from_x, from_y], [to_x, to_y]) = (project(cell, from), project(cell, to));
        if pen.replace(to) != Some(from) {
            print!("M{from_x:.1} {from_y:.1}");
        }
        print!("L{to_x:.1} {to_y:.1}");
    }
    println!(r#""/>"#);
}

fn print_label([x, y]: [f32; 2], text: &str) {
    println!(r#"<text x="{x:.0}" y="{y:.0}">{text}</text>"#);
}

fn main() -> Result<()> {
    let shapes = shapes()?;
    let (width, height) = (COLUMNS as f32 * CELL[0], (shapes.len() / COLUMNS + 1) as f32 * CELL[1]);
    print!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#);
    println!(r#"viewBox="0 0 {width} {height}" font-family="monospace" font-size="15" text-anchor="middle">"#);
    println!(r#"<rect width="100%" height="100%" fill="white"/>"#);
    for (cell, (name, shape)) in shapes.iter().enumerate() {
        let mut lines = Vec::new();
        // A heightfield's origin is a corner of its grid.
        let shift = if matches!(shape.form(), Form::Heightfield { .. }) { -1.0 } else { 0.0 };
        draw::shape(shape, Pose::from_position([shift, 0.0, shift]), |from, to| lines.push([from, to]));
        print_path(cell, &lines);
        print_label(project(cell, [0.0, -1.95, 0.0]), name);
    }
    for (name, axis) in [("X", [1.0, 0.0, 0.0]), ("Y", [0.0, 1.0, 0.0]), ("Z", [0.0, 0.0, 1.0])] {
        print_path(shapes.len(), &[[[0.0; 3], axis]]);
        let [x, y] = project(shapes.len(), axis.map(|c| c * 1.3));
        print_label([x, y + 5.0], name);
    }
    println!("</svg>");
    Ok(())
}
