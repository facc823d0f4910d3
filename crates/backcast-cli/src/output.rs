//! Writes files whole or not at all.

use crate::scratch;
use anyhow::{Context, Result, ensure};
use backcast::{Error, Playback};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Fills a temporary file beside `path`, and gives it that name only once it is complete and on the disk.
pub fn write_file(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    check_is_not_recording(path)?;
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
        temporary.as_file().sync_all()?;
        temporary.persist(&target).map_err(|failure| failure.error)?;
        Ok(sync_folder(folder)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Makes a folder and those above it, so that they outlast a power cut.
pub fn create_folder(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let missing = path.ancestors().take_while(|folder| !folder.exists()).count();
    fs::create_dir_all(&path)?;
    path.ancestors().skip(1).take(missing).try_for_each(sync_folder)
}

/// Makes a rename last. Windows opens no folder as a file, and some network file systems cannot sync one.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => Ok(()),
        outcome => outcome,
    }
}

/// Any output can be made again, but a server's match cannot.
pub fn check_is_not_recording(path: &Path) -> Result<()> {
    let plays = |file| matches!(Playback::new(file), Ok(_) | Err(Error::UnsupportedVersion { .. }));
    ensure!(
        !(path.is_file() && File::open(path).is_ok_and(plays)),
        "{} holds a recording, which is never replaced; remove it, or choose another name",
        path.display()
    );
    Ok(())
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
