//! Temporary files and folders, which are removed even if Ctrl-C or `kill` ends the program.

use signal_hook::consts::{SIGINT, SIGTERM};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::{fs, io, thread, time::Duration};

/// A signal's handler may only set a flag, so a thread looks at that this often.
const POLL: Duration = Duration::from_millis(10);

/// All that were made. Removing one that has gone since does no harm, as each has a random name.
static MADE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn lock() -> MutexGuard<'static, Vec<PathBuf>> {
    MADE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes a temporary file or folder, such as one of the `tempfile` crate, and has a signal remove it.
pub fn guarded<T: AsRef<Path>>(make: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    static WATCHING: Once = Once::new();
    WATCHING.call_once(watch_signals);
    let mut made = lock();
    make().inspect(|temporary| made.push(temporary.as_ref().into()))
}

/// Holds a signal back until `work` is done, so that several files can be moved into place as one.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _made = lock();
    work()
}

/// If that is not possible, a signal ends the program as it otherwise would.
fn watch_signals() {
    let received = Arc::new(AtomicUsize::new(0));
    let flag = Arc::clone(&received);
    let watcher = thread::Builder::new().spawn(move || {
        while received.load(Ordering::Relaxed) == 0 {
            thread::sleep(POLL);
        }
        let made = lock();
        for path in made.iter() {
            // The program may add a file to a folder just as it is emptied.
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).or_else(|_| fs::remove_dir_all(path));
        }
        let _ = signal_hook::low_level::emulate_default_handler(received.load(Ordering::Relaxed) as i32);
    });
    for signal in [SIGINT, SIGTERM].into_iter().filter(|_| watcher.is_ok()) {
        let _ = signal_hook::flag::register_usize(signal, Arc::clone(&flag), signal as usize);
    }
}
