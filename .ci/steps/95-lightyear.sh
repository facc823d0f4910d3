# The Bevy plugin in a real lightyear server with Avian: it agrees with the clients' screens, and its recording can be diagnosed.
source .ci/install.sh
need_programs
(cd crates/bevy_backcast && bevy_cargo build --quiet --all-targets)
example=crates/bevy_backcast/target/debug/lightyear-example
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

matches=()
# Starts a match of this name. A match takes its time by the wall clock, so two are played at once.
play() { $example --record "$work/$1.recording" "${@:2}" > "$work/$1.score" & matches+=($!); }
finish() { for process in "${matches[@]}"; do wait "$process"; done; matches=(); }
# Prints a match's percentage for one way to resolve shots.
agreement() { sed -n "s/^$2: \([0-9]*\)\..*/\1/p" "$work/$1.score"; }
diagnose() { target/debug/backcast diagnose "$work/$1.recording" --format json; }

# Hermite curves cost half a point, which fewer shots could not tell from a whole one.
play near --round-trip 50 --shots 1500
play far --round-trip 150 --shots 1500
finish
for match in near far; do
  cat "$work/$match.score"
  [ "$(agreement $match 'backcast, between')" -ge 99 ]
  [ "$(agreement $match 'not rewound')" -lt 20 ]
  target/debug/backcast replay "$work/$match.recording" 2>&1 > /dev/null | grep '^6000 shots: 4[0-9][0-9][0-9] hit'
  diagnose $match | grep -o '"result":"nothing_found"'
done

play linear --linear
play planted --plant-error
finish
[ "$(agreement linear 'backcast, between')" -ge 99 ]
[ "$(agreement planted 'backcast, between')" -lt 90 ]
diagnose planted | grep -o '"findings":\[{"kind":"constant",[^}]*"cause":"one_tick"[^}]*}\]'

# The manual's lines for lightyear cannot be doctests, so each must be a line of the example.
awk '/^```/ { inside = $0 == "```rust,ignore"; next } inside && NF' docs/bevy.md > "$work/manual"
[ -s "$work/manual" ]
grep -hFxf "$work/manual" crates/bevy_backcast/examples/lightyear/src/*.rs | sort -u | diff <(sort -u "$work/manual") -
