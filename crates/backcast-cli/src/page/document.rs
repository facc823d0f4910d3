//! Writes the HTML document: its title, the viewer's source and the data.

use crate::output;
use anyhow::Result;
use std::io::Write;
use std::path::Path;

macro_rules! viewer_files {
    ($($name:literal),*) => { [$(include_str!(concat!("../../viewer/", $name))),*] };
}

const SHARED_MODULES: [&str; 5] = viewer_files!("math.js", "page.js", "camera.js", "shaders.js", "renderer.js");
pub const REPLAY: [&str; 7] =
    viewer_files!("replay.html", "scene.js", "picture.js", "labels.js", "shot-list.js", "timeline.js", "replay.js");
pub const TREE: [&str; 2] = viewer_files!("tree.html", "tree.js");
pub const DIAGNOSIS: [&str; 2] = viewer_files!("diagnosis.html", "diagnosis.js");

/// What a page calls its input: the last part of its path, which gives nothing else away when the page is shared.
pub fn title_of(input: &Path) -> String {
    let full = input.canonicalize().unwrap_or_else(|_| input.into());
    full.file_name().unwrap_or(full.as_os_str()).to_string_lossy().into()
}

/// `files` are a body and its modules.
pub fn write(path: &Path, files: &[&str], data: &str) -> Result<()> {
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
