//! The errors of a file that cannot be read.

use crate::error::Error;

/// An error for a file that is wrong for this reason.
pub(crate) fn invalid(reason: impl std::fmt::Display) -> Error {
    Error::InvalidFile(reason.to_string())
}

/// Readers pass what they find through the same checks as a caller's arguments. What those refuse is the file's fault.
pub(crate) fn blame_file(error: Error) -> Error {
    if matches!(error, Error::InvalidFile(_)) { error } else { invalid(error) }
}

pub(super) fn truncated() -> Error {
    invalid("it ends too early")
}
