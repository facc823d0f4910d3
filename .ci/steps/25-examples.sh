# Every example of the library asserts its point and stops by itself.
for example in crates/backcast/examples/*; do
  cargo run --quiet --package backcast --example "$(basename "$example" .rs)"
done
