#!/usr/bin/env bats
# What the grader stores, and when it measures again.
# shellcheck source=tests/cli/class.bash
source "$BATS_TEST_DIRNAME/class.bash"

# These measure many times over what grade-intake.bats and setup.bats measure under the sanitisers.
vxstall=$root/build/vxstall

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    new_course
    grade+=(--part a)
}

@test "after kill -9 the same command resumes, and a rubric edit builds nothing" {
    steered first "flaw highest-warp"
    steered second "run [ -e $kit/go ] || sleep 1000; false"
    "${grade[@]}" first.diff second.diff 3>&- &
    wait_for grep -q '^first,42' out/grades.csv
    built=$(stat -c '%n %y' out/measured/a-*.json)
    kill -KILL $!
    touch "$kit/go"
    wait_for flock -n out true
    run -0 "${grade[@]}" first.diff second.diff
    says "[3/3]"
    [ "$(stat -c '%n %y' out/measured/a-*.json | grep -cFx "$built")" = 7 ]
    sed -i 's/^addresses = 4/addresses = 14/' out/rubric.ini
    run -0 "${grade[@]}" first.diff second.diff
    never_says "] building"
    row second
    says "second,60,60"
    steered second no-build
    run -0 "${grade[@]}" first.diff second.diff
    row second
    says "second,14,60"
}

@test "a failure that does not recur is not the student's" {
    steered once "run mkdir $kit/failed"
    run -0 instead --sandbox none "${grade[@]}" once.diff
    says "1 with full marks"
    [ -d "$kit/failed" ]
}

@test "a failure that the reference shares is the machine's, and is not stored" {
    steered unlucky "run mkdir $kit/failed && touch $kit/broken"
    run -1 instead --sandbox none "${grade[@]}" unlucky.diff
    says "so did the reference beside it"
    row unlucky
    says "unlucky,,50,not graded: a fault of the grading machine"
    rm "$kit/broken"
    run -0 instead --sandbox none "${grade[@]}" unlucky.diff
    says "1 with full marks"
}

@test "--regrade measures one student again, and no other" {
    steered hit "run [ ! -e $kit/go ]"
    steered other "run [ ! -e $kit/go ] # another change"
    run -0 "${grade[@]}" hit.diff other.diff
    touch "$kit/go"
    run -0 "${grade[@]}" --regrade hit hit.diff other.diff
    grep -q '^hit,50,50' out/grades.csv
    grep -q '^other,4,50' out/grades.csv
    run -2 "${grade[@]}" --regrade nobody hit.diff
    says "none of the submissions"
}

@test "the base stays as it was, whatever happens to the checkout" {
    steered first nothing
    steered second "nothing again"
    "${grade[@]}" first.diff
    "$apply" course
    steer course fail
    commit_all course
    run -0 "${grade[@]}" first.diff second.diff
    says "2 with full marks"
    says "This class stays on"
    never_says "of the unpatched tree"
}

@test "another script, toolchain or seed, or a lost work folder, measures again" {
    steered right "nothing"
    "${grade[@]}" right.diff
    for change in "echo '# edited' >>$kit/launcher.sh" "echo '# edited' >>$kit/prepare.sh" \
        "sed -i s/1/2/ $kit/compiler" "rm -r out/work" "change grade --seed 2"; do
        eval "$change"
        run -0 "${grade[@]}" right.diff
        says "of the unpatched tree"
        says "1 with full marks"
    done
    run -0 "${grade[@]}" right.diff
    never_says "] building"
}

@test "an output folder of the first release opens whole, and its measurements are made again" {
    cp -R "$root/tests/released/graded" out
    run -0 "$vxstall" grade --out out
    cmp out/grades.csv "$root/tests/released/graded/grades.csv"
    cmp out/history/right.1.txt "$root/tests/released/graded/feedback/right.txt"
    grep -q "From the instructor: See question 1 again." out/feedback/right.txt
    steered right nothing
    unset 'grade[8]' 'grade[9]'
    run -0 "${grade[@]}" --marks "$root/tests/released/marks.csv" right.diff
    says "of the unpatched tree"
    [ "$(tail -n +2 out/grades.csv | cut -d , -f 1-4)" = right,61.5,62,graded ]
    [ "$(jq .seed out/measured/setup.json)" = "$(jq .seed "$root/tests/released/graded/measured/setup.json")" ]
    run -0 "${grade[@]}" right.diff
    never_says "] building"
}

@test "a folder of source of the second release opens whole, and keeps its marks when it is measured again" {
    cp -R "$root/tests/released/source" out
    run -0 "$vxstall" grade --out out
    cmp out/grades.csv "$root/tests/released/source/grades.csv"
    steered right nothing
    unset 'grade[8]' 'grade[9]'
    run -0 "${grade[@]}" right.diff
    says "of the unpatched tree"
    [ "$(tail -n +2 out/grades.csv | cut -d , -f 1-4)" = "$(tail -n +2 "$root/tests/released/source/grades.csv" | cut -d , -f 1-4)" ]
    [ "$(jq .seed out/measured/setup.json)" = 77 ]
}
