#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

@test "lists at least 300 tests, each once, in every family" {
    "$vxstall" micro list >names
    (($(wc -l <names) >= 300))
    [ -z "$(sort names | uniq -d)" ]
    [ "$(cut -d / -f 1 names | uniq | xargs)" = "attribution fpu fetch memory copy random breakdown profile" ]
    run -0 "$vxstall" micro list 'attribution/one/fp/rs3=*'
    [ "${#lines[@]}" = 2 ]
    run -2 "$vxstall" micro list nothing
}

@test "every generated kernel assembles with the shipped Makefile" {
    run -0 "$vxstall" micro report "$logs-random"
    "$vxstall" micro gen tests
    [ -f "tests/attribution/one/int/rs1=lsu/plan" ]
    for xlen in 32 64; do
        mkdir "all$xlen"
        echo "XLEN = $xlen" >"all$xlen/config.mk"
        cp "$root/microtests/Makefile" "all$xlen"
    done
    find tests -name '*.S' ! -path '*/xlen64/*' -exec cp -n -t all32 {} +
    find tests -name '*.S' -path '*/xlen64/*' -exec cp -n -t all64 {} +
    for xlen in 32 64; do
        make -s -j 2 -C "all$xlen" kernels VORTEX_BUILD=.
        [ "$(find "all$xlen" -name '*.bin' -size +0 | wc -l)" = "$(find "all$xlen" -name '*.S' | wc -l)" ]
    done
}

@test "a seed reproduces the random programs, and another changes them" {
    "$vxstall" micro gen a random/3 --seed 7
    "$vxstall" micro gen b random --seed 7
    "$vxstall" micro gen c random/3 --seed 8
    diff -r a/random/3 b/random/3
    run -1 diff -rq a c
}

@test "the recorded results are of today's tests, and all pass on both models" {
    run -0 "$vxstall" micro report "$logs"
    says " 0 failed, 14 skipped"
    [ "$(grep -c '^breakdown/.*needs vxstall apply --extended' <<<"$output")" = 7 ]
    "$vxstall" micro gen tests
    for model in simx rtlsim; do
        diff <(jq -r '.tests[] | "tests/\(.name)/\(.programs[].digest).S"' "$logs"{,-random,-profile}/"micro-$model.json" | sort -u) \
            <(find tests -name '*.S' | sort)
    done
}

@test "the recorded results of the extended series pass" {
    run -0 "$vxstall" micro report "$logs-extended"
    says " 0 failed, 0 skipped"
    mkdir edited
    jq '.tests[0].programs[-1].long[0][6] += 1' "$logs-extended/micro-rtlsim.json" >edited/micro-rtlsim.json
    run -1 "$vxstall" micro report edited
    says "first_alu gains"
}

@test "the profile gives its known answers on both models, and a wrong one fails" {
    run -0 "$vxstall" micro report "$logs-profile"
    says "25 tests: 49 results passed, 0 failed, 1 skipped"
    mkdir edited
    # Each counter that a test has an answer for, as "TEST COLUMN".
    jq -r '.tests | to_entries[] | select(.key == 1 or .key >= 16) | .key as $test | (.value.counters | split(",")) as $names
        | .value.answers | keys[] | "\($test) \(. as $name | $names | index([$name]))"' "$logs-profile/micro-simx.json" >answers
    [ "$(wc -l <answers)" = 13 ]
    while read -r test column; do
        jq ".tests[$test].programs[-1].long[0][$column] += 1" "$logs-profile/micro-simx.json" >edited/micro-simx.json
        run -1 "$vxstall" micro report edited
        says "the known answer is"
    done <answers
}

@test "each extended counter has a known answer that a wrong count fails" {
    mkdir edited
    # wrong MODEL COUNTER VALUE: in every run, the counter reads as that jq expression.
    wrong() {
        jq --arg name "$2" '.tests[] |= ((.counters | split(",")) as $names
            | (.programs[] | (.short, .long)[]) |= (def count($c): .[$names | index([$c])];
                .[$names | index([$name])] = ('"$3"')))' "$logs-extended/micro-$1.json" >"edited/micro-$1.json"
        run -1 "$vxstall" micro report edited
        says "$2 gains"
        rm edited/*
    }
    for model in simx rtlsim; do
        for counter in {first,warps}_{alu,fpu,lsu,sfu,tcu,structural}; do wrong "$model" "$counter" 0; done
        wrong "$model" warps 'count("stalls")'
        wrong "$model" exposed 'count("stalls")'
        wrong "$model" warps_structural 'count("first_structural")'
        wrong "$model" first_structural 'count("warps_structural")'
    done
    wrong rtlsim first_fcsr 0
    wrong rtlsim warps_fcsr 0
}

@test "the attribution family fails each wrong version of the rule, on each model that it edits" {
    run -0 "$vxstall" micro report "$root/tests/wrong/results/right"
    caught=0
    for edit in "$root"/tests/wrong/*.edit; do
        # This one changes the total, and leaves the rule right.
        ! grep -q '^names total-changed' "$edit" || continue
        run -1 "$vxstall" micro report "$root/tests/wrong/results/$(basename "$edit" .edit)"
        ! grep -q '^edit sim/' "$edit" || says "FAILED on simx"
        ! grep -q '^edit hw/' "$edit" || says "FAILED on rtlsim"
        caught=$((caught + 1))
    done
    ((caught >= 20))
}

@test "a margin lets no wrong choice of warp or operand pass" {
    mkdir edited
    for version in highest-warp last-operand; do
        jq '.margin = 3' "$root/tests/wrong/results/$version/micro-simx.json" >edited/micro-simx.json
        run -1 "$vxstall" micro report edited
    done
}

@test "a wrong instruction count, cache count or result is a finding" {
    edited() {
        mkdir -p edited
        cp "$folder/micro-simx.json" edited
        jq "(.tests[] | select(.name == \"$1\") | .programs[-1]) |= ($2)" "$folder/micro-rtlsim.json" >edited/micro-rtlsim.json
        run -1 "$vxstall" micro report edited
        says "$3"
    }
    folder=$logs-random
    edited random/0 '.long[0][1] += 1' "instructions, not"
    edited random/0 '.memory[1] += 1' "different results in memory"
    folder=$logs
    edited memory/default/load/l1/stride32,coalesced '.long[0][9] += 4' "l1_read_misses is"
    edited copy/default/same-bank,write-back=loads '.long[0][11] -= 1' "l1_write_backs is"
}

@test "the report puts the largest disagreement first, in every format" {
    run -0 "$vxstall" micro report --format csv "$logs"
    [ "${lines[0]}" = "test,simx,rtlsim,ratio,note" ]
    [[ ${lines[1]} == *=alu* ]]
    "$vxstall" micro report --format html --output report.html "$logs"
    [ "$(grep -c '^<svg' report.html)" = 3 ]
    run -1 grep -E 'src=|href=|<script' report.html
}

@test "run calls the launcher once for each configuration, resumes, and skips an absent one" {
    new_build
    command=("$vxstall" micro run --build build --launcher "$kit/launcher.sh" --out out)
    run -0 "${command[@]}" attribution 'fpu/*/sqrt/*'
    says " 0 failed, 32 skipped"
    [ "$(wc -l <calls)" = 4 ]
    "${command[@]}" attribution
    [ "$(wc -l <calls)" = 4 ]
    run -0 "$vxstall" micro report out
    says "needs an XLEN 64 build folder"
    run -2 "${command[@]}" attribution --seed 2
    says "measured with other --seed"
    run -2 instead --launcher "$kit/launcher.sh --l2cache" "${command[@]}" attribution
    says "measured with other commands"
}

@test "results that lack some of their inputs open, and are not replaced unasked" {
    new_build
    command=("$vxstall" micro run --build build --launcher "$kit/launcher.sh" --out out --drivers simx)
    "${command[@]}" attribution/one attribution/no-stall
    jq 'del(.build)' out/micro-simx.json >old
    mv old out/micro-simx.json
    run -2 "${command[@]}" attribution/no-stall
    says "does not record"
    run -0 "$vxstall" micro report out
    says "21 results passed"
}

@test "a stale runtime or a silent launcher gives no results" {
    new_build
    steer tree no-runtime
    run -1 "$vxstall" micro run --build build --launcher "$kit/launcher.sh" --out out --drivers simx attribution
    says "the runtime did not compile"
    says " 0 results passed"
    run -1 "$vxstall" micro run --build build --launcher true --out out --drivers simx attribution
    says "ran no microtest"
}
