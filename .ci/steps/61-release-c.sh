# C programs keep working: the last release's examples and tests pass when they are built anew against today's installed
# copy, and when they were built with that release's headers and only load today's library.
source .ci/install.sh
need_debian build-essential cmake pkg-config
source .ci/release.sh
crates/backcast-capi/install.sh "$released/prefix"
cd "$released"
old=crates/backcast-capi
export PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig LD_LIBRARY_PATH=$PWD/prefix/lib
read -ra libraries <<< "$(pkg-config --libs backcast) -lm"

cmake -S $old/examples -B examples -DCMAKE_PREFIX_PATH="$PWD/prefix" > /dev/null
cmake --build examples > /dev/null
examples/rewind
examples/hitboxes

run_tests() {
  for test in tracker box3d_bad_input; do
    cc -std=c11 -Wall -Wextra -Wpedantic -Werror -I"$1" $old/tests/$test.c "${libraries[@]}" -o $test
    ./$test
  done
  cc -std=c11 -ffp-contract=off -I"$1" -DTREE_HEADER='<backcast/box3d_tree.h>' $old/tests/box3d_same.c "${libraries[@]}" -o same
  ./same save saved.tree > /dev/null
  ./same load saved.tree > /dev/null
}
run_tests prefix/include
# The header asks only for a library that is at least as new.
sed -i 's/backcast_abi_version() ==/backcast_abi_version() >=/' $old/tests/tracker.c
run_tests $old/include
