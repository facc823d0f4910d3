//! The pinned hash, at every instruction set that this CPU has. `.ci/steps/80-platforms.sh` checks other platforms.

use backcast::{__simd_levels, __with_simd_level};
use backcast_fingerprint::fingerprint;

#[test]
fn every_instruction_set_gives_the_pinned_hash() {
    let hash = format!("{:016x}", fingerprint());
    for level in __simd_levels() {
        assert_eq!(format!("{:016x}", __with_simd_level(level, fingerprint)), hash, "{level} gives other answers");
    }
    assert!(
        hash == include_str!("../pinned.txt").trim(),
        "the answers have changed. If that is meant, run: echo {hash} > testkit/fingerprint/pinned.txt"
    );
}
