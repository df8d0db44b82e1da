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

commit_all() {
    [[ -d $1/.git ]] || git init -q -b main "$1"
    git -C "$1" add -A
    git -C "$1" commit -q --allow-empty -m "${2:-change}"
}

# Prints every path below a folder with its kind, mode and contents.
snapshot() {
    (cd "$1" && find . -printf '%p %y %m\n' | sort && find . -type f -exec sha256sum {} + | sort)
}

says() {
    [[ $output == *"$1"* ]] || {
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
