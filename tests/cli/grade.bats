#!/usr/bin/env bats
# shellcheck source=tests/cli/class.bash
source "$BATS_TEST_DIRNAME/class.bash"

# These measure many times over what grade-intake.bats and setup.bats measure under the sanitisers.
vxstall=$root/build/vxstall

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    new_course
}

@test "a mistake costs its own item, and the feedback lists the tests behind each mark" {
    steer solved "flaw late-cycle" hw/rtl/core/VX_issue.sv
    steered wrong "flaw highest-warp"
    run -0 "${VXSTALL:-$vxstall}" "${grade[@]:1}" -j 2 wrong.diff
    row wrong
    says "wrong,75.43,86,graded,source,,a:highest-warp b:late-cycle,"
    run -0 cat out/feedback/wrong.txt
    says "higher blocked warp"
    says "attribution/warps/first=alu,second=fpu: charged alu="
    says "0 of 6"
    says "attribution/warps/ only-warp4=fpu only-warp4=lsu only-warp4=sfu"
    never_says ScrbAttribution
    [ "$(grep -c '^\[[ab]\.' out/feedback/wrong.txt)" = 18 ]
}

# Makes an assignment in own/ that is the handout's, but whose criteria name the apps too.
with_apps() {
    cp -R "$root/grading" own
    cp -R "$root/series" "$root/patches" own
    sed -i 's|^tests = .* build/\*|& app/*|' own/criteria.ini
    grade+=(--variant own --part a)
}

@test "other figures on the handout's apps lose marks where a criterion names the apps" {
    with_apps
    steered app "edit s/alu=19%, fpu=81%/alu=94%, fpu=6%/"
    steered line "edit s/loads=/loads=1/"
    run -0 "${grade[@]}" -j 2 ./*.diff
    says "0 with full marks"
    grep -q '^line,48,50,graded,source,,a:other-figures,' out/grades.csv
    grep -q "app/sgemm: printed 609207 (alu=94%, fpu=6%.*expected 609207 (alu=19%, fpu=81%" out/feedback/app.txt
}

@test "a fault in only one configuration never keeps full marks" {
    steered narrow "flaw width-32"
    steered no-f "run [[ \$CONFIGS == *F_DISABLE* ]]" hw/rtl/core/VX_issue.sv
    echo "#include <cassert>" >>solved/sim/simx/core.cpp
    steered debug "run [ \$DEBUG = 0 -a \$XLEN = 64 ]"
    steered no-perf "run [ -z \$STANDIN_PERF ]" hw/rtl/core/VX_issue.sv
    steered counter "flaw other-counter" hw/rtl/core/VX_issue.sv
    run -0 "${grade[@]}" -j 2 ./*.diff
    says "0 with full marks"
    grep -q "build/large-debug: the launcher exited" out/feedback/debug.txt
    grep -q "build/no-perf: the launcher exited" out/feedback/no-perf.txt
    grep -q '^counter,84,86,graded,source,,b:other-figures,' out/grades.csv
    grep -q "bit 32" out/feedback/narrow.txt
    grep -q "build/no-f: the launcher exited" out/feedback/no-f.txt
}

@test "a wrong address loses marks, and neither it nor a repeated line equals the right solution" {
    steered right nothing
    for edit in 'low s/0xB18/0xB17/' 'high s/0xB98/0xB97/'; do
        sed -i "${edit#* }" solved/VX_types.toml
        steered "${edit% *}" nothing
    done
    grep -m 1 '^#include' course/sim/simx/core.cpp >>solved/sim/simx/core.cpp
    steered repeated nothing
    run -0 "${grade[@]}" --part a right.diff low.diff high.diff repeated.diff
    grep -q '^low,47,50,graded,source,,a:wrong-address,' out/grades.csv
    grep -q '^high,49,50,graded,source,,a:wrong-address,' out/grades.csv
    run -1 grep -E '^(low|high|repeated),.*equals' out/grades.csv
    grep -q "it is at 0xB97; expected 0xB98" out/feedback/high.txt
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
    [ "$(find out/measured -name '[ab]-*.json' | wc -l)" = 16 ]
    grep -q "left out configure" out/feedback/whole.txt
}

@test "two versions of one file are never settled silently" {
    steered first nothing
    sed -i 's/ScrbAttribution scrb_attribution;/ScrbAttribution scrb_attribution{};/' solved/sim/simx/core.cpp
    mkdir -p files/tries diffs backup/orig download
    git -C solved diff HEAD >diffs/second.diff
    cp first.diff diffs
    git -C solved diff --name-only HEAD | xargs -I {} cp solved/{} files
    cp files/*.* backup
    cp course/sim/simx/core.cpp backup/orig
    git -C solved checkout -q .
    cp solved/sim/simx/core.cpp files/tries
    for file in files/*.*; do cp "$file" "download/again_7_1_${file#*/}"; done
    cp files/tries/core.cpp download/again_7_2_core-1.cpp
    run -1 "${grade[@]}" --part a files diffs backup download
    grep -q '^files,,50,not graded: it holds two versions of one file,.*core.cpp and .*core.cpp are different versions' out/grades.csv
    grep -q '^diffs,,50,not graded: it holds two versions of one file,.*first.diff and second.diff' out/grades.csv
    grep -q '^backup,50,50' out/grades.csv
    grep -q '^again_7,50,50,.*uploaded twice' out/grades.csv
}

@test "logs beside source are compared with what that source prints" {
    mkdir honest copied
    steered honest/work nothing
    steer solved "flaw highest-warp"
    steered copied/work "edit s/alu=33%, fpu=0%, lsu=67%/alu=30%, fpu=0%, lsu=70%/"
    cp "$logs"/simx*.log honest
    cp "$logs"/simx*.log copied
    run -0 "${grade[@]}" --part a honest copied
    row copied
    says "simx_demo_c1.log has 5271 (alu=33%, fpu=0%, lsu=67%, sfu=0%), and its source prints 5271 (alu=30%"
    row honest
    never_says ".log"
}

@test "near copies are ranked, and what the handout dictates is no sign of one" {
    steered original nothing
    sed -i 's/decided_/chosen/g; s/owner\b/writer/g; s/) {$/)\n{/; s/^  */\t/' solved/sim/simx/scrb_attribution.h
    steered renamed "nothing // <script>alert(1)</script>"
    "$root/build/mutate" "$root/tests/mutation" course mutants
    run -0 "${grade[@]}" --part a original.diff renamed.diff mutants/a-000.diff
    says "3 with full marks"
    grep -qE '^ *(9.|100)%  +original +renamed$' out/summary.txt
    row a-000
    says "graded,source,,,,"
    grep -q '^+// STANDIN: nothing // &lt;script&gt;' out/class.html
    run -1 grep -E '<script|src=|href="[^#]' out/class.html
}

@test "a dry run says what was found and how long it will take, and builds nothing" {
    steered right nothing
    run -0 "${grade[@]}" --dry-run right.diff
    says "Found 1 submission: 1 of source"
    says "at most 8 builds"
    [ ! -e out/grades.csv ]
    [ "$(ls out/measured)" = setup.json ]
}

@test "at its own deadline the autograder ends with what has been earned, and it tells of a fault" {
    steered slow "run sleep 1000" hw/rtl/core/VX_issue.sv
    "${grade[@]}" --gradescope results.json slow.diff 3>&- &
    wait_for jq -e '.score == 50' results.json
    kill $!
    wait $! || true
    rm results.json
    run -1 "${grade[@]}" --gradescope results.json --deadline 4 slow.diff
    says "the deadline has passed"
    jq -e '.score == 50 and .tests[0].name == "This score is not final" and (.tests[0].output | test("ran out of time"))' results.json
    # Only the criterion about whole programs waits for the later builds.
    # shellcheck disable=SC2016 # for the launcher
    steered later 'run [[ $CONFIGS != *TCU* ]] && sleep 1000'
    "${grade[@]}" --gradescope results.json later.diff 3>&- &
    wait_for jq -e '.score == 48 and .tests[0].name == "This score is not final"' results.json
    kill $!
    wait $! || true
    run -2 "${grade[@]}" --gradescope results.json --rubric missing slow.diff
    jq -e '.score == 0 and (.output | test("could not run: missing"))' results.json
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
    steered noisy noise
    run -1 "${grade[@]}" --part a --timeout 5 -j 2 ./*.diff
    for wanted in "no-build,4,50,.*a:does-not-build" "no-runtime,4,50,.*a:does-not-build" \
        "hang,4,50,.*a:hangs" "flood,,50,not graded: held because it prints too much" "noisy,50,50," "right,50,50,"; do
        grep -q "^$wanted" out/grades.csv
    done
    grep -q "core.cpp:1:1: error: <b>oops</b>" out/feedback/no-build.txt
}

@test "a student's build starts with the files that prepare only copied, and with none that it made" {
    cat >"$kit/copying.sh" <<'END'
#!/bin/sh -e
[ ! -e config.mk ]
[ ! -e configure ]
[ ! -L VX_config.toml ]
if grep -q SCRB_FPU "$VXSTALL_SOURCE/VX_types.toml"; then
    [ -e VX_types.toml ]
fi
cp -pu "$VXSTALL_SOURCE/VX_types.toml" .
cmp "$VXSTALL_SOURCE/VX_types.toml" VX_types.toml
echo made >configure
ln -s "$VXSTALL_SOURCE/VX_config.toml" .
exec "${0%/*}/prepare.sh"
END
    chmod +x "$kit/copying.sh"
    steered right nothing
    run -0 instead --prepare "$kit/copying.sh" "${grade[@]}" --part a right.diff
    row right
    says "right,50,50,graded"
}

@test "the seed of the random tests is secret" {
    run -0 "$vxstall" grade --accept logs --reference reference --out other --checkout course --part a \
        --prepare true --launcher true --sandbox none reference
    jq -e '.seed > 1' other/measured/setup.json
}

@test "apps that the reference cannot run are left out, and the instructor is told" {
    steer course "edit /PASSED/d"
    commit_all course
    git -C solved diff HEAD >right.diff
    with_apps
    run -0 "${grade[@]}" right.diff
    says "Part A was not tested on sgemm"
}

@test "a reference that does not build is nobody's zero" {
    steered right nothing
    run -1 instead --launcher false "${grade[@]}" right.diff
    row right
    says "right,,86,not graded: the unpatched tree does not build"
    jq -e '.score == 0 and (.tests[0].output | test("does not build"))' out/results.json
    run -0 "${grade[@]}" right.diff
    jq -se '[.[].tests[].name | split("/")[0]] | unique == ["attribution", "control", "oracle"]' out/measured/[ab]-*.json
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
    PATH=$PWD/bin:$PATH run -2 instead --sandbox bwrap "${grade[@]}" right.diff
    says "no sandbox can start"
}

@test "a student's own check needs no solution, and dist-student holds none" {
    make -s -C "$root" dist-student DIST="$PWD"
    tar xf vxstall-student-*.tar.gz
    run -1 grep -rlE 'note_blocked|scrb_attribution\.charge|opds_busy|scoreboard stalls=[0-9]|609,?207' vxstall-student-*/
    for folder in vxstall-student-*/; do install -D "$vxstall" "$folder/build/vxstall"; done
    check=(vxstall-student-*/build/vxstall check --from HEAD --out own --part a
        --prepare "$kit/prepare.sh" --launcher "$kit/launcher.sh" solved)
    run -0 "${check[@]}"
    says "solved: 50 of 50"
    steer solved "flaw last-operand"
    run -1 "${check[@]}"
    says "charges a later busy operand"
    commit_all solved
    run -1 "${check[@]}"
    says "--from"
    run -1 instead --from HEAD~ "${check[@]}"
    says "charges a later busy operand"
}

@test "run_autograder grades as an unprivileged user and writes results.json" {
    [ "$(id -u)" = 0 ] || skip "needs root, as in Gradescope's container"
    home=$(mktemp -d)
    chmod 755 "$home"
    mkdir -m 700 "$home"/{source,submission,results}
    cp -R kit "$home/kit"
    make -s -C "$root" install PREFIX="$home/usr"
    chmod 777 "$home/results"
    # It only makes a socket, and connects it to nothing.
    echo 'int socket(int, int, int); int main(void) { return socket(2, 1, 0) < 0; }' | cc -x c - -o "$home/socket"
    steered "$home/submission/work" "run $home/socket || touch $home/results/mine || cat $home/usr/share/vxstall/series"
    "$home/socket"
    # As Vortex's own libraries are, this is built in the source, where students cannot write.
    cat >>"$home/kit/prepare.sh" <<'EOF'
[ -r "$VXSTALL_SOURCE/library" ] || touch "$VXSTALL_SOURCE/library"
EOF
    mkdir -m 700 "$home/root" "$home/root/tools"
    touch "$home/root/tools/compiler"
    echo "cat $home/root/tools/compiler" >>"$home/kit/prepare.sh"
    printf '%s\n' "CHECKOUT=$PWD/course REFERENCE=$PWD/reference OPTIONS=(--part a --seed 1)" \
        "PREPARE=$home/kit/prepare.sh LAUNCHER=$home/kit/launcher.sh" >"$home/source/settings.sh"
    chmod 700 course reference
    export HOME=$home/root AUTOGRADER=$home VXSTALL=$home/usr/bin/vxstall
    run -2 "$root/grading/run_autograder" --warm
    says "could read $home/usr/share/vxstall"
    chmod 700 "$home/usr/share/vxstall"
    echo CPUS=0.001 >>"$home/source/settings.sh"
    run -2 "$root/grading/run_autograder" --warm
    says "ask for more CPUs"
    echo CPUS=2 >>"$home/source/settings.sh"
    "$root/grading/run_autograder" --warm
    sed -i 's/"cpu_seconds": *[0-9]*/"cpu_seconds":400/' "$home"/graded/measured/a-*.json
    run -2 "$root/grading/run_autograder" --warm
    says "14 minutes"
    sed -i 's/"peak_mb": *[0-9]*/"peak_mb":2600/' "$home"/graded/measured/a-*.json
    run -2 "$root/grading/run_autograder" --warm
    says "3250 MB"
    "$root/grading/run_autograder"
    jq -e '.score == 50' "$home/results/results.json"
    rm -r "$home"
}
