//! The boundary that every call crosses: errors and panics become a status and this thread's message.

use backcast::Error;
use std::cell::Cell;
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Rises with each release that changes a declaration or its meaning. The shared library's soname ends in it.
pub const BACKCAST_ABI_VERSION: u32 = 3;

/// How a call ended. Every negative value is an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum BackcastStatus {
    /// Done, and a query for one result found it.
    Ok = 0,
    /// A query for one result found none, and wrote nothing.
    NotFound = 1,
    /// The buffer holds the first results, but there are more.
    Truncated = 2,
    /// A pointer that the call needs is null.
    NullPointer = -1,
    /// A number, rotation, shape, count or flag is not allowed.
    InvalidArgument = -2,
    /// No body is tracked under the id.
    UnknownId = -3,
    /// The id is already tracked, or stands twice in a frame.
    DuplicateId = -4,
    /// The body is static, so it has no history to change.
    StaticBody = -5,
    /// The body was retired, and can only be untracked.
    Retired = -6,
    /// The body already has a later time.
    TimeWentBackwards = -7,
    /// The body already holds 65,536 samples within the window.
    TooManySamples = -8,
    /// The tracker has been given no time yet.
    NoTimeYet = -9,
    /// The time lies before the window.
    TooOld = -10,
    /// The time lies after the tracker's clock.
    TooNew = -11,
    /// A file or a stream could not be read or written.
    Io = -12,
    /// A callback tried to change or destroy what is being queried.
    InCallback = -13,
    /// A fault in backcast. Destroy any handle that the call was to change.
    Internal = -14,
    /// The bytes are cut short, damaged or of another kind.
    InvalidFile = -15,
    /// A later release wrote the file.
    UnsupportedVersion = -16,
}

impl BackcastStatus {
    #[inline]
    pub(crate) fn found(is_found: bool) -> Self {
        if is_found { Self::Ok } else { Self::NotFound }
    }

    pub(crate) fn fitted(does_fit: bool) -> Self {
        if does_fit { Self::Ok } else { Self::Truncated }
    }
}

/// A negative status with its message.
#[derive(Clone, Debug)]
pub(crate) struct Failure(pub BackcastStatus, pub String);

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let status = match error {
            Error::UnknownId(_) | Error::UnknownProxy => BackcastStatus::UnknownId,
            Error::DuplicateId(_) => BackcastStatus::DuplicateId,
            Error::StaticBody(_) => BackcastStatus::StaticBody,
            Error::Retired(_) => BackcastStatus::Retired,
            Error::TimeWentBackwards { .. } => BackcastStatus::TimeWentBackwards,
            Error::TooManySamples(_) => BackcastStatus::TooManySamples,
            Error::NoTimeYet => BackcastStatus::NoTimeYet,
            Error::TooOld { .. } => BackcastStatus::TooOld,
            Error::TooNew { .. } => BackcastStatus::TooNew,
            Error::Io { .. } => BackcastStatus::Io,
            Error::InvalidFile(_) => BackcastStatus::InvalidFile,
            Error::UnsupportedVersion { .. } => BackcastStatus::UnsupportedVersion,
            _ => BackcastStatus::InvalidArgument,
        };
        Self(status, error.to_string())
    }
}

const MESSAGE_BYTES: usize = 512;

thread_local! {
    /// It needs no destructor, so it still works while C++ destroys its statics.
    static MESSAGE: Cell<[u8; MESSAGE_BYTES]> = const { Cell::new([0; MESSAGE_BYTES]) };
}

/// Runs the body of an exported function. If it fails or panics, the message is kept and the status returned.
#[inline]
pub(crate) fn attempt<T>(body: impl FnOnce() -> Result<T>) -> std::result::Result<T, BackcastStatus> {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure(BackcastStatus::Internal, format!("a fault in backcast: {}", text.unwrap_or("no message"))))
    });
    outcome.map_err(keep_message)
}

/// [`attempt`] for a body that chooses its status.
#[inline]
pub(crate) fn answer(body: impl FnOnce() -> Result<BackcastStatus>) -> BackcastStatus {
    attempt(body).unwrap_or_else(|status| status)
}

/// [`attempt`] for a body that only succeeds or fails.
#[inline]
pub(crate) fn run(body: impl FnOnce() -> Result) -> BackcastStatus {
    answer(|| body().map(|()| BackcastStatus::Ok))
}

/// Makes the failure this thread's message, and returns its status.
#[cold]
pub(crate) fn keep_message(Failure(status, message): Failure) -> BackcastStatus {
    let (mut bytes, length) = ([0; MESSAGE_BYTES], message.floor_char_boundary(MESSAGE_BYTES - 1));
    bytes[..length].copy_from_slice(&message.as_bytes()[..length]);
    MESSAGE.set(bytes);
    status
}

/// The BACKCAST_ABI_VERSION of the library, which must equal that of the header.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_abi_version() -> u32 {
    BACKCAST_ABI_VERSION
}

/// Why this thread's last failed call failed, in UTF-8, or "". The thread owns the text; the next failure overwrites it.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_last_error() -> *const c_char {
    MESSAGE.with(|message| message.as_ptr().cast_const().cast())
}

/// Sets this thread's message to "".
#[unsafe(no_mangle)]
pub extern "C" fn backcast_clear_last_error() {
    MESSAGE.set([0; MESSAGE_BYTES]);
}
