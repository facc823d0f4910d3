//! Lets this project's tests run the same call on every instruction set that the CPU has.

use fearless_simd::Level;
use std::cell::Cell;

thread_local! {
    static FORCED: Cell<Option<Level>> = const { Cell::new(None) };
}

#[inline(always)]
pub(super) fn level() -> Option<Level> {
    FORCED.get()
}

fn available() -> impl Iterator<Item = (&'static str, Level)> {
    let best = Level::new();
    let levels = [
        #[cfg(feature = "__scalar-level")]
        ("scalar", Some(Level::fallback())),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse2", best.as_sse2().map(Level::Sse2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx2", best.as_avx2().map(Level::Avx2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx512", best.as_avx512().map(Level::Avx512)),
        #[cfg(target_arch = "aarch64")]
        ("neon", best.as_neon().map(Level::Neon)),
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        ("simd128", best.as_wasm_simd128().map(Level::WasmSimd128)),
    ];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?)))
}

/// The names of the instruction sets that this CPU has, the plainest first.
pub fn __simd_levels() -> Vec<&'static str> {
    available().map(|(name, _)| name).collect()
}

/// Runs `work` with this thread's calls on the named instruction set, which must be one of [`__simd_levels`].
pub fn __with_simd_level<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let (_, level) = available().find(|&(known, _)| known == name).expect("this CPU has no such instruction set");
    let outer = FORCED.replace(Some(level));
    let result = work();
    FORCED.set(outer);
    result
}
