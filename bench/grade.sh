#!/bin/bash
# grade.sh DIFF CHECKOUT PREPARE LAUNCHER [GRADE_OPTION...]
# Times Part A of one submission by hand and by the grader, one after the other. CHECKOUT is an
# unpatched Vortex, which is copied. The options must include --reference and an --out folder in
# which the grader has already built the unpatched tree and the reference.
set -euo pipefail
diff=$(realpath "$1") checkout=$2 prepare=$3 launcher=$4
vxstall=${VXSTALL:-$(dirname "$0")/../build/vxstall}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cp -a "$checkout" "$scratch/source"
patch -s -d "$scratch/source" -p1 <"$diff"
mkdir "$scratch/build"
start=$SECONDS
(
    cd "$scratch/build"
    export VXSTALL_SOURCE=$scratch/source CCACHE_DIR=$scratch/cache
    sh -c "$prepare"
    for run in demo:1 vecadd:1 sgemm:1 sgemm:4; do
        sh -c "$launcher --driver=simx --perf=1 --app=${run%:*} --cores=${run#*:}"
    done
) >"$scratch/by-hand.log" 2>&1
by_hand=$((SECONDS - start))
"$vxstall" verify "$scratch/by-hand.log" | tail -n 1

start=$SECONDS
"$vxstall" grade --part a --checkout "$checkout" --prepare "$prepare" --launcher "$launcher" "${@:5}" "$diff" | tail -n 1
echo "by hand $by_hand s, graded $((SECONDS - start)) s"
