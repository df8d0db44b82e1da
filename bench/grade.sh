#!/bin/bash
# grade.sh DIFF CHECKOUT PREPARE LAUNCHER [GRADE_OPTION...]
# Takes the CPU time of grading each part of one right submission, beside that of running Part A by
# hand. CHECKOUT is an unpatched Vortex, which is copied. EARLIER may name another vxstall to compare
# with, and WORK a folder that keeps each program's builds of the unpatched tree and the reference.
set -euo pipefail
(($# >= 4)) || { sed -n '2,5s/^# //p' "$0" >&2 && exit 2; }
diff=$(realpath "$1") checkout=$2 prepare=$3 launcher=$4
options=("${@:5}")
vxstall=${VXSTALL:-$(dirname "$0")/../build/vxstall}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
work=${WORK:-$scratch}
declare -A seconds

show() {
    printf '%-28s %4d CPU-s\n' "$1" "${seconds[$1]}"
}

# timed WHAT COMMAND...
timed() {
    local TIMEFORMAT='%U %S'
    { time "${@:2}" >"$scratch/log" 2>&1; } 2>"$scratch/time" || { tail "$scratch/log" && return 1; }
    seconds[$1]=$(awk '{ printf "%.0f", $1 + $2 }' "$scratch/time")
    show "$1"
}

# ratio WHAT BESIDE
ratio() {
    awk -v what="$1" -v beside="$2" -v a="${seconds[$1]}" -v b="${seconds[$2]}" \
        'BEGIN { printf "%s: %.2f of %s\n", what, a / b, beside }'
}

# grade_with NAME PROGRAM: there is no sandbox, since one would not pass its processes' times on.
grade_with() {
    local out=$work/$1
    local grade=("$2" grade --out "$out" --checkout "$checkout" --prepare "$prepare" --launcher "$launcher"
        --sandbox none --seed 1 "${options[@]}")
    timed "$1, once for a class" "${grade[@]}"
    touch "$scratch/prepared"
    timed "$1, both parts" "${grade[@]}" "$diff"
    find "$out/measured" -name 'a-*' -newer "$scratch/prepared" -delete
    timed "$1, Part A" "${grade[@]}" "$diff"
    seconds[$1, Part B]=$((${seconds[$1, both parts]} - ${seconds[$1, Part A]}))
    show "$1, Part B"
    cut -d , -f 1-4 "$out/grades.csv" | tail -n 1
    find "$out/measured" -name '[ab]-*' -newer "$scratch/prepared" -delete
}

by_hand() {
    cp -a "$checkout" "$scratch/source"
    patch -s -d "$scratch/source" -p1 <"$diff"
    mkdir "$scratch/source/by-hand"
    local shell=(env -C "$scratch/source/by-hand" "VXSTALL_SOURCE=$scratch/source" "CCACHE_DIR=$scratch/cache" sh -ec)
    "${shell[@]}" "$prepare" >/dev/null
    local run runs=
    for run in demo:1 vecadd:1 sgemm:1 sgemm:4; do
        runs+="$launcher --driver=simx --perf=1 --app=${run%:*} --cores=${run#*:}; "
    done
    timed "by hand" "${shell[@]}" "$runs"
    "$vxstall" verify "$scratch/log" | tail -n 1
}

by_hand
[[ -z ${EARLIER-} ]] || grade_with earlier "$EARLIER"
grade_with now "$vxstall"
ratio "now, Part A" "by hand"
if [[ -n ${EARLIER-} ]]; then
    ratio "now, Part A" "earlier, Part A"
    ratio "now, Part B" "earlier, Part B"
fi
