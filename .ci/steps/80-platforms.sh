# With the oldest Rust that is promised: the workspace compiles, and the pinned hash comes out on aarch64 under qemu and
# on wasm32 in Node. The workspace's own tests cover x86-64.
source .ci/install.sh
need_debian gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user-static
command -v node > /dev/null || need_debian nodejs

arm=aarch64-unknown-linux-gnu
wasm=wasm32-unknown-unknown
need_oldest_rust
export CARGO_TARGET_DIR=$PWD/target/platforms

cargo check --quiet --workspace --all-features --locked

CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
  CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+simd128" \
  cargo build --quiet -p backcast-fingerprint --target $arm --target $wasm

{
  qemu-aarch64-static -L /usr/aarch64-linux-gnu "$CARGO_TARGET_DIR/$arm/debug/fingerprint"
  node --input-type=module - "$CARGO_TARGET_DIR/$wasm/debug/fingerprint.wasm" << 'JS'
import { readFileSync } from "node:fs";
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
console.log(BigInt.asUintN(64, instance.exports.exported_fingerprint()).toString(16).padStart(16, "0"));
JS
} | tee "$CARGO_TARGET_DIR/hashes.txt"
cat testkit/fingerprint/pinned.txt{,} | diff - "$CARGO_TARGET_DIR/hashes.txt"
