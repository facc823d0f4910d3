//! Prints the hash of the seeded scene. With `simd-levels` it does so at each instruction set, and otherwise at the best
//! that the CPU has, which builds faster. A bare wasm module cannot print, so it exports the hash.

use backcast_fingerprint::fingerprint;

#[cfg(all(target_arch = "wasm32", feature = "simd-levels"))]
#[unsafe(no_mangle)]
extern "C" fn simd128_fingerprint() -> u64 {
    backcast::__with_simd_level("simd128", fingerprint)
}

fn main() {
    #[cfg(feature = "simd-levels")]
    for level in backcast::__simd_levels() {
        println!("{level} {:016x}", backcast::__with_simd_level(level, fingerprint));
    }
    #[cfg(not(feature = "simd-levels"))]
    println!("best {:016x}", fingerprint());
}
