#!/bin/bash
# run.sh [SECONDS [TARGET...]]: fuzzes each parser for so long, starting from our own files.
# Without SECONDS it makes the short seeded run of the test suite. Prints TAP.
set -u
cd "$(dirname "$0")/../.." || exit
export G_SLICE=always-malloc
limit=(-seed=1 -runs=3000)
[[ -z ${1-} ]] || limit=("-max_total_time=$1")
targets=("${@:2}")
((${#targets[@]})) || mapfile -t targets < <(basename -s .c tests/fuzz/*.c)
status=0

for target in "${targets[@]}"; do
    corpus=$(mktemp -d)
    case $target in
    logs) cp --backup=t expected/*/*vecadd*.log expected/*-profile/handout/*vecadd_c1.log "$corpus" ;;
    tables) cp --backup=t expected/*/*.csv "$corpus" ;;
    anchors) cp patches/* "$corpus" ;;
    rubric) cp --backup=t grading/rubric.ini expected/*/limits.ini "$corpus" ;;
    roster)
        for start in 'Student,ID,Section,A (1)\na,1,s,2' 'I,N,S,G,M,O,T,T\nP 1,a,s,,5,y,5 May 2026 1:00,-' \
            'L,F,Username,A [2 Score] |1\na,b,c,' 'Username,A Points Grade,End-of-Line Indicator\n#a,,#' 'id,name\na,b' \
            'submission_1:\n  :created_at: 1\n  :submitters:\n  - :name: a' '{id}_{name}/{file}' '2026-10-05 23:59 UTC' '1% a day'; do
            printf %b "$start" >"$(mktemp -p "$corpus")"
        done
        ;;
    results)
        printf '%s\n' "MICRO d "{4,8}" ok 1 2,3,4,5,6,7" "REPORT plain" \
            "PERF: core0: scoreboard stall 9: alu 5, fpu=1%, lsu=2%, sfu=3%" "REPORT plain ok" >"$corpus/host"
        for name in attribution/{mixed,one/int/rs1=lsu,warps/first=alu\,second=lsu,no-stall} breakdown/hidden; do
            jq -c ".tests |= map(select(.name == \"$name\"))" \
                expected/d76b7f24e-extended/micro-simx.json >"$corpus/${name##*/}"
        done
        ;;
    esac
    if output=$("build/fuzz/$target" "${limit[@]}" -max_len=8192 -timeout=20 \
        -artifact_prefix="build/fuzz/$target-" "$corpus" 2>&1); then
        echo "ok - fuzz $target: ${output##*$'\n'}"
    else
        echo "not ok - fuzz $target"
        tail -n 40 <<<"$output" | sed 's/^/# /'
        status=1
    fi
    rm -r "$corpus"
done
exit "$status"
