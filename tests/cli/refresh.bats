#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    new_kit
    new_tree upstream
    move_tag first
    git clone -q upstream clone
    export STANDIN_CALLS=$PWD/calls
    grep -v ',rtlsim,\|,4,[0-9]*,[0-9]*,[0-9]*,[0-9]*,[0-9]*,[0-9]*,[0-9]*,[0-9]*$' "$table" >expected.csv
    refresh=("$vxstall" refresh --out out --history history --expect expected.csv --drivers simx --cores 1
        --on wide --prepare "$kit/prepare.sh" --launcher "$kit/launcher.sh" clone v3.0)
}

move_tag() {
    day=$((${day-10} + 1))
    GIT_COMMITTER_DATE="2026-01-${day}T00:00:00Z" commit_all upstream "$1"
    git -C upstream tag -f -a -m v3.0 v3.0 >/dev/null
}

# Upstream's next commit makes demo take so many cycles.
move_cycles() {
    git -C upstream checkout -q "$(git -C upstream rev-list --max-parents=0 HEAD)" -- .
    steer upstream "edit s/cycles=6667/cycles=$1/"
    move_tag "cycles $1"
}

@test "verifies, then answers at once until the commit or the toolchain changes" {
    before=$(snapshot clone)
    run -0 "${refresh[@]}"
    says "verified, figures unchanged"
    xmllint --noout out/junit.xml
    rm calls
    run -0 "${refresh[@]}"
    says "nothing was run"
    [ ! -e calls ]
    sed -i s/1/2/ "$kit/compiler"
    run -0 "${refresh[@]}"
    never_says "nothing was run"
    move_tag second
    run -0 "${refresh[@]}"
    says "$(git -C upstream rev-parse --short=9 HEAD): verified"
    [ "$(snapshot clone)" = "$before" ]
}

@test "moved figures are written out, and replace the table only when asked" {
    move_cycles 6700
    cp expected.csv before.csv
    run -3 "${refresh[@]}"
    says "verified, figures moved"
    grep -q '^| demo | 1 | 5,271 | 33 / 0 / 67 / 0 | - | - | 6,700 | - | 2,444 |' out/scoreboard_attribution.md
    grep -q '^| simx demo c1 | cycles | 6667 | 6700 |' out/summary.md
    run -3 "${refresh[@]}"
    diff expected.csv before.csv
    run -3 "${refresh[@]}" --update
    diff expected.csv out/scoreboard_attribution.csv
    run -0 "${refresh[@]}"
    cp "$table" whole.csv
    run -2 instead --expect whole.csv "${refresh[@]}" --update
    says "rows that were not run"
}

@test "a series that no longer places names patch, anchor, candidates and commit" {
    sed -i s/any_scrb_blocked/some_scrb_blocked/ upstream/sim/simx/core.cpp
    move_tag "rename the flag"
    echo "// later" >>upstream/sim/simx/core.h
    move_tag "something later"
    run -4 "$vxstall" refresh --place-only --out out clone v3.0
    says 0003-simx-attribution.patch
    says "@after bool any_scrb_blocked"
    says "bool some_scrb_blocked"
    says "rename the flag"
    run -4 "${refresh[@]}"
    run -4 "$vxstall" refresh --sweep main upstream
    says "3 commits: the series places on 1, and refuses 2"
}

@test "each way to fail has its own exit code, and is not recorded" {
    fails() {
        git -C upstream checkout -q origin -- .
        steer upstream "$2"
        move_tag "$2"
        run "-$1" "${refresh[@]}"
        says "$3"
        grep -q '<failure' out/junit.xml
        [ ! -e history ]
    }
    git -C upstream branch origin
    fails 5 fail "upstream is broken"
    fails 6 patched-no-runtime "the patched tree does not build"
    fails 7 "patched-edit s/cycles=6667/cycles=6668/" "changed the timing"
    fails 1 "patched-edit s/alu=33%/alu=3%/" "no counts that add up"
    jq '.tests[0].programs[-1].long[0][4] += 1' "$root/tests/wrong/results/right/micro-simx.json" \
        >"$kit/results/right/micro-simx.json"
    fails 1 nothing "attribution/one/int/rd=alu: charged"
}

@test "a failed prepare is the user's, unless it fails only with the series" {
    run -2 instead --prepare "echo one; echo two; false" "${refresh[@]}"
    says $'the prepare command failed: echo one; echo two; false\none\ntwo'
    run -2 instead --prepare true "${refresh[@]}"
    says "left no config.mk"
    run -6 instead --prepare "! grep SCRB_FPU ../VX_types.toml && $kit/prepare.sh" "${refresh[@]}"
}

@test "the clone's build folder gives the commands, and its built libraries are used again" {
    mkdir -p upstream/third_party/ramulator clone/build32
    touch upstream/third_party/Makefile
    git -C upstream update-index --add --cacheinfo "160000,$(git -C clone rev-parse HEAD),third_party/ramulator"
    steer upstream "run [ ! -e ../third_party/ramulator/libramulator.so ]"
    move_tag library
    git -C clone pull -q
    touch clone/third_party/ramulator/source.cpp
    env -C clone/build32 ../configure "--tooldir=$kit"
    plain=("${refresh[@]:0:14}" clone v3.0)
    run -2 "${plain[@]}"
    says "third_party lacks"
    touch clone/third_party/ramulator/libramulator.so
    run -0 "${plain[@]}"
    grep -q 'in build32$' calls
}

@test "the workflow's own steps verify a local upstream, and open an issue when it breaks" {
    step() {
        awk -v name="$1" '/^      - /{inside = $0 ~ "name: " name "$"; body = 0} body {print substr($0, 11)}
            inside && /run: \|/{body = 1}' "$root/.github/workflows/refresh.yml" >step.sh
        [ -s step.sh ]
        bash -e step.sh
    }
    mkdir -p .vxstall/build temporary bin
    ln -s "$vxstall" .vxstall/build/vxstall
    printf '#!/bin/sh\necho "$*" >>gh.calls\n' >bin/gh
    chmod +x bin/gh
    export PATH=$PWD/bin:$PATH RUNNER_TEMP=$PWD/temporary UPSTREAM=$PWD/upstream REF=v3.0 HISTORY=history
    export PREPARE="../configure --tooldir=$kit" LAUNCHER=./ci/blackbox.sh RUN=link
    export OPTIONS="--drivers simx --cores 1 --on wide --update"
    VERSION=main run -1 step "Check the version"
    VERSION=$(git -C clone rev-parse HEAD) step "Check the version"
    run -3 step Refresh
    [ -s history/expected.csv ]
    rm -rf temporary/*
    steer upstream fail
    move_tag broken
    run -5 step Refresh
    step "Open an issue"
    grep -q '^issue create .*--body-file' gh.calls
    grep -q "upstream is broken" temporary/issue.md
}

@test "an unreachable remote or a missing ref is an error, never unchanged" {
    "${refresh[@]}"
    run -2 "$vxstall" refresh --place-only --out out clone v9
    says "no tag or branch 'v9'"
    mv upstream gone
    run -2 "${refresh[@]}"
    says "cannot ask the remote"
}

@test "history catches slow creep against the best, and marks another toolchain" {
    "${refresh[@]}"
    run -3 "$vxstall" history compare history
    for cycles in 6680 6700; do
        move_cycles $cycles
        run -3 "${refresh[@]}"
    done
    run -0 "$vxstall" history compare history --threshold 0.4
    says "within the threshold"
    run -1 "$vxstall" history compare history --threshold 0.4 --against best
    says "6700"
    says WORSE
    run -1 "$vxstall" history compare history --against "$table"
    run -0 "$vxstall" history compare history --against "$table" --revision "$(git -C clone rev-parse --short HEAD)"
    commit=$(git -C upstream rev-parse HEAD)
    for wanted in "markdown ](https://github.com/vortexgpgpu/vortex/commit/$commit)" \
        "trac || [changeset:$commit" "csv commit/$commit,2026-01-13,simx,c1,demo,5271" "html <svg"; do
        run -0 "$vxstall" history show history --format "${wanted%% *}"
        says "${wanted#* }"
    done
    sed -i s/1/2/ "$kit/compiler"
    move_cycles 6690
    run -3 "${refresh[@]}"
    run -3 "$vxstall" history compare history
    says "not comparable: another toolchain"
    "$vxstall" history show history --format html >page.html
    grep -Eq '<path d="M[0-9.,]+L[0-9.,]+L[0-9.,]+M[0-9.,]+" fill="none"' page.html
}

@test "history lists the worst change first" {
    run -1 "$vxstall" history compare "$root/expected/history" --against best --format csv
    grep ',WORSE$' <<<"$output" | awk -F , '{ print $(NF - 1) }' | tr -d - | grep . >losses
    [ "$(wc -l <losses)" -gt 10 ]
    sort -rgc losses
}

@test "history takes two writers, ignores a crash's leftovers, and marks a changed test" {
    "${refresh[@]}"
    results=(out/*/patched)
    for half in 0 1; do
        mkdir "half$half"
        jq ".tests |= [to_entries[] | select(.key % 2 == $half) | .value]" "${results[0]}/micro-simx.json" \
            >"half$half/micro-simx.json"
    done
    "$vxstall" history add both half0 &
    "$vxstall" history add both half1
    wait $!
    diff <(jq -S . both/*/*micro*) <(jq -S . history/*/*micro*)
    echo '{"cut' >"$(echo both/*)/simx.json.ABC123"
    jq '.revision = "abcdef0123" | .date += 1 | .tests[0].programs[0].digest = "0"' half0/micro-simx.json >half1/micro-simx.json
    "$vxstall" history add both half1
    run -0 "$vxstall" history compare both
    says "not comparable: the test changed"
    sed -i 's/"version": 2/"version": 3/' both/abcdef0123/*
    run -2 "$vxstall" history show both
    says "needs a newer vxstall"
}

@test "the recorded history opens, and shows where the blocks changed" {
    run -0 "$vxstall" history show "$root/expected/history"
    grep -Eq '^7a1f9aebc +simx +memory +8 +8 +0 +memory/default/load/l1/' <<<"$output"
    grep -Eq '^d76b7f24e +simx +memory +8 +0 ' <<<"$output"
    grep -q '^7a1f9aebc.* sgemm .*not comparable: the test changed' <<<"$output"
    run -0 "$vxstall" history compare "$root/expected/history"
    run -1 "$vxstall" history compare "$root/expected/history" --against best --threshold 2
}
