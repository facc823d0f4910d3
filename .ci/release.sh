# Sourced by the steps that hold today's library to the programs of the last release. Its files are in $released.
release=d6d9e5f
released=$(mktemp -d)
trap 'rm -rf "$released"' EXIT
git cat-file -e $release || git fetch --quiet --unshallow
git archive $release | tar -xC "$released"

# Reads Cargo's JSON messages, and prints the arguments that give rustc these libraries of that build. Cargo itself would
# compile them anew for a package of another workspace.
externs() {
  python3 -c '
import json, sys
built = {m["target"]["name"]: file for m in map(json.loads, sys.stdin) for file in m.get("filenames", []) if file.endswith(".rlib")}
print("-L target/debug/deps", *(f"--extern {name}={built[name]}" for name in sys.argv[1:]))' "$@"
}

# Compiles one file of the release into $released/program. A warning that is new since then is no break.
compile_released() {
  rustc --edition 2024 --cap-lints allow -C overflow-checks -C debug-assertions=off -o "$released/program" "$@"
}
