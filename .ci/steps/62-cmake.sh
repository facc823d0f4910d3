# CMake: a project outside the checkout takes backcast by FetchContent from a git URL, and then from an installed copy.
source .ci/install.sh
need_debian build-essential cmake
source .ci/consumer.sh
# This step is about the build system, and others test the optimised library.
export CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_TERM_QUIET=true \
  RUSTFLAGS="--cfg disable_dispatch_avx512 --cfg disable_dispatch_avx2 --cfg disable_dispatch_sse4_2"

# The repository that is fetched holds the work tree, committed or not.
git init --quiet --initial-branch main "$work/repository"
git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -cT - | tar -xC "$work/repository"
git -C "$work/repository" add --all
git -C "$work/repository" -c user.name=CI -c user.email= commit --quiet --message "The work tree"

test_game fetched -DBACKCAST_URL="file://$work/repository" -DBACKCAST_INSTALL=ON
cmake --install "$work/fetched" --prefix "$work/staged" > /dev/null
mv "$work/staged" "$work/prefix"
rm -r "$work/fetched"
test_game installed -DCMAKE_PREFIX_PATH="$work/prefix"

readelf -d "$work/prefix/lib/libbackcast_capi.so" | grep -F 'soname: [libbackcast_capi.so.1]'
# Before glibc 2.34 a static link needs these two, which a newer one holds itself.
for file in cmake/backcast/backcast-config.cmake pkgconfig/backcast.pc; do
  grep -e '-lutil -lrt' "$work/prefix/lib/$file"
done
