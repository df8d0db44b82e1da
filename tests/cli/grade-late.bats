#!/usr/bin/env bats
# shellcheck source=tests/cli/download.bash
source "$BATS_TEST_DIRNAME/download.bash"

@test "a penalty goes by the system's time, extensions are remembered, and feedback shows both scores" {
    put right 'HW_ann_attempt_2026-10-05-23-59-59_'
    put right 'HW_bob_attempt_2026-10-06-00-00-00_'
    put wrong 'HW_cy_attempt_2026-10-07-03-00-00_'
    put right 'HW_dee_attempt_2026-10-20-12-00-00_'
    put right 'HW_eve_attempt_2026-10-08-12-00-00_'
    printf '%s\n' '[course]' 'due = 2026-10-05' 'penalty = 10% per day, at most 50%' \
        '[extensions]' 'eve = 2026-10-08 12:00' >late.ini
    graded_as "ann,82 bob,73.8 cy,62.6 dee,41 eve,82" --course late.ini
    says "3 late: bob; cy; dee"
    grep -qx "It was 1 day 3 hours 1 minute late: 79 before the penalty of 16.4, and 62.6 after." out/feedback/cy.txt
    jq -e '.score == 62.6' out/gradescope/cy.json
    grep -q "^cy,,,62.6" out/canvas.csv
    run -0 "$vxstall" grade --out out --extension cy=1
    says "the penalty for late work changed"
    [ "$(scores)" = "ann,82 bob,73.8 cy,70.8 dee,41 eve,82 " ]
    printf 'submission,override,days_late\nbob,,0\ndee,70,\n' >marks.csv
    "$vxstall" grade --out out --marks marks.csv --extension eve=0 --penalty "1,5 points per hour"
    [ "$(scores)" = "ann,82 bob,82 cy,73 dee,70 eve,0 " ]
    "$vxstall" grade --out out --penalty none
    [ "$(scores)" = "ann,82 bob,82 cy,79 dee,70 eve,82 " ]
}

@test "where the system says only 'late', or nothing, the instructor is asked for the days" {
    new_canvas_class
    run -1 "${grade[@]}" --penalty "5 per day" download.zip right
    says "enter the days under days_late"
    [ "$(scores)" = "ann_101,82 bob_102, cy_103,82 right, " ]
    [ "$(unzip -Z1 out/feedback.zip | wc -l)" = 2 ]
    awk -F , -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "days_late") c = i }
        $1 == "bob_102" { $c = 1.5 } $1 == "right" { $c = 0 } 1' out/marks.csv >edited && mv edited out/marks.csv
    run -0 "$vxstall" grade --out out
    [ "$(scores)" = "ann_101,82 bob_102,69 cy_103,82 right,82 " ]
    rm -r download/*
    put right 'bob_LATE_102_#_'
    put right 'cy_LATE_103_#_'
    run -1 "$vxstall" grade --out out download
    [ "$(scores)" = "ann_101,82 bob_102, cy_103,82 right,82 " ]
}

@test "Gradescope's times have a zone, and so the due date needs one" {
    put right assignment_9_export/submission_1/
    put right assignment_9_export/submission_2/
    printf '%s\n' 'submission_1:' '  :created_at: 2026-10-06 03:59:10.123456000 Z' '  :history:' '  - :created_at: 2027-01-01 00:00:00 Z' \
        'submission_2:' '  :created_at: !ruby/object:ActiveSupport::TimeWithZone' '    utc: 2026-10-06 04:00:00.000000000 Z' \
        >download/assignment_9_export/submission_metadata.yml
    graded_as "submission_1, submission_2," --due "2026-10-05 23:59" --penalty "50% once"
    says "give --due one too"
    for zone in " America/New_York" "-04:00"; do
        "$vxstall" grade --out out --due "2026-10-05T23:59$zone"
        [ "$(scores)" = "submission_1,82 submission_2,41 " ]
    done
    echo '{"created_at": "2026-10-07T10:00:00.5-07:00", "assignment": {"due_date": "2026-10-01T10:00:00.0-07:00"},
        "users": [{"assignment": {"due_date": "2026-10-02T10:00:00-07:00"}}, {"assignment": {"due_date": "2026-10-06T10:00:00-07:00"}}]}' >meta.json
    "$vxstall" grade --reference "$logs" --out one --gradescope results.json --metadata meta.json --penalty "2 per day" right
    jq -e '.score == 80' results.json
}

@test "Moodle's time comes from its worksheet, and an old worksheet does not date new work" {
    sheet() {
        printf '%s\n' Identifier,Name,Status,Grade,Maximum,Open,Sent,Graded "Participant 11,Ann,S,,82,Yes,\"$1\",-" >sheet.csv
    }
    put wrong 'Ann_11_assignsubmission_file/'
    sheet "Monday, 5 October 2026, 11:59 PM"
    graded_as "Ann_11,79" --gradebook sheet.csv --due 2026-10-05 --penalty "1 per day"
    put right 'Ann_11_assignsubmission_file/'
    run -1 "${grade[@]}" --latest all download
    says "not known how late"
    sheet "mercredi 7 octobre 2026, 00:10"
    run -0 "${grade[@]}" --gradebook sheet.csv
    [ "$(scores)" = "Ann_11,80 " ]
}

@test "a rule, a date or an extension that is not understood is refused before anything changes" {
    new_canvas_class
    "${grade[@]}" download
    before=$(snapshot out)
    while IFS='|' read -r option value cause; do
        run -2 "${grade[@]}" "--$option=$value" download
        says "$cause"
    done <<'END'
due|10/5/2026|takes a date such as
due|2026-02-30|takes a date such as
due|2026-10-05 11:59 PM|takes a date such as
due|2026-10-05 23:59 Europe/Nowhere|takes a date such as
penalty|10%|takes a rule such as
penalty|10% per week|takes a rule such as
penalty|10% per day, at most 5|takes a rule such as
extension|anne=2|none of the students
extension|101=soon|a number of days
extension|101=2026-10-09|a date needs --due
END
    [ "$(snapshot out)" = "$before" ]
}

@test "an extension that is given before the work arrives is that student's, in every system" {
    put right 'early/HW_bob_attempt_2026-10-01-12-00-00_'
    put right 'blackboard/HW_Ann_attempt_2026-10-07-12-00-00_'
    put right 'brightspace/11-5 - Ann Lee - Oct 7, 2026 1200 PM/'
    put right 'scores/ann_2026-10-07 12:00/'
    put right 'moodle/Ann Lee_11_assignsubmission_file/'
    printf '%s\n' 'Last Name,First Name,Username,Assignment 1 [82 Score] |8' Lee,Ann,ann, >blackboard.csv
    printf '%s\n' 'Username,Last Name,First Name,Assignment 1 Points Grade,End-of-Line Indicator' '#ann,Lee,Ann,,#' >brightspace.csv
    printf '%s\n' id ann >scores.csv
    printf '%s\n' I,N,S,G,M,O,T,T 'P 11,Ann Lee,S,,82,Yes,2026-10-07 12:00,-' >moodle.csv
    for case in "blackboard:Lee, Ann" "brightspace:Lee, Ann" scores:ann "moodle:Ann Lee"; do
        system=${case%:*}
        options=(--gradebook "$system.csv" --due 2026-10-05 --penalty "1 per day" --extension "${case#*:}=1")
        [[ $system != scores ]] || options+=(--pattern '{id}_{time}/')
        rm -rf out
        for operand in early "$system" "$system"; do "${grade[@]}" "${options[@]}" "download/$operand"; done
        [ "$(grep -cE ',81(,|$)' "out/$system.csv")" = 1 ]
    done
}
