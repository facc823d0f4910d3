//! Writes files whole or not at all.

use crate::scratch;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

/// Fills a temporary file beside `path`, and gives it that name only once it is complete.
pub fn write_file(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let fill_file = |file: &File| {
        let mut writer = BufWriter::new(file);
        fill(&mut writer)?;
        Ok(writer.flush()?)
    };
    let write = || -> Result<()> {
        let existing = fs::metadata(path).ok();
        // A device or a pipe must be written to, not replaced.
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return fill_file(&File::create(path)?);
        }
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        ensure!(folder.is_dir(), "there is no folder {}", folder.display());
        let temporary = scratch::guarded(|| {
            tempfile::Builder::new().prefix(".backcast").make_in(folder, |name| File::create_new(name))
        })?;
        if let Some(existing) = existing {
            temporary.as_file().set_permissions(existing.permissions())?;
        }
        fill_file(temporary.as_file())?;
        temporary.persist(&target).map_err(|failure| failure.error)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Refuses an output that would replace the input file, or one of the files of the input trace.
pub fn check_is_not_input(output: Option<&Path>, input: &Path) -> Result<()> {
    if let (Some(Ok(output)), Ok(input)) = (output.map(fs::canonicalize), fs::canonicalize(input)) {
        let is_in_trace = output.parent() == Some(&input) && crate::folder::is_trace_file(&output);
        ensure!(
            output != input && !is_in_trace,
            "{} is the input; choose another name for the output",
            output.display()
        );
    }
    Ok(())
}
