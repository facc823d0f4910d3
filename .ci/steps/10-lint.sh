# Formatting, the direction of imports, types, lints, documentation and packaging of the main workspace.
cargo fmt --all --check
python3 .ci/check_imports.py
cargo check --workspace --locked
cargo clippy --workspace --all-targets --all-features -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc --workspace --no-deps
cargo fmt --check --manifest-path .ci/api/list-rust/Cargo.toml
cargo clippy --quiet --locked --manifest-path .ci/api/list-rust/Cargo.toml --target-dir target/list-rust -- -D warnings
cargo package --quiet --locked --allow-dirty --no-verify -p backcast -p backcast-cli -p backcast-capi
