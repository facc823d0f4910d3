//! Prints the hash of the seeded scene at each instruction set. A bare wasm module cannot print, so it exports it.

fn at_level(name: &str) -> u64 {
    backcast::__with_simd_level(name, backcast_fingerprint::fingerprint)
}

#[cfg(target_arch = "wasm32")]
#[unsafe(no_mangle)]
extern "C" fn simd128_fingerprint() -> u64 {
    at_level("simd128")
}

fn main() {
    for level in backcast::__simd_levels() {
        println!("{level} {:016x}", at_level(level));
    }
}
