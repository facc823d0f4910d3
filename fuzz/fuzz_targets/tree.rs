//! Loads a tree file, as it is and with its frame mended.
#![no_main]

use backcast::Tree;
use backcast_fuzz::{exercise, reframed};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(tree) = Tree::load(input).or_else(|_| Tree::load(&reframed(b"BKCTTREE", 1, input)[..])) {
        exercise(tree);
    }
});
