# Sourced by the steps that use backcast as another project does. They work outside the checkout, in $work.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r crates/backcast-capi/tests/consumer "$work/game"

# For a step that is about the build system, as others test the optimised library.
build_quickly() {
  export CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_TERM_QUIET=true \
    RUSTFLAGS="--cfg disable_dispatch_avx512 --cfg disable_dispatch_avx2 --cfg disable_dispatch_sse4_2"
}

# Makes $work/repository a git repository that holds the work tree, committed or not.
commit_work_tree() {
  git init --quiet --initial-branch main "$work/repository"
  git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -cT - | tar -xC "$work/repository"
  git -C "$work/repository" add --all
  git -C "$work/repository" -c user.name=CI -c user.email= commit --quiet --message "The work tree"
}

# Configures, builds and tests the game in the folder $work/$1, with the other arguments for CMake.
test_game() {
  local build=$work/$1
  cmake -S "$work/game" -B "$build" -DTESTS="$PWD/crates/backcast-capi/tests" \
    -DBOX3D_SAMPLE="$PWD/testkit/samples/box3d_split.tree" "${@:2}" > /dev/null
  cmake --build "$build" > /dev/null
  ctest --test-dir "$build" --output-on-failure --no-tests=error | grep -v -E '^ +Start|Passed +[0-9.]+ sec'
}
