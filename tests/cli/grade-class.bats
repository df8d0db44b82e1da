#!/usr/bin/env bats
# A class's download on its way in, and its grades on their way back.
# shellcheck source=tests/cli/download.bash
source "$BATS_TEST_DIRNAME/download.bash"

@test "Canvas: text entries, links, groups, other scripts and strays leave the others alone" {
    new_canvas_class
    put right '王芳_104_#_'
    put wrong '李娜_105_#_'
    (cd right && zip -q ../download/team3_106_8000_1_2_logs.zip ./*)
    touch download/{dee_107_text.html,eve_LATE_108_link.html,README.txt,.DS_Store}
    graded_as "ann_101,82 bob_102,79 cy_103,82 dee_107, eve_108, team3_106,82 李娜_105,79 王芳_104,82"
    says "2 late: bob_102; eve_108"
    says "1 file that fits no one"
    grep -q "README.txt  *this file fits no student" out/summary.txt
    grep -q "dee_107 .*a text entry or a link" out/summary.txt
    grep -q "^王芳_104: 82 of 82" out/feedback/王芳_104.txt
}

@test "Canvas: a second upload replaces the first, and is no second student" {
    put wrong 'ann_101_#_'
    for log in right/*; do cp "$log" "download/ann_101_$((9500 + ++uploads))_$(basename "$log" .log)-1.log"; done
    graded_as "ann_101,82"
}

@test "Canvas: anonymous grading gives scores, and sets no row of the gradebook" {
    put right 'anon_aB3x9_#_'
    put wrong 'LATE_anon_12345_#_'
    graded_as "anon_12345,79 anon_aB3x9,82"
    row anon_12345
    says ",late,"
    [ "$(wc -l <out/canvas.csv)" = 1 ]
}

@test "Gradescope: each member of a group gets its score, and is found in the gradebook" {
    put right assignment_9_export/submission_1/
    put wrong assignment_9_export/submission_2/hw/
    cat >download/assignment_9_export/submission_metadata.yml <<'EOF'
---
submission_1:
  :submitters:
  - :name: 'Ann O''Neil'
    :sid: '0071'
    :email: ann@example.invalid
  - :name: Cy
    :email: CY@example.invalid
  :history:
  - :submitters:
    - :name: Left The Group
submission_2:
  :submitters:
  - :name: Bob
    :sid: '72'
EOF
    printf '%s\n' 'Student,ID,SIS User ID,SIS Login ID,Section,Assignment 1 (5)' 'Ann,72,0071,a,S,' \
        'Bob,2,72,b,S,' 'Cy,3,,cy@example.invalid,S,' >book.csv
    graded_as "Ann O'Neil_0071,82 Bob_72,79 Cy_1,82" --gradebook book.csv
    run -0 "$root/build/importer" canvas book.csv out/canvas.csv
    [ "$(sort <<<"$output" | cut -d ' ' -f 1,8 | xargs)" = "2: 79 3: 82 72: 82" ]
}

@test "Moodle, Brightspace and GitHub Classroom give a student for each folder" {
    put right 'Ann Lee_11_assignsubmission_file_/'
    put wrong 'Bob_12_assignsubmission_file/'
    graded_as "Ann Lee_11,82 Bob_12,79"
    rm -r download/*
    put wrong '11-5 - Ann Lee - Sep 30, 2026 1159 AM/'
    put right '11-5 - Ann Lee - Oct 1, 2026 105 PM/'
    put wrong '12-5 - Bob Smith-Ray - Oct 1, 2026 900 AM - '
    touch download/index.html
    graded_as "Ann Lee_11,82 Bob Smith-Ray_12,79"
    rm -r download/*
    put right 'hw-1-submissions/hw-1-ann-lee/'
    put wrong 'hw-1-submissions/hw-1-bob/logs/'
    graded_as "ann-lee,82 bob,79"
}

@test "several people's logs in one submission are refused, and one student's odd names are not" {
    put right ann/
    put wrong bob/
    graded_as "download,"
    grep -q "ann/simx_demo_c1.log has the same run\|bob/simx_demo_c1.log has the same run" out/feedback/download.txt
    rm -r download/*
    put right ann-
    put right bob-
    graded_as "download,"
    rm -r download/*
    put right submission_2/
    cat right/* >download/all.log
    touch download/notes_2026_11_02.txt download/README.md
    graded_as "download,82"
}

@test "a damaged member costs only its student's score, and a cut download is called that" {
    new_canvas_class
    offset=$(grep -abo 'bob_LATE' download.zip | head -n 1 | cut -d : -f 1)
    head -c 2000 download.zip >cut.zip
    printf 'damage!' | dd of=download.zip bs=1 seek=$((offset + 200)) conv=notrunc status=none
    run -1 "${grade[@]}" download.zip
    [ "$(scores)" = "ann_101,82 bob_102, cy_103,82 " ]
    grep -q "log: it is damaged in the download" out/feedback/bob_102.txt
    never_says work/uploads
    run -2 "${grade[@]}" cut.zip
    says "cut short"
}

@test "importing canvas.csv changes this assignment's scores and nothing else, in any convention" {
    new_canvas_class
    put right 'dee_104_#_'
    touch download/{eve_105_text.html,gus_107_1_empty.txt}
    printf '%s\r\n' 'Student,ID,SIS User ID,SIS Login ID,Section,Notes,Quiz (7),Stalls (8),Current Score' \
        ',,,,,,,Manual Posting,' '    Points Possible,,,,,,10.00,10.00,(read only)' \
        '"Ann, A",101,,a,S,hi,9.00,,' '"Bob, B",102,,b,S,,,3.00,' '"Cy, C",103,,c,S,,,ex,' \
        '"Eve, E",105,,e,S,,,5.00,' '"Fay, F",106,,f,S,,,4.00,' >plain.csv
    sed -E '1s/Student/LastName,FirstName/; 2,3s/,/,,/; s/"(.*), (.)"/\1,\2/' plain.csv >split.csv
    sed -E '1s/^/\xef\xbb\xbf/; s/,/;/g; s/; /, /; s/\.00/,00/g' plain.csv >semicolons.csv
    for book in plain split semicolons; do
        run -1 "${grade[@]}" --gradebook $book.csv --assignment Stalls download
        says "2 not on the roster: dee_104; gus_107"
        run -0 "$root/build/importer" canvas $book.csv out/canvas.csv
        [ "$output" = "101: Stalls (8) from '' to '10'"$'\n'"102: Stalls (8) from '3' to '9.63'" ]
    done
    grep -qx '"Bob, B";102;;b;S;"9,63"' out/canvas.csv
    grep -q "cy_103 .*excused" out/summary.txt
    grep -q "Fay, F  *missing" out/summary.txt
    rm -r out
    run -2 "${grade[@]}" --gradebook plain.csv download
    says "'Quiz (7)', 'Stalls (8)'"
}

@test "the model of the importer does see damage" {
    printf '%s\n' 'Student,ID,Section,Quiz (7)' 'Points Possible,,,10' 'Ann,1,S,9' >book.csv
    printf '%s\n' 'Student,ID,Section,Quiz (7),Notes' 'Points Possible,,,82,' 'Ann,1,S,,late' >bad.csv
    run -0 "$root/build/importer" canvas book.csv bad.csv
    says "points: Quiz (7) from '10' to '82'"
    says "1: Quiz (7) from '9' to ''"
    says "creates the assignment Notes"
}

@test "a later run adds to the class, and no row depends on another" {
    new_canvas_class
    "${grade[@]}" download.zip
    cp out/canvas.csv before.csv
    echo junk >broken.zip
    run -1 "${grade[@]}" broken.zip
    cmp out/canvas.csv before.csv
    rm -r download/*
    put right 'bob_102_#_'
    sed -i 's/^form = 6/form = 8/' out/rubric.ini
    run -0 "${grade[@]}" download
    [ "$(scores)" = "ann_101,84 bob_102,84 broken, cy_103,84 " ]
    grep -q "ann_101: 84 of 84" out/feedback/ann_101.txt
}

@test "unmarked is not zero: the score is held back, and the student listed" {
    new_canvas_class
    printf '%s\n' submission,q1,q2 101,2,0 102,1, >marks.csv
    run -1 "${grade[@]}" --marks marks.csv download.zip
    [ "$(scores)" = "ann_101,84 bob_102, cy_103, " ]
    [ "$(grep -c 'a question is unmarked' out/summary.txt)" = 2 ]
    [ "$(wc -l <out/canvas.csv)" = 2 ]
    [ "$(unzip -Z1 out/feedback.zip | wc -l)" = 1 ]
}

@test "feedback.zip names each file for its student and one of their uploads" {
    new_canvas_class
    put right '7up_104_#_'
    "${grade[@]}" download
    unzip -q out/feedback.zip -d back
    for file in back/*; do
        read -r user upload _ < <(basename "$file" | tr _ '\n' | grep -x '[0-9]*' | xargs)
        compgen -G "download/*_${user}_${upload}_*"
        head -n 1 "$file" | grep -q "_$user: "
    done
    [ "$(find back -type f | wc -l)" = 4 ]
}

@test "300 students of mixed shapes each get their own score" {
    hand_in typo 's/scoreboard stalls=/scoreboard stall=/'
    works=(right wrong typo) points=(82 79 80.5)
    for work in "${works[@]}"; do
        zip -qr "$work.zip" "$work"
        tar czf "$work.tar.gz" "$work"
        cat "$work"/* | sed 's/$/\r/' | iconv -t UTF-16 >"$work.txt"
    done
    shapes=(zip tar.gz txt) RANDOM=1
    for ((id = 1000; id < 1300; id++)); do
        work=$((RANDOM % 3)) shape=${shapes[RANDOM % 3]} late=
        ((id % 7)) || late=_LATE
        if ((id % 50)); then
            ln "${works[work]}.$shape" "download/é${late}_${id}_1${id}_work.$shape"
            echo "é_$id,${points[work]}"
        else
            : >"download/é${late}_${id}_link.html"
            echo "é_$id,"
        fi
    done >wanted
    pack
    run -1 "${grade[@]}" download.zip
    [ "$(scores)" = "$(sort wanted | tr '\n' ' ')" ]
    [ "$(grep -c '^<details>' out/class.html)" = 300 ]
}
