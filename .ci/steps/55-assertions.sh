# The library's tests with its debug assertions, overflow checks and scalar fallback, which the usual build leaves out to
# compile faster. This one leaves out the wider instruction sets, and the standard library's checks of pointers, with which
# the fallback takes five times as long to compile.
RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zub-checks=no --cfg disable_dispatch_avx512 --cfg disable_dispatch_avx2 --cfg disable_dispatch_sse4_2" \
  cargo test --locked --quiet --target-dir target/assertions --config profile.dev.package.backcast.debug-assertions=true \
  --config profile.dev.package.backcast.overflow-checks=true \
  -p backcast-testkit -p backcast-fingerprint --features backcast-fingerprint/scalar-level \
  --test pinned --test tree --test narrow --test level --test tracker --test fog --test memory
