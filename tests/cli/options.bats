#!/usr/bin/env bats
# The habits that every command shares.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# Each line is a command, and one of its options that takes a value.
options() {
    for command in $("$vxstall" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p'); do
        "$vxstall" "$command" --help | sed -n "s/^  \(-., \)\?\(--[a-z-]*\)=.*/$command \2/p"
    done
}

@test "an option that is given twice is refused, unless it is a list" {
    lists=()
    while read -r command option; do
        run "$root/build/vxstall" "$command" "$option" 1 "$option=2" --no-such-option
        [[ $output == *"$option is given twice"* ]] || lists+=("$command$option")
    done < <(options)
    [ "${lists[*]}" = "$(echo {run,profile}--sweep micro--build grade--{expose,extension,marks,compare,regrade,latest,as-is,drop} refresh--micro)" ]
}

@test "a short option may touch its value, and a value may look like an option" {
    hand_in ann
    run -0 "$vxstall" grade -j2 --reference "$logs" --assignment -j3 --out out ann
    grep -q -- ",'-j3$" out/canvas.csv
    run -2 "$vxstall" grade -j0 --out out
    says "--jobs takes"
    run -2 "$vxstall" grade -j2 --jobs 3 --out out
    says "given twice"
}

@test "no output replaces an input, whether or not it is named as one" {
    mkdir in
    cp "$logs"/*_sgemm_c1.log "$logs"/micro-simx.json "$table" in
    cp in/simx_sgemm_c1.log in/notes.txt
    before=$(snapshot in)
    while read -r -a words; do
        run -2 "$vxstall" "${words[@]}"
        says "would replace an input"
    done <<END
verify --output $(echo in/*.log)
compare --output in/notes.txt in
verify --expect in/${table##*/} --output ./in/${table##*/} in
micro report --output in/micro-simx.json in
END
    [ "$(snapshot in)" = "$before" ]
    for format in text text json json; do "$vxstall" verify --format $format --output report in/*.log; done
}

@test "the help of a command with many options has them under headings" {
    run -0 "$vxstall" grade --help
    [ "$(grep -A 1 '^Late work:$' <<<"$output" | tail -n 1 | cut -d = -f 1)" = "  --due" ]
    never_says "Application Options"
    run -0 "$vxstall" --help
    never_says task
}

@test "a run that fails quotes the line of its log that says why" {
    new_build
    for case in "echo one; echo 'a.cpp:3:1: error: no such name'; echo more|: a.cpp:3:1: error: no such name" \
        "echo one; echo 'verilator: not found'|: verilator: not found"; do
        run -1 "$vxstall" run --build build --out out --fresh --drivers simx --cores 1 --apps demo \
            --launcher "f() { ${case%|*}; return 3; }; f"
        grep -qE "failed after [0-9]+ s${case#*|}$" <<<"$output"
    done
}

@test "a run that make started has the settings that make echoed" {
    for name in simx_demo_c4 warps8/simx_demo_c4; do
        grep -v '^CONFIGS=-\|^Running: ' "$logs-extended/$name.log"
    done >made.log
    cat "$logs-extended"/{,warps8/}simx_demo_c4.log >launched.log
    run -0 "$vxstall" verify --format csv made.log
    says NUM_WARPS=8
    [ "$output" = "$("$vxstall" verify --format csv launched.log)" ]
}
