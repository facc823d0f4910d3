# CMake: a project outside the checkout takes backcast by FetchContent from a git URL, and then from an installed copy.
source .ci/install.sh
need_debian build-essential cmake
source .ci/consumer.sh
build_quickly
commit_work_tree

test_game fetched -DBACKCAST_URL="file://$work/repository" -DBACKCAST_INSTALL=ON
cmake --install "$work/fetched" --prefix "$work/staged" > /dev/null
mv "$work/staged" "$work/prefix"
rm -r "$work/fetched"
test_game installed -DCMAKE_PREFIX_PATH="$work/prefix"

abi_version=$(sed -n 's/^#define BACKCAST_ABI_VERSION //p' "$work/prefix/include/backcast/backcast.h")
readelf -d "$work/prefix/lib/libbackcast_capi.so" | grep -F "soname: [libbackcast_capi.so.$abi_version]"
symbols() { nm --extern-only --defined-only --format=just-symbols "$@" | sort; }
diff <(symbols -D "$work/prefix/lib/libbackcast_capi.so") <(symbols "$work/prefix/lib/libbackcast_capi.a")
# Before glibc 2.34 a static link needs these two, which a newer one holds itself.
for file in cmake/backcast/backcast-config.cmake pkgconfig/backcast.pc; do
  grep -e '-lutil -lrt' "$work/prefix/lib/$file"
done
