# Sourced by steps that need more than Rust, or a program of the workspace.

# Installs whichever of these Debian packages are missing.
need_debian() {
  local package missing=()
  for package in "$@"; do
    dpkg -s "$package" >/dev/null 2>&1 || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  local as_root=()
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  # Two steps may get here at once.
  as_root=(flock "${TMPDIR:-/tmp}/backcast-ci-apt.lock" "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Builds into target/debug, with the features that the tests have, so that their build is reused.
need_programs() {
  cargo build --quiet --locked --workspace --bins --examples
}
