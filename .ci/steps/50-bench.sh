# The benchmark's lints and tests: the comparisons with the real Box3D, and a small run of every suite in which all
# contenders must agree. It is one unoptimised build, with Box3D's assertions on. Embree takes part if EMBREE_DIR is set.
source .ci/install.sh
need_debian build-essential

cd bench
cargo fmt --check --package backcast-bench --package backcast-bench-launcher
cargo clippy --workspace --all-targets --no-deps -- -D warnings
cargo test --workspace -- --include-ignored
