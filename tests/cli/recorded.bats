#!/usr/bin/env bats
# What real Vortex printed for right solutions must earn every mark, however it is graded.
# shellcheck source=tests/cli/class.bash
source "$BATS_TEST_DIRNAME/class.bash"

# These measure many times over what grade-intake.bats and setup.bats measure under the sanitisers.
vxstall=$root/build/vxstall

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    new_course
    tar xf "$root/tests/recorded/runs.tar.xz"
}

# replay FOLDER: sets $commands to the options that replay it.
replay() {
    commands=(--prepare "$kit/prepare.sh" --launcher "$root/tests/recorded/launcher.sh replay $PWD/$1")
    grade=("$vxstall" grade --checkout course --seed 1 --sandbox none -j 2 "${commands[@]}")
}

# checks CHECKOUT [OPTION...]
checks() {
    run -0 "$vxstall" check --out own "${commands[@]}" "$@"
    says "$1: 86 of 86"
    never_says "not tested"
}

@test "our series and a solution in the handout's style get full marks from check, the autograder and grade" {
    replay handout
    "$root/build/mutate" "$root/tests/mutation" course mutants
    git clone -q course inline
    patch -s -d inline -p1 <mutants/b-000.diff
    for solution in solved inline; do
        checks $solution
        run -0 "${grade[@]}" --out auto --gradescope results.json $solution
        jq -e '.score == 86' results.json
    done
    run -0 "${grade[@]}" --out out solved inline
    [ "$(tail -n +2 out/grades.csv | cut -d , -f 1-4,7 | xargs)" = "solved,86,86,graded, inline,86,86,graded," ]
    never_says "not tested"
}

@test "a variant's reference gets full marks from all three" {
    replay variant
    "$vxstall" variant --seed 2 --out spring
    git clone -q course right
    "$apply" --variant spring right
    checks right --variant spring/student
    run -0 "${grade[@]}" --variant spring --part a --out auto --gradescope results.json right
    jq -e '.score == 50' results.json
    run -0 "${grade[@]}" --variant spring --part a --out out right
    says "1 with full marks"
    never_says "not tested"
}

@test "a test that the reference fails is named wherever it is left out" {
    replay handout
    "${grade[@]}" --out first --part a solved
    name=attribution/warps/first=alu,second=lsu
    digest=$(jq -r --arg name $name '.tests[] | select(.name == $name) | .programs[-1].digest' first/measured/a-wide-*.json | head -n 1)
    # The long run of its last step gains 4 cycles for the LSU.
    for log in handout/series/*.log; do
        awk -F , -v OFS=, -v start="MICRO $digest 4 " 'index($0, start) == 1 { $5 += 4 } 1' "$log" >edited
        mv edited "$log"
    done
    run -0 "${grade[@]}" --out out --part a solved
    says "Part A was not tested on $name"
    grep -qF "not tested on $name" out/feedback/solved.txt
    run -1 "$vxstall" check --out own --part a "${commands[@]}" solved
    says $name
}
