#!/usr/bin/env bats
# What concerns one log's verdict is a case in tests/logs; this is the command around it.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# The verdict, less the places where things were found.
essence() {
    "$vxstall" verify --format json "$@" | jq -S 'del(.. | .file?, .line?)'
}

@test "the recorded runs pass against their table with nothing skipped" {
    run -0 "$vxstall" verify --expect "$table" "$logs"
    says "12 runs:"
    says " 0 failed, 0 skipped"
    says "simx sgemm c1 609207 19% 81% 0% 0% 803333 0.416"
    never_says $'\033'
}

@test "the handout's table passes under its own limits" {
    handout=$root/expected/a1/scoreboard_attribution.csv
    run -0 "$vxstall" verify --expect "$handout" "$handout"
    never_says "its limit belongs"
}

@test "another revision's table is blamed on the revision, and brings its own limits" {
    run -1 "$vxstall" verify --expect "$root/expected/a1/scoreboard_attribution.csv" "$logs"
    says "scoreboard_stalls is 609207, expected 291525"
    says "revision or the toolchain differs"
    never_says "attribution is wrong"
    says "differ by 17.0%; the limit is 15%"
    says "[alu-gap]"
    says "[core-spread]"
}

@test "a row without a run is a finding, and a lone model skips the pair checks" {
    run -1 "$vxstall" verify --expect "$table" "$logs"/simx*
    says "rtlsim demo c1: no log"
    run -0 "$vxstall" verify "$logs"/simx*
    says "same-instrs (6)"
}

@test "the models must agree on instructions and on the top unit" {
    cp "$logs"/*_vecadd_c1.log .
    sed -i 's/instrs=400/instrs=401/; s/alu=47%, fpu=19%/alu=19%, fpu=47%/' rtlsim*
    run -1 "$vxstall" verify .
    says "instrs=400 on SimX and 401 on rtlsim"
    says "the top unit is ALU on SimX and FPU on rtlsim"
}

@test "runs pair up within their own folder" {
    mkdir a b
    cp "$logs"/*_vecadd_c1.log a
    cp a/* b
    sed -i 's/instrs=400/instrs=404/' b/*
    run -0 "$vxstall" verify a b
}

@test "one stream may hold all the runs, with or without the launcher's lines" {
    cat "$logs"/*.log >all
    diff <(essence --expect "$table" - <all) <(essence --expect "$table" "$logs")
    grep -h 'PERF\|PASSED\|vortex2' "$logs"/*.log >bare
    run -0 "$vxstall" verify bare
    says "12 runs"
}

@test "logs give one result however they were saved" {
    log=$logs/rtlsim_sgemm_c4.log
    mkdir saved
    cd saved
    sed 's/$/\r/' "$log" >crlf
    tr '\n' '\r' <"$log" >cr
    { printf '\357\273\277' && cat "$log"; } >bom
    iconv -t UTF-16 crlf >utf16
    { printf '\376\377' && iconv -t UTF-16BE "$log"; } | gzip >utf16be.gz
    sed 's/.*/\x1b[1;32m&\x1b[0m/' "$log" >colour
    grep --color=always -e '' -e PERF -e alu "$log" >highlighted
    sed 's/^/2026-01-02T03:04:05.6789012Z /' "$log" >github
    sed 's/^/[03:04:05] /' "$log" >jenkins
    grep -H '' "$log" >grepped
    grep -Hn '' "$log" | sed 's/^/Jan 02 03:04:05 /' >numbered
    sed 's/$/ \t/' "$log" >blanks
    { echo '```text' && cat "$log" && echo '```'; } >"fenced (1).md"
    sed 's/^PERF: core[01].*/&\n#3: hello/; s/^PERF: core2/#1: x&/' "$log" >device
    head -c -1 "$log" >unterminated
    wanted=$(essence "$log")
    for file in *; do
        echo "$file"
        [ "$(essence "$file")" = "$wanted" ]
    done
}

@test "tables give one result however they were saved" {
    cp "$logs/limits.ini" .
    tr , ';' <"$table" | sed 's/$/\r/' | iconv -t UTF-16 >semicolons.csv
    tr , '\t' <"$table" | gzip >tabs.csv
    awk -F, -v OFS=, '{ first = $1; $1 = $NF; $NF = first; print toupper($0) }' "$table" >order.csv
    sed -E '2,$s/,([0-9]+)([0-9]{3})\b/,"\1,\2"/g' "$table" >thousands.csv
    awk -F, -v OFS=, 'NR > 1 { for (i = 5; i < 10; i++) $i = $i "%" } 1' "$table" >percent.csv
    { printf 'Results, "v3"\n\n' && sed 's/$/,\n,,,/' "$table"; } >titled.csv
    { echo '```' && grep -H '' "$table" | sed 's/^/03:04:05 /' && echo '```'; } >pasted.csv
    wanted=$(essence --expect "$table" "$logs")
    for file in *.csv; do
        echo "$file"
        [ "$(essence --expect "$file" "$logs")" = "$wanted" ]
    done
}

@test "a bad table is refused with its line and cause" {
    bad() {
        sed "$1" "$table" >bad.csv
        run -2 "$vxstall" verify --expect bad.csv "$logs"
        says "$2"
    }
    bad 's/609207/609,207/' "needs quotes"
    bad 's/609207/609.000/' "is ambiguous"
    bad 's/609207/-1/' "scoreboard_stalls '-1' is not a whole number"
    bad 's/609207/99999999999999999999/' "does not fit"
    bad '2s/,33,/,0.33,/' "bad.csv:2: alu_pct '0.33'"
    bad '2p' "bad.csv:3: a second row"
    bad '1s/lsu_pct/lsu/' "column 'lsu_pct'"
    bad '1s/$/,cores/' "two columns"
    bad '3s/^/"/' "never closed"
    echo "format = 2" >limits.ini
    bad '' "limits.ini:1: format '2'"
}

@test "the handout's grep output is checked as far as it goes" {
    (cd "$logs" && grep -H "scoreboard stalls\|PERF: instrs" ./*.log) >extract
    run -0 "$vxstall" verify --expect "$table" extract
    says "12 runs"
    says "the extract has no PASSED! line"
    sed -i 's/stalls=5271 (alu=33%, fpu=0%, lsu=67%/stalls=5271 (alu=30%, fpu=0%, lsu=70%/' extract
    run -1 "$vxstall" verify --expect "$table" extract
    says "alu_pct is 30, expected 33"
}

@test "nothing readable exits 2, and an empty log among others is a finding" {
    mkdir folder
    echo "Error 1" >folder/notes.txt
    for path in missing folder folder/notes.txt /dev/null /dev/zero "$vxstall"; do
        run -2 "$vxstall" verify "$path"
    done
    run -2 "$vxstall" verify
    run -2 "$vxstall" verify --format yaml "$logs"
    cp "$logs/simx_demo_c1.log" folder
    run -0 "$vxstall" verify folder
    touch folder/simx_demo_c4.log
    gzip <"$logs/simx_sgemm_c4.log" | head -c 400 >folder/cut.log.gz
    run -1 "$vxstall" verify folder
    says "simx_demo_c4.log: holds no Vortex run"
    says "damaged or cut short"
}

@test "too many runs are refused" {
    yes "PERF: instrs=1, cycles=1, IPC=1" | head -n 200000 >many
    run -2 "$vxstall" verify many
    says "more than 100000 runs"
}

@test "JSON and JUnit stay well formed, with unique names, whatever a log holds" {
    name=$'<a> & "b"\001\377.log'
    sed $'s/^PASSED!/%Error: <\\&]]> \001\377\033/' "$logs/simx_demo_c1.log" >"$name"
    run -1 "$vxstall" verify --format junit --output report.xml "$name" "$name" "$logs"
    xmllint --noout report.xml
    [ "$(xmllint --xpath 'count(//failure)' report.xml)" = 2 ]
    [ -z "$(grep -o ' name="[^"]*"' <(grep '<testcase' report.xml) | sort | uniq -d)" ]
    run -1 "$vxstall" verify --format json "$name"
    jq -e '.version == 1 and .ok == false and .runs[0].scoreboard_stalls == 5271' <<<"$output"
    run -1 "$vxstall" verify "$name"
    never_says $'\001'
}

@test "colour appears on a terminal only" {
    TERM=xterm NO_COLOR='' run -0 script -qec "'$vxstall' verify '$logs'" /dev/null
    says $'\033[34m'
}

@test "a full disk is an error and leaves no half-written file, and a closed pipe is silent" {
    run -2 "$vxstall" verify --output /dev/full "$logs"
    says "No space left"
    echo earlier >report
    run -2 bash -c 'ulimit -f 1; "$@"' - "$vxstall" verify --format json --output report "$logs"
    [ "$(cat report)" = earlier ]
    [ "$(ls)" = report ]
    run -141 bash -c 'set -o pipefail; "$@" | head -c 1' - "$vxstall" verify --format json \
        "$logs" "$logs" "$logs" "$logs" "$logs" "$logs"
    never_says vxstall
}

@test "the extended series' recorded runs pass, and its exact checks can fail" {
    run -0 "$vxstall" verify --expect "$table" "$logs-extended"
    says "19 runs"
    says " 0 failed"
    says "not counted"
    says "(apart)"
    broken() {
        sed -E "$1" "$logs-extended/simx_vecadd_c4.log" >broken.log
        run -1 "$vxstall" verify broken.log
        says "$2"
    }
    broken '/PERF: breakdown first/ s/tcu=0 /tcu=1 /' "the causes add up to 533"
    broken '/PERF: breakdown first/ s/fpu=([^,]*), lsu=([^,]*)/fpu=\2, lsu=\1/' "[breakdown-fold]"
    broken '/PERF: breakdown issue/ s/exposed=.*/exposed=0 (0%)/' "[breakdown-cores]"
    broken '/core2: breakdown warps/d' "'breakdown warps' is missing"
    broken '/PERF: breakdown first/ s/tcu=0/tcu=-1/' "not in its exact form"
}

@test "the HTML report is one page, with the logs' text as text" {
    sed 's/^PASSED!/%Error: <script>/' "$logs/simx_demo_c1.log" >"<img>.log"
    run -1 "$vxstall" verify --format html "<img>.log" "$logs"
    says "<svg"
    says "&lt;script&gt;"
    never_says "<script"
    never_says "<img"
}

@test "a verdict is read in every form that Vortex's tests use, wherever it falls in the file" {
    # judged STATUS LINE...: the recorded log, with those lines in place of its verdict.
    judged() {
        local padding
        for padding in '' . ..; do
            { sed '/^PASSED/,$d' "$logs/simx_demo_c1.log" && printf '%s\n' "$padding" "${@:2}"; } >run.log
            run "-$1" "$vxstall" verify run.log
        done
    }
    for line in 'PASSED (64 values checked)' 'PASSED! (3 calls)' '[sum] PASSED' 'ALL TESTS PASSED' 'RESULT: PASS' PASS '9 PASSED, 0 FAILED'; do
        judged 0 "$line"
    done
    for line in 'FAILED (4 errors)' 'FAILED: no device' 'FAILED with 2 errors' 'FAILED at a.cpp:3: b' '2 TESTS FAILED' \
        'RESULT: FAIL' 'FAIL a.cpp:3: b' '[FAIL] sum' 'sum: FAIL (1 mismatches)' FAIL 'Failed!' '10 FAILED'; do
        judged 1 PASSED "$line"
        judged 1 "$line" PASSED!
    done
    judged 0 PASSED! 'CL_MAP_FAILURE is not FAIL_FAST' 'Failed to open a cache'
    judged 1 BYPASSED '#0: PASSED'
}

@test "a log of several clusters may be named by the cores of one" {
    sed 's/NUM_CORES=4/NUM_CLUSTERS=2 -DVX_CFG_NUM_CORES=2/' "$logs/simx_vecadd_c4.log" | tee simx_vecadd_c{2,3}.log >simx_vecadd_c4.log
    "$vxstall" verify simx_vecadd_c{2,4}.log
    run -1 "$vxstall" verify simx_vecadd_c3.log
}
