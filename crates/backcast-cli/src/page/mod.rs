//! Puts the viewer's source and a recording's data together as one page that needs no other file.

mod geometry;
pub mod replay;
mod tracks;

use crate::output;
use anyhow::{Result, ensure};
use backcast::Aabb;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::io::Write;
use std::path::Path;

/// Proxies that a tree's page draws.
const BOX_LIMIT: usize = 250_000;

macro_rules! viewer_files {
    ($($name:literal),*) => { [$(include_str!(concat!("../../viewer/", $name))),*] };
}

const SHARED_MODULES: [&str; 5] = viewer_files!("math.js", "page.js", "camera.js", "shaders.js", "renderer.js");
const REPLAY: [&str; 7] =
    viewer_files!("replay.html", "scene.js", "picture.js", "labels.js", "shot-list.js", "timeline.js", "replay.js");
const TREE: [&str; 2] = viewer_files!("tree.html", "tree.js");

/// What a page calls its input: the last part of its path, which gives nothing else away when the page is shared.
pub fn title_of(input: &Path) -> String {
    let full = input.canonicalize().unwrap_or_else(|_| input.into());
    full.file_name().unwrap_or(full.as_os_str()).to_string_lossy().into()
}

/// `levels` holds the nodes' boxes from the root down, and then the proxies'.
pub fn write_tree(path: &Path, title: &str, figures: &[(&str, String)], levels: &[Vec<Aabb>]) -> Result<()> {
    let proxies = levels.last().map_or(0, Vec::len);
    ensure!(proxies <= BOX_LIMIT, "{proxies} boxes are over a page's limit of {BOX_LIMIT}; leave out --html");
    let levels: Vec<_> = levels.iter().map(|boxes| floats(boxes.iter().flat_map(corners))).collect();
    write(path, &TREE, &json!({ "title": title, "figures": figures, "levels": levels }).to_string())
}

/// `files` are a body and its modules.
fn write(path: &Path, files: &[&str], data: &str) -> Result<()> {
    let [style] = viewer_files!("style.css");
    output::write_file(path, |out| {
        write!(out, "{}<style>\n{style}</style>\n{}", include_str!("../../viewer/head.html"), files[0])?;
        // With no `<` in it, no name can end the element.
        writeln!(out, r#"<script id="data" type="application/json">{}</script>"#, data.replace('<', "\\u003c"))?;
        writeln!(out, r#"<script type="module">"#)?;
        SHARED_MODULES.iter().chain(&files[1..]).try_for_each(|module| write_inlined(out, module))?;
        Ok(writeln!(out, "</script>\n</html>")?)
    })
}

/// The modules share one scope in the page, so each import must be on one line, and each top-level name unique.
fn write_inlined(out: &mut dyn Write, module: &str) -> std::io::Result<()> {
    let mut lines = module.lines().filter(|line| !line.starts_with("import "));
    lines.try_for_each(|line| writeln!(out, "{}", line.strip_prefix("export ").unwrap_or(line)))
}

fn corners(bounds: &Aabb) -> impl Iterator<Item = f32> + use<> {
    bounds.min().into_iter().chain(bounds.max())
}

fn floats(values: impl IntoIterator<Item = f32>) -> Value {
    binary(&values.into_iter().flat_map(f32::to_le_bytes).collect::<Vec<_>>())
}

fn binary(bytes: &[u8]) -> Value {
    BASE64_STANDARD.encode(bytes).into()
}
