#!/usr/bin/env bash
# Builds the C libraries for Linux, and copies them, their headers and their pkg-config and CMake files under a prefix.
set -euo pipefail
prefix=${1:?usage: install.sh PREFIX}
crate=$(dirname "$0")
manifest=(--manifest-path "$crate/Cargo.toml")

cargo build --release "${manifest[@]}"
target=$(cargo metadata --no-deps --format-version 1 "${manifest[@]}" | sed 's/.*"target_directory":"\([^"]*\)".*/\1/')
version=$(cargo pkgid "${manifest[@]}" | sed 's/.*[#@]//')

mkdir -p "$prefix"/{include/backcast,lib/pkgconfig,lib/cmake/backcast}
install -m 644 "$target"/release/libbackcast_capi.{a,so} "$prefix/lib"
install -m 644 "$crate"/include/backcast/*.h "$prefix/include/backcast"
install -m 644 "$crate/packaging/backcast-config.cmake" "$prefix/lib/cmake/backcast"
sed "s/@VERSION@/$version/" "$crate/packaging/backcast.pc" > "$prefix/lib/pkgconfig/backcast.pc"
echo "Installed backcast $version under $prefix"
