#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    new_build
    command=("$vxstall" run --build build --launcher "$kit/launcher.sh" --out out)
}

@test "runs the twelve, one configuration after another, records them and verifies" {
    CONFIGS=-DSTRAY run -0 "${command[@]}" --expect "$table"
    says "building rtlsim with 4 cores"
    says " 0 failed, 0 skipped"
    [ "$(head -n 1 calls)" = "--driver=simx --app=demo --cores=1 --perf=1 CONFIGS= in build" ]
    [ "$(cut -d ' ' -f 1,3 calls | uniq | wc -l)" = 4 ]
    jq -e --arg revision "$(git -C tree rev-parse HEAD)" --arg series "$("$vxstall" place --digest)" \
        '.revision == $revision and .series == $series and .toolchain.host == "compiler 1"' out/run.json
}

@test "a runtime that did not compile fails, although the launcher exits 0" {
    steer tree no-runtime
    run -1 "${command[@]}" --drivers simx --cores 1 --apps demo
    says "the runtime did not compile"
}

@test "a launcher that does not exist is a finding with its exit code" {
    run -1 "$vxstall" run --build build --launcher ./missing --out out --cores 1 --apps demo
    says "exited with 127"
}

@test "the time limit ends the whole process group" {
    steer tree hang
    run -1 "${command[@]}" --drivers simx --cores 1 --apps demo --timeout 1
    says "did not end in time"
    wait_for is_gone "$(sed -n 's/^child //p' out/simx_demo_c1.log)"
}

@test "resumes after an interrupt, and repeats nothing" {
    touch block
    steer tree "run while [ -e $PWD/block ]; do sleep 0.1; done; false" hw/rtl/core/VX_issue.sv
    "${command[@]}" 3>&- &
    wait_for grep -q rtlsim calls
    run -2 "${command[@]}"
    says "another vxstall is at work"
    kill -TERM $!
    wait $! || [ $? = 143 ]
    rm block
    run -0 "${command[@]}"
    says "simx_sgemm_c4.log is already done"
    [ "$(grep -c simx calls)" = 6 ]
}

@test "logs of other sources, or of unknown origin, are not overwritten unasked" {
    "${command[@]}" --cores 1
    echo "// edited" >>tree/sim/simx/core.h
    run -2 "${command[@]}" --cores 1
    says "measured with other sources"
    run -0 "${command[@]}" --cores 1 --fresh
    rm out/run.json
    run -2 "${command[@]}" --cores 1
    says "unknown origin"
}

@test "an edited kernel, launcher or argument is never answered with old figures" {
    local demo=("${command[@]}" --drivers simx --cores 1 --apps demo)
    mkdir -p tree/tests/regression/demo/parts
    "${demo[@]}"
    echo "// edited" >tree/tests/regression/demo/parts/kernel.cpp
    run -2 "${demo[@]}"
    says "measured with other app_sources"
    "${demo[@]}" --fresh
    run -2 instead --launcher "$kit/launcher.sh --args=-n32" "${demo[@]}"
    says "measured with other commands"
    echo "# edited" >>"$kit/launcher.sh"
    run -2 "${demo[@]}"
    says "measured with other commands"
}

@test "a record that lacks some of its inputs opens, and is neither resumed nor replaced unasked" {
    local simx=("${command[@]}" --drivers simx --cores 1)
    "${simx[@]}"
    jq 'del(.build, .environment, .edits)' out/run.json >old
    mv old out/run.json
    before=$(snapshot out)
    run -2 "${simx[@]}"
    says "does not record"
    [ "$(snapshot out)" = "$before" ]
    "$vxstall" history add history out
    "${simx[@]}" --fresh
}

@test "names never become shell text, and bad options stop it before any run" {
    run -2 "${command[@]}" --apps 'demo;id'
    # shellcheck disable=SC2016 # must stay text
    run -2 "${command[@]}" --configs '-DA="`id`"'
    run -2 "${command[@]}" --cores 0
    run -2 "${command[@]}" --expect missing.csv
    run -2 "$vxstall" run --build tree --launcher true --out out
    says "no config.mk"
    [ ! -e calls ]
}

@test "an app in a folder of the user's own is run from there, and an edit to it is noticed" {
    mkdir demo
    touch demo/Makefile demo/kernel.cpp
    own=("${command[@]}" --drivers simx --cores 1 --apps ./demo)
    run -0 "${own[@]}"
    grep -q -- "--app=$PWD/demo " calls
    echo '// faster' >demo/kernel.cpp
    run -2 "${own[@]}"
}

@test "a labelled kernel keeps the laws but not the handout's expectations, and has its own history" {
    commit_all tree series
    one=("${command[@]}" --drivers simx --cores 1 --apps sgemm)
    "${one[@]}"
    "$vxstall" history add history out
    before=$(snapshot history)
    mkdir -p tree/tests/regression/sgemm
    echo '// four accumulators' >tree/tests/regression/sgemm/kernel.cpp
    "${one[@]}" --fresh
    run -1 "$vxstall" history add history out
    says "another kernel's result"
    [ "$(snapshot history)" = "$before" ]
    steer tree 'edit s/alu=19%, fpu=81%/alu=81%, fpu=19%/'
    run -1 "${one[@]}" --fresh
    run -1 "$vxstall" history add history out
    says "if the kernel is your own"
    run -0 "$vxstall" verify --label mine out
    run -0 "${one[@]}" --fresh --label mine
    "$vxstall" history add history out
    [ "$(find history -name '*.json' | wc -l)" = 2 ]
    sed -i s/alu=81/alu=91/ out/*.log
    run -1 "$vxstall" verify out
}
