#!/bin/bash
# Measures vxstall beside what it replaces, in one run. bench/README.md explains the rows.
# With VORTEX set, applying is measured on that checkout's files instead of the stand-in's.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
vxstall=$root/build/vxstall
logs=$root/expected/d76b7f24e
pattern='scoreboard stalls\|PERF: instrs'
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

# seconds COMMAND [PREPARE]: the best of five. Output goes to a pipe, as grep stops early on /dev/null.
seconds() {
    hyperfine --runs 5 --output pipe --prepare "${2:-true}" --export-json times.json "$1" >/dev/null 2>&1
    jq '.results[0].min' times.json
}

row() {
    awk -v what="$1" -v ours="$2" -v other="$3" -v theirs="$4" \
        'BEGIN { printf "%-30s %7.3f s  %-22s %7.3f s  ratio %5.2f\n", what, ours, other, theirs, ours / theirs }'
}

memory() {
    /usr/bin/time -o peak -f %M "${@:2}" >/dev/null
    printf '%-30s %7d kB at most\n' "$1" "$(<peak)"
}

# trace NAME MEGABYTES: lines like a debug run's, around a real log.
trace() {
    awk 'BEGIN { srand(1); split("schedule decode issue commit dcache-req icache-rsp", stage)
        for (i = 0; i < 9000; i++)
            printf "TRACE %10d: cluster0-socket0-core%d-pipeline %s: cid=%d, wid=%d, tmask=1111, PC=0x8000%04x, wb=1, rd=x%d, ex=ALU (#%d)\n",
                i, i % 4, stage[1 + i % 6], i % 4, rand() * 4, rand() * 65535, rand() * 32, i * 7 }' >block
    {
        sed '/^PERF/,$d' "$logs/simx_sgemm_c4.log"
        for ((i = 0; i < $2 * 1000000 / $(wc -c <block); i++)); do cat block; done
        sed -n '/^PERF/,$p' "$logs/simx_sgemm_c4.log"
    } >"$1"
}

class() {
    mkdir "$1"
    for ((i = 0; i < $2; i++)); do mkdir "$1/$i" && cp "$logs"/*.log "$1/$i"; done
}

trace big 1000
trace small 100
ours=$(seconds "'$vxstall' verify big")
row "verify, 1 GB" "$ours" grep "$(seconds "grep -H '$pattern' big")"
row "verify, 1 GB" "$ours" "wc -l" "$(seconds "wc -l big")"
row "verify, 1 GB" "$ours" "100 MB" "$(seconds "'$vxstall' verify small")"
memory "verify, 1 GB" "$vxstall" verify big
rm big small

class few 30
class many 300
class most 3000
ours=$(seconds "'$vxstall' verify many")
row "verify, 3,600 logs" "$ours" grep "$(seconds "grep -H '$pattern' many/*/*.log")"
row "verify, 3,600 logs" "$ours" "360 logs" "$(seconds "'$vxstall' verify few")"
awk 'BEGIN { for (i = 0; i < 40; i++) {
    for (j = 0; j < 50; j++) printf "%s -DVX_CFG_SETTING_%d_ENABLE=%d", j ? "" : "g++", j, i
    print " -c unit.cpp" } }' >compiling
cp -R many cold
sed -i '1r compiling' cold/*/*.log
row "the same, with compiler lines" "$(seconds "'$vxstall' verify cold")" grep "$(seconds "grep -H '$pattern' cold/*/*.log")"
rm -r cold

grade="'$vxstall' grade --reference '$logs' --out out"
ours=$(seconds "$grade many/*" "rm -rf out")
row "grade, 3,000 sets of logs" "$(seconds "$grade most/*" "rm -rf out")" "300 sets" "$ours"
rm -rf out
memory "grade, 300 sets of logs" "$vxstall" grade --reference "$logs" --out out many/*
rm -rf out
memory "grade, 3,000 sets of logs" "$vxstall" grade --reference "$logs" --out out most/*

mkdir clean
(cd "${VORTEX:-$root/tests/standin/tree}" && cp -R --parents VX_types.toml sim/simx sw/runtime hw/rtl "$OLDPWD/clean")
"$vxstall" apply --export resolved clean >/dev/null
fresh="rm -rf tree && cp -R clean tree"
row apply "$(seconds "'$vxstall' apply tree" "$fresh")" "quilt push -a" \
    "$(seconds "cd tree && QUILT_PATCHES=../resolved quilt --quiltrc - push -a" "$fresh")"
