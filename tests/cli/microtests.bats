#!/usr/bin/env bats
# The programs in microtests/, built by their own Makefile against a stand-in of the runtime.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir -p sw/runtime
    printf 'VORTEX_HOME = %s\nXLEN = 32\n' "$standin/tree" >config.mk
    cc -shared -fPIC -I"$standin/tree/sw/runtime/include" "$standin/runtime/runtime.c" -o sw/runtime/libvortex.so
    cp -R "$root/microtests" app
    printf '.globl _start\n_start: lw x6, 0(x1)\nadd x7, x6, x0\nnop\n' >app/load.S
    printf '.globl _start\n_start: nop\n' >app/other.S
}

# launch PLAN_LINE...
launch() {
    printf '%s\n' "$@" >app/plan
    run -0 make -s -C app run-simx JOBS=2
}

@test "the host reads each counter of each core, and hashes what a kernel leaves" {
    launch 'load 3 16 0 1:0xB02,4:0xB05' 'load 6 16 0 1:0xB02' 'other 3 16 1 1:0xB02'
    grep -qE '^MICRO load 3 ok [0-9]+ 106,415 107,416$' <<<"$output"
    grep -qE '^MICRO load 6 ok [0-9]+ 112 113$' <<<"$output"
    [ "$(grep '^MICRO .* ok' <<<"$output" | cut -d ' ' -f 2,5 | sort -u | cut -d ' ' -f 2 | uniq | wc -l)" = 2 ]
    [ "$(grep -c '^PERF: ' <<<"$output")" = 1 ]
    says "MICRO slowest"
}

@test "the host dumps every class, and adds up the waits that a profile names" {
    launch 'load 1 16 3 1:0xB00,255:0,255:1'
    grep -qE '^MICRO load 1 ok [0-9]+ 100,7,9 101,7,9$' <<<"$output"
    says "COUNTERS load 1 7 704,705,"
    [ "$(grep -c '^COUNTERS load' <<<"$output")" = 14 ]
    [ "$(grep '^COUNTERS' <<<"$output" | tr -cd , | wc -c)" = $((14 * 28)) ]
}

@test "the host tells a counter with a high half from one without, past memory that only looks like it" {
    plan='load 1 16 2 1:0xB00,1:0xB02,1:0xB0A,1:0xB18'
    launch "$plan"
    says "MICRO load 1 carry 1"
    STANDIN_RUNTIME=narrow launch "$plan"
    says "MICRO load 1 carry 0"
}

@test "what the model prints is dropped, unless the run fails" {
    STANDIN_RUNTIME=noise launch 'load 3 16 0 1:0xB02'
    says "MICRO load 3 ok"
    never_says "is blocked"
    STANDIN_RUNTIME=noise,crash launch 'load 3 16 0 1:0xB02'
    says "the model starts"
    says "MICRO load 3 failed Aborted"
    ((${#output} < 5000))
    STANDIN_RUNTIME=no-device launch 'load 3 16 0 1:0xB02'
    says "failed: vx_device_open"
}

@test "a model that hangs is tried again, and then the rest is left out" {
    STANDIN_RUNTIME=hang launch 'load '{1,2,3,4,5}' 1 0 1:0xB02'
    says "MICRO load 1 late"
    says "MICRO stopped"
    never_says "MICRO load 5"
}

@test "the printer is given the chosen counts, hardware and class, and a crash is its own" {
    printf '%s\n' '0xB00 0xB02 0xB0A 0xB18 0xB19 0xB1F' 'first 1 0 1 1 2 9 9 11 0 0 0 9 9 4294967296 0 0 0' \
        'crashing 1 0 1 1 1 9 9 0 0 0 0' 'last 7 0 4 0 1 9 9 5 0 0 0' 'elsewhere 7 1 4 0 1 9 9 6 0 0 0' 'again 7 2 4 0 1 9 9 7 0 0 0' >app/figures
    launch 'load 1 16 0 1:0xB02'
    says $'REPORT first\nPERF: class=1 width=1 fpu=1 11 4294967296\n\nREPORT first ok'
    says "REPORT crashing failed"
    says $'REPORT last\nPERF: class=7 width=4 fpu=0 5\n\nREPORT last ok'
    says $'REPORT elsewhere\nPERF: class=7 width=4 fpu=0 6\n\nREPORT elsewhere ok'
    says $'REPORT again\nPERF: class=7 width=4 fpu=0 7\n\nREPORT again ok'
}

@test "vxstall reads the host's lines for the plan that it wrote" {
    rm -r app
    # shellcheck disable=SC2016 # expanded by the launcher's shell
    run -1 "$vxstall" micro run --build . --drivers simx --out out --launcher 'f() { make -s -C "${2#*=}" run-simx; }; f' attribution/mixed
    jq -e '.tests[0].programs | length == 5 and all(.long[1][1] == .iterations * 4 + 101)' out/micro-simx.json
}
