# Helpers for the tests that grade a download of logs.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    grade=("$vxstall" grade --reference "$logs" --out out)
    hand_in right
    hand_in wrong '/core.: scoreboard/d'
    mkdir download
}

# put WORK PREFIX: each of WORK's logs goes into the download as PREFIX and its name. A # in
# PREFIX is a new number for each.
put() {
    local log name
    for log in "$1"/*; do
        name=download/${2//#/$((9000 + ++uploads))}${log#*/}
        mkdir -p "${name%/*}"
        cp "$log" "$name"
    done
}

pack() {
    rm -f download.zip
    (cd download && zip -qr ../download.zip .)
}

scores() {
    tail -n +2 out/grades.csv | cut -d , -f 1,2 | sort | tr '\n' ' '
}

# graded_as SCORES: the download gives them both as a zip and as a folder.
graded_as() {
    pack
    for operand in download.zip download; do
        rm -rf out
        run "${grade[@]}" "${@:2}" "$operand"
        # shellcheck disable=SC2154 # bats sets it
        ((status < 2))
        [ "$(scores)" = "$1 " ]
    done
}

new_canvas_class() {
    put right 'ann_101_#_'
    put wrong 'bob_LATE_102_#_'
    put right 'cy_103_#_'
    pack
}

# again ARGUMENT...: a later run, with none of the first one's options.
again() {
    "$vxstall" grade --out out "$@"
}

# single WORK PREFIX NAME: NAME.zip is a download with that one student.
single() {
    rm -rf download/*
    put "$1" "$2"
    pack
    mv download.zip "$3.zip"
}

# set_cell STUDENT COLUMN VALUE [TABLE]: edits a table of marks that has no comma within a cell.
set_cell() {
    local table=${4:-out/marks.csv}
    awk -F , -v OFS=, -v student="$1" -v column="$2" -v value="$3" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == column) place = i }
        $1 "" == student && place { $place = value; found = 1 }
        1; END { exit !found }' "$table" >edited.tmp
    cat edited.tmp >"$table"
}

# attempt WORK STUDENT DAY FOLDER: an upload to Blackboard at noon on that day of October.
attempt() {
    put "$1" "$4/HW_$2_attempt_2026-10-$3-12-00-00_"
}
