# Sourced by the steps that compare a public API with its snapshot in api/.
api=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/api

# Compares standard input with the list of this name. With UPDATE_API=1 it rewrites the list instead.
check_api() {
  local list=$api/$1.txt today
  today=$(LC_ALL=C sort -u)
  # A listing that failed must not empty the snapshot.
  [ -n "$today" ] || { echo "Nothing was listed for api/$1.txt."; return 1; }
  [ "${UPDATE_API:-}" != 1 ] || echo "$today" > "$list"
  diff "$list" - <<< "$today" && return
  echo "The API differs from api/$1.txt: < is gone, and > is new. If that is meant, run this step with UPDATE_API=1."
  return 1
}

# Prints the public items of a crate of the current workspace. The other arguments are for Cargo.
list_rust_api() {
  RUSTC_BOOTSTRAP=$1 cargo rustdoc --quiet --locked --lib -p "$@" -- -Z unstable-options --output-format json >&2
  # Those two traits are unstable, so no program can rely on them.
  cargo run --quiet --locked --manifest-path "$api/../.ci/api/list-rust/Cargo.toml" --target-dir "$api/../target/list-rust" \
    "target/doc/$1.json" | grep -v -E '::(Freeze|UnsafeUnpin) for '
}
