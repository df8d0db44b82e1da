#!/usr/bin/env bats
# The launcher here replays the recorded study, by what it finds in the tree that it is run in.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

recorded=$logs-profile/study

# new_study: a checkout without the series, and a study of two apps on three designs.
new_study() {
    new_kit
    new_profile_tree tree
    commit_all tree
    echo "// turns" >>tree/sim/simx/csr_unit.cpp
    "$vxstall" capture --series turns --message turns tree >/dev/null
    git -C tree checkout -q .
    mkdir tree/build32
    env -C tree/build32 ../configure --tooldir="$kit"
    cat >launcher <<END
#!/bin/bash
app=\$(grep -oP -- '--app=\K\w+' <<<"\$*") design=base
grep -q SCRB_PROFILE "\$VXSTALL_SOURCE/sim/simx/core.cpp" || exit
! grep -q turns "\$VXSTALL_SOURCE/sim/simx/csr_unit.cpp" || design=round-robin
[[ \$CONFIGS != *WARPS=16* ]] || design=16-warps
echo \$design \$app >>"$PWD/calls"
[[ ! -e $PWD/\$design-\$app ]] || { echo "core.cpp:1:1: error: broken"; exit 1; }
cat "$recorded/\$design/\$app"/*.log
END
    chmod +x launcher
    printf '%s\n' 'baseline = base' '[apps]' 'sgemm = sgemm -n32' 'conv3 = conv3 -n32' \
        '[designs]' 'turns = ./turns' 'base =' 'wide = NUM_WARPS=16' >mine.ini
    command=("$vxstall" run --build tree --launcher "$PWD/launcher" --out out mine.ini)
}

cycles() {
    sed -n 's/^PERF: instrs=.*cycles=\([0-9]*\).*/\1/p' "$recorded/$1/$2"/*.log
}

# cell APP DESIGN COLUMN: of the CSV on standard input.
cell() {
    awk -F , -v app="$1" -v design="$2" -v column="$3" '$1 == app && $2 == design { print $column }'
}

@test "a study runs each app on each design in a private copy, and resumes" {
    new_study
    before=$(snapshot tree/sim && snapshot tree/build32)
    run -0 "${command[@]}" -j 2
    [ "$(sort -u calls | wc -l)" = 6 ]
    [ "$(snapshot tree/sim && snapshot tree/build32)" = "$before" ]
    [ "$(cell conv3 turns 4 <out/study.csv)" = "$(cycles round-robin conv3)" ]
    [ "$(cell sgemm wide 4 <out/study.csv)" = "$(cycles 16-warps sgemm)" ]
    for pair in text:txt markdown:md latex:tex csv:csv pdf:pdf; do
        "$vxstall" compare --format "${pair%:*}" out | cmp - "out/study.${pair#*:}"
    done
    rm calls out/wide/conv3/*.log
    run -0 "${command[@]}"
    [ "$(cat calls)" = "16-warps conv3" ]
    rm calls
    sed -i 's|^+// turns|& again|' turns/patches/*
    run -0 "${command[@]}"
    [ "$(cut -d ' ' -f 1 calls | xargs)" = "round-robin round-robin" ]
}

@test "a run that fails is shown with its cause, and the means say what they cover" {
    new_study
    touch 16-warps-conv3
    run -1 "${command[@]}"
    says "error: broken"
    says "leaves out conv3"
    [ "$(cell conv3 wide 3 <out/study.csv)" = failed ]
    [ "$(cell conv3 turns 7 <out/study.csv)" = no ]
    grep -q "geomean of 1/2 .* $(cell sgemm wide 6 <out/study.csv | xargs printf %.3f) " out/study.tex
    pdftotext out/study.pdf - | grep -q failed
    rm 16-warps-conv3
    run -0 "${command[@]}"
}

@test "a study that cannot be what it says is refused before anything runs" {
    new_study
    cp mine.ini good.ini
    while IFS='|' read -r edit cause; do
        sed "$edit" good.ini >mine.ini
        run -2 "${command[@]}"
        says "$cause"
    done <<'END'
/^baseline/d|baseline = NAME
s/NUM_WARPS/NUM_WARP/|no setting VX_CFG_NUM_WARP
s/NUM_WARPS/-DNUM_WARPS/|VX_CFG_NUM_WARPS
s/\.\/turns/turns/|mine.ini:6
s/\.\/turns/.\/none/|none
s/^wide/..\/wide/|cannot be a name
s/-n32/$(id)/|plain punctuation
s/\[apps/[app/|[app]
END
    cp good.ini mine.ini
    run -2 "${command[@]}" --apps demo
    echo "// turns" >>tree/sim/simx/csr_unit.cpp
    run -2 "${command[@]}"
    says "an edit of sim/simx/csr_unit.cpp"
    [ ! -e calls ]
}

@test "speedups, means and causes follow from the logs' own cycles" {
    run -0 "$vxstall" compare "$recorded"
    "$vxstall" compare --format csv "$recorded" >runs.csv
    [ "$(wc -l <runs.csv)" = 25 ]
    means=
    for design in round-robin 16-warps both; do
        for app in "$recorded"/base/*; do echo "$(cycles base "${app##*/}") $(cycles $design "${app##*/}")"; done >pairs
        means+=$(awk '{ sum += log($1 / $2) } END { printf " %.3f", exp(sum / NR) }' pairs)
    done
    says "geomean$means"
    awk -F , 'NR > 1 { sum = 0; for (i = 8; i < NF; i++) sum += $i; if (sum < $4 - 1 || sum > $4 + 1) exit 1 }' runs.csv
}

@test "a run that did other work, or is missing, has no speedup" {
    cp -R "$recorded" out
    sed 's/sgemv/sgemm/g' out/both/sgemv/*.log >out/both/sgemm/simx_sgemm_c1.log
    rm out/base/vecadd/*.log
    run -1 "$vxstall" compare --format csv out
    [ "$(cell sgemm both 3 <<<"$output"),$(cell sgemm both 6 <<<"$output")" = "other work," ]
    [ "$(cell vecadd base 3 <<<"$output"),$(cell vecadd both 3 <<<"$output")" = "not run,no baseline" ]
    run -1 "$vxstall" compare out
    says "geomean of 4/6"
}

@test "the figure is a grey vector drawing, and names stay text in it and in LaTeX" {
    cp -R "$recorded" out
    mv out/both out/a_b+c
    sed -i 's/^both/a_b+c/' out/study.ini
    "$vxstall" compare --format pdf --output figure.pdf out
    pdftotext -raw figure.pdf - 2>errors | tr -d ' \n' >text
    [ ! -s errors ]
    for word in a_b+c sgemv geomean Speedupoverbase; do grep -qF "$word" text; done
    [ "$(pdfimages -list figure.pdf | wc -l)" = 2 ]
    run -1 grep -E ' (rg|RG|k|K)( |$)' figure.pdf
    "$vxstall" compare --format latex out | grep -qF 'a\_b+c'
    cp "$logs/simx_demo_c1.log" '[$%#&~^\{}].log'
    "$vxstall" compare --format latex ./\[*.log | grep -qF '{[}\$\%\#\&\textasciitilde{}\textasciicircum{}\textbackslash{}\{\}]'
}
