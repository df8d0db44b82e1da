#!/usr/bin/env bats
# shellcheck source=tests/cli/class.bash
source "$BATS_TEST_DIRNAME/class.bash"

# variant_logs FOLDER: logs with the line of the variant whose seed is 2.
variant_logs() {
    hand_in "$1" 's/\(alu=([0-9]+)%, (fpu=[0-9]+%), lsu=([0-9]+)%/(lsu=\3%, \2, alu=\1%/'
}

@test "a seed gives the same variant again, a choice changes only itself, and students get no solution" {
    run -0 "$vxstall" variant --seed 2 --out one
    says "highest blocked warp decides, its operands go in the order rs2, rs3, rs1, rd, and the LSU is"
    "$vxstall" variant --seed 2 --out two
    diff -r one two
    "$vxstall" variant --seed 2 --warp lowest --out three
    [ "$(diff one/assignment.ini three/assignment.ini | grep '^>')" = "> warp = lowest" ]
    "$vxstall" variant --out secret
    "$vxstall" variant --seed "$(cat secret/seed)" --out again
    diff -r secret again
    [ "$(stat -c %a one)" = 700 ]
    [ "$(echo one/student/*)" = "$(echo one/student/{assignment.ini,criteria.ini,mistakes.ini,rubric.ini,specification.md})" ]
    run -0 cat one/student/specification.md
    says '**rs2, rs3, rs1, rd**'
    says 'VX_CSR_MPM_SCRB_ALU` | 0xB1F | 0xB9F'
    says "PERF: scoreboard stalls=N (lsu=N%, fpu=N%, alu=N%, sfu=N%)"
    run -1 grep -rE '\{[A-Za-z_]+[0-9]?\}' one/student/specification.md one/patches
    new_tree tree
    run -2 "$apply" --variant one/student tree
    run -2 "$apply" --variant one --profile tree
}

@test "choices that make no variant are refused, and nothing is written" {
    while IFS='|' read -r option value cause; do
        run -2 "$vxstall" variant --seed 3 --out bad "--$option=$value"
        says "$cause"
    done <<'END'
warp|middle|lowest or highest
operands|rd,rd,rs1,rs2|each once
operands|rd,rs1,rs2,rs3|would only need renaming
remainder|fpu|alu, lsu or sfu
line|waits {stalls} {alu}|in some order
line|stalls={stalls} alu={alu} fpu={fpu} lsu={lsu} sfu={sfu}|first word
line|waits="{stalls}" alu={alu} fpu={fpu} lsu={lsu} sfu={sfu}|plain punctuation
line|waits={stalls} alu={alu} fpu={fpu} lsu={lsu} sfu={alu}|each unit's share once
END
    [ ! -e bad ]
    mkdir -p full/notes
    run -2 "$vxstall" variant --out full
}

@test "verify reads a variant's line, and microtests are judged only under their own rule" {
    "$vxstall" variant --seed 2 --out own
    variant_logs logs
    run -1 "$vxstall" verify logs
    run -0 "$vxstall" verify --variant own --format csv logs
    [ "$output" = "$(hand_in plain && "$vxstall" verify --format csv plain)" ]
    run -1 "$vxstall" verify --variant own plain
    says "the form is: PERF: scoreboard stalls=N (lsu=N%"
    run -0 "$vxstall" micro list --variant own attribution
    says "two/int/rs2=alu,rd=fpu"
    run -2 "$vxstall" micro report --variant own "$logs"
    says "another assignment"
}

@test "a course keeps its variant, and refuses another rule" {
    "$vxstall" variant --seed 2 --out own
    "$vxstall" variant --seed 3 --out other
    variant_logs reference
    variant_logs ann
    variant_logs late
    hand_in old
    run -0 "$vxstall" grade --variant own --reference reference --out out ann old
    rm -r own
    run -0 "$vxstall" grade --out out late
    row late
    says "late,82,82,graded"
    row old
    says "a:wrong-form"
    for folder in other "$root/grading"; do
        run -2 "$vxstall" grade --variant "$folder" --out out late
        says "another rule"
    done
    row late
    says "late,82,82,graded"
}

@test "two whole solutions are not taken for a series, whatever the counters are called" {
    new_course
    cp -R "$root/grading" "$root/patches" "$root/series" .
    mv grading own && mv patches series own
    find own -type f -exec sed -i s/VX_CSR_MPM_SCRB_/VX_CSR_MPM_WAIT_/g {} +
    mkdir ann
    git -C solved diff HEAD | sed s/VX_CSR_MPM_SCRB_/VX_CSR_MPM_WAIT_/ >ann/first.diff
    # The second counts in another place, so it would also fit on top of the first.
    git -C solved checkout -q HEAD sim/simx/core.cpp
    sed -i '1i int counted_elsewhere;' solved/sim/simx/core.cpp
    git -C solved diff HEAD | sed 's/VX_CSR_MPM_SCRB_/VX_CSR_MPM_WAIT_/; /^index /d' >ann/second.diff
    run -1 "${grade[@]}" --variant own --part a ann
    row ann
    says "it holds two versions of one file"
}

@test "an error in an assignment's folder names its file and its cause" {
    hand_in ann
    while IFS='|' read -r file edit cause; do
        rm -rf own && cp -R "$root/grading" own
        sed -i "$edit" "own/$file"
        run -2 "$vxstall" grade --variant own --reference "$logs" --out out ann
        says "own/$file"
        says "$cause"
    done <<'END'
assignment.ini|s/0xB19/0xB18/|no other counter has
assignment.ini|/^warp/d|lacks 'warp'
assignment.ini|$a wrap = lowest|means nothing
assignment.ini|s/format = 1/format = 2/|is not one that this vxstall reads
criteria.ini|s/property = once/property = twice/|no test shows a property 'twice'
criteria.ini|/^tests = round/d|needs a demand
criteria.ini|s/^tests = round.*/&,/|names no test of that property
criteria.ini|s/^tests = warps\/\* /tests = warps\/*,/|names no test of that property
mistakes.ini|s/explains = warp/explains = wrap/|no criterion is called 'wrap.*'
mistakes.ini|s/is misled/is lost/|cannot see 'lost'
mistakes.ini|/is misled/d|a signature or symptoms
END
}

@test "source is compared with an earlier course and with a supplied solution, also in later runs" {
    new_course
    grade+=(--part a)
    steered ann "one"
    git -C solved diff HEAD | sed 's/ScrbAttribution/Blame/g; s/decided_/done_/g; s/note_writer/remember/g' >bob.diff
    "${grade[@]}" ann.diff
    mkdir last && mv out/{course.sqlite,grades.csv} last && rm out/marks.csv
    before=$(snapshot last)
    run -0 "${grade[@]}" --compare last --compare ann.diff bob.diff
    [ "$(snapshot last)" = "$before" ]
    rm -r last ann.diff
    run -0 "$vxstall" grade --out out
    row bob
    [[ $output =~ is\ [0-9]+%\ like\ ann\ of\ last ]]
    says "like the solution ann.diff"
    run -1 grep '^ann' out/grades.csv
    echo prose >notes.txt
    run -2 "${grade[@]}" --compare notes.txt
    says "--compare notes.txt: "
}

@test "criteria that a right solution cannot meet change no score" {
    hand_in ann '/core.: scoreboard/d'
    cp -R "$root/grading" own
    "$vxstall" grade --variant own --reference "$logs" --out out ann
    before=$(snapshot out)
    sed -i 's|^tests = warps/\* log/\*|tests = warps/*|' own/criteria.ini
    run -2 "$vxstall" grade --variant own --out out
    says "would not earn a.warp"
    [ "$(snapshot out)" = "$before" ]
}
