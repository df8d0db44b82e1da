#!/usr/bin/env bats
# What the output folder remembers from one run to the next.
# shellcheck source=tests/cli/download.bash
source "$BATS_TEST_DIRNAME/download.bash"

@test "a late submission changes its student's row alone, and the change is on record" {
    new_canvas_class
    printf '%s\n' 'Student,ID,Section,Stalls (8)' 'Points Possible,,,10' 'Ann,101,S,' 'Bob,102,S,' 'Cy,103,S,' 'Dee,104,S,' >book.csv
    printf '%s\n' submission,q1 101,2 102,1 103,0 >marks.csv
    sed 's/^form = 6/form = 8/' "$root/grading/rubric.ini" >rubric
    "${grade[@]}" --gradebook book.csv --assignment Stalls --marks marks.csv --rubric rubric download.zip
    cp out/grades.csv before.csv
    rm book.csv marks.csv rubric
    (cd right && zip -q ../dee_LATE_104_9900_logs.zip ./*)
    run -1 again dee_LATE_104_9900_logs.zip
    [ "$(head -n 4 out/grades.csv)" = "$(head -n 4 before.csv)" ]
    sed -i 's/^dee_104,Dee,/&1.5/' out/marks.csv
    run -0 again
    says "dee_104 not graded: a question is unmarked 85.5 of 86 q1 was set to 1.5"
    [ "$(tail -n +2 out/canvas.csv | cut -d , -f 4 | xargs)" = "10 9.53 9.77 9.94" ]
    sed -i 's/^form = 8/form = 6/' out/rubric.ini
    run -0 again
    says "Earlier scores that changed: 4"
    grep -q '^ann_101,.*,86 of 86,84 of 84,the rubric changed,history/ann_101.2.txt' out/history.csv
    grep -q '^ann_101: 86 of 86' out/history/ann_101.1.txt
}

@test "the latest upload counts, within a download and in whatever order downloads arrive" {
    for case in 'b_7_#_|b_7_#_' '7-5 - B - Nov 2, 2026 900 AM/|7-5 - B - Nov 3, 2026 1030 AM/' \
        'hw_1_b_7_attempt_2026-11-02-09-00-00_|hw_1_b_7_attempt_2026-11-03-10-30-00_'; do
        single right "${case%|*}" first
        single wrong "${case#*|}" second
        unzip -q first.zip -d download
        pack
        for order in "first.zip second.zip" "second.zip first.zip" download.zip; do
            rm -rf out
            for file in $order; do "${grade[@]}" "$file"; done
            [[ $(scores) =~ ^[A-Za-z_]*7,79\ $ ]]
        done
    done
}

@test "where the order cannot be told, the instructor is asked once" {
    single right 'B_7_assignsubmission_file_/' first
    single wrong 'B_7_assignsubmission_file_/' second
    "${grade[@]}" first.zip
    run -1 again second.zip
    says "--latest 'B_7'"
    [ "$(scores)" = "B_7, " ]
    run -0 again --latest B_7 second.zip
    run -0 again first.zip
    [ "$(scores)" = "B_7,79 " ]
    put right '7-5 - B - 3 nov. 2026 10 30/'
    put wrong '7-5 - B - 2 nov. 2026 09 00/'
    rm -r download/B_7* out
    graded_as "B_7,82"
    for folder in download/*; do mv "$folder" "${folder/nov./marraskuuta}"; done
    graded_as "B_7,"
}

@test "two folders of one name are two students, and results.json is never another's" {
    mkdir alice bob
    cp -R right alice/logs
    cp -R wrong bob/logs
    "${grade[@]}" alice/logs
    jq -e '.score == 82' out/results.json
    again bob/logs
    again alice/logs
    [ "$(scores)" = "logs,82 logs-2,79 " ]
    [ ! -e out/results.json ]
    jq -e '.score == 82' out/gradescope/logs.json
}

@test "a number in a team's name is no user, and one that cannot be told is left to the roster" {
    put right 'team_1_101_#_'
    put wrong 'team_2_102_#_'
    graded_as "team_1_101,82 team_2_102,79"
    rm -r download/* out
    (cd right && zip -q ../download/team_1_101_9001_logs.zip ./*)
    run -1 "${grade[@]}" download
    says "--gradebook"
    printf '%s\n' 'Student,ID,Section,Assignment 1 (8)' 'Ann,101,S,' >book.csv
    run -0 again --gradebook book.csv download
    never_says --gradebook
    grep -qx 'Ann,101,S,82' out/canvas.csv
}

@test "Blackboard's receipts give the user and the name" {
    put right 'Lab_1_ann_lee_attempt_2026-11-02-10-00-00_'
    put wrong 'Lab_1_ann_roe_attempt_2026-11-02-10-00-00_'
    echo "Name: Ann Lee (ann_lee)" >download/Lab_1_ann_lee_attempt_2026-11-02-10-00-00.txt
    graded_as "ann_lee,82 ann_roe,79"
    grep -q '^ann_lee,Ann Lee,' out/marks.csv
}

@test "a name that is no UTF-8 keeps its student, even where the zip says that it is" {
    put right 'müller_101_#_'
    put wrong 'bob_102_#_'
    bsdtar -a --options zip:hdrcharset=UTF-8 -cf named.zip -C download .
    LC_ALL=C sed -i 's/m\xc3\xbcller_/m\xfc\xfcller_/g' named.zip
    run -0 "${grade[@]}" named.zip
    [[ $(scores) == "bob_102,79 m"*"ller_101,82 " ]]
}

@test "a reference that lacks runs is refused, and so is one student and a half" {
    mkdir few
    cp right/simx_demo* right/rtlsim_demo* few
    run -2 "$vxstall" grade --reference few --out other right
    says "lacks simx_vecadd_c1, simx_sgemm_c1, simx_sgemm_c4, rtlsim_vecadd_c1"
    put right ann/
    put few bob/
    graded_as "download,"
}

@test "a huge member or a flood of runs stops only its own student" {
    new_canvas_class
    yes $'PERF: core4000: instrs=1, cycles=1, IPC=1\nPERF: instrs=1, cycles=1, IPC=1' | head -c 40M | gzip -1 >download/dee_104_9500_a.log.gz
    echo small >download/eve_105_9501_huge.log
    rm download.zip
    (cd download && zip -q -fz ../download.zip ./*)
    # The sizes that the zip declares for that member become 9 GiB.
    LC_ALL=C sed -i 's/\x06\x00\x00\x00\x00\x00\x00\x00/\x00\x00\x00\x40\x02\x00\x00\x00/g' download.zip
    run -1 prlimit --as=500000000 "$root/build/vxstall" "${grade[@]:1}" download.zip
    [ "$(scores)" = "ann_101,82 bob_102,79 cy_103,82 dee_104, eve_105, " ]
    grep -q "too many runs" out/feedback/dee_104.txt
    grep -q "8 GiB" out/feedback/eve_105.txt
}

@test "a student who is dropped leaves every table, and their facts stay" {
    new_canvas_class
    "${grade[@]}" download
    set_cell bob_102 override 70
    run -2 again --drop nobody
    run -0 again --drop 102
    [ "$(scores)" = "ann_101,82 cy_103,82 " ]
    run -1 grep -r bob_102 out/{marks,canvas,grades}.csv out/feedback
    [ "$(sqlite3 out/course.sqlite 'SELECT count(*) FROM upload')" = 3 ]
}
