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
    refused 's/version=2/version=3/' "a later version"
}

@test "a launch that rtlsim ended before its kernel began is refused, with that cause" {
    run -1 "$vxstall" verify "$root/tests/logs/ended-early.log"
    says "before its kernel"
    run -1 "$vxstall" profile "$root/tests/logs/ended-early.log"
}

@test "the profile changes no other figure" {
    for log in "$recorded"/handout/*.log; do
        diff <(grep '^PERF' "$log" | sed 's/idle=[0-9]*//') \
            <(grep '^PERF' "$logs-extended/${log##*/}" | sed 's/idle=[0-9]*//')
    done
}

@test "the first row is the line that each example marks, and has its cause" {
    for kernel in divide chase banks tail jumps; do
        line=$(awk "/ $kernel\\(.*\\)\$/ { inside = 1 } inside && /COSTLY/ { print NR, \$NF; exit }" "$root/examples/bottlenecks/kernels.h")
        "$vxstall" profile --top 1 "$recorded/bottlenecks/$kernel/simx_bottlenecks_c1.log" | sed -n 6p >row
        grep -E "kernels.h:${line% *} .*${line#* } ([2-9][0-9])%" row
    done
    run -0 "$vxstall" profile "$example"
    [[ $output =~ 3.0\ +without\ work\ +warp\ 3\ +kernels.h:71 ]]
    run -0 "$vxstall" profile "$recorded"/bottlenecks/banks/simx_*.log
    [[ $output =~ sw\ [^$'\n']*kernels.h:57\ +256\ +4.0\ +0\ +[0-9.]+\ +3.0 ]]
    run -0 "$vxstall" profile "$recorded"/others/simx_barrier_c1.log
    [[ $output =~ 3.0\ +at\ the\ barrier\ in\ [0-9a-f]+\ +warp\ 0 ]]
}

@test "every view adds up to the run's cycles, on one core and on several" {
    for log in "$example" "$recorded"/handout/*_vecadd_c4.log "$recorded"/{clusters,xlen64}/*.log; do
        cycles=$(sed -n 's/^PERF: instrs=.*cycles=\([0-9]*\).*/\1/p' "$log")
        for view in lines instructions functions; do
            [ "$("$vxstall" profile --format csv --view $view "$log" | column cycles)" = "$cycles" ]
        done
    done
    [ "$("$vxstall" profile --format csv --view instructions "$example" | column threads)" = $((4 * 14224)) ]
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

@test "callgrind_annotate finds the same cycles and line, in the file that was inlined" {
    "$vxstall" profile --format callgrind "$example" | sed "s|/vxstall/|$root/|" >callgrind.out
    grep -q '^ob=.*/kernel.elf$' callgrind.out
    grep -q '^fi=.*/kernels.h$' callgrind.out
    callgrind_annotate --show=Cycles,Stalls callgrind.out | tr -d , >annotated
    grep -E "^ *92735 .* 4844 .*PROGRAM TOTALS" annotated
    grep -E "^ *501(0[7-9]|1[01]) .*COSTLY: ended" annotated
    run -2 "$vxstall" profile --format callgrind "$recorded/handout"
}

@test "the page opens with a picture, every link has its target, and source stays text" {
    cp "$example" run.log
    jq '.sources[][70] = "</td><script>alert(1)</script>" | .kernels[].instructions[].inlined = "<img src=x>"' \
        "$example.listing.json" >run.log.listing.json
    for view in lines functions waits; do
        "$vxstall" profile --format html --view $view run.log >page.html
        [ "$(grep -oE '<(svg|table)' page.html | head -n 1)" = "<svg" ]
        run -1 grep -E '<script|<img|(href|src)="http' page.html
        grep -q '&lt;script&gt;' page.html
        grep -o 'href="#[^"]*' page.html | cut -d '#' -f 2 | sort -u >links
        grep -o ' id="[^"]*' page.html | cut -d '"' -f 2 | sort >targets
        [ "$(wc -l <links)" -gt 10 ]
        [ -z "$(comm -23 links targets; uniq -d targets)" ]
    done
}

@test "--elf names Vortex's own instructions, and refuses a kernel that differs in one word" {
    log=$recorded/others/simx_sgemm2_c1.log
    profile=("$vxstall" profile --view instructions --top 1000 --elf kernel.elf --objdump riscv64-unknown-elf-objdump)
    assemble "$log"
    run -0 "${profile[@]}" "$log"
    says "vx_bar "
    says "vx_tmc zero"
    says "kernel.S:"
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
    [ "$(column change <plain.csv)" = $(($(column after <plain.csv) - 92735)) ]
    cp "$recorded/example/after/${example##*/}" moved.log
    jq '.sources[] |= ["// new", "// new"] + . | (.sources[][72] | strings) |= sub("COSTLY"; "mended") | .kernels[].instructions[].line += 2' \
        "$recorded/example/after/${example##*/}.listing.json" >moved.log.listing.json
    "$vxstall" profile --format csv --against "$example" moved.log >moved.csv
    diff <(cut -d , -f 1-4 plain.csv) <(cut -d , -f 1-4 moved.csv)
    sed -n 2p moved.csv | grep 'kernels.h:71,.*,kernels.h:73,.*mended'
    run -2 "$vxstall" profile --against "$recorded/handout" "$example"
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
    cp -R "$recorded/experiments" out
    cycles() { sed -n 's/^PERF: instrs=.*cycles=\([0-9]*\).*/\1/p' "$1"/*.log; }
    run -0 "$vxstall" profile out
    [[ $output =~ answered\ at\ once\ +$(cycles out/what-if/memory)\ +$(($(cycles out) - $(cycles out/what-if/memory)))\  ]]
    [ "$(grep -c '^== ' <<<"$output")" = 1 ]
    jq '.sources = "other"' "$recorded/experiments/what-if/memory/run.json" >out/what-if/memory/run.json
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
    log=$(echo "$recorded"/launches/simx_*.log)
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
    touch tree/sim/common/scrb_path.h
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
