#!/usr/bin/env bats
# A mark is lost only when someone erases it.
# shellcheck source=tests/cli/download.bash
source "$BATS_TEST_DIRNAME/download.bash"

@test "marks for earlier work are put to the instructor, and the old table does not answer for them" {
    new_canvas_class
    printf '%s\n' submission,q1,override 101,2, 102,1,70 103,0, >marks.csv
    "${grade[@]}" --marks marks.csv download.zip
    single right 'robert_102_#_' second
    for _ in 1 2; do
        run -1 again --marks marks.csv second.zip
        [ "$(scores)" = "ann_101,84 bob_102, cy_103,82 " ]
    done
    grep -q '^bob_102,robert,1,,,,,,,70,,?,' out/marks.csv
    set_cell bob_102 override ''
    set_cell bob_102 confirm Yes
    run -0 again --marks marks.csv
    [ "$(scores)" = "ann_101,84 bob_102,83 cy_103,82 " ]
}

@test "tables of marks add up, keep the instructor's own columns, and are refused out of range" {
    new_canvas_class
    "${grade[@]}" download.zip
    sed -i '1s/$/,marked by/; 2s/$/,-me/' out/marks.csv
    printf '%s\n' 'submission,q1,q2,Section' 101,2,,A 102,1,,A 103,1,,B >one.csv
    printf '%s\n' submission,q1,q2 101,,1 102,,1 103,,1 >two.csv
    run -1 again --marks one.csv
    says "are not read: 'Section'"
    run -0 again --marks two.csv
    [ "$(scores)" = "ann_101,85 bob_102,81 cy_103,84 " ]
    grep -qx "ann_101,ann,2,1,,,,,,,,,v[^,]*,'-me" out/marks.csv
    before=$(snapshot out)
    for case in 'override 820|far more than the maximum, 86' 'q8 1|no item' 'q1 x|not a number'; do
        read -r column value <<<"${case%|*}"
        printf '%s\n' "submission,$column" "102,$value" >bad.csv
        run -2 again --marks bad.csv
        says "${case#*|}"
    done
    printf '%s\n' submission,override '#REF!,70' >bad.csv
    run -2 again --marks bad.csv
    says "bad.csv:2: '#REF!' is none of the submissions"
    [ "$(snapshot out)" = "$before" ]
    sed -i 's/^101,,1/101,,/' two.csv
    run -1 again --marks two.csv
    [ "$(scores)" = "ann_101, bob_102,81 cy_103,84 " ]
}

@test "a table that is saved during a run is not written over, and counts in the next" {
    new_canvas_class
    "${grade[@]}" download
    cp out/marks.csv saved.csv
    set_cell ann_101 override 60 saved.csv
    # The run reads the course's table first, and then waits for this one.
    mkfifo slow.csv
    again --marks slow.csv >printed 2>&1 3>&- &
    {
        cp saved.csv out/marks.csv
        printf '%s\n' submission,override cy_103,50
    } >slow.csv
    wait $! || true
    grep -q "marks.csv was saved during this run" printed
    cmp saved.csv out/marks.csv
    run -0 again
    [ "$(scores)" = "ann_101,60 bob_102,79 cy_103,50 " ]
}

@test "a copy of any age changes only the cells that were edited in it" {
    new_canvas_class
    "${grade[@]}" download
    cp out/marks.csv monday.csv
    printf '%s\n' submission,override ann_101,60 >first.csv
    printf '%s\n' submission,override cy_103,50 >second.csv
    run -0 again --marks first.csv --marks second.csv
    set_cell bob_102 override 40 monday.csv
    cp monday.csv out/marks.csv
    run -0 again
    [ "$(scores)" = "ann_101,60 bob_102,40 cy_103,50 " ]
}

@test "two edits that disagree hold that score until someone decides" {
    new_canvas_class
    "${grade[@]}" download
    cp out/marks.csv one.csv
    cp out/marks.csv two.csv
    set_cell ann_101 override 60 one.csv
    set_cell ann_101 override 61 two.csv
    set_cell bob_102 override 70 one.csv
    set_cell bob_102 override 70.0 two.csv
    run -1 again --marks one.csv --marks two.csv
    says "override is '60' in one.csv and '61' in two.csv"
    [ "$(scores)" = "ann_101, bob_102,70 cy_103,82 " ]
    set_cell ann_101 override 60
    run -0 again --marks one.csv --marks two.csv
    [ "$(scores)" = "ann_101,60 bob_102,70 cy_103,82 " ]
}

@test "cells are compared as values, so a table that is only saved again undoes nothing" {
    new_canvas_class
    printf '%s\n' submission,q2 101,0.5 102,1.50 103,1 >own.csv
    "${grade[@]}" --marks own.csv download
    set_cell ann_101 q2 2
    set_cell bob_102 q2 0
    again
    printf '%s\r\n' 'submission;q2' '101;0,50' '102;1,5' '103;1,0' >own.csv
    run -0 again --marks own.csv
    [ "$(scores)" = "ann_101,84 bob_102,79 cy_103,83 " ]
}

@test "a question whose only mark is erased does not count" {
    new_canvas_class
    "${grade[@]}" download
    cp out/grades.csv before.csv
    set_cell cy_103 q6 1
    run -1 again
    set_cell cy_103 q6 ''
    run -0 again
    cmp before.csv out/grades.csv
}

@test "the table is marked as UTF-8, and other bytes are refused with the way to save it" {
    new_canvas_class
    "${grade[@]}" download
    [ "$(head -c 3 out/marks.csv)" = $'\xef\xbb\xbf' ]
    set_cell ann_101 comment 'Très précis – bravo'
    tail -c +4 out/marks.csv | iconv -f UTF-8 -t WINDOWS-1252 >saved.csv
    run -2 again --marks saved.csv
    says "CSV UTF-8"
    run -0 again
    grep -qF 'Très précis – bravo' out/feedback/ann_101.txt
}

@test "a comment reaches the student as it was typed, also after the table was written again" {
    new_canvas_class
    for comment in $'Come by.\n09:15 on Friday' '=SUM(A1)' '- one, "two"' '1/2' '007' "'tis good" '12:30'; do
        printf 'submission,comment\nann_101,"%s"\n' "${comment//\"/\"\"}" >own.csv
        "${grade[@]}" --marks own.csv download
        again
        run -0 cat out/feedback/ann_101.txt
        says "From the instructor: $comment"$'\n'
    done
}

@test "a row keeps its student when a spreadsheet makes a number of the id" {
    put right 0042/
    put right 042/
    put right 1e3/
    printf '%s\n' id 0042 042 1e3 >class.csv
    "${grade[@]}" --gradebook class.csv --pattern '{id}/' download
    set_cell 042 override 10
    set_cell 1e3 override 20
    sed -i "s/^'\?0*42,/42,/; s/^'\?1e3,/1000,/" out/marks.csv
    run -0 again
    [ "$(scores)" = "0042,82 042,10 1e3,20 " ]
}
