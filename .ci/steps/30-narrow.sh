# The exact shape queries, against certified answers.
source .ci/install.sh
need_programs
target/debug/answer < ../shared/cases/narrow.jsonl > target/narrow-answers.jsonl
python3 ../shared/tools/judge.py narrow ../shared/cases/narrow.jsonl target/narrow-answers.jsonl
