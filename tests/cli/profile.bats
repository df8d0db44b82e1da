#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

recorded=$logs-profile
example=$recorded/example/before/simx_total_c1.log

@test "the recorded profiles add up on both models, and each rule can fail" {
    run -0 "$vxstall" verify --format json "$recorded"
    jq -e '[.checks[] | select(.rule == "profile-sums") | .status] == [.runs[] | "passed"]' <<<"$output"
    for model in simx rtlsim; do
        jq -e --arg model $model '[.runs[] | select(.driver == $model) | .app] | unique | length >= 8' <<<"$output"
    done
    refused() {
        sed -E "$1" "$recorded/handout/rtlsim_vecadd_c4.log" >run.log
        run -1 "$vxstall" verify run.log
        says "$2"
        run -1 "$vxstall" profile run.log
    }
    refused '0,/cause=fpu/s/cause=fpu/cause=lsu/' "[profile-sums]"
    refused '0,/wait: .*cause=lsu/{/wait: .*cause=lsu/d}' "counts lsu="
    refused '/wait: .*cause=lsu/s/warps=/warps=1/' "counts lsu="
    refused 's/core=2,/core=1,/' "core 1 has instrs="
    refused '0,/executed:/{/executed:/d}' "instructions are listed"
    refused 's/ idle=([0-9]+)$/ idle=1\1/' "not all the slots"
    refused 's/served=unknown/served=<b>/' "not in its exact form"
    refused 's/version=1/version=2/' "a later version"
}

@test "the profile changes no other figure" {
    for log in "$recorded"/handout/*.log; do
        diff <(grep '^PERF' "$log" | sed 's/idle=[0-9]*//') \
            <(grep '^PERF' "$logs-extended/${log##*/}" | sed 's/idle=[0-9]*//')
    done
}

@test "a wait is shown with its instructions, its source line and where the load was served" {
    run -0 "$vxstall" profile --top 1 "$example"
    [[ $output =~ add\ [a-z0-9,\ ]+\ x[0-9]+\ +[0-9a-f]+\ lw\ .*lsu,.*miss.*kernel_main,\ kernel.cpp:11$ ]]
    run -0 "$vxstall" profile "$recorded/others/simx_sgemm2_c1.log"
    says "lsu, local 100%"
}

@test "CSV holds every wait, and each view adds up to its counter" {
    log=$recorded/handout/simx_sgemm_c4.log
    "$vxstall" profile --format csv "$log" >waits.csv
    for view in first:18 warps:19; do
        total=$(sed -n "s/^PERF: breakdown ${view%:*}: total=\([0-9]*\).*/\1/p" "$log")
        [ "$(awk -F , "{ sum += \$${view#*:} } END { print sum }" waits.csv)" = "$total" ]
        "$vxstall" profile --view "${view%:*}" --top 1000 --format markdown "$log" >waits.md
        [ "$(awk -F '|' 'NF == 12 { sum += $2 } END { print sum }' waits.md)" = "$total" ]
    done
}

@test "callgrind_annotate opens the callgrind file, and finds the same total and line" {
    "$vxstall" profile --format callgrind --output callgrind.out "$example"
    mkdir -p example
    cp "$root/examples/total/kernel.cpp" example
    sed -i "s|^fl=.*/kernel.cpp|fl=example/kernel.cpp|" callgrind.out
    callgrind_annotate --show=Stalls callgrind.out | tr -d , >annotated
    total=$(sed -n 's/^PERF: scoreboard stalls=\([0-9]*\).*/\1/p' "$example")
    grep -E "^ *$total .*PROGRAM TOTALS" annotated
    "$vxstall" profile --top 1000 --format markdown "$example" >waits.md
    line=$(awk -F '|' 'NF == 12 && /kernel.cpp:11/ { sum += $2 } END { print sum }' waits.md)
    grep -E "^ *$line .*sum \+= numbers" annotated
    run -2 "$vxstall" profile --format callgrind "$recorded/handout"
}

@test "on the page every link has its target, and source stays text" {
    cp "$example" run.log
    jq '.sources[][10] = "</td><script>alert(1)</script>" | .instructions[].function = "<img src=x>"' \
        "$example.listing.json" >run.log.listing.json
    "$vxstall" profile --format html run.log >page.html
    run -1 grep -E '<script|<img|https?:' page.html
    grep -q '&lt;script&gt;' page.html
    grep -o 'href="#[^"]*' page.html | cut -d '#' -f 2 | sort -u >links
    grep -o ' id="[^"]*' page.html | cut -d '"' -f 2 | sort >targets
    [ "$(wc -l <links)" -gt 10 ]
    [ -z "$(comm -23 links targets; uniq -d targets)" ]
}

@test "GNU's objdump gives the listing of a kernel that is named with --elf" {
    printf '%s\n' '.globl _start' '_start:' '.rept 80' 'add a0, a1, a2' '.endr' >first.S
    printf '%s\n' '.globl second' 'second:' 'lw a3, 0(a0)' >second.S
    link=(riscv64-unknown-elf-gcc -g -march=rv32imaf -mabi=ilp32f -nostdlib -o kernel.elf)
    profile=("$vxstall" profile --elf kernel.elf --objdump riscv64-unknown-elf-objdump "$recorded/handout/simx_vecadd_c1.log")
    "${link[@]}" -Wl,-Ttext=0x80000000 first.S second.S
    run -0 "${profile[@]}"
    says "add a0,a1,a2"
    says "_start, first.S:4"
    "${link[@]}" -Wl,-Ttext=0x1000 first.S
    run -2 "${profile[@]}"
    says "has none of the instructions"
}

@test "both models of one run are set side by side, the greatest difference first" {
    run -0 "$vxstall" profile --top 1000 "$recorded"/handout/*_vecadd_c1.log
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

@test "advice goes by cycles, not by the top unit" {
    run -0 "$vxstall" profile "$recorded/handout/simx_sgemm_c1.log"
    says "double the warps"
    never_says "FP instructions"
    run -0 "$vxstall" profile "$recorded/handout/simx_demo_c4.log"
    says "awaited loads"
    never_says "double the warps"
}

@test "profile runs an app with the define and a line table, and says what is missing" {
    new_build
    command=("$vxstall" profile --build build --launcher "$PWD/launcher" --out out --apps vecadd)
    run -2 "${command[@]}"
    says "vxstall apply --profile"
    mkdir tree/sim/common
    touch tree/sim/common/scrb_profile.h
    # shellcheck disable=SC2016 # for the launcher to expand
    printf '#!/bin/sh\necho "$* $CONFIGS $VX_CFLAGS" >>"$STANDIN_CALLS"\ncat %s\n' "$recorded/handout/simx_vecadd_c1.log" >launcher
    chmod +x launcher
    run -0 "${command[@]}"
    says "no disassembly"
    says "411 stall cycles"
    "${command[@]}"
    [ "$(cat calls)" = "--driver=simx --app=vecadd --cores=1 --perf=1 -DVX_SCRB_PROFILE -g -MMD" ]
    run -2 "$vxstall" profile "$logs/simx_demo_c1.log"
    says "holds no profile"
}
