#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    grade=("$vxstall" grade --reference "$logs" --out out)
}

new_download() {
    hand_in right
    mkdir download
    (cd right && zip -q "../download/studenta_101_9001_my logs.zip" ./*)
    for log in right/simx*; do cp "$log" "download/studentb_LATE_102_9002_${log#*/}"; done
    tar czf "download/=cmd_103_9003_logs.tar.gz" right
    (cd download && zip -q ../submissions.zip ./*)
}

score() {
    awk -F , -v id="$1" '$1 == id { printf "%d", 100 * $2 }' out/grades.csv
}

@test "logs are graded at once, and each mistake is named" {
    hand_in right
    hand_in swapped '/scoreboard/s/fpu=([0-9]+)%, lsu=([0-9]+)%/fpu=\2%, lsu=\1%/'
    hand_in never 's/\(alu=.*/(alu=100%, fpu=0%, lsu=0%, sfu=0%)/'
    hand_in totals 's/(PERF: scoreboard stalls=5[46].... ).*/\1(alu=100%, fpu=0%, lsu=0%, sfu=0%)/'
    hand_in twice '/scoreboard/s/alu=[0-9]+%, (fpu=[0-9]+%), lsu=[0-9]+/alu=0%, \1, lsu=120/'
    hand_in cores '/core.: scoreboard/d'
    hand_in silent '/scoreboard stalls/d'
    hand_in older 's/cycles=/cycles=1/'
    hand_in stale '1a sw/runtime/common/perf.cpp:1:1: error: oops'
    hand_in part
    rm part/rtlsim* part/simx_demo*
    run -1 "${grade[@]}" right swapped never totals twice cores silent older stale part
    says "logs alone"
    for wanted in "right,82,82,graded,logs,,," "swapped,66,82,.*,a:units-swapped b:units-swapped," \
        "never,6.25,82,.*,a:never-counted b:never-counted," "totals,78,82,.*,a:totals-not-summed," \
        "twice,.*,a:counted-twice b:counted-twice," "cores,79,82,.*,a:no-per-core," \
        "silent,0,82,.*,a:no-line b:no-line," "older,,82,not graded: different revision" \
        "stale,0,82,.*a:does-not-build" "part,36.17,82,.*,a:logs-missing b:logs-missing,"; do
        grep -q "^$wanted" out/grades.csv
    done
}

@test "marks from logs are in proportion to the mistake, and the feedback has the figures" {
    hand_in typo 's/scoreboard stalls=/scoreboard stall=/'
    hand_in misspelt 's/scoreboard stalls=/scorebaord stalls=/'
    hand_in cycle 's/cycles=6575/cycles=6576/'
    hand_in point 's/alu=33%, fpu=0%, lsu=67%/alu=32%, fpu=0%, lsu=68%/'
    hand_in swapped '/scoreboard/s/fpu=([0-9]+)%, lsu=([0-9]+)%/fpu=\2%, lsu=\1%/'
    hand_in zeros 's/\(alu=.*/(alu=0%, fpu=0%, lsu=0%, sfu=0%)/'
    run -0 "${grade[@]}" typo misspelt cycle point swapped zeros
    grep -q '^typo,80.5,82,.*,a:wrong-form,' out/grades.csv
    grep -q '^cycle,81.5,82,.*,b:timing-changed,' out/grades.csv
    (($(score misspelt) == $(score typo) && $(score typo) > $(score point)))
    (($(score point) > $(score swapped) && $(score swapped) > $(score zeros) && $(score zeros) < 1400))
    grep -q "has 5271 (alu=32%, fpu=0%, lsu=68%, sfu=0%); expected 5271 (alu=33%, fpu=0%, lsu=67%" out/feedback/point.txt
    grep -q "cycles=6576 instrs=2444; expected 6575 and 2444" out/feedback/cycle.txt
    grep -q "unproven share" out/feedback/point.txt
}

@test "manual marks and overrides survive a rubric edit, however the files were saved" {
    new_download
    printf '%s\r\n' 'Marks;;;' 'Submission;Q1;override;comment' 'studenta_101;1,5;;"Good; thanks"' '102;;40;' '103;0;;' >marks.csv
    "${grade[@]}" --marks marks.csv submissions.zip
    row studenta_101
    says "101,83.5,84,"
    grep -q "From the instructor: Good; thanks" out/feedback/studenta_101.txt
    { echo '```' && sed 's/^q1 = 2/Q1=\xc2\xa0"4"/; s/$/ \r/' out/rubric.ini && echo '```'; } | iconv -t UTF-16 | gzip >rubric
    "${grade[@]}" --marks marks.csv --rubric rubric submissions.zip
    row studenta_101
    says "101,83.5,86,"
    row studentb_102
    says "102,40,86,"
    [ "$(head -n 1 out/canvas.csv)" = "Student,ID,Section,Assignment 1" ]
}

@test "logs count as the launcher really writes them" {
    hand_in nohup 's#regression/(demo|vecadd|sgemm)\b#&.trial.77.000000042#'
    hand_in size 's/^Running: (.* run-)/Running: OPTS="-n64" \1/'
    hand_in direct '/^(Running|CONFIGS=-)/d'
    for log in direct/*; do mv "$log" "direct/run$((++count)).log"; done
    hand_in small '/^(Running|CONFIGS=-)/d; s#\./vecadd -n64#./vecadd -n16#'
    hand_in opencl 's#regression/sgemm#opencl/sgemm#'
    hand_in failed 's/^PASSED!/FAILED! - 7 errors/'
    hand_in ancient '/^PERF: stalls/s/.*/PERF: ibuffer stalls=12/'
    run -1 "${grade[@]}" nohup size direct small opencl failed ancient
    [ "$(grep -cE '^(nohup|size|direct),82,82,graded' out/grades.csv)" = 3 ]
    grep -q "simx_vecadd_c1.log is a run of vecadd with other settings than the handout's: -n16" out/feedback/small.txt
    grep -q "other settings than the handout's: OpenCL" out/feedback/opencl.txt
    grep -q "the app failed: FAILED! - 7 errors" out/feedback/failed.txt
    grep -q "from Vortex 1.x" out/feedback/ancient.txt
    run -1 grep -E '^(small|opencl),.*differs' out/grades.csv
}

@test "a log of any size is read, and what is left out is listed" {
    hand_in large
    { head -n 11 "$logs/simx_demo_c1.log" && yes "TRACE 1: core0-issue" | head -c 34M &&
        tail -n +12 "$logs/simx_demo_c1.log"; } >large/simx_demo_c1.log
    truncate -s 33M large/waves.txt
    zip -qr1 zipped.zip large
    run -0 "${grade[@]}" large zipped.zip
    says "2 with full marks"
    grep -qE "set aside +waves.txt: an empty file" out/feedback/large.txt
}

@test "a bad rubric or mark is refused with its line" {
    hand_in right
    printf '[a]\nwrap = 3\n' >rubric
    run -2 "${grade[@]}" --rubric rubric right
    says "no item 'a.wrap'"
    printf 'submission,q1\nright,3\n' >marks.csv
    run -2 "${grade[@]}" --marks marks.csv right
    says "marks.csv:2: q1 '3'"
    printf 'submission,q1\nrihgt,1\n' >marks.csv
    run -2 "${grade[@]}" --marks marks.csv right
    says "is none of the submissions"
}

@test "archives write nothing, and their limits hold" {
    hand_in right
    tar cPf escape.tar --transform "s|^|../../|" right
    cp escape.tar 0.tar
    for depth in 1 2 3; do tar cf "$depth.tar" "$((depth - 1)).tar"; done
    truncate -s 9G huge
    tar cSf bomb.tar huge
    head -c 900 escape.tar >cut.tar
    mkdir links
    ln -s "$logs"/*.log links
    run -1 "${grade[@]}" escape.tar 3.tar bomb.tar cut.tar links
    row escape
    says "escape,82,82"
    [ ! -e ../../right ]
    [ ! -e out/right ]
    grep -q "nested more than 3 deep" out/feedback/3.txt
    grep -q "8 GiB" out/feedback/bomb.txt
    grep -q "cut.tar.* is damaged or cut short" out/feedback/cut.txt
    grep -q "it is a link, which is not followed" out/feedback/links.txt
}

@test "a reference that does not verify is refused" {
    hand_in bad '/^PASSED/d'
    run -2 "$vxstall" grade --reference bad --out out bad
    says "the reference does not pass"
}
