# Every example of the library asserts its point and stops by itself.
source .ci/install.sh
need_programs
for example in crates/backcast/examples/*; do
  "target/debug/examples/$(basename "$example" .rs)" > /dev/null
done
