#!/usr/bin/env bats
# Scores and feedback on their way back into each course system.
# shellcheck source=tests/cli/download.bash
source "$BATS_TEST_DIRNAME/download.bash"

english=(Identifier Grade "Maximum Grade" "Last modified (grade)" "Feedback comments" "Participant ")

# imported SYSTEM EXPORT [WORD...]: what the model of that importer changes, on one line.
imported() {
    "$root/build/importer" "$1" "$2" "out/$1.csv" "${@:3}" | sort | paste -sd '|'
}

new_moodle_class() {
    put right 'Ann Lee_11_assignsubmission_file_/'
    put wrong 'Bob O-Neil_12_assignsubmission_file/'
    put right '王芳_13_assignsubmission_file/'
}

@test "Moodle: the worksheet comes back filled in, whatever its language and its columns" {
    new_moodle_class
    cat >en.csv <<'EOF'
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed","Last modified (submission)","Online text","Last modified (grade)","Feedback comments"
"Participant 11","Ann Lee",a@example.invalid,Submitted,,41.00,Yes,"Monday, 5 October 2026, 2:02 PM",7,-,"- see me"
"Participant 12","Bob O_Neil",b@example.invalid,Submitted,41.00,41.00,Yes,"Monday, 5 October 2026, 2:02 PM",7,"Tuesday, 6 October 2026, 9:00 AM",
"Participant 13",王芳,c@example.invalid,Submitted,,41.00,Yes,"Monday, 5 October 2026, 2:02 PM",7,-,5
"Participant 14","Dee Day",d@example.invalid,"No submission",3.00,41.00,Yes,-,7,-,
EOF
    graded_as "Ann Lee_11,82 Bob O-Neil_12,79 Dee Day, 王芳_13,82" --gradebook en.csv
    [ "$(imported moodle en.csv "${english[@]}")" = "11: 41|12: 39.5|13: 41" ]
    [ ! -e out/canvas.csv ]
    cp out/moodle.csv clean.csv
    for saved in 'sed 1s/^/\xef\xbb\xbf/;s/$/\r/' "iconv -t UTF-16"; do
        $saved en.csv >saved.csv
        "${grade[@]}" --gradebook saved.csv
        cmp out/moodle.csv clean.csv
    done
    printf '%s\n' 'ID,Status,Bewertung,Bestwertung,Änderbar,"Geändert (Abgabe)","Geändert (Bewertung)"' \
        'Teilnehmer/in1'{1,2}',Abgegeben,"10,00","10,00",Ja,"Montag, 5. Oktober 2026, 14:02",-' >de.csv
    run -0 "${grade[@]}" --gradebook de.csv
    says "not in the gradebook"
    [ "$(imported moodle de.csv ID Bewertung Bestwertung "Geändert (Bewertung)" Kommentar Teilnehmer/in)" = "12: 9.63" ]
    grep -q '"9,63"' out/moodle.csv
    printf '%s\n' 'ID,氏名,IDナンバ,状態,評点,最大評点,工程,変更可,提出日時,評定日時' \
        '参加者13,王芳,100,提出済,,100.00,未採点,Yes,2026年 10月 5日(月曜日) 14:02,-' >ja.csv
    printf 'submission,override\n王芳_13,90\n' >marks.csv
    run -0 "${grade[@]}" --gradebook ja.csv --marks marks.csv
    says "takes no extra credit"
    [ "$(imported moodle ja.csv ID 評点 最大評点 評定日時 コメント 参加者)" = "13: 100" ]
    sed 's/41.00,Yes/"Fail Pass",Yes/' en.csv >scale.csv
    run -2 "${grade[@]}" --gradebook scale.csv
    says "graded in points"
}

@test "Moodle: a team's score goes to its members, and not to the participant with its number" {
    put wrong 'Team 1_13_assignsubmission_file/'
    printf '%s\n' 'Identifier,Full name,Status,Group,Grade,Maximum Grade,Open,Sent,Last modified (grade)' \
        'Participant 11,Ann,Submitted,Team_1,,82,Yes,-,-' 'Participant 12,Bob,Submitted,Team_1,,82,Yes,-,-' \
        'Participant 13,Cy,None,Team 2,,82,Yes,-,-' >sheet.csv
    graded_as "Cy, Team 1_13,79" --gradebook sheet.csv
    [ "$(imported moodle sheet.csv "${english[@]}")" = "11: 79|12: 79" ]
}

@test "Moodle: teams get their own scores where the worksheet names markers too" {
    put right 'Red_12_assignsubmission_file/'
    put wrong 'Blue_11_assignsubmission_file/'
    printf '%s\n' 'Identifier,Full name,Status,Group,Marker 1,Marker 2,Grade,Maximum Grade,Open,Sent,Last modified (grade)' \
        'Participant 11,Ann,Submitted,Red,Kim,Lou,,82,Yes,-,-' 'Participant 12,Bob,Submitted,Blue,Kim,Lou,,82,Yes,-,-' \
        'Participant 13,Cy,Submitted,Blue,Kim,Lou,,82,Yes,-,-' >sheet.csv
    "${grade[@]}" --gradebook sheet.csv download
    [ "$(imported moodle sheet.csv "${english[@]}")" = "11: 82|12: 79|13: 79" ]
}

@test "Moodle: a row with a student's number and another name gets no score" {
    new_moodle_class
    printf '%s\n' 'Identifier,Full name,Status,Grade,Maximum Grade,Open,Sent,Last modified (grade)' \
        'Participant 11,Zed Young,Submitted,,82,Yes,-,-' 'Participant 12,Bob O-Neil,Submitted,,82,Yes,-,-' >sheet.csv
    run "${grade[@]}" --gradebook sheet.csv download
    says "has the number of 'Zed Young' in the gradebook"
    [ "$(imported moodle sheet.csv "${english[@]}")" = "12: 79" ]
}

@test "Moodle: an existing grade can be changed in a language whose dates its importer cannot read" {
    new_moodle_class
    words=(ID Note Maximum Zuletzt Kommentar P)
    for date in "Dienstag, 6. Oktober 2026, 09:00" "mardi 6 octobre 2026, 09:00"; do
        printf '%s\n' ID,Status,Note,Maximum,Offen,Abgabe,Zuletzt "P11,Da,10,82,Ja,-,\"$date\"" >sheet.csv
        "${grade[@]}" --gradebook sheet.csv download
        [ "$(imported moodle sheet.csv "${words[@]}")" = "11: 82" ]
        sed s/,10,/,82,/ sheet.csv >out/moodle.csv
        [ "$(imported moodle sheet.csv "${words[@]}")" = "11: skipped" ]
    done
}

@test "Moodle: Gradescope's students are found by their ID number" {
    put right assignment_9_export/submission_1/
    printf '%s\n' submission_1: '  :submitters:' '  - :name: Ann Lee' "    :sid: 'S0071'" >download/assignment_9_export/submission_metadata.yml
    printf '%s\n' 'Identifier,Full name,ID number,Status,Grade,Maximum Grade,Open,Sent,Last modified (grade)' \
        'Participant 11,Ann Lee,S0072,None,,82,Yes,-,-' 'Participant 12,Ann Lee,S0071,None,,82,Yes,-,-' \
        'Participant 13,Bob Ray,S0073,None,,82,Yes,-,-' >sheet.csv
    "${grade[@]}" --gradebook sheet.csv download
    [ "$(imported moodle sheet.csv "${english[@]}")" = "12: 82" ]
}

@test "Moodle: the feedback zip has each participant's file where the importer looks for it" {
    new_moodle_class
    run -0 "${grade[@]}" download
    says "Moodle"
    unzip -q out/feedback.zip -d back
    for file in back/*/*; do
        IFS=_ read -r _ participant kind plugin rest <<<"${file#*/}"
        [ "$kind $plugin $rest" = "assignsubmission file /feedback.txt" ]
        head -n 1 "$file" | grep -q "_$participant: "
        echo "$participant" >>found
    done
    [ "$(sort found | xargs)" = "11 12 13" ]
}

@test "Blackboard: the Grade Center's file, as it is saved, gives one column back" {
    put right 'HW_1_ann_lee_attempt_2026-10-05-14-02-11_'
    put wrong 'HW_1_Bob_attempt_2026-10-05-14-02-11_'
    printf '%s\n' '"Last Name","First Name","Username","Student ID","Last Access","HW 10 [Total Pts: 5 Score] |7","HW 1 [Total Pts: 41 Score] |8"' \
        '"Lee","Ann","ann_lee","007","","1.00","Needs Grading"' '"Ray","Bob","bob","","","2.00",""' '"Day","Dee","dee","","","","3.00"' >book.csv
    sed 's/","/"\t"/g' book.csv | iconv -t UTF-16 >book.xls
    for book in book.csv book.xls; do
        graded_as '"Day, Dee" Bob,79 ann_lee,82' --gradebook $book --assignment "HW 1"
        [ "$(imported blackboard book.csv)" = "ann_lee: 41 in |8|bob: 39.5 in |8" ]
    done
    sed -i 's/41 Score/41 Letter/' book.csv
    run -2 "${grade[@]}" --gradebook book.csv
    says "does not hold points"
}

@test "Brightspace: students are found by name, and namesakes only by their number" {
    put right '11-5 - Ann Lee - Oct 1, 2026 105 PM/'
    put wrong '12-5 - Lee, Bob - 1 oct. 2026 09h00/'
    put right '13-5 - Cy Wu - Oct 1, 2026 105 PM/'
    printf '%s\n' 'OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:3>,Assignment 1 Points Grade <Numeric MaxPoints:41 Weight:10>,End-of-Line Indicator' \
        '#1,#ann,Lee,Ann,1,,#' '#2,#bob,Lee,Bob,2,,#' '#3,#cy1,Wu,Cy,3,,#' '#4,#cy2,Wu,Cy,3,,#' >book.csv
    graded_as '"Lee, Bob_12" Ann Lee_11,82 Cy Wu_13,82' --gradebook book.csv
    says "does not match exactly one row"
    [ "$(imported brightspace book.csv)" = "#1: 41 in Assignment 1|#2: 39.5 in Assignment 1" ]
    sed '1s/$/,UserId/; 4s/$/,14/; 5s/$/,13/' book.csv >numbered.csv
    run "${grade[@]}" --gradebook numbered.csv
    [ "$(imported brightspace book.csv)" = "#1: 41 in Assignment 1|#2: 39.5 in Assignment 1|#4: 41 in Assignment 1" ]
}

@test "Brightspace: a name may touch the dash before the date" {
    put right '11-5 - Ann Lee- Oct 1, 2026 105 PM - '
    put wrong '12-5 - Bob Smith-Ray- Oct 2, 2026 900 AM/'
    graded_as "Ann Lee_11,82 Bob Smith-Ray_12,79"
}

@test "Canvas: points possible may have a thousands separator" {
    new_canvas_class
    printf '%s\n' 'Student,ID,Section,Assignment 1 (5)' 'Points Possible,,,"1,000.00"' 'Ann,101,S,' >book.csv
    "${grade[@]}" --gradebook book.csv download
    grep -qx 'Ann,101,S,1000' out/canvas.csv
}

@test "the models of the importers refuse or report what is wrong" {
    mkdir out
    printf '%s\n' 'Identifier,Grade,Maximum Grade,Last modified (grade),Feedback comments' 'Participant '{1,2}',,5,-,x' >book.csv
    printf '%s\n' 'Identifier,Grade,Last modified (grade),Feedback comments' 'Participant 1,6,-,x' 'Participant 2,,-,' >out/moodle.csv
    [ "$(imported moodle book.csv "${english[@]}")" = "1: skipped|2: the comment is replaced" ]
    cut -d , -f 1,2 book.csv >short.csv
    run -1 "$root/build/importer" moodle book.csv short.csv "${english[@]}"
    printf '%s\n' 'Username,A Points Grade,End-of-Line Indicator' 'a,1,#' >book.csv
    printf '%s\n' 'Username,B' 'a,1' >out/blackboard.csv
    [ "$(imported blackboard book.csv)" = "creates the column B" ]
    cut -d , -f 1,2 book.csv >short.csv
    run -1 "$root/build/importer" brightspace book.csv short.csv
}

@test "another system: a pattern and a roster, where ids and files have the same marks in them" {
    put right 'lab1_ann_lee_'
    put wrong 'lab1_S042_'
    printf '%s\n' 'Name;ID;Username;Quiz' 'Ann Lee;s041;ann_lee;1' 'Bob;s042;bob;2' 'Cy;s043;cy;3' >class.csv
    graded_as "s041,82 s042,79 s043," --pattern 'lab1_{id}_{file}' --gradebook class.csv
    [ "$(cat out/scores.csv)" = $'ID;Username;Name;Assignment 1\ns041;ann_lee;Ann Lee;82\ns042;bob;Bob;79' ]
    echo 'Ann;s044;ann;' >>class.csv
    put right 'lab1_zed_'
    run -1 "${grade[@]}" --gradebook class.csv download
    grep -q "lab1_ann_lee_simx_demo_c1.log .* fits several students" out/summary.txt
    grep -q "lab1_zed_simx_demo_c1.log .* or none that is known" out/summary.txt
    rm -r download/*
    put wrong 'bob/2026-10-06 09:00/'
    put right 'bob/2026-10-05 09:00/'
    graded_as "s041, s042,79 s043, s044," --pattern '{id}/{time}/' --gradebook class.csv
    run -2 "$vxstall" grade --reference "$logs" --out other --pattern '{id}' download
    says "needs the students' ids"
    run -2 "${grade[@]}" --pattern '{user}' download
    says "takes {id} once"
}

@test "another system: two uploads that the pattern cannot order are called that" {
    put right ann/one/
    put wrong ann/two/
    printf '%s\n' id ann >class.csv
    graded_as "ann," --pattern '{id}/' --gradebook class.csv
    never_says several
    says "pass the later one alone"
}

@test "a folder of repositories goes back by its logins" {
    put right 'hw-1-submissions/hw-1-ann-lee/'
    printf '%s\n' 'identifier,github_username,name' 'x,Ann-Lee,Ann' >class.csv
    graded_as "ann-lee,82" --gradebook class.csv
    [ "$(tail -n 1 out/scores.csv)" = "Ann-Lee,Ann,82" ]
}

@test "Canvas: what a student receives opens under the name of their own upload" {
    user=100
    for ending in zip tar.gz tgz tar.xz tar.bz2 7z rar; do
        user=$((user + 1))
        (cd right && bsdtar -caf "../download/s_${user}_9${user}_hw1.$ending" ./*)
    done
    put right 'both_108_#_'
    printf '%%PDF-1.4\n\0' | tee download/pdf_109_9109_report.pdf >download/both_108_9108_photo.png
    gzip <right/simx_demo_c1.log >download/gz_110_9110_simx_demo_c1.log.gz
    echo '<p>soon' >download/web_111_9111_index.html
    printf 'submission,comment\npdf_109,"(Grüße) <b>\\"\nweb_111,<b>\n' >marks.csv
    run "${grade[@]}" --marks marks.csv download
    says "by hand: s_107"
    unzip -q out/feedback.zip -d back
    [ "$(find back -type f | wc -l)" = 10 ]
    for file in back/*; do
        read -r user upload _ < <(basename "$file" | tr _ '\n' | grep -x '[0-9]*' | xargs)
        case $(compgen -G "download/*_${user}_${upload}_*") in
        *.zip) unzip -p "$file" ;;
        *.tar.gz | *.tgz) tar -xzOf "$file" ;;
        *.tar.xz) tar -xJOf "$file" ;;
        *.tar.bz2 | *.7z) bsdtar -xOf "$file" ;;
        *.gz) gzip -d <"$file" ;;
        *.pdf) pdftotext -layout "$file" - 2>complaints ;;
        *.html) xmllint --html --xpath 'string(//pre)' "$file" ;;
        *.log) cat "$file" ;;
        esac >"opened.$user"
        grep -q "_$user: " "opened.$user"
    done
    [ ! -s complaints ]
    grep -qF '(Grüße) <b>'\\ opened.109
    grep -q 'instructor: <b>' opened.111
}

@test "Canvas: a PDF has the feedback's own characters, or its student is listed" {
    for user in 101 102; do
        (cd right && zip -q "../download/s_${user}_8${user}_logs.zip" ./*)
        printf '%%PDF-1.4\n\0' >"download/s_${user}_9${user}_report.pdf"
    done
    printf '%%PDF-1.4\n\0' | tee download/s_103_9103_report.pdf >download/s_104_9104_report.pdf
    western=$'It\xe2\x80\x99s \xe2\x80\x9cclose\xe2\x80\x9d – 5 € naïve'
    printf '%s\n' submission,comment 's_10'{1,3}",$western" 's_10'{2,4}',很好 → ok' >own.csv
    run "${grade[@]}" --marks own.csv download
    says "by hand: s_104"
    unzip -q out/feedback.zip -d back
    for file in back/*; do
        case $(head -c 2 "$file") in
        %P) pdftotext -layout "$file" - ;;
        *) unzip -p "$file" ;;
        esac
    done >received
    [ "$(grep -c "$western" received)" = 2 ]
    [ "$(grep -c '很好 → ok' received)" = 1 ]
}

@test "Canvas: feedback takes the name of the latest of two uploads of one kind" {
    for upload in 1000 999; do
        (cd right && zip -q "../download/ann_101_${upload}_hw$upload.zip" ./*)
        (cd right && zip -q "../download/bob_102_$((2000 + upload))_hw$upload.zip" ./*)
    done
    run "${grade[@]}" download
    run -0 unzip -Z1 out/feedback.zip
    says _101_1000_
    says _102_3000_
}

@test "Canvas: anonymous work keeps its marks when the names are shown, and then goes back" {
    put wrong 'anon_aB3x9_#_'
    printf '%s\n' 'Student,ID,Section,Assignment 1 (5)' 'Ann,101,S,' >book.csv
    printf 'submission,override\nanon_aB3x9,80\n' >marks.csv
    run -0 "${grade[@]}" --gradebook book.csv --marks marks.csv download
    says "Once it shows the names"
    unzip -Z1 out/feedback.zip | grep -qx 'anon_aB3x9_900._feedback.log'
    cp -R download anonymous
    for file in download/*; do mv "$file" "${file/anon_aB3x9/ann_101}"; done
    for operand in download anonymous; do
        run -0 "${grade[@]}" $operand
        [ "$(scores)" = "ann_101,80 " ]
        [ "$(imported canvas book.csv)" = "101: Assignment 1 (5) from '' to '80'" ]
        unzip -Z1 out/feedback.zip | grep -q '_101_900._'
    done
}
