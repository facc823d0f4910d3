# The program installs outside the checkout, from the packaged crates and from a git URL, and each copy records the demo,
# replays it and diagnoses it.
source .ci/consumer.sh
build_quickly
export CARGO_TARGET_DIR=$work/target

use_program() {
  "$1/bin/backcast" demo --record match.recording --html demo.html 2> /dev/null > /dev/null
  "$1/bin/backcast" replay match.recording 2>&1 > /dev/null | grep ' shots: [1-9][0-9]* hit'
  "$1/bin/backcast" diagnose match.recording --format json | grep -o '"result":"nothing_found"'
  rm match.recording demo.html
}

commit_work_tree
cargo package --locked --allow-dirty --no-verify -p backcast -p backcast-cli
cd "$work"
for package in target/package/*.crate; do tar -xf "$package"; done

# The patch stands in for the registry, which has no copy of this library yet.
cargo install --root packaged --path backcast-cli-*/ --config "patch.crates-io.backcast.path='$(echo "$PWD"/backcast-[0-9]*)'"
use_program packaged
cargo install --root cloned --locked --git "file://$work/repository" backcast-cli
use_program cloned
