#!/usr/bin/env bats
# What students really send. The solution has a mistake at the very end of core.cpp, so a score from
# only a part of the work would show as too high.
# shellcheck source=tests/cli/class.bash
source "$BATS_TEST_DIRNAME/class.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    new_course
    grade+=(--part a)
    steer solved "flaw highest-warp"
    git -C solved add -A
    git -C solved diff HEAD >plain.diff
    mkdir in flat
    git -C solved diff --name-only HEAD | xargs -I {} cp solved/{} flat
}

# renamed NAME FILE: the changed files, with core.cpp saved as FILE.
renamed() {
    cp -R flat "in/$1"
    mv "in/$1/core.cpp" "in/$1/$2"
}

all_get() {
    [ "$(tail -n +2 out/grades.csv | cut -d , -f 2 | sort -u)" = "$1" ] || { cut -c 1-300 out/grades.csv && false; }
}

# held NAME WORDS: it has no score, and its feedback says that.
held() {
    grep -q "^$1,,[0-9]*,not graded" out/grades.csv
    run -0 cat "out/feedback/$1.txt"
    says "$2"
}

@test "every form of one solution gets that solution's score" {
    mkdir in/{quoting,bundled,twice,fenced}
    sed 's/^@@ /\nAnd then:\n\n&/' plain.diff >in/remarks.diff
    diff -ruN -x .git solved course >in/reversed.diff || true
    xz <plain.diff >in/xz.pdf
    renamed other core_final.cpp
    renamed capitals Core.cpp
    renamed text core.cpp.txt
    renamed nameless "Untitled 3"
    cp plain.diff in/quoting
    { echo '```diff' && git -C solved diff HEAD sim/simx/core.cpp | tail -n +5 && printf '```\n+ fast\n- slow\n'; } >in/quoting/README.md
    { echo '```' && cat plain.diff && echo '```'; } >in/fenced/report.md
    echo '// draft' >>solved/sim/simx/core.cpp
    commit_all solved
    cp flat/core.cpp solved/sim/simx
    commit_all solved
    git -C solved log -p >in/newest.txt
    git -C solved log -p -2 --reverse >in/oldest.txt
    git -C solved bundle create -q ../in/bundled/work HEAD~2..HEAD
    git -C solved bundle create -q ../in/everything.bundle --all
    tar czf "in/twice/hw1.tar (1).gz" flat
    grep 'scoreboard stalls' "$logs/simx_demo_c1.log" | tee in/twice/notes.txt >in/bundled/notes.txt
    printf '\x89PNG\r\n' >in/twice/plot.png
    run -0 "${grade[@]}" in/*
    all_get 42
    grep -q "core_final.cpp is taken for sim/simx/core.cpp" out/feedback/other.txt
    grep -q "is reversed" out/feedback/reversed.txt
    grep -qE "set aside +plot.png: a picture" out/feedback/twice.txt
    grep -qE "used +remarks.diff:[0-9]+-[0-9]+: for sim/simx/core.cpp" out/class.html
}

@test "what could be work and is not understood holds the score, and is named" {
    diff -ru -x .git course solved >in/named.diff || true
    diff -rcN -x .git course solved >in/context.diff || true
    sed '/^diff --git a.sw/,$d' plain.diff >in/ends.diff
    sed 's/^/> /' plain.diff >in/mailed.txt
    sed '0,/^ struct CoreCounters/s// struct Counters/' plain.diff >in/misfit.diff
    for name in binary excerpt header makefile; do cp -R flat in/$name; done
    printf 'Rar?\1\2\3' >in/binary/rest.xyz
    grep scrb flat/core.cpp >in/excerpt/core.cpp
    rm in/header/scrb_report.h
    printf '%s\n' '--- a/sim/simx/Makefile' '+++ b/sim/simx/Makefile' '@@ -1 +1,2 @@' ' all:' '+SRCS += mine.cpp' >in/makefile/build.diff
    run -1 "${grade[@]}" in/*
    all_get ""
    never_says "different revision"
    never_says "no change and no log"
    held named "scrb_report.h, VX_scoreboard_perf.sv: the change uses it, but it was not handed in"
    held context "a context diff"
    held ends "perf.cpp: no diff changes it"
    held mailed "a hunk is indented"
    held misfit "it fits no known version of sw/runtime/common/perf.cpp"
    held binary "rest.xyz: it is no text"
    held excerpt "core.cpp, scrb_attribution.h: it is no diff and none of the course's files as a whole"
    held header "scrb_report.h: the change uses it"
    held makefile "sim/simx/Makefile, which the build may depend on"
    run -0 "${grade[@]}" --as-is binary in/binary
    run -0 "${grade[@]}" in/binary
    row binary
    says "binary,42,50"
}

@test "an unchanged file that every solution changes holds the score, if its change may be in what is set aside" {
    for name in document notebook folder bare whole; do cp -R flat in/$name; done
    rm in/{document,notebook,folder,bare}/csr_unit.cpp
    printf '%%PDF-1.4\n' | tee in/document/report.pdf >in/whole/report.pdf
    jq -R '{cells: [{source: [.]}]}' flat/csr_unit.cpp >in/notebook/work.ipynb
    mkdir in/{folder,bare}/miscs
    cp flat/csr_unit.cpp in/folder/miscs
    cp course/sim/simx/csr_unit.cpp in/bare/miscs
    tar czf in/packed.tgz -C in folder
    run -1 "${grade[@]}" in/*
    held document "report.pdf: it may have code"
    held notebook "work.ipynb: it may have code"
    held folder "miscs/csr_unit.cpp: it may have code"
    held packed "miscs/csr_unit.cpp: it may have code"
    grep -q '^whole,42,' out/grades.csv
    grep -q '^bare,[0-9]' out/grades.csv
}

@test "a cover letter, or a brace in a comment, holds nothing" {
    commit_all solved
    git -C solved format-patch -q --cover-letter -o "$PWD/in/mailed" HEAD~1
    cp -R flat in/braces
    printf '%s\n' '// for each warp {' '/* { */ static const char opening[] = "{";' >>in/braces/scrb_attribution.h
    echo '// if (blocked) {' >>in/braces/core.cpp
    run -0 "${grade[@]}" in/*
    all_get 42
}

@test "logs earn nothing in a course of source, unless the instructor asks for that" {
    hand_in copied
    run -1 "${grade[@]}" copied
    held copied "only logs"
    run -0 "${grade[@]}" --accept logs copied
    row copied
    says "copied,46,46"
    run -1 "${grade[@]}" --accept source
    says "--accept changed"
    held copied "only logs"
}

@test "a later upload mends single files, and a mixture of two tries is held" {
    mkdir download
    for user in 1 2; do
        cp plain.diff "download/s_${user}_900${user}_first.diff"
    done
    sed /STANDIN/d flat/core.cpp >download/s_1_9011_core.cpp
    "$root/build/mutate" "$root/tests/mutation" course mutants
    cp mutants/a-000.diff download/s_2_9012_second.diff
    run -1 "${grade[@]}" download
    row s_1
    says "s_1,50,50"
    held s_2 "a later upload replaces this one except for"
}

@test "a fault of the machine leaves a stored score, and is not the student's to read" {
    run -0 "${grade[@]}" plain.diff
    before=$(cat out/feedback/plain.txt)
    run -1 instead --launcher false "${grade[@]}" plain.diff
    says "has changed nothing of it"
    mkdir bin
    printf '#!/bin/sh\necho No space left on device >&2\nexit 2\n' >bin/diff
    chmod +x bin/diff
    PATH=$PWD/bin:$PATH TMPDIR=/absent run -1 "${grade[@]}" plain.diff flat
    says "No space left"
    [ "$(cat out/feedback/plain.txt)" = "$before" ]
    grep -q '^plain,42,50' out/grades.csv
    held flat "a fault of the grading machine"
    never_says "No space"
}
