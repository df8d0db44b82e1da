#!/bin/bash
# grade.sh DIFF CHECKOUT PREPARE LAUNCHER [GRADE_OPTION...]
# Times Part A of one submission by hand and by the grader, one after the other. CHECKOUT is an
# unpatched Vortex, which is copied. Keep the machine idle.
set -euo pipefail
(($# >= 4)) || { sed -n '2,4s/^# //p' "$0" >&2 && exit 2; }
diff=$(realpath "$1") checkout=$2 prepare=$3 launcher=$4
vxstall=${VXSTALL:-$(dirname "$0")/../build/vxstall}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The whole machine's, since a sandbox does not pass its processes' times on.
cpu_seconds() {
    awk -v tick="$(getconf CLK_TCK)" '$1 == "cpu" { printf "%.0f", ($2 + $3 + $4) / tick }' /proc/stat
}

# timed WHAT COMMAND...
timed() {
    local start=$SECONDS cpu
    cpu=$(cpu_seconds)
    "${@:2}" >"$scratch/log" 2>&1 || { tail "$scratch/log" && return 1; }
    printf '%-18s %4d s  %4d CPU-s\n' "$1" $((SECONDS - start)) $(($(cpu_seconds) - cpu))
}

cp -a "$checkout" "$scratch/source"
patch -s -d "$scratch/source" -p1 <"$diff"
mkdir "$scratch/source/by-hand"
by_hand=(env -C "$scratch/source/by-hand" "VXSTALL_SOURCE=$scratch/source" "CCACHE_DIR=$scratch/cache" sh -ec)
"${by_hand[@]}" "$prepare" >/dev/null
runs=
for run in demo:1 vecadd:1 sgemm:1 sgemm:4; do
    runs+="$launcher --driver=simx --perf=1 --app=${run%:*} --cores=${run#*:}; "
done
timed "by hand" "${by_hand[@]}" "$runs"
"$vxstall" verify "$scratch/log" | tail -n 1

grade=("$vxstall" grade --part a -j "$(nproc)" --out "$scratch/out" --checkout "$checkout" --prepare "$prepare" --launcher "$launcher" "${@:5}")
timed "once for a class" "${grade[@]}"
timed "graded" "${grade[@]}" "$diff"
tail -n 1 "$scratch/log"
