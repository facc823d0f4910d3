//! The boundary that every call crosses. It is compiled alone, as a unit test would compile the whole C ABI.

#[allow(dead_code, reason = "the rest of the C ABI uses the rest")]
#[path = "../src/status.rs"]
mod status;

use backcast::Error;
use status::{BackcastStatus, Failure, backcast_last_error, run};
use std::ffi::CStr;

fn last_error() -> String {
    // SAFETY: the message always ends in a zero, and lives as long as this thread.
    unsafe { CStr::from_ptr(backcast_last_error()) }.to_str().unwrap().to_owned()
}

#[test]
fn a_panic_becomes_a_status_and_a_message() {
    assert_eq!(run(|| panic!("lane {} is broken", line!() / line!())), BackcastStatus::Internal);
    assert_eq!(last_error(), "a fault in backcast: lane 1 is broken");
}

#[test]
fn a_long_message_is_cut_between_characters() {
    run(|| Err(Failure(BackcastStatus::Io, "±".repeat(1000))));
    assert_eq!(last_error(), "±".repeat(255));
}

#[test]
fn each_thread_has_its_own_message() {
    assert_eq!(run(|| Err(Error::UnknownId(7).into())), BackcastStatus::UnknownId);
    assert_eq!(std::thread::spawn(last_error).join().unwrap(), "");
    assert_eq!(last_error(), "body 7 is not tracked");
}
