# Programs keep working: the library's public API has all that is promised, and the last release's examples and its tests
# of the program pass against today's code.
source .ci/install.sh
source .ci/api/check.sh
source .ci/release.sh
need_programs

list_rust_api backcast --features mint,serde | check_api backcast

read -ra libraries < <(cargo build --quiet --locked --workspace --bins --examples --message-format json |
  externs backcast fastrand glam postcard rayon serde serde_json tempfile)
for example in "$released"/crates/backcast/examples/{*.rs,*/main.rs}; do
  compile_released "$example" "${libraries[@]}"
  "$released/program" > /dev/null
done

# The wording of an error is not promised.
sed -i -e 's/\(\(inf\|nan\)\\" is not a\) number/\1 finite number/' -e 's/own window, rewinds and buckets/own window and rewinds/' \
  "$released"/crates/backcast-cli/tests/program/*.rs
CARGO_BIN_EXE_backcast=$PWD/target/debug/backcast CARGO_MANIFEST_DIR=$released/crates/backcast-cli \
  compile_released --test "$released/crates/backcast-cli/tests/program/main.rs" "${libraries[@]}"
"$released/program" --quiet
