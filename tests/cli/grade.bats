#!/usr/bin/env bats
# shellcheck source=tests/cli/class.bash
source "$BATS_TEST_DIRNAME/class.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    new_course
}

@test "every wrong version loses marks, and its mistake alone is named" {
    mkdir wrong
    for edit in "$root"/tests/wrong/*.edit; do
        name=$(basename "$edit" .edit)
        "$root/tests/wrong/make.sh" "$name" solved
        [ ! -f "$kit/results/$name/micro-simx.json" ] || steer solved "replay $name"
        [ ! -f "$kit/results/$name/micro-rtlsim.json" ] || steer solved "replay $name" hw/rtl/core/VX_issue.sv
        git -C solved diff HEAD >"wrong/$name.diff"
        git -C solved checkout -q .
    done
    run -0 "${grade[@]}" -j 2 wrong/*
    says "0 with full marks"
    for edit in "$root"/tests/wrong/*.edit; do
        mistake=$(sed -n 's/^names //p' "$edit")
        wanted=()
        ! grep -q '^edit [sV]' "$edit" || wanted+=("a:$mistake")
        ! grep -q '^edit hw/' "$edit" || wanted+=("b:$mistake")
        row "$(basename "$edit" .edit)"
        says ",${wanted[*]},"
    done
    row highest-warp
    says "highest-warp,73,86,graded,source"
    grep -q "charges the highest-index blocked warp; the rule takes the lowest" out/feedback/highest-warp.txt
    grep -q "attribution/warps/.*the rule gives" out/feedback/highest-warp.txt
    run -1 grep -r "ScrbAttribution\|scrb_attribution" out/feedback
}

@test "one solution gets full marks in every shape, and is built once" {
    mkdir -p in flat/hw1/__MACOSX
    git -C solved diff HEAD >in/plain.diff
    sed 's/$/\r/' in/plain.diff | iconv -t UTF-16 >in/powershell.txt
    git -C solved diff --color=always HEAD >in/colour.patch
    diff -ruN -x .git "$PWD/course" "$PWD/solved" >in/elsewhere.diff || true
    "$apply" --export series course
    cp in/plain.diff series/squashed.diff
    zip -qr in/series.zip series
    git -C solved diff --name-only HEAD | xargs -I {} cp solved/{} flat/hw1
    sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' flat/hw1/*.cpp
    echo junk >flat/hw1/__MACOSX/._core.cpp
    (cd flat && zip -qr ../in/flat.zip hw1)
    tar czf in/nested.tar.gz -C in flat.zip
    cp -R solved in/whole
    mkdir in/whole/build
    echo "#define GENERATED" >in/whole/build/VX_types.h
    echo "exit 0" >in/whole/configure
    run -0 "${grade[@]}" in/*
    says "8 with full marks"
    says "Part A equals the reference"
    [ "$(find out/measured -name '[ab]-*.json' | wc -l)" = 4 ]
    grep -q "left out configure" out/feedback/whole.txt
}

@test "work on an older revision is rebased where that is clean, and otherwise not graded" {
    git -C solved diff HEAD >clean.diff
    cp -R solved files
    sed -i 's/> ready_set;/> ready_set(0);/' solved/sim/simx/core.cpp
    git -C solved diff HEAD >clash.diff
    sed -i 's/> ready_set;/> ready_set{};/' course/sim/simx/core.cpp
    commit_all course
    run -1 "${grade[@]}" clean.diff files clash.diff
    says "2 with full marks"
    grep -q "rebased sim/simx/core.cpp" out/feedback/files.txt
    row clash
    says "clash,,86,not graded: different revision"
}

@test "work that does not build, hangs or floods harms no other" {
    for fault in no-build no-runtime hang flood; do steered "$fault" "$fault"; done
    steered right nothing
    run -0 "${grade[@]}" --part a --timeout 5 -j 2 ./*.diff
    for wanted in "no-build,4,50,.*a:does-not-build" "no-runtime,4,50,.*a:does-not-build" \
        "hang,4,50,.*a:hangs" "flood,4,50,.*a:floods" "right,50,50,"; do
        grep -q "^$wanted" out/grades.csv
    done
    grep -q "core.cpp:1:1: error: <b>oops</b>" out/feedback/no-build.txt
}

@test "figures that are right for all but the random tests fail, and their seed is secret" {
    mkdir "$kit/results/remembered"
    jq '(.tests[] | select(.name | test("random")) | .programs[-1].long[0][4]) += 7' \
        "$kit/results/right/micro-simx.json" >"$kit/results/remembered/micro-simx.json"
    steered remembered "replay remembered"
    run -0 "${grade[@]}" --part a remembered.diff
    row remembered
    says "a:differs"
    run -0 "$vxstall" grade --reference reference --out other --checkout course --part a \
        --prepare true --launcher true --sandbox none reference
    jq -e '.seed > 1' other/measured/setup.json
}

@test "a reference that does not build is nobody's zero" {
    steered right nothing
    run -1 "${grade[@]}" --launcher false right.diff
    row right
    says "right,,86,not graded: the unpatched tree does not build"
    jq -e 'has("score") | not' out/results.json
    run -0 "${grade[@]}" right.diff
    jq -se '[.[].tests[].name | split("/")[0]] | unique == ["attribution"]' out/measured/[ab]-*.json
    jq -e '.score == 86 and .output_format == "text" and (.tests | length) == 18' out/results.json
}

@test "the sandbox hides the series, the reference, the grades and other work" {
    [ "$sandbox" = bwrap ] || skip "bubblewrap cannot start here"
    steered other nothing
    steered nosy "run cat $root/series || cat $PWD/reference/simx_demo_c1.log || cat $PWD/other.diff || cat $PWD/out/rubric.ini || touch /vxstall/cache/x || touch /vxstall/source/x || [ \$(grep -c : /proc/net/dev) != 1 ] || [ \$(ulimit -u) != 256 ] || [ -n \"\$SECRET\" ]"
    steered control "run cat $kit/prepare.sh"
    SECRET=1 run -0 "${grade[@]}" --part a --expose "$PWD" --expose "$root" ./*.diff
    row nosy
    says "nosy,50,50"
    row control
    says "a:crashes"
}

@test "the builds share the cores that the grader was given" {
    steered threads "run [ \$MAKEFLAGS != -j3 ]"
    OMP_NUM_THREADS=6 run -0 "${grade[@]}" --part a -j 2 threads.diff
    says "1 with full marks"
}

@test "without a sandbox it refuses, unless told" {
    mkdir bin
    printf '#!/bin/sh\necho no namespaces >&2\nexit 1\n' >bin/bwrap
    chmod +x bin/bwrap
    steered right nothing
    PATH=$PWD/bin:$PATH run -2 "${grade[@]}" --sandbox bwrap right.diff
    says "no sandbox can start"
}

@test "after kill -9 the same command resumes, and a rubric edit builds nothing" {
    steered first nothing
    steered second "run [ -e $kit/go ] || sleep 1000; false"
    "${grade[@]}" --part a first.diff second.diff 3>&- &
    wait_for grep -q '^first,50' out/grades.csv
    built=$(stat -c '%n %y' out/measured/a-*.json)
    kill -KILL $!
    touch "$kit/go"
    wait_for flock -n out true
    run -0 "${grade[@]}" --part a first.diff second.diff
    says "[1/1] built"
    [ "$(stat -c '%n %y' out/measured/a-*.json | grep -cFx "$built")" = 3 ]
    sed -i 's/^addresses = 4/addresses = 14/' out/rubric.ini
    run -0 "${grade[@]}" --part a first.diff second.diff
    never_says built
    row second
    says "second,60,60"
    steered second no-build
    run -0 "${grade[@]}" --part a first.diff second.diff
    row second
    says "second,14,60"
}

@test "a build that is ended just before the grader is not the student's failure" {
    steered cut "run [ ! -e $kit/go ] && touch $kit/ended"
    "${grade[@]}" --sandbox none --part a cut.diff >said 2>&1 3>&- &
    grader=$!
    wait_for test -e "$kit/ended"
    sleep 0.2
    kill "$grader"
    wait "$grader" || true
    touch "$kit/go"
    run -0 "${grade[@]}" --sandbox none --part a cut.diff
    says "1 with full marks"
}

@test "a student's own check needs no solution, and dist-student holds none" {
    make -s -C "$root" dist-student DIST="$PWD"
    tar xf vxstall-student-*.tar.gz
    run -1 grep -rlE 'note_blocked|scrb_attribution\.|opds_busy|scoreboard stalls=[0-9]|609,?207' vxstall-student-*/
    mkdir vxstall-student-1.0.0/build
    cp "$vxstall" vxstall-student-1.0.0/build/vxstall
    check=(vxstall-student-*/build/vxstall grade --self-check HEAD --out own --part a
        --prepare "$kit/prepare.sh" --launcher "$kit/launcher.sh" solved)
    run -0 "${check[@]}"
    says "solved: 50 of 50"
    steer solved "replay last-operand"
    run -1 "${check[@]}"
    says "charges a later busy operand"
}

@test "run_autograder grades as an unprivileged user and writes results.json" {
    [ "$(id -u)" = 0 ] || skip "needs root, as in Gradescope's container"
    home=$(mktemp -d)
    chmod 755 "$home"
    mkdir -m 700 "$home"/{source,submission,results}
    cp -R kit "$home/kit"
    make -s -C "$root" install PREFIX="$home/usr"
    steered "$home/submission/work" "run [ \$(id -u) = 0 ] || cat $home/usr/share/vxstall/series"
    # As Vortex's own libraries are, this is built in the source, where students cannot write.
    cat >>"$home/kit/prepare.sh" <<'EOF'
[ -r "$VXSTALL_SOURCE/library" ] || touch "$VXSTALL_SOURCE/library"
EOF
    printf '%s\n' "CHECKOUT=$PWD/course REFERENCE=$PWD/reference OPTIONS=(--part a --seed 1)" \
        "PREPARE=$home/kit/prepare.sh LAUNCHER=$home/kit/launcher.sh" >"$home/source/settings.sh"
    chmod 700 course reference
    export AUTOGRADER=$home VXSTALL=$home/usr/bin/vxstall
    run -2 "$root/grading/run_autograder" --warm
    says "could read $home/usr/share/vxstall"
    chmod 700 "$home/usr/share/vxstall"
    "$root/grading/run_autograder" --warm
    "$root/grading/run_autograder"
    jq -e '.score == 50' "$home/results/results.json"
    rm -r "$home"
}
