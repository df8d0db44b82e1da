# Helpers for the tests that grade source on the stand-in.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# Makes the course's checkout, and a right solution in solved/.
new_course() {
    new_kit
    install "$root/build/model" "$kit"
    new_tree course
    commit_all course
    mkdir reference
    cp "$logs"/*.log reference
    git clone -q course solved
    "$apply" solved >/dev/null
    rm -r solved/.pc solved/patches
    git -C solved add -A
    sandbox=none
    ! bwrap --ro-bind / / --unshare-net --unshare-pid true 2>/dev/null || sandbox=bwrap
    # shellcheck disable=SC2034 # used by the tests
    grade=("$vxstall" grade --reference reference --out out --checkout course --seed 1
        --prepare "$kit/prepare.sh" --launcher "$kit/launcher.sh" --expose "$kit" --sandbox "$sandbox")
}

# steered NAME WORDS [FILE]: writes NAME.diff, the right solution with a comment for the launcher.
steered() {
    steer solved "${@:2}"
    git -C solved diff HEAD >"$1.diff"
    git -C solved checkout -q .
}
