//! Opening and replacing the files that C names.

use crate::status::{BackcastStatus, Failure, Result};
use backcast::{Error, Playback};
use std::ffi::CStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Opens a file, and names it in any error.
pub(crate) fn open(path: &CStr, how: fn(&Path) -> io::Result<File>) -> Result<File> {
    let path = path_of(path)?;
    how(path).map_err(|error| Failure(BackcastStatus::Io, format!("cannot open {}: {error}", path.display())))
}

/// Opens a file that is new, or else a device or a pipe, which holds nothing to lose.
pub(crate) fn create_new(path: &Path) -> io::Result<File> {
    if fs::metadata(path).is_ok_and(|old| !old.is_file()) {
        return File::options().write(true).open(path);
    }
    File::create_new(path)
}

/// Writes a file whole, or else leaves the old one as it was. A recording is never replaced.
pub(crate) fn save(path: &CStr, write: impl FnOnce(&mut Vec<u8>) -> backcast::Result<()>) -> Result {
    let (path, mut bytes) = (path_of(path)?, Vec::new());
    write(&mut bytes)?;
    replace(path, &bytes)
        .map_err(|error| Failure(BackcastStatus::Io, format!("cannot write {}: {error}", path.display())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Opening the old file without cutting it proves that we may write it.
    let permissions = match File::options().write(true).open(path) {
        Ok(mut old) => match old.metadata() {
            Ok(metadata) if metadata.is_file() => Some(metadata.permissions()),
            // A device or a pipe must be written to, not replaced.
            _ => return old.write_all(bytes),
        },
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    if is_recording(path) {
        return Err(io::Error::new(io::ErrorKind::AlreadyExists, "it holds a recording, which is never replaced"));
    }
    // A symbolic link stays one, and its target is replaced.
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let (temporary, mut file) = create_beside(&target)?;
    let written = permissions
        .map_or(Ok(()), |permissions| file.set_permissions(permissions))
        .and_then(|()| file.write_all(bytes))
        // Some file systems report a full disk only now.
        .and_then(|()| file.sync_all());
    drop(file);
    written.and_then(|()| fs::rename(&temporary, &target)).inspect_err(|_| drop(fs::remove_file(&temporary)))?;
    sync_folder(target.parent().unwrap_or(&target))
}

fn is_recording(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(Playback::new(file), Ok(_) | Err(Error::UnsupportedVersion { .. })))
}

/// Makes a rename last. Windows opens no folder as a file, and some network file systems cannot sync one.
fn sync_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => Ok(()),
        outcome => outcome,
    }
}

/// Makes a file under a name that is free. The `tempfile` crate would leave a leak in the valgrind report of every
/// program that saves: its random names ask for a handle to the thread, which Rust never frees on C's main thread.
/// `atomic-write-file` takes its names from a thread-local generator, which is gone when a program saves at exit.
fn create_beside(target: &Path) -> io::Result<(PathBuf, File)> {
    let mut attempt = 0u64;
    loop {
        let path = target.with_file_name(format!(".backcast-{}-{attempt}", std::process::id()));
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            outcome => return outcome.map(|file| (path, file)),
        }
    }
}

#[cfg(unix)]
fn path_of(path: &CStr) -> Result<&Path> {
    Ok(Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path.to_bytes())))
}

#[cfg(not(unix))]
fn path_of(path: &CStr) -> Result<&Path> {
    crate::arguments::utf8("the path", path).map(Path::new)
}
