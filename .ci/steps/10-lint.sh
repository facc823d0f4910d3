# Formatting, the direction of imports, types, lints and documentation of the main workspace.
cargo fmt --all --check
python3 .ci/check_imports.py
cargo check --workspace --locked
cargo clippy --workspace --all-targets --all-features -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc --workspace --no-deps
