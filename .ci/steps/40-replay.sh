# Every shot of three recorded matches against brute-force answers, with few, some and many buckets.
source .ci/install.sh
need_programs
answers=$(mktemp)
trap 'rm -f "$answers"' EXIT
for trace in match mocap awkward; do
  for buckets in 1 4 60; do
    echo "$trace with --buckets $buckets"
    target/debug/backcast replay "../shared/data/$trace" --buckets "$buckets" >"$answers"
    python3 ../shared/tools/judge.py shots "../shared/data/$trace/expected.csv" "$answers"
  done
done
