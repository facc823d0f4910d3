# The Bevy plugin's lints and tests, its examples and its page of the manual. Then its promises: the public API, and the
# last release's example and tests.
source .ci/install.sh
source .ci/api/check.sh
source .ci/release.sh
cd crates/bevy_backcast
cargo fmt --all --check
# In the one build below, lightyear turns on features of Bevy that the plugin must do without.
cargo check --locked --quiet
bevy_cargo build --all-targets
bevy_cargo test

list_rust_api bevy_backcast --all-features | check_api bevy_backcast
read -ra libraries < <(bevy_cargo build --quiet --all-targets --message-format json |
  externs backcast bevy_backcast bevy_{app,color,ecs,gizmos,math,time,transform} fastrand)
# Bevy's derives look for its crates in the manifest.
export CARGO_MANIFEST_DIR=$released/crates/bevy_backcast
compile_released "$CARGO_MANIFEST_DIR/examples/server.rs" "${libraries[@]}"
"$released/program" > /dev/null
compile_released --test "$CARGO_MANIFEST_DIR/tests/app/main.rs" "${libraries[@]}"
"$released/program" --quiet
