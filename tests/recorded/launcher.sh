#!/bin/bash
# launcher.sh record FOLDER LAUNCHER ARGUMENT...: runs that launcher, and keeps its figures in FOLDER.
# launcher.sh replay FOLDER ARGUMENT...: prints them again, and builds nothing.
set -euo pipefail
mode=$1 folder=$2
shift 2
if [[ $mode == record ]]; then
    launcher=$1
    shift
fi

solution=inline
grep -q 'VX_CSR_MPM_SCRB_' "$VXSTALL_SOURCE/VX_types.toml" || solution=unpatched
for file in sim/simx/scrb_attribution.h hw/rtl/core/VX_scoreboard_perf.sv; do
    [[ ! -e $VXSTALL_SOURCE/$file ]] || solution=series
done
call="$* $CONFIGS xlen=${XLEN-} debug=${DEBUG-}"
log=$folder/$solution/$(sha256sum <<<"$call" | cut -c 1-12).log

if [[ $mode == replay ]]; then
    exec cat "$log"
fi
output=$(mktemp)
"$launcher" "$@" 2>&1 | tee "$output"
mkdir -p "${log%/*}"
{
    echo "# $call"
    grep -E '^(MICRO|REPORT|COUNTERS|PERF:|PASSED|FAILED)' "$output" || true
} >"$log"
