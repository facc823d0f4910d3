//! `backcast inspect`: the figures of a saved tree, or of the tree that a list of boxes makes.

use crate::arguments::{Inspect, TextFormat};
use crate::report::{JSON_VERSION, decimal};
use crate::trace::coordinate;
use crate::trace::lines::Lines;
use crate::{output, page, terminal};
use anyhow::{Context, Result, ensure};
use backcast::{Aabb, Tree};
use serde_json::json;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

/// Boxes in a text list.
const BOX_LIMIT: usize = 10_000_000;
/// Enough of a file to tell its kind.
const SNIFFED_BYTES: u64 = 64;

pub fn run(arguments: &Inspect) -> Result<()> {
    output::check_is_not_input(arguments.html.as_deref(), &arguments.file)?;
    let (kind, tree) = load(&arguments.file)?;
    let mut levels: Vec<Vec<Aabb>> = vec![Vec::new(); tree.height() as usize];
    tree.visit_nodes(|depth, bounds| levels[depth as usize].push(bounds));
    let per_level: Vec<_> = levels.iter().map(Vec::len).collect();
    let nodes: usize = per_level.iter().sum();
    let bounds = tree.root_bounds().map(|bounds| [bounds.min(), bounds.max()]);

    let figures = [
        ("kind", kind.replace('_', " ")),
        ("proxies", tree.len().to_string()),
        ("nodes", format!("{nodes}, by level {per_level:?}")),
        ("height", tree.height().to_string()),
        ("area ratio", format!("{:.2}", tree.area_ratio())),
        ("bytes", tree.byte_count().to_string()),
        ("bounds", bounds.map_or("none".into(), |[min, max]| format!("{min:?} to {max:?}"))),
    ];
    if let Some(path) = &arguments.html {
        levels.push(tree.iter().map(|proxy| proxy.bounds()).collect());
        page::tree::write(path, &page::title_of(&arguments.file), &figures, &levels)?;
    }
    if arguments.format == TextFormat::Text {
        return Ok(figures.iter().try_for_each(|(name, value)| terminal::say(format_args!("{name:<12}{value}")))?);
    }
    Ok(terminal::say(json!({
        "version": JSON_VERSION,
        "kind": kind,
        "proxies": tree.len(),
        "nodes": nodes,
        "nodes_by_level": per_level,
        "height": tree.height(),
        "area_ratio": decimal(tree.area_ratio()),
        "bytes": tree.byte_count(),
        "bounds": bounds.map(|[min, max]| json!({ "min": min.map(decimal), "max": max.map(decimal) })),
    }))?)
}

/// The kind of file, and its tree.
fn load(path: &Path) -> Result<(&'static str, Tree)> {
    let label = path.display().to_string();
    let mut start = Vec::new();
    let rest = File::open(path).and_then(|file| (&file).take(SNIFFED_BYTES).read_to_end(&mut start).map(|_| file));
    let reader = BufReader::new(start.as_slice().chain(rest.with_context(|| format!("cannot read {label}"))?));
    for (magic, kind) in [(b"BKCTCAPT", "capture"), (b"BKCTRECD", "recording")] {
        ensure!(!start.starts_with(magic), "{label} is a {kind}; `backcast replay` and `backcast explain` read it");
    }
    if start.starts_with(b"BKCTTREE") {
        Ok(("backcast_tree", Tree::load(reader).context(label)?))
    } else if start.windows(4).any(|bytes| bytes == [0; 4]) {
        // Box3D writes its pointers as zeros, and no text has so many in a row, not even UTF-16.
        Ok(("box3d_tree", Tree::load_box3d(reader).context(label)?))
    } else {
        let boxes = read_boxes(Lines::new(label, reader)?)?;
        Ok(("box_list", Tree::build(boxes.into_iter().zip(0..).map(|(bounds, index)| (bounds, 1, index)))?))
    }
}

fn read_boxes(mut lines: Lines<'_>) -> Result<Vec<Aabb>> {
    let mut boxes = Vec::new();
    while lines.advance()? {
        let text = lines.text().split('#').next().unwrap_or_default().trim();
        if !text.is_empty() {
            ensure!(boxes.len() < BOX_LIMIT, lines.error(format_args!("it is over the limit of {BOX_LIMIT} boxes")));
            boxes.push(parse_box(text).map_err(|cause| lines.error(cause))?);
        }
    }
    ensure!(!boxes.is_empty(), "{} holds no boxes", lines.label());
    Ok(boxes)
}

fn parse_box(text: &str) -> Result<Aabb, String> {
    let words_between = |marks: &[char]| -> Vec<_> {
        let words = text.split(|letter: char| letter.is_whitespace() || marks.contains(&letter));
        words.map(|word| word.trim_matches([',', '"'])).filter(|word| !word.is_empty()).collect()
    };
    // Commas part the numbers only where nothing else does; otherwise they are decimal marks.
    let words = Some(words_between(&[';'])).filter(|words| words.len() > 1).unwrap_or_else(|| words_between(&[',']));
    let numbers = words.into_iter().map(coordinate).collect::<Result<Vec<_>, _>>()?;
    let [x0, y0, z0, x1, y1, z1] = numbers[..] else {
        return Err(format!("a box needs 6 numbers, lower x y z and upper x y z, but this has {}", numbers.len()));
    };
    if x0 <= x1 && y0 <= y1 && z0 <= z1 {
        Ok(Aabb::new([x0, y0, z0], [x1, y1, z1]))
    } else {
        Err("the lower corner exceeds the upper".into())
    }
}
