#!/usr/bin/env bats
# Every move between the states of a checkout.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

vxstall=$root/build/vxstall # hundreds of runs; apply.bats has the same code under the sanitisers
declare -gA options=([clean]=--undo [a]=--part=a [both]=-- [extended]=--extended [profile]=--profile)
states=(clean a both extended profile) # each has the patches of those before it

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    for state in "${states[@]}"; do
        new_profile_tree "$state"
        "$vxstall" apply "${options[$state]}" "$state" >/dev/null
    done
}

# each_move COMMAND...: calls it in a copy of each state, with the option and the state to be reached.
each_move() {
    for from in "${!states[@]}"; do
        for to in "${!states[@]}"; do
            rm -rf tree
            cp -R "${states[from]}" tree
            echo "from ${states[from]} to ${states[to]}"
            "$@" "${options[${states[to]}]}" "${states[to == 0 || to > from ? to : from]}"
        done
    done
}

@test "each move ends as if it had been made from a clean tree, and none but --undo takes a patch out" {
    # shellcheck disable=SC2317 # each_move calls it
    move() {
        run -0 "$vxstall" apply "$1" tree
        diff -r tree "$2"
        if ((to > 0 && to <= from)); then says "already applied"; else never_says "already"; fi
    }
    each_move move
}

@test "each move keeps a line of the user's own" {
    move() {
        sed -i '1i // mine' tree/sw/runtime/common/perf.cpp
        echo '// mine' >>tree/hw/rtl/VX_define.vh
        run "$vxstall" apply "$1" tree
        [ "$(grep -rl '^// mine' tree/{sw,hw} | wc -l)" = 2 ]
        if ((status)); then says "perf.cpp was edited" && set -- "$1" "${states[from]}"; fi
        diff -r -I '^// mine' -x .pc -x patches tree "$2"
    }
    each_move move
}

@test "after an edit in any one hunk, --undo changes nothing and a second apply is content" {
    git diff --no-index -U0 clean profile |
        awk '/^\+\+\+ /{file = substr($2, 11)} /^@@ / && file !~ /^(\.pc|patches)/ {split(substr($3, 2), at, ","); if (at[2] != "0") print file, at[1]}' >hunks
    (($(wc -l <hunks) > 50))
    cp -R profile tree
    while read -r file line; do
        sed -i -E "${line}s/[a-zA-Z]|\$/&mine/" "tree/$file"
        cp "tree/$file" edited
        run -1 "$vxstall" apply --undo tree
        says "$file was edited"
        run -0 "$vxstall" apply --profile tree
        says "already applied"
        cmp edited "tree/$file"
        cp "profile/$file" "tree/$file"
    done <hunks
    diff -r tree profile
}

@test "whatever quilt has popped or git has restored, a plain apply brings the profile back" {
    for popped in 1 2 3 6 11; do
        rm -rf tree
        cp -R profile tree
        env -C tree quilt --quiltrc - pop $popped
        "$vxstall" apply tree
        diff -r -x .pc tree profile
    done
    for file in sim/simx/lsu_unit.cpp sim/simx/core.cpp hw/rtl/core/VX_core.sv; do
        cp "clean/$file" "tree/$file"
        "$vxstall" apply tree
        diff -r -x .pc tree profile
    done
}

@test "a part that is added is as deep as the other, and --part a leaves the RTL as it is" {
    "$vxstall" apply --part a --profile a
    "$vxstall" apply a
    diff -r a profile
    cp -R both/hw hw
    "$vxstall" apply --part a --profile both
    diff -r hw both/hw
    diff -r both/sim/simx profile/sim/simx
    "$vxstall" apply --undo both
    diff -r both clean
}

@test "doctor names what is applied" {
    for case in 'a Part A is applied' 'extended applied, with the breakdown' 'profile applied, with the profile'; do
        run "$vxstall" doctor "${case%% *}"
        grep -E "^ok +series +${case#* }\$" <<<"$output"
    done
}
