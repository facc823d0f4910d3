# Sourced by the steps that hold a public API to its list in api/.
api=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/api

# Compares standard input with the list of this name. With ADD_TO_API=1 it first adds new lines, but never drops one.
check_api() {
  local list=$api/$1.txt today
  today=$(LC_ALL=C sort -u)
  [ -z "${ADD_TO_API:-}" ] || LC_ALL=C sort -u -o "$list" "$list" - <<< "$today"
  diff "$list" - <<< "$today" && return
  echo "A line with < is promised, and is gone or changed. A line with > is new; ADD_TO_API=1 adds it to api/$1.txt."
  return 1
}

# Prints the public items of a crate of the current workspace. The other arguments are for Cargo.
list_rust_api() {
  RUSTC_BOOTSTRAP=$1 cargo rustdoc --quiet --locked --lib -p "$@" -- -Z unstable-options --output-format json >&2
  # Those two traits are unstable, so no program can rely on them.
  cargo run --quiet --locked --manifest-path "$api/../.ci/api/list-rust/Cargo.toml" --target-dir "$api/../target/list-rust" \
    "target/doc/$1.json" | grep -v -E '::(Freeze|UnsafeUnpin) for '
}
