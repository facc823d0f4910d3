# The README's test command, then the tests that read ../shared.
cargo test --workspace
cargo test --workspace --tests -- --ignored
