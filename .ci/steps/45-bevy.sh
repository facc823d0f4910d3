# The Bevy plugin's lints and tests, its examples, its page of the manual and the list of its public API.
source .ci/install.sh
source .ci/api/check.sh
cd crates/bevy_backcast
cargo fmt --all --check
# In the one build below, lightyear turns on features of Bevy that the plugin must do without.
cargo check --locked --quiet
bevy_cargo build --all-targets
bevy_cargo test

list_rust_api bevy_backcast --all-features | check_api bevy_backcast
