#!/bin/bash
# instructions.sh UNPATCHED_BUILD BUILD...
# Counts the host instructions of SimX's simulation loop with callgrind, against the first build.
# In each build folder the launcher has last run demo, vecadd and sgemm on one SimX core with --perf=1.
set -euo pipefail
(($# > 1)) || { sed -n '2,4s/^# //p' "$0" >&2 && exit 2; }
counts=$(mktemp)
trap 'rm -f "$counts"' EXIT

count() (
    export LD_LIBRARY_PATH=$1/sw/runtime VORTEX_DRIVER=simx VORTEX_PROFILING=1
    cd "$1/tests/regression/$2"
    valgrind -q --tool=callgrind --fair-sched=yes --toggle-collect='vortex::Processor::run()' \
        --callgrind-out-file="$counts" "./$2" "${@:3}" | grep PASSED >/dev/null
    sed -n 's/^totals: //p' "$counts"
)

for app in demo vecadd "sgemm -n32"; do
    read -ra words <<<"$app"
    base=$(count "$(realpath "$1")" "${words[@]}")
    for build in "${@:2}"; do
        awk -v what="$app, $build" -v base="$base" -v ours="$(count "$(realpath "$build")" "${words[@]}")" \
            'BEGIN { printf "%-40s %12.0f against %12.0f  %+.2f%%\n", what, ours, base, 100 * (ours / base - 1) }'
    done
done
