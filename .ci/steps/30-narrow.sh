# The exact shape queries, against certified answers.
mkdir -p target
cargo run --quiet -p backcast-testkit --bin answer < ../shared/cases/narrow.jsonl > target/narrow-answers.jsonl
python3 ../shared/tools/judge.py narrow ../shared/cases/narrow.jsonl target/narrow-answers.jsonl
