#!/usr/bin/env bats
# A result belongs to its inputs.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    new_build
    command=("$vxstall" run --build build --launcher "$kit/launcher.sh" --out out --drivers simx --cores 1 --apps demo)
}

with() {
    for (( ; $#; )); do
        change command "$1" "$2"
        shift 2
    done
}

# An app whose Makefile, like Vortex's, tracks no header. Its program prints the cycles of a header
# that only the compiler can find.
new_app() {
    mkdir demo far
    echo '#define CYCLES 6667' >far/cycles.h
    printf '#include <cycles.h>\n#include <stdio.h>\nint main(void) { return !printf("%%d", CYCLES); }\n' >demo/main.c
    # shellcheck disable=SC2016 # for make to expand
    printf 'demo: main.c\n\t$(CC) -MMD -I$(CURDIR)/../far main.c -o demo\n\tdate +%%N >output.bin\n' >demo/Makefile
    # shellcheck disable=SC2016 # for the launcher to expand
    printf '#!/bin/sh\nmake -sC %s && %s "$@" | sed "s/cycles=6667/cycles=$(%s)/"\n' \
        "$PWD/demo" "$kit/launcher.sh" "$PWD/demo/demo" >launcher
    chmod +x launcher
    with --apps ./demo --launcher "$PWD/launcher"
}

@test "an edit to any one file of the checkout is never answered with old figures" {
    mkdir -p tree/{hw/dpi,tests/regression/demo,third_party/lib,sw/kernel/include}
    touch tree/{hw/dpi/util.cpp,sim/simx/Makefile,tests/regression/{demo/data.bin,common.mk},third_party/lib/lib.so,sw/kernel/include/a.h,VERSION}
    micro=("$vxstall" micro run --build build --launcher "$kit/launcher.sh" --out out --drivers simx attribution/no-stall)
    "${command[@]}"
    "${micro[@]}"
    mapfile -t files < <(find tree build/config.mk -type f ! -path '*/.*' ! -path 'tree/patches/*')
    ((${#files[@]} > 25))
    for file in "${files[@]}"; do
        cp "$file" saved
        echo >>"$file"
        run -2 "${command[@]}"
        says "was measured with other"
        cp saved "$file"
    done
    echo >>tree/hw/dpi/util.cpp
    run -2 "${micro[@]}"
    says "was measured with other sources"
}

@test "prose, build products and our own results in the checkout change nothing" {
    with --out tree/results
    "${command[@]}"
    mkdir tree/{docs,build64}
    touch tree/{docs/a.c,README.md,page.html,sim/simx/core.{o,cpp~},build64/{config.mk,x.h}}
    run -0 "${command[@]}"
    says "is already done"
}

@test "a variable that a Makefile reads is an input" {
    # shellcheck disable=SC2016 # make's
    echo 'FLAGS += $(KERNEL_FLAGS)' >tree/sim/common.mk
    "${command[@]}"
    UNREAD=1 run -0 "${command[@]}"
    KERNEL_FLAGS=-O0 run -2 "${command[@]}"
    says "other environment"
}

@test "an app is built again after an edit to a header, and what it writes is no input" {
    new_app
    "${command[@]}"
    run -0 "${command[@]}"
    says "is already done"
    echo '#define CYCLES 6668' >far/cycles.h
    run -2 "${command[@]}"
    says "other app_sources"
    "${command[@]}" --fresh
    grep -q cycles=6668 out/simx_demo_c1.log
    "${command[@]}"
    echo mine >demo/output.bin
    run -2 "${command[@]}"
}

@test "a file that an argument names is an input" {
    mkdir demo
    touch demo/Makefile matrix.txt
    with --apps ./demo --args "-f$PWD/matrix.txt"
    "${command[@]}"
    echo 1 >matrix.txt
    run -2 "${command[@]}"
}

@test "what Vortex's Makefiles would leave stale is dated back, and no more than that" {
    products=(sw/runtime/{librtlsim.so,libvortex.so,obj/core.o} sw/kernel/libvortex2.a)
    # stale_after COMMAND...: prints which products a run has marked after it.
    stale_after() {
        mkdir -p build/sw/{kernel,runtime/obj} tree/{hw/dpi,sw/kernel}
        touch "${products[@]/#/build/}"
        "$@"
        "${command[@]}" --fresh >/dev/null
        for product in "${products[@]}"; do
            [ "build/$product" -nt "$root/LICENSE" ] || printf '%s ' "${product##*/}"
        done
    }
    [ "$(stale_after true)" = "librtlsim.so libvortex.so libvortex2.a " ]
    [ "$(stale_after true)" = "" ]
    [ "$(stale_after touch tree/hw/dpi/util.h)" = "librtlsim.so " ]
    [ "$(stale_after touch tree/sw/kernel/start.S)" = "librtlsim.so libvortex.so libvortex2.a " ]
    [ "$(stale_after touch -d yesterday tree/sim/simx/core.h)" = "librtlsim.so libvortex.so core.o libvortex2.a " ]
}

@test "a build folder that configure has not brought up to date is refused, and its logs are kept" {
    echo 'all:' | tee tree/sim/Makefile | install -D -m 644 /dev/stdin build/sim/Makefile
    "${command[@]}"
    echo 'FLAGS = -O0' >>tree/sim/Makefile
    run -2 "${command[@]}" --fresh
    says "sim/Makefile is older"
    [ -s out/simx_demo_c1.log ]
    cp tree/sim/Makefile build/sim
    "${command[@]}" --fresh
}

@test "a source that is edited during a run leaves no result" {
    steer tree "run echo >>$PWD/tree/sim/simx/core.h; false"
    run -2 "${command[@]}"
    says "sim/simx/core.h was changed during a run"
    [ ! -e out/simx_demo_c1.log ]
}

@test "the history takes an edited tree's figures only under a label, whichever came first" {
    steer tree 'edit s/cycles=6667/cycles=6668/'
    "${command[@]}"
    run -1 "$vxstall" history add history out
    says "an edited sim/simx/core.cpp"
    "${command[@]}" --fresh --label mine
    "$vxstall" history add history out
    sed -i s/6668/6669/ tree/sim/simx/core.cpp
    "${command[@]}" --fresh --label mine
    run -1 "$vxstall" history add history out
    says "has other figures for demo"
    sed -i /STANDIN/d tree/sim/simx/core.cpp
    "${command[@]}" --fresh
    "$vxstall" history add history out
    [ "$(jq .tests.demo.cycles history/*/*.json | sort | xargs)" = "6667 6668" ]
}

@test "the series is no edit, whether it is committed or goes deeper than the commit's" {
    commit_all tree series
    "$apply" --extended tree
    "${command[@]}"
    jq -e '.edits == []' out/run.json
}

@test "an app of the user's own needs no verdict, but is called unchecked and has no history" {
    mkdir mine
    touch mine/Makefile
    sed '/PASSED/d; /Leaving/d; s/demo/mine/g' "$logs/simx_demo_c1.log" >"$kit/expected/simx_mine_c1.log"
    run -0 instead --apps ./mine "${command[@]}"
    says "its result was not checked"
    run -1 "$vxstall" history add history out
    run -1 "$vxstall" verify "$kit/expected/simx_mine_c1.log"
    sed -i /^PERF/d "$kit/expected/simx_mine_c1.log"
    run -1 instead --apps ./mine "${command[@]}" --fresh
    says "vx_device_dump_perf"
}
