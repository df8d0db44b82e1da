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
    says "penalty"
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
    set_cell bob_102 days_late 1.5
    set_cell right days_late 0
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
    sed -i '1s/{/{"comment": "a\\u0000b", /' meta.json
    "$vxstall" grade --reference "$logs" --out one --gradescope results.json --metadata meta.json --penalty "3 per day" right
    jq -e '.score == 79' results.json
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

@test "no order of the downloads changes a score, and the same work was in when it first came" {
    attempt right ann 06 first
    attempt wrong ann 07 second
    attempt right ann 09 third
    for order in "first second third" "first third second" "third second first" "second third first"; do
        rm -rf out
        for folder in $order; do "${grade[@]}" --due 2026-10-05 --penalty "1 per day" "download/$folder"; done
        [ "$(scores)" = "ann,81 " ]
    done
}

@test "a file that is passed by itself does not take the time of the upload that it replaces" {
    attempt wrong ann 05 .
    attempt wrong bob 05 .
    "${grade[@]}" --due 2026-10-05 --penalty "1 per day" download
    cp -R right ann
    run -1 again ann
    says "enter the days under days_late"
    [ "$(scores)" = "ann, bob,79 " ]
}

@test "an offset from UTC has the sign that people mean" {
    put right assignment_9_export/submission_1/
    printf '%s\n' submission_1: '  :created_at: 2026-10-06 03:30:00.0 Z' >download/assignment_9_export/submission_metadata.yml
    for case in UTC-4:82 GMT-04:00:82 UTC-3:81 UTC+4:74 +05:30:72 Etc/GMT+4:82; do
        "${grade[@]}" --due "2026-10-05 23:59 ${case%:*}" --penalty "1 per hour" download
        [ "$(scores)" = "submission_1,${case##*:} " ]
    done
}

@test "the day on which the clocks go back is one day, of lateness and of an extension" {
    put right HW_ann_attempt_2026-10-25-23-45-00_
    put right HW_bob_attempt_2026-10-25-23-45-00_
    graded_as "ann,82 bob,81" --due "2026-10-24 Europe/Berlin" --penalty "1 per day" --extension ann=1
}

@test "an extension that Moodle's worksheet shows counts, as a date of its own or in the status" {
    put right 'Ann_11_assignsubmission_file/'
    put right 'Bob_12_assignsubmission_file/'
    put right 'Cy_13_assignsubmission_file/'
    sent='"Thursday, 8 October 2026, 9:00 AM"'
    printf '%s\n' 'Identifier,Full name,Status,Due date,Grade,Maximum Grade,Open,Sent,Graded' \
        "Participant 11,Ann,Submitted,\"Thursday, 8 October 2026, 12:00 PM\",,82,Yes,$sent,-" \
        "Participant 12,Bob,\"Submitted - Extension granted until: Wednesday, 7 October 2026, 9:00 PM\",,,82,Yes,$sent,-" \
        "Participant 13,Cy,Submitted,\"Thursday, 1 October 2026, 12:00 PM\",,82,Yes,$sent,-" >sheet.csv
    graded_as "Ann_11,82 Bob_12,81 Cy_13,79" --gradebook sheet.csv --due 2026-10-05 --penalty "1 per day"
}
