//! Writes a tree's boxes as the tree page.

use super::document::{self, TREE};
use super::encoding::{corners, floats};
use anyhow::{Result, ensure};
use backcast::Aabb;
use serde_json::json;
use std::path::Path;

/// Proxies that a tree's page draws.
const BOX_LIMIT: usize = 250_000;

/// `levels` holds the nodes' boxes from the root down, and then the proxies'.
pub fn write(path: &Path, title: &str, figures: &[(&str, String)], levels: &[Vec<Aabb>]) -> Result<()> {
    let proxies = levels.last().map_or(0, Vec::len);
    ensure!(proxies <= BOX_LIMIT, "{proxies} boxes are over a page's limit of {BOX_LIMIT}; leave out --html");
    let levels: Vec<_> = levels.iter().map(|boxes| floats(boxes.iter().flat_map(corners))).collect();
    document::write(path, &TREE, json!({ "title": title, "figures": figures, "levels": levels }))
}
