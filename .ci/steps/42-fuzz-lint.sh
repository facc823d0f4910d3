# The fuzz targets still compile and are tidy. Running them is left to people; see fuzz/README.md.
cd fuzz
cargo fmt --check
cargo clippy --locked --all-targets --no-default-features --target-dir ../target -- -D warnings
