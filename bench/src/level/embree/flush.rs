//! The floating-point mode that Embree's manual asks for, during its turns only.

use crate::runner::Stopwatch;

/// The same round, with denormal numbers flushed to zero while it runs. The manual asks for that only on x86.
pub(in crate::level) fn flushing_to_zero(
    mut round: impl FnMut(&mut Stopwatch) -> f64,
) -> impl FnMut(&mut Stopwatch) -> f64 {
    move |watch| {
        #[cfg(target_arch = "x86_64")]
        let _mode = x86::Flushing::start();
        round(watch)
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::asm;

    const FLUSH_TO_ZERO: u32 = 1 << 15;
    const DENORMALS_ARE_ZERO: u32 = 1 << 6;

    /// Puts this thread's MXCSR register back when it is dropped.
    pub struct Flushing {
        before: u32,
    }

    impl Flushing {
        pub fn start() -> Self {
            let mut before = 0;
            // SAFETY: the instruction writes four bytes, to a `u32`.
            unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut before, options(nostack, preserves_flags)) };
            set_mode(before | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
            Self { before }
        }
    }

    impl Drop for Flushing {
        fn drop(&mut self) {
            set_mode(self.before);
        }
    }

    fn set_mode(mode: u32) {
        // SAFETY: the mode is one that the register held, with at most two bits that every x86-64 has. The compiler
        // assumes the default mode, so a denormal may or may not count as zero in a round's Rust code; there, floats
        // decide only scores and checked indices.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack, readonly)) };
    }

    #[cfg(test)]
    mod tests {
        use crate::level::embree::flushing_to_zero;
        use crate::runner::{Options, Runner};
        use std::hint::black_box;

        #[test]
        fn only_the_wrapped_turn_flushes() {
            let is_flushing = || black_box(black_box(f32::MIN_POSITIVE) / 2.0).to_bits() == 0;
            let mut runner = Runner::new("test", Options::parse(&["--rounds", "2"]).unwrap());
            let mut race = runner.race("scene", "shot", 1);
            race.enter("plain", || |_| if is_flushing() { f64::NAN } else { 1.0 });
            race.enter("wrapped", || flushing_to_zero(|_| if is_flushing() { 1.0 } else { f64::NAN }));
            race.run();
            assert_eq!(runner.verdict(), Ok(()));
        }
    }
}
