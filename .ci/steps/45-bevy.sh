# The Bevy plugin's lints and tests, its examples and its page of the manual.
source .ci/install.sh
cd crates/bevy_backcast
cargo fmt --all --check
# In the one build below, lightyear turns on features of Bevy that the plugin must do without.
cargo check --locked --quiet
bevy_cargo build --all-targets
bevy_cargo test
