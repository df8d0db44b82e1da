#!/bin/bash
# Runs every test against the sanitised build, and ends with the count. `make test` calls it.
set -u
cd "$(dirname "$0")/.." || exit
export VXSTALL=$PWD/build/vxstall-sanitised CMOCKA_MESSAGE_OUTPUT=TAP G_SLICE=always-malloc
# With the default quarantine of 256 MB, a short process spends much of its time on fresh pages.
# A report names two callers of each allocation. For more, run that test by itself.
export ASAN_OPTIONS=exitcode=99:handle_sigill=1:quarantine_size_mb=4:malloc_context_size=3 UBSAN_OPTIONS=exitcode=99
unset MAKEFLAGS MAKELEVEL GLIBC_TUNABLES
# The tests make and remove many small files. A container's /dev/shm is often small, or runs no programs.
if [[ -z ${TMPDIR-} ]] && findmnt -bno AVAIL,OPTIONS /dev/shm | awk '$1 > 4e9 && !/noexec/ { fit = 1 } END { exit !fit }'; then
    export TMPDIR=/dev/shm
fi
results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT

# A program that dies without reporting a failed test still counts as one.
run_one() {
    local output
    output=$(mktemp -p "$1")
    case $2 in
    *.bats) bats --tap "$2" ;;
    *) "$2" ;;
    esac >"$output" 2>&1 </dev/null || grep -q '^not ok' "$output" || echo "not ok - $2 died" >>"$output"
    grep -v '^1\.\.\|^# ok' "$output"
}
export -f run_one

# Two more than there are cores, since many tests wait.
# shellcheck disable=SC2016 # expanded by the inner shell
printf '%s\0' "$@" | xargs -0 -n 1 -P $(($(nproc) + 2)) bash -c 'run_one "$0" "$1"' "$results"

skipped=$(cat "$results"/* | grep -c '^ok .*# skip')
passed=$(($(cat "$results"/* | grep -c '^ok ') - skipped))
failed=$(cat "$results"/* | grep -c '^not ok ')
((skipped == 0)) || echo "$skipped skipped"
echo "$passed passed, $failed failed"
((passed > 0 && failed == 0))
