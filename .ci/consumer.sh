# Sourced by the steps that use backcast as a game's CMake project does. They work outside the checkout, in $work.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r crates/backcast-capi/tests/consumer "$work/game"

# Configures, builds and tests the game in the folder $work/$1, with the other arguments for CMake.
test_game() {
  local build=$work/$1
  cmake -S "$work/game" -B "$build" -DTESTS="$PWD/crates/backcast-capi/tests" \
    -DBOX3D_SAMPLE="$PWD/testkit/samples/box3d_split.tree" "${@:2}" > /dev/null
  cmake --build "$build" > /dev/null
  ctest --test-dir "$build" --output-on-failure --no-tests=error | grep -v -E '^ +Start|Passed +[0-9.]+ sec'
}
