#!/usr/bin/env bats
# Follows each guide on real Vortex, with the single executable. `make test-guides` runs this.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/../cli/common.bash"

if [[ ${PARTS-} == both ]]; then
    part=() models=simx,rtlsim cores=1,4 full=86
else
    part=(--part a) models=simx cores=1 full=50
fi
jobs=$(nproc)

setup_file() {
    [[ -d ${VORTEX-}/.git ]] || { echo "VORTEX must name a clone of Vortex that you have built" >&2 && false; }
}

# Each test has a copy of the checkout in vortex/, without the series and with an empty build folder.
# Its own configure takes that folder's settings over from your config.mk.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export XDG_CACHE_HOME=$PWD/cache
    local config
    config=$(find "$VORTEX" -mindepth 2 -maxdepth 2 -name config.mk | sort | head -n 1)
    [ -n "$config" ]
    mkdir vortex
    tar -C "$VORTEX" --anchored --exclude-tag-all=config.mk -cf - . | tar -C vortex -xf -
    "$vxstall" apply --undo vortex
    git -C vortex commit -q -a --allow-empty -m "As it was built"
    git -C vortex tag -f v3.0
    mkdir vortex/build32
    cp "$config" vortex/build32
    configure
}

configure() {
    env -C vortex/build32 ../configure >configure.log
}

# The figures are shown, so that two runs of these tests can be compared.
show() {
    printf '# %s\n' "${lines[@]: -$1}" >&3
}

# solve [APPLY_OPTION...]: leaves the series in the checkout as a student's own edits.
solve() {
    "$vxstall" apply "${part[@]}" "$@" vortex
    rm -r vortex/.pc vortex/patches
}

# hand_in_as NAME: writes those edits to NAME.diff.
hand_in_as() {
    git -C vortex add -N sim sw hw
    git -C vortex diff HEAD >"$1.diff"
}

score_of() {
    awk -F , -v name="$1" '$1 == name { print $2 }' graded/grades.csv
}

# A kernel's file is named after the process that kept it.
listing_in() {
    jq -e 'del(.kernels[].elf)' "$1"/simx*.listing.json
}

cycles_in() {
    "$vxstall" verify --format json "$1" | jq '.runs[0].cycles'
}

@test "researcher: the handout's runs hold, with several jobs at a time" {
    "$vxstall" apply vortex
    configure
    run -0 "$vxstall" doctor vortex
    run -0 "$vxstall" run --build vortex/build32 --drivers $models --cores $cores -j "$jobs" --out logs
    show 16
}

@test "researcher: a profile names the costly line, and mending it saves cycles" {
    "$vxstall" apply --profile vortex
    configure
    cp -R "$root/examples/bottlenecks" .
    profile=("$vxstall" profile --build vortex/build32 --apps ./bottlenecks --args tail --top 1)
    run -0 "${profile[@]}" --drivers $models -j "$jobs" --sweep NUM_WARPS=4,8 --out swept
    run -0 "${profile[@]}" --out before
    says COSTLY
    # A copy of the build folder must give what the folder itself does.
    diff <(grep '^PROFILE' before/*.log) <(grep '^PROFILE' swept/NUM_WARPS=4/simx*.log)
    diff <(listing_in before) <(listing_in swept/NUM_WARPS=4)
    sed -i 's/steps = FIXED ? 320 : .*/steps = 320;/' bottlenecks/kernels.h
    run -0 "${profile[@]}" --out after --what-if memory
    says "main memory answered at once"
    (($(cycles_in after/*.log) * 2 < $(cycles_in before)))
    run -0 "$vxstall" profile --top 1 --against before after/*.log
    show 3
}

@test "researcher: a study compares a captured series and a setting with the checkout" {
    "$vxstall" apply --profile vortex
    configure
    cp -R "$root/examples/study/round-robin" .
    printf '%s\n' 'baseline = base' '[apps]' 'conv3 = conv3 -n32' '[designs]' 'base =' 'both = ./round-robin NUM_WARPS=16' >study.ini
    run -0 "$vxstall" run --build vortex/build32 -j "$jobs" --out results study.ini
    awk -F , '$2 == "both" { exit !($6 > 1.5) }' results/study.csv
    pdftotext results/study.pdf - | grep -q conv3
    show 9
}

@test "student: check passes right work, and names the mistake in wrong work" {
    solve
    run -0 env -C vortex/sim "$vxstall" check "${part[@]}"
    says "$full of $full"
    "$root/tests/wrong/make.sh" highest-warp vortex || [ "$full" = 50 ]
    run -1 "$vxstall" check --part a vortex
    says "higher blocked warp"
}

@test "instructor: a right and a wrong solution get their scores, and a mark is added" {
    solve
    hand_in_as right
    "$root/tests/wrong/make.sh" highest-warp vortex || [ "$full" = 50 ]
    hand_in_as wrong
    git -C vortex reset -q --hard
    printf '[course]\nformat = 1\ncheckout = vortex\njobs = %s\n' "$jobs" >vxstall.ini
    run -0 "$vxstall" grade "${part[@]}" right.diff wrong.diff
    [ "$(score_of right)" = $full ]
    grep -q '^wrong,.*a:highest-warp' graded/grades.csv
    printf 'submission,q1\nright,2\nwrong,1\n' >marks.csv
    run -0 "$vxstall" grade --marks marks.csv
    [ "$(score_of right)" = $((full + 2)) ]
    run -0 cut -d , -f 1-7 graded/grades.csv
    show 3
}

@test "instructor: a variant's own solution gets full marks, and the published one does not" {
    part=(--part a)
    "$vxstall" variant --seed 2 --out spring
    solve --variant spring
    hand_in_as own
    git -C vortex reset -q --hard
    solve
    hand_in_as published
    git -C vortex reset -q --hard
    run -0 "$vxstall" grade --part a -j "$jobs" --variant spring --checkout vortex --out graded own.diff published.diff
    [ "$(score_of own)" = 50 ]
    grep -q "follows the published handout" graded/feedback/published.txt
    run -0 cut -d , -f 1-7 graded/grades.csv
    show 3
}

@test "maintainer: refresh verifies the tag, and then remembers that" {
    run -0 "$vxstall" refresh --place-only --remote . --out refreshed vortex v3.0
    refresh=("$vxstall" refresh --remote . --out refreshed --history history --drivers simx --cores 1 -j "$jobs")
    run -3 "${refresh[@]}" --update vortex v3.0
    run -0 "${refresh[@]}" vortex v3.0
    says "nothing was run"
    run -0 cat history/expected.csv
    show 4
}
