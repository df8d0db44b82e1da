# Loaded by every bats file. Each test starts in an empty folder of its own.
# shellcheck disable=SC2034,SC2154 # the tests use these variables, and bats sets $output
bats_require_minimum_version 1.5.0

root=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
vxstall=${VXSTALL:-$root/build/vxstall}
apply=$root/apply.sh
standin=$root/tests/standin
logs=$root/expected/d76b7f24e
table=$logs/scoreboard_attribution.csv

export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_COMMITTER_NAME=test
export GIT_AUTHOR_EMAIL=test@example.invalid GIT_COMMITTER_EMAIL=test@example.invalid

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

new_tree() {
    cp -R "$standin/tree" "$1"
}

# A tree that also takes the profile's patches.
new_profile_tree() {
    new_tree "$1"
    cp -R "$standin/profile/." "$1"
    printf '// %s\n' 'Here fetch_latch_ would push a trace,' 'and here ibuffer would push a trace.' \
        'A dispatch would pop its Outputs,' 'or switch on the FUType of a full fu,' 'and perf_stats_ would add 1 to instrs.' >>"$1/sim/simx/core.cpp"
    sed -i 's/^    bool any_scrb_blocked.*/    [[maybe_unused]] int simobject_{};\n&/' "$1/sim/simx/core.cpp"
    sed -i 's/NUM_OPDS = 4/&, ISSUE_ID = 0/' "$1/hw/rtl/core/VX_scoreboard.sv"
}

commit_all() {
    [[ -d $1/.git ]] || git init -q -b main "$1"
    git -C "$1" add -A
    git -C "$1" commit -q --allow-empty -m "${2:-change}"
}

# Prints every path below a folder with its kind, mode and contents.
snapshot() {
    (cd "$1" && find . -printf '%p %y %m\n' | sort && find . -type f -exec sha256sum {} + | sort)
}

# says WORDS: they are in $output, however wide its columns are.
says() {
    [[ $output == *"$1"* || $(tr -s ' ' <<<"$output") == *"$1"* ]] || {
        printf 'missing: %s\noutput:\n%s\n' "$1" "$output"
        return 1
    }
}

never_says() {
    [[ $output != *"$1"* ]] || {
        printf 'unwanted: %s\noutput:\n%s\n' "$1" "$output"
        return 1
    }
}

# Copies the stand-in commands, with what they replay, to a folder that a sandbox may be shown.
new_kit() {
    kit=$PWD/kit
    mkdir -m 755 "$kit"
    cp "$standin"/{prepare,launcher}.sh "$kit"
    cp -R "$logs" "$kit/expected"
    cp -R "$root/tests/wrong/results" "$kit/results"
    printf '#!/bin/sh\necho compiler 1\n' >"$kit/compiler"
    chmod -R a+rX "$kit"
    chmod +x "$kit/compiler"
}

# steer TREE WORDS [FILE]: adds a comment that the stand-in launcher obeys.
steer() {
    echo "// STANDIN: $2" >>"$1/${3:-sim/simx/core.cpp}"
}

# A patched stand-in tree, committed before the series, with a prepared build folder.
new_build() {
    new_kit
    new_tree tree
    commit_all tree
    "$apply" tree
    mkdir build
    VXSTALL_SOURCE=$PWD/tree env -C build "$kit/prepare.sh"
    export STANDIN_CALLS=$PWD/calls
}

# change ARRAY OPTION VALUE: gives an option of the command in that array another value, or adds it.
change() {
    local -n words_of_command=$1
    local i
    for i in "${!words_of_command[@]}"; do
        [[ ${words_of_command[i]} != "$2" ]] || { words_of_command[i + 1]=$3 && return; }
    done
    words_of_command+=("$2" "$3")
}

# instead OPTION VALUE COMMAND...: runs a command with that change.
instead() {
    local changed=("${@:3}")
    change changed "$1" "$2"
    "${changed[@]}"
}

# hand_in FOLDER [SED]: the eight logs that students make.
hand_in() {
    mkdir -p "$1"
    cp "$logs"/*_c1.log "$logs"/*_sgemm_c4.log "$1"
    sed -i -E "${2-}" "$1"/*.log
}

# row ID: that submission's line of grades.csv, in $output.
row() {
    run -0 grep "^$1," out/grades.csv
}

# wait_for COMMAND...: until it succeeds, for at most a minute.
wait_for() {
    local tries
    for ((tries = 0; tries < 600; tries++)); do
        ! "$@" 2>/dev/null || return 0
        sleep 0.1
    done
    return 1
}

is_gone() {
    [[ ! -e /proc/$1 ]] || grep -q '^State:.*zombie' "/proc/$1/status"
}
