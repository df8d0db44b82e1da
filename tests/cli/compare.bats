#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# cell FILE ROW COLUMN: of a CSV file with no quoted cell; ROW counts from 1 below the header.
cell() {
    awk -F , -v row="$2" -v name="$3" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        NR == row + 1 { print name in at ? $at[name] : "no such column" }' "$1"
}

@test "like is held against like, with exact counts where the log has them" {
    mkdir one two
    cp "$logs-extended"/simx_{demo,sgemm}_c1.log one
    cp "$logs-extended"/width2/simx_{demo,sgemm}_c1.log two
    "$vxstall" compare --format csv one two >table.csv
    [ "$(cut -d , -f 1 table.csv | xargs)" = "from one two one two" ]
    [ "$(cell table.csv 3 cycles) $(cell table.csv 3 precision) $(cell table.csv 3 speedup)" = "803333 exact " ]
    for column in cycles stalls fpu; do
        [ "$(cell table.csv 4 ${column}_change)" = $(($(cell table.csv 4 $column) - $(cell table.csv 3 $column))) ]
    done
    [ $(($(cut -d , -f 7-10 table.csv | sed -n '4s/,/+/gp'))) = 609207 ]
}

@test "two different runs are held against each other, and rounded counts are marked" {
    run -0 "$vxstall" compare "$logs"/{simx,rtlsim}_vecadd_c1.log
    says "== Differences"
    says "+70"
    says "~82"
}

@test "logs of an unpatched Vortex give cycles, and stalls from scrb=" {
    grep -v 'scoreboard stalls' "$logs/simx_sgemm_c4.log" >plain.log
    "$vxstall" compare --format csv "$logs/simx_sgemm_c4.log" plain.log >table.csv
    [ "$(cell table.csv 2 cycles_change)|$(cell table.csv 2 fpu)|$(cell table.csv 2 precision)" = "0||stalls rounded" ]
    change=$(cell table.csv 2 stalls_change)
    ((${change#-} <= 4 * $(cell table.csv 2 cycles) / 200))
    "$vxstall" compare --format svg "$logs/simx_sgemm_c4.log" plain.log | xmllint --noout -
}

@test "every PERF field is exported, for each report and core" {
    log=$logs-extended/simx_vecadd_c4.log
    sed '/^PERF: instrs/{p;s/.*/PERF: dcache: read misses=7 (hit=90%), write misses=2 (hit=50%)\nPERF: instrs=9, cycles=3, IPC=3.000/}' "$log" >run.log
    "$vxstall" compare --fields run.log >fields.csv
    [ "$(cut -d , -f 7,8 fields.csv | xargs)" = "report,core 1,0 1,1 1,2 1,3 1,all 2,all" ]
    [ "$(cell fields.csv 6 dcache.read_misses.hit_pct) $(cell fields.csv 6 dcache.write_misses.hit_pct)" = "90 50" ]
    diff <(grep '^PERF: core2:' "$log" | sed 's/^PERF: core2//' | grep -oE '[=(][0-9.]+' | tr -d '=(' | sort) \
        <(sed -n 4p fields.csv | cut -d , -f 9- | tr , '\n' | grep . | sort)
}

@test "a run that failed is left out aloud, and a folder's name stays text" {
    mkdir '=<b>'
    cp "$logs"/simx_*_c1.log '=<b>'
    sed -i s/PASSED/FAILED/ '=<b>/simx_demo_c1.log'
    run -1 "$vxstall" compare --format html '=<b>'
    says "Left out"
    says "=&lt;b&gt;"
    never_says ">simx demo"
    run -1 "$vxstall" compare --format csv '=<b>'
    says "'=<b>,simx sgemm c1"
    run -2 "$vxstall" compare '=<b>/simx_demo_c1.log'
}

@test "verify shows each report of a log, and writes absolute counts" {
    log=$logs-extended/simx_vecadd_c1.log
    { sed '/^PERF/,$d' "$log" && grep ^PERF "$logs-extended/simx_demo_c1.log" && sed -n '/^PERF/,$p' "$log"; } >two.log
    run -0 "$vxstall" verify two.log
    [[ $output =~ report\ 1\ +5271\ .*6667\ +0.367.*report\ 2\ +411 ]]
    "$vxstall" verify --format csv "$log" >table.csv
    [ "$(cell table.csv 1 fpu) $(cell table.csv 1 verdict)" = "84 ok" ]
    run -0 "$vxstall" verify --format markdown "$log"
    says "| 411 |"
    "$vxstall" verify --format svg "$logs" | xmllint --noout -
}

@test "a speedup is given only between runs of the same work" {
    # speedup LOG LOG: that of the second, and why there is none.
    speedup() {
        "$vxstall" compare --format csv "$@" >table.csv
        echo "$(cell table.csv 2 speedup)$(cell table.csv 2 no_speedup)" | tr -d '"'
    }
    [ "$(speedup "$logs"/simx_{sgemm,vecadd}_c1.log)" = "another app" ]
    [ "$(speedup "$logs"/simx_demo_c{1,4}.log)" = "the app sizes its work by the machine" ]
    [[ $(speedup "$logs"/simx_sgemm_c{1,4}.log) == 3.* ]]
    sed 's/make -C "/OPTS="-n32" &/' "$logs/simx_sgemm_c1.log" >small.log
    [ "$(speedup "$logs/simx_sgemm_c1.log" small.log)" = "other arguments" ]
    for log in "$logs-profile"/launches/*.log; do grep -v PROFILE "$log" >"${log##*/}"; done
    [[ $(speedup simx_*.log rtlsim_*.log) == "the models count other instructions"* ]]
    [ -z "$(cell table.csv 2 cycles_change)" ]
    grep -E '^PERF|PASSED' "$logs/simx_demo_c1.log" | tee before.log >after.log
    [[ $(speedup before.log after.log) == "a log does not name its app"* ]]
    [ "$(cell table.csv 2 run)" = after.log ]
    [ "$(speedup --baseline before.log after.log)" = 1.000 ]
}

@test "a sweep is in the order of its numbers, and the user may name its baseline" {
    for size in 16 2 4; do
        mkdir -p "sweep/IBUF_SIZE=$size"
        sed "s/cycles=6667/cycles=$((6667 + size))/" "$logs/simx_demo_c1.log" >"sweep/IBUF_SIZE=$size/run.log"
    done
    [ "$("$vxstall" compare --format csv sweep | cut -d , -f 1,11 | tr -dc '0-9,\n+-' | xargs)" = ", 2, 4,2 16,14" ]
    [ "$("$vxstall" compare --format csv --baseline sweep/IBUF_SIZE=4 sweep | cut -d , -f 1,11 | tr -dc '0-9,\n+-' | xargs)" = ", 4, 2,-2 16,12" ]
}

@test "a log that verify fails is no data" {
    sed 's/stalls=5271/stalls=13000000000000000000/' "$logs/simx_demo_c1.log" >wrong.log
    run -1 "$vxstall" compare --format csv "$logs/simx_demo_c1.log" wrong.log
    says "Left out: wrong.log"
    never_says "wrong.log,"
}
