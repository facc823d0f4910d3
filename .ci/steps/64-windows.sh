# Windows, by MinGW and under Wine: the C tests against both libraries as CMake installs them, the pinned hash, and the
# DLL's place in the C# packages.
source .ci/install.sh
need_debian build-essential cmake gcc-mingw-w64-x86-64-win32 unzip wine wine64
target=x86_64-pc-windows-gnu
need_rust_target $target
need_dotnet 8
source .ci/consumer.sh
build=$PWD/target/windows
windows=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64 -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc)
wine=/usr/lib/wine/wine64
# The tests have files with names that are not ASCII.
export WINEPREFIX=$work/wine WINEPATH=$work WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=" LC_ALL=C.UTF-8 CARGO_TERM_QUIET=true
mkdir "$WINEPREFIX"
# Only one instruction set runs, and each takes most of a minute to optimise.
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS="--cfg disable_dispatch_avx512 --cfg disable_dispatch_sse4_2"
trap '/usr/lib/wine/wineserver64 --kill --wait || true; rm -rf "$work"' EXIT

# Rust's standard library takes its random numbers from this DLL, which Windows 10 has and Wine 8 lacks.
x86_64-w64-mingw32-gcc -shared -x c - -o "$work/bcryptprimitives.dll" << 'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T size) { return RtlGenRandom(bytes, size); }
C

cmake -S . -B "$build" "${windows[@]}" > /dev/null
cmake --build "$build" > /dev/null
cmake --install "$build" --prefix "$work/prefix" > /dev/null
/usr/lib/wine/wineserver64 --persistent
$wine wineboot --init > /dev/null 2>&1
test_game installed "${windows[@]}" -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_CROSSCOMPILING_EMULATOR=$wine

# The archive is Cargo's own here, so it must define none of the C library's maths.
symbols() { x86_64-w64-mingw32-nm --quiet --extern-only --defined-only --format=just-symbols "$@" | sort -u; }
symbols "$work/prefix/lib/libbackcast_capi.a" > "$work/ours"
grep -qx backcast_cast_ray "$work/ours"
symbols "$(x86_64-w64-mingw32-gcc -print-file-name=libmsvcrt.a)" "$(x86_64-w64-mingw32-gcc -print-file-name=libmingwex.a)" |
  comm -12 - "$work/ours" | diff /dev/null -

cargo build --release --locked -p backcast-fingerprint --target $target --target-dir "$build/cargo"
$wine "$build/cargo/$target/release/fingerprint.exe" | tee "$work/hash"
diff testkit/fingerprint/pinned.txt "$work/hash"

dll=$work/prefix/bin/backcast_capi.dll
dotnet run --configuration Release --disable-build-servers --project csharp/tools -- pack "$work/feed" "$target=$dll"
unzip -p "$work"/feed/*.nupkg runtimes/win-x64/native/backcast_capi.dll | cmp - "$dll"
cmp "$work/feed/io.backcast/Runtime/Plugins/win-x64/backcast_capi.dll" "$dll"
