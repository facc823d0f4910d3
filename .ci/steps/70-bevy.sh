# The Bevy plugin's lints and tests, its example and its page of the manual. Clippy rides on the one build, because a
# run of its own would go through Bevy a second time.
cd crates/bevy_backcast
cargo fmt --check
export RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings CARGO_INCREMENTAL=0
cargo test --all-features
