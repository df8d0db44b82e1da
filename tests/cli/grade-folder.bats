#!/usr/bin/env bats
# The output folder: whose it is, where it is, and where its settings come from.
# shellcheck source=tests/cli/download.bash
source "$BATS_TEST_DIRNAME/download.bash"

@test "one folder holds one assignment, on one set of parts" {
    new_canvas_class
    "${grade[@]}" --part a download.zip
    single right 'bob_102_#_' second
    run -0 again second.zip
    [ "$(scores)" = "ann_101,46 bob_102,46 cy_103,46 " ]
    run -2 again --assignment Two second.zip
    says "earlier work"
    again --assignment One
    run -2 again --assignment Three
    again --assignment Three --rename
    again --assignment One --rename
    run -2 again --assignment Two second.zip
    says "holds 'One'"
    rm -r out
    "${grade[@]}" second.zip
    run -2 again --part a second.zip
    says "is a course of both parts"
}

@test "a folder with files of others is refused, and is left as it was" {
    new_canvas_class
    mkdir out
    printf '%s\n' 'Student,ID,Section,Assignment 1 (8),Exam (9)' 'Ann,101,S,,55' >out/canvas.csv
    echo submission,score >out/grades.csv
    before=$(snapshot out)
    run -2 "${grade[@]}" --gradebook out/canvas.csv download
    says "did not write"
    [ "$(snapshot out)" = "$before" ]
    mv out/canvas.csv export.csv
    rm out/grades.csv
    "${grade[@]}" download
    cp export.csv out/canvas.csv
    run -2 again --gradebook out/canvas.csv
    says "another name"
    cmp export.csv out/canvas.csv
}

@test "a course that is moved or copied keeps its students, its marks and its settings" {
    mkdir spring
    cp -R wrong spring/ann
    cp -R wrong spring/bob
    cp -R "$logs" spring/reference
    printf '%s\n' '[course]' 'part = a' 'out = out' >spring/vxstall.ini
    env -C spring "$vxstall" grade --reference reference ann bob
    set_cell ann override 30 spring/out/marks.csv
    env -C spring "$vxstall" grade
    cp -R spring copy
    mv spring autumn
    cp right/* autumn/bob
    (cd autumn && again ann bob && [ "$(scores)" = "ann,30 bob,46 " ])
    (cd copy && again ann bob && [ "$(scores)" = "ann,30 bob,43 " ])
    mkdir -p far/away
    mv copy/out far/away
    rm -r copy
    run -2 "$vxstall" grade --out far/away/out
    says "name their file with --course"
}

@test "a setting of the course file holds while it stands there, from whatever folder the grader runs" {
    attempt right ann 08 .
    attempt right bob 08 .
    printf '%s\n' '[course]' 'due = 2026-10-05' 'penalty = 1 per day' '[extensions]' 'bob = 2' >vxstall.ini
    "${grade[@]}" download
    [ "$(scores)" = "ann,79 bob,81 " ]
    sed -i /^bob/d vxstall.ini
    (cd right && "$vxstall" grade --out ../out)
    [ "$(scores)" = "ann,79 bob,79 " ]
    again --penalty '2 per day'
    [ "$(scores)" = "ann,76 bob,76 " ]
    sed -i /^penalty/d vxstall.ini
    run -0 again
    says "Earlier scores that changed: 2"
    [ "$(scores)" = "ann,82 bob,82 " ]
}

@test "an edit of the rubric's source counts, unless the course's rubric has edits of its own" {
    cp -R "$root/grading" own
    "${grade[@]}" --variant own right
    sed -i 's/^warp = 6/warp = 9/' own/rubric.ini
    again --variant own
    [ "$(scores)" = "right,85 " ]
    sed -i 's/^form = 6/form = 7/' out/rubric.ini
    again --variant own
    [ "$(scores)" = "right,86 " ]
    sed -i 's/^warp = 9/warp = 10/' own/rubric.ini
    run -2 again --variant own
    says "has edits of its own"
    rm out/rubric.ini
    again --variant own
    [ "$(scores)" = "right,86 " ]
    grep -qx 'form = 6.*' out/rubric.ini
}

@test "the facts can be queried as the manual shows, and cannot be changed" {
    new_canvas_class
    printf '%s\n' submission,q1 101,2 102,1 103,0 >own.csv
    "${grade[@]}" --marks own.csv download
    awk '$1 == "```" { inside = 0 } inside; $1 == "```sql" { inside = 1 }' "$root/docs/reference/formats.md" >query.sql
    run -0 sqlite3 -bail out/course.sqlite <query.sql
    says "bob_102|q1|1|$PWD/own.csv"
    for table in $(sqlite3 out/course.sqlite "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"); do
        grep -qF "| \`$table\` |" "$root/docs/reference/formats.md"
    done
    run ! sqlite3 out/course.sqlite "DELETE FROM mark"
    says "facts are never removed"
    sqlite3 out/course.sqlite "PRAGMA user_version = 2"
    run -2 again
    says "needs a newer vxstall"
    echo "no database" >out/course.sqlite
    run -2 again
    says "out/course.sqlite"
}

@test "every file but the facts and the rubric is made again from them" {
    new_canvas_class
    printf '%s\n' submission,q1,comment 101,2,Good. 102,1, 103,0, >own.csv
    "${grade[@]}" --marks own.csv download
    set_cell bob_102 q1 2
    again
    mv out before
    mkdir out
    cp before/{course.sqlite,rubric.ini} out
    again
    diff -r -x course.sqlite -x work -x feedback.zip before out
}

@test "a class of the second release opens whole, with its marks" {
    cp -R "$root/tests/released/class" out
    chmod -R u+w out
    run -0 again
    says "Earlier scores that changed: 0"
    cmp out/grades.csv "$root/tests/released/class/grades.csv"
    cmp out/canvas.csv "$root/tests/released/class/canvas.csv"
    grep -q "From the instructor: See question 1." out/feedback/ann_101.txt
    uploads=500
    single right 'bob_102_#_' second
    run -1 "${grade[@]}" second.zip
    [ "$(scores)" = "ann_101,47 bob_102, cy_103,40 " ]
    says "bob_102 44 of 48"
}

@test "a course of the third release opens whole, once, and goes on" {
    released=$root/tests/released/course
    cp -R "$released" out
    chmod -R u+w out
    run -0 again --dry-run
    diff -r -x course.sqlite "$released" out
    sed -i s/,30,/,31,/ out/marks.csv
    for _ in 1 2; do
        run -1 again
        [ "$(scores)" = '"Orr, Eve" ann,50 bob, cy,48 dee,31 ' ]
    done
    diff -r -x 'dee.*' "$released/feedback" out/feedback
    diff <(grep -v ',31 of 50,' out/history.csv) "$released/history.csv"
    diff -r "$released/class" out/history/earlier-release/class
    grep -q '^ann,.*,Größe: see question 1.,.*,TA 1$' out/marks.csv
    attempt right eve 08 .
    printf '%s\n' submission,q1,confirm bob,,yes eve,1, >more.csv
    run -0 "${grade[@]}" --marks more.csv download
    [ "$(tail -n +2 out/blackboard.csv | cut -d , -f 3,4 | xargs)" = "ann,50 bob,48 cy,48 dee,31 eve,48" ]
}
