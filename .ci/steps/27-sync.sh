# Outputs outlast a power cut: the program syncs each file before it renames it, and then syncs the folder.
source .ci/install.sh
need_debian strace
need_programs
program=$PWD/target/debug/backcast
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Runs the program, and compares its syncs and renames with $1. A folder that is synced is shown by its name.
expect_calls() {
  strace -qq -y -e trace=fsync,/^rename -e signal=none -o calls.txt "$program" "${@:2}" > /dev/null 2>&1
  sed -E "s/^rename.*/rename/; s|^fsync.*<$(pwd -P)>.*|.|; s,^fsync.*/(new|match)>.*,\1,; s/^fsync.*/file/" calls.txt |
    paste -sd ' ' | diff <(echo "$1") -
}

expect_calls 'file file file file file new . rename rename rename rename match rename match' demo --seconds 1 --out new/match
expect_calls 'file file file file file match rename rename rename rename match rename match' demo --seconds 1 --out new/match
expect_calls 'file rename .' demo --seconds 1 --record match.recording
expect_calls 'file rename match' replay new/match --html new/match/page.html
expect_calls 'file rename .' explain new/match 0 --capture shot.capture
