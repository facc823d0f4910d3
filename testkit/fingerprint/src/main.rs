//! Prints the hash of the seeded scene, at the best instruction set that the CPU has. A bare wasm module cannot print, so
//! it exports the hash.

use backcast_fingerprint::fingerprint;

#[cfg(target_arch = "wasm32")]
#[unsafe(no_mangle)]
extern "C" fn exported_fingerprint() -> u64 {
    fingerprint()
}

fn main() {
    println!("{:016x}", fingerprint());
}
