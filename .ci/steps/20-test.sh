# The README's test command, then the tests that are slow or read ../shared.
cargo test --workspace
cargo test --workspace --tests -- --ignored
