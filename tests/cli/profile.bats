#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

recorded=$logs-profile
example=$recorded/example/before/simx_bottlenecks_c1.log
released=$root/tests/released/profile

# column NAME: the sum of that column of the CSV on standard input, in which only texts are quoted.
column() {
    sed 's/"[^"]*"//g' | awk -F , -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        { sum += $at[name] } END { printf "%.0f\n", sum }'
}

cycles_of() {
    sed -n 's/^PERF: instrs=.*cycles=\([0-9]*\).*/\1/p' "$@"
}

# assemble LOG [SED]: links kernel.elf from the words that the log holds.
assemble() {
    sed -nE 's/^PROFILE: executed: pc=0x8([0-9a-f]+), .*code=(0x[0-9a-f]+).*/.org 0x\1\n.insn 4, \2/p' "$1" |
        sed -e '1i .globl _start\n_start:' -e "${2-}" >kernel.S
    riscv64-unknown-elf-gcc -g -march=rv32imaf -mabi=ilp32f -nostdlib -Wl,-Ttext=0x80000000 -o kernel.elf kernel.S
}

@test "the recorded profiles add up on both models, and each rule can fail" {
    for folder in "$recorded"/*/; do
        run -0 "$vxstall" verify --format json "$folder"
        for rule in profile-sums profile-cycles; do
            jq -e --arg rule $rule '[.checks[] | select(.rule == $rule) | .status] == [.runs[] | "passed"]' <<<"$output"
        done
    done
    refused() {
        sed -E "$1" "$recorded/handout/${3:-rtlsim_vecadd_c4}.log" >run.log
        run -1 "$vxstall" verify run.log
        says "$2"
        run -1 "$vxstall" profile run.log
    }
    refused '0,/cause=fpu/s/cause=fpu/cause=lsu/' "[profile-sums]"
    refused '0,/wait: .*cause=lsu/{/wait: .*cause=lsu/d}' "counts lsu="
    refused '/wait: .*cause=lsu/s/warps=/warps=1/' "counts lsu="
    refused 's/core=2,/core=1,/' "core 1 has instrs="
    refused '0,/executed: pc=0x8/{/executed: pc=0x8/d}' "instructions are listed"
    refused '0,/, fetch=/s/, fetch=/&1/' "not all the slots"
    refused '/PROFILE: flush/d' "and its profile charges" simx_vecadd_c1
    refused 's/served=unknown/served=<b>/' "not in its exact form"
    refused 's/version=2/version=4/' "a later version"
    for edit in 's/parent=0/parent=1/' '/PROFILE: busy/d' 's/level=dcache/level=l4/'; do
        refused "$edit" "not in its exact form" ../launches/simx_vecadd_c1
    done
}

@test "a launch that rtlsim ended before its kernel began is refused, with that cause" {
    run -1 "$vxstall" verify "$root/tests/logs/ended-early.log"
    says "before its kernel"
    run -1 "$vxstall" profile "$root/tests/logs/ended-early.log"
}

@test "the profile changes no other figure" {
    for log in "$recorded"/handout/*.log "$recorded"/launches/*_vecadd_c1.log; do
        diff <(grep '^PERF' "$log" | sed 's/idle=[0-9]*//') \
            <(grep '^PERF' "$logs-extended/${log##*/}" | sed 's/idle=[0-9]*//')
    done
}

# marked KERNEL: the number of its costly line, and the word there.
marked() {
    awk "/ $1\\(.*\\)\$/ { inside = 1 } inside && /COSTLY/ { print NR, \$NF; exit }" "$root/examples/bottlenecks/kernels.h"
}

first_row() {
    "$vxstall" profile --top 1 "$1" | grep -A 1 -m 1 ' line  ' | tail -n 1
}

@test "the line that each example marks has most of its cause, and is the first row" {
    for kernel in divide chase banks tail jumps evict; do
        read -r line cause < <(marked $kernel)
        log=$recorded/bottlenecks/$kernel/simx_bottlenecks_c1.log
        first_row "$log" | grep "kernels.h:$line "
        "$vxstall" profile --format csv --view lines "$log" >lines.csv
        ((2 * $(head -n 2 lines.csv | column "$cause") > $(column "$cause" <lines.csv)))
        ((10 * $(column "$cause" <lines.csv) > $(cycles_of "$log")))
    done
    run -0 "$vxstall" profile --top 2 "$recorded/bottlenecks/evict/rtlsim_bottlenecks_c1.log"
    [[ $output =~ kernels.h:$line\ +miss\ [5-9][0-9]% ]]
    run -0 "$vxstall" profile "$example"
    [[ $output =~ 3.0\ +without\ work\ +warp\ 3\ +kernels.h:73 ]]
    run -0 "$vxstall" profile "$recorded"/bottlenecks/banks/simx_*.log
    [[ $output =~ sw\ [^$'\n']*kernels.h:59\ +256\ +4.0\ +0\ +[0-9.]+\ +3.0 ]]
    run -0 "$vxstall" profile "$recorded"/others/simx_barrier_c1.log
    [[ $output =~ 3.0\ +at\ the\ barrier\ in\ [0-9a-f]+\ +warp\ 0 ]]
}

@test "a library's time goes to the line that called it, also through a tail call" {
    for case in modulo:modulo:__umoddi3 sine:sine:sinf clear:wipe:memset; do
        IFS=: read -r kernel function callee <<<"$case"
        read -r line _ < <(marked "$function")
        for log in "$recorded/bottlenecks/$kernel"/*.log; do
            first_row "$log" | grep -E "^ *[0-9]+ +[6-9][0-9]\.. +kernels.h:$line .* $callee (9.|100)%"
            "$vxstall" profile --view functions --top 1 "$log" | grep -A 1 ' function  ' | tail -n 1 >row
            run -1 grep "  $function(" row
        done
    done
}

@test "a function that is called from two lines has a row for each" {
    log=$recorded/bottlenecks/clear/simx_bottlenecks_c1.log
    cp "$log" run.log
    # With its source at hand, memset is the user's own.
    jq '.kernels[].instructions[] |= if .function == "memset" then .file = "/own.c" | .line = 1 else . end |
        .sources["/own.c"] = ["own"]' "$log.listing.json" >run.log.listing.json
    read -r line _ < <(marked wipe)
    "$vxstall" profile --format csv --view lines run.log | grep /own.c | awk -F , '{ print $NF }' >callers
    [ "$(xargs <callers)" = "$line $((line - 1))" ]
}

@test "the limit that is named is the one whose experiment saves most" {
    declare -A limit_of=([every]="the FPU" [main]="main memory" [the]="main memory" [fetch]=fetch [core]="the number of warps")
    agreed=0
    for folder in "$recorded"/limits/*; do
        "$vxstall" profile "$folder" >text
        best=$(sed '1,/^what if/d' text | grep -E ' -?[0-9]+\.[0-9]$' | awk '{ print $NF, $1 == "a" ? $2 : $1 }' | sort -gr | head -n 1)
        ! grep -q "^The limit is ${limit_of[${best#* }]}:" text || agreed=$((agreed + 1))
    done
    ((agreed >= 9))
}

@test "a unit is charged most of what its experiment saves, and little that it does not" {
    for folder in "$recorded"/limits/{sgemm,sgemv,conv3,madmax,divide}; do
        "$vxstall" profile "$folder" >text
        awk '$3 ~ /^(fpu|full_fpu|fcsr)$/ { charged += $2 } /^every FP/ { saved = $NF }
            END { exit !(charged < saved + 10 && charged > 0.7 * saved - 3) }' text
    done
}

@test "the traffic is that of the caches which the machine has, and agrees with the profile's own counts" {
    for log in "$recorded"/bottlenecks/*/*.log; do
        run -0 "$vxstall" profile "$log"
        says "instruction cache $(sed -n 's/^PERF: instrs=\([0-9]*\).*/\1/p' "$log") 0 "
        never_says $'\nL2 '
    done
    for log in "$recorded"/l2/*.log; do
        run -0 "$vxstall" profile "$log"
        says $'\nL2 '
    done
    log=$recorded/bottlenecks/evict/simx_bottlenecks_c1.log
    [ "$("$vxstall" profile "$log" | awk '/^data cache/ { print $3 + $4 }')" = "$("$vxstall" profile --format csv --view instructions "$log" | column requests)" ]
}

@test "a failed run is named, and hides no other" {
    mkdir out
    cp "$recorded"/handout/simx_{demo,vecadd}_c1.log out
    sed -i 's/^PASSED!/FAILED!/' out/simx_demo_c1.log
    run -1 "$vxstall" profile out
    says "== simx vecadd c1"
    [[ $output =~ Left\ out:\ out/simx_demo_c1.log.*FAILED ]]
    run -1 "$vxstall" profile --format html --output page.html out
    grep -q 'Left out: out/simx_demo_c1.log' page.html
}

@test "every view adds up to the run's cycles, on one core and on several" {
    for log in "$example" "$recorded"/handout/*_vecadd_c4.log "$recorded"/{clusters,xlen64,l2,bottlenecks/sine}/*.log; do
        cycles=$(cycles_of "$log")
        for view in lines instructions functions; do
            [ "$("$vxstall" profile --format csv --view $view "$log" | column cycles)" = "$cycles" ]
        done
    done
    [ "$("$vxstall" profile --format csv --view instructions "$example" | column threads)" = $((4 * $(sed -n 's/^PERF: instrs=\([0-9]*\).*/\1/p' "$example"))) ]
}

@test "CSV holds every wait, and each view of them adds up to its counter" {
    log=$recorded/handout/simx_sgemm_c4.log
    for view in first warps; do
        total=$(sed -n "s/^PERF: breakdown $view: total=\([0-9]*\).*/\1/p" "$log")
        [ "$("$vxstall" profile --format csv "$log" | column $view)" = "$total" ]
        "$vxstall" profile --view $view --top 1000 --format markdown "$log" >waits.md
        [ "$(awk -F '|' 'NF == 12 { sum += $2 } END { print sum }' waits.md)" = "$total" ]
    done
}

@test "a profile and a listing of release 49db346 open, with their waits" {
    run -0 "$vxstall" profile --top 1 "$released/simx_total_c1.log"
    says "fetching the next instruction 37485 43.1"
    [[ $output =~ add\ [a-z0-9,\ ]+\ x[0-9]+\ +[0-9a-f]+\ lw\ .*lsu,.*miss.*kernel_main,\ kernel.cpp:11$ ]]
    for format in html callgrind csv; do
        "$vxstall" profile --format $format "$released/simx_total_c1.log" | grep -q 70055
    done
    run -2 "$vxstall" profile --format csv --view lines "$released"
    says "has only waits"
}

@test "a profile and a listing of release 2c4e0de open, with their charges" {
    run -0 "$vxstall" profile --top 1 "$released-2/simx_bottlenecks_c1.log"
    says "50109 54.0 kernels.h:71 ended 63%, fetch 25%, issue 13% kernels.h:92"
    never_says "The limit"
    for format in html callgrind; do
        "$vxstall" profile --format $format "$released-2" >"out.$format"
    done
    run -0 "$vxstall" profile --against "$released-2" "$example"
    says "From 92735 cycles"
}

@test "callgrind's call graph gives each call what was charged within it" {
    log=$recorded/bottlenecks/clear/rtlsim_bottlenecks_c1.log
    "$vxstall" profile --format callgrind "$log" | sed "s|/vxstall/|$root/|" >callgrind.out
    callgrind_annotate --show=Cycles --inclusive=yes callgrind.out | tr -d , >annotated
    read -r cycles _ < <(first_row "$log")
    # The line's own instructions are few.
    grep -A 1 'COSTLY: call' annotated | awk -v row="$cycles" '/=> .*memset \(4x\)/ { found = $1 < row && $1 > row - 200 } END { exit !found }'
}

@test "callgrind_annotate finds the same cycles and line, in the file that was inlined" {
    "$vxstall" profile --format callgrind "$example" | sed "s|/vxstall/|$root/|" >callgrind.out
    grep -q '^ob=.*kernel.elf$' callgrind.out
    grep -q '^fi=.*/kernels.h$' callgrind.out
    callgrind_annotate --show=Cycles,Stalls callgrind.out | tr -d , >annotated
    grep -E "^ *$(cycles_of "$example") .* $(sed -n 's/^PERF: scoreboard stalls=\([0-9]*\).*/\1/p' "$example") .*PROGRAM TOTALS" annotated
    read -r cycles _ < <(first_row "$example")
    awk -v row="$cycles" '/COSTLY: ended/ { found = $1 > row - 5 && $1 < row + 5 } END { exit !found }' annotated
    run -2 "$vxstall" profile --format callgrind "$recorded/handout"
}

@test "the page opens with the limit and two pictures, every link has its target, and source stays text" {
    cp "$example" run.log
    jq '.sources[][72] = "</td><script>alert(1)</script>" | .kernels[].instructions[].inlined = "<img src=x>"' \
        "$example.listing.json" >run.log.listing.json
    for view in lines functions waits; do
        "$vxstall" profile --format html --view $view run.log >page.html
        [ "$(grep -oE '<svg|The limit|>cause<' page.html | head -n 3 | xargs)" = "The limit <svg <svg" ]
        run -1 grep -E '<script|<img|(href|src)="http' page.html
        grep -q '&lt;script&gt;' page.html
        grep -o 'href="#[^"]*' page.html | cut -d '#' -f 2 | sort -u >links
        grep -o ' id="[^"]*' page.html | cut -d '"' -f 2 | sort >targets
        [ "$(wc -l <links)" -gt 10 ]
        [ -z "$(comm -23 links targets; uniq -d targets)" ]
    done
}

@test "the chart and the flame graph have the tables' figures" {
    log=$recorded/bottlenecks/sine/simx_bottlenecks_c1.log
    "$vxstall" profile --format html "$log" >page.html
    "$vxstall" profile "$log" >text
    read -r _ share cause _ < <(grep -A 1 'is charged for' text | tail -n 1)
    grep -m 1 -A 1 '^<rect x="8.0" y="30.0"' page.html | grep -q ">$cause<"
    grep -oP -m 1 '<rect x="8.0" y="72.0" width="\K[0-9.]+' page.html | awk -v share="$share" '{ exit ($1 / 6.6 - share) ^ 2 > 0.01 }'
    grep -q "<title>the whole launch: $(cycles_of "$log"), 100.0%" page.html
    read -r line _ < <(marked sine)
    grep -qE "<title>sinf, from kernels.h:$line: [0-9]+, 9[0-9]\." page.html
}

@test "--elf names Vortex's own instructions, and refuses a kernel that differs in one word" {
    log=$recorded/others/simx_sgemm2_c1.log
    profile=("$vxstall" profile --view instructions --top 1000 --elf kernel.elf --objdump riscv64-unknown-elf-objdump)
    assemble "$log"
    run -0 "${profile[@]}" "$log"
    says "vx_bar "
    says "vx_tmc zero"
    says "kernel.S:"
    never_says addr2line
    ln -s "$(command -v riscv64-unknown-elf-objdump)" lonely-objdump
    run -0 instead --objdump "$PWD/lonely-objdump" "${profile[@]}" "$log"
    says "No addr2line"
    run -2 "${profile[@]}" "$released/simx_vecadd_c1.log"
    assemble "$log" '20s/0x.*/0x13/'
    run -2 "${profile[@]}" "$log"
    says "kernel.elf is not the kernel that"
}

@test "a listing is shown only with its own log" {
    for pair in "$recorded/example/after/${example##*/}:$example" "$released/simx_vecadd_c1.log:$released/simx_total_c1.log"; do
        cp "${pair%:*}" run.log
        cp "${pair#*:}.listing.json" run.log.listing.json
        run -2 "$vxstall" profile run.log
        says "is the listing of another run"
    done
}

@test "a diff follows lines that have moved, or were edited" {
    "$vxstall" profile --format csv --against "$recorded"/example/{before,after} >plain.csv
    [ "$(column change <plain.csv)" = $(($(column after <plain.csv) - $(cycles_of "$example"))) ]
    cp "$recorded/example/after/${example##*/}" moved.log
    jq '.sources[] |= ["// new", "// new"] + . | (.sources[][74] | strings) |= sub("COSTLY"; "mended") |
        (.kernels[].instructions[] | select(.text != "") | .line) += 2' \
        "$recorded/example/after/${example##*/}.listing.json" >moved.log.listing.json
    "$vxstall" profile --format csv --against "$example" moved.log >moved.csv
    diff <(cut -d , -f 1-4 plain.csv) <(cut -d , -f 1-4 moved.csv)
    sed -n 2p moved.csv | grep 'kernels.h:73,.*,kernels.h:75,.*mended'
}

@test "a diff has the rules of compare: every launch, and a speedup only for the same work" {
    run -0 "$vxstall" profile --against "$recorded"/example/{before,after}
    says "a speedup of $("$vxstall" compare --format csv "$recorded"/example/{before,after} | tail -n 1 | cut -d , -f 19) "
    run -0 "$vxstall" profile --against "$recorded"/bottlenecks/{tail,chase}/simx_bottlenecks_c1.log
    says "other arguments"
    never_says "a speedup of"
    run -0 "$vxstall" profile --against "$recorded"/launches/{simx,rtlsim}_multikernel_c1.log
    [ "$(grep -c '^== .*, launch ' <<<"$output")" = 3 ]
    run -0 "$vxstall" profile --against "$recorded"/launches/simx_{vecadd,multikernel}_c1.log
    says "has no counterpart"
}

@test "a diff against an experiment's log borrows the listing" {
    "$vxstall" profile --format csv --against "$recorded"/limits/chase/{,what-if/memory/}simx_bottlenecks_c1.log >diff.csv
    read -r line _ < <(marked chase)
    sed -n 2p diff.csv | grep -E "^-[0-9.]+,[1-9][0-9.]+,kernels.h:$line,[1-9][0-9.]+,kernels.h:$line,"
}

@test "two headers of one name are kept apart, wherever their folder has moved" {
    for side in before after; do
        cp "$recorded/example/$side/${example##*/}" $side.log
        jq --arg top /$side '(.sources | with_entries(select(.key | endswith("kernels.h"))) | .[]) as $lines |
            .sources = {"\($top)/a/same.h": $lines, "\($top)/b/same.h": $lines} |
            .kernels[].instructions[] |= (del(.callers) | .file = "\($top)/\(if .line == 73 then "a" else "b" end)/same.h" |
                if .line == 72 then .line = 73 else . end)' "$recorded/example/$side/${example##*/}.listing.json" >$side.log.listing.json
    done
    "$vxstall" profile --format csv --against before.log after.log >diff.csv
    [ "$(sed -n 2,3p diff.csv | cut -d , -f 3,5 | xargs)" = "a/same.h:73,a/same.h:73 b/same.h:73,b/same.h:73" ]
}

@test "the timeline has a track for each warp, which its spans fill from end to end of the window" {
    "$vxstall" profile --format perfetto "$example" >trace.json
    jq -e '[.traceEvents[] | select(.name == "thread_name") | .args.name] == [range(4) | "warp \(.)"]' trace.json
    jq -e '[.traceEvents[] | select(.ph == "X")] | group_by(.tid) | length == 4 and
        all(reduce .[] as $span (30000; if . == $span.ts then . + $span.dur else -1 end) == 30200)' trace.json
    run -2 "$vxstall" profile --format perfetto "$recorded/example/after"
    says "profile it with a --window"
}

@test "an experiment gives the cycles that it saved, and none once it is stale, has failed or was not made" {
    cp -R "$recorded/limits/chase" out
    cycles() { cycles_of "$1"/*.log; }
    run -0 "$vxstall" profile out
    [[ $output =~ answered\ at\ once\ +$(cycles out/what-if/memory)\ +$(($(cycles out) - $(cycles out/what-if/memory)))\  ]]
    [ "$(grep -c '^== ' <<<"$output")" = 1 ]
    jq '.sources = "other"' "$recorded/limits/chase/what-if/memory/run.json" >out/what-if/memory/run.json
    sed -i s/ideal=fetch/ideal=none/ out/what-if/fetch/*.log
    run -0 "$vxstall" profile out
    [[ $output =~ answered\ at\ once[\ -]+it\ was\ measured\ on\ other\ inputs ]]
    [[ $output =~ instruction\ cache[\ -]+that\ run\ failed ]]
    rm -r out/what-if
    run -0 "$vxstall" profile out
    never_says "saved"
}

@test "both models of one run are set side by side, the greatest difference first" {
    run -0 "$vxstall" profile --view waits --top 1000 "$recorded"/handout/*_vecadd_c1.log
    sed '1,/models disagree/d' <<<"$output" | awk '$3 ~ /^[-+]/ { print $3 }' >differences
    [ "$(awk '{ sum += $1 } END { print sum }' differences)" = $((481 - 411)) ]
    tr -d +- <differences | sort -rnc
}

@test "launches are kept apart, and verify says which of them the counters cover" {
    run -0 "$vxstall" verify "$recorded/launches"
    [[ $output =~ simx\ [^:]*:\ the\ counters\ cover\ only\ the\ last\ of\ ([0-9]+)\ launches ]]
    count=${BASH_REMATCH[1]}
    [ "$(grep -c 'cover only' <<<"$output")" = 1 ]
    log=$recorded/launches/simx_multikernel_c1.log
    [ "$("$vxstall" profile --launch all "$log" | grep -c '^== .*, launch ')" = "$count" ]
    [ "$("$vxstall" compare "$log" | grep -c ', launch ')" = "$count" ]
    run -0 "$vxstall" profile --launch 2 "$log"
    says ", launch 2"
    run -2 "$vxstall" profile --launch $((count + 1)) "$log"
    grep -v PROFILE "$log" >plain.log
    run -0 "$vxstall" verify plain.log
    says "counts only the last"
}

@test "profile runs an app and its experiments with their settings, and says what is missing" {
    new_build
    command=("$vxstall" profile --build build --launcher "$PWD/launcher" --out out --apps vecadd)
    run -2 "${command[@]}"
    says "vxstall apply --profile"
    mkdir tree/sim/common
    touch tree/sim/common/scrb_calls.h
    # shellcheck disable=SC2016 # for the launcher to expand
    printf '#!/bin/sh\necho "$CONFIGS|$VX_CFLAGS|$VX_SCRB_IDEAL|$VX_SCRB_WINDOW" >>"$STANDIN_CALLS"\nsed "s/ideal=none/ideal=$VX_SCRB_IDEAL/" %s\n' \
        "$recorded/handout/simx_vecadd_c1.log" >launcher
    chmod +x launcher
    for bad in --drivers=opae --drivers=xrt --what-if=luck --window=5 --window=0-200000; do
        run -2 "${command[@]}" $bad
    done
    run -0 "${command[@]}" --window 10-20
    says "no disassembly"
    run -0 "${command[@]}" --window 10-20 --what-if warps,fpu
    [[ $output =~ took\ one\ cycle\ +1235\ +0\ .*twice\ the\ warps\ +1235\ +0\  ]]
    diff calls - <<END
-DVX_SCRB_PROFILE|-g -MMD|none|10-20
-DVX_SCRB_PROFILE|-g -MMD|fpu|
-DVX_SCRB_PROFILE -DVX_CFG_NUM_WARPS=8|-g -MMD|none|
END
    run -2 "$vxstall" profile "$logs/simx_demo_c1.log"
    says "holds no profile"
}
