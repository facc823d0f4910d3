# The tracker's tests with the library's debug assertions, which the usual profile leaves off to compile faster.
# The assertions are the same on every instruction set, so this build leaves most of those out.
RUSTFLAGS="--cfg disable_dispatch_avx512 --cfg disable_dispatch_sse4_2 --cfg disable_dispatch_sse2" \
  cargo test --locked --quiet --target-dir target/assertions \
  --config profile.dev.package.backcast.debug-assertions=true -p backcast-testkit --test tracker --test memory
