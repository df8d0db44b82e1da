#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# works_from PREFIX: applies and verifies with nothing but what was installed.
works_from() {
    mkdir elsewhere
    new_tree elsewhere/tree
    cd elsewhere || return
    "$1/bin/vxstall-apply" tree
    grep -q scrb_fpu tree/sim/simx/core.h
    "$1/bin/vxstall" verify --expect "$1/share/vxstall/expected/d76b7f24e/scoreboard_attribution.csv" "$logs"
}

@test "installed from a clone that is then removed, it works, and uninstalls cleanly" {
    mkdir source
    tar -C "$root" --exclude=./build --exclude=./.git -cf - . | tar -C source -xf -
    commit_all source
    git clone -q "file://$PWD/source" clone
    # It is not compiled again, but every source that the program is linked from must be there.
    mkdir clone/build
    (cd "$root/build" && find obj/verify obj/packaging -name '*.o' -exec cp --parents -t "$OLDPWD/clone/build" {} +)
    make -s -C clone install PREFIX=/opt/x DESTDIR="$PWD/stage"
    make -s -C clone dist
    local single=(clone/build/vxstall-*-linux-*)
    "${single[0]}" --version
    tar tf clone/build/vxstall-*.tar.gz | grep -q /patches/0001
    rm -rf clone source
    (works_from "$PWD/stage/opt/x")
    make -s -C "$root" uninstall PREFIX=/opt/x DESTDIR="$PWD/stage"
    [ -z "$(find stage ! -type d)" ]
}

@test "the Debian package works, and depends on no tool of the grader's" {
    DPKG_DEB_COMPRESSOR_TYPE=none make -s -C "$root" deb DIST="$PWD"
    run -0 dpkg-deb --field vxstall_*.deb Depends
    says git
    never_says quilt
    says libglib
    never_says bubblewrap
    dpkg-deb --extract vxstall_*.deb files
    run -0 zcat files/usr/share/man/man1/vxstall-grade.1.gz
    says '\-\-gradebook'
    [ "$(realpath -e files/usr/share/doc/vxstall/docs/guides/questions.md)" = "$PWD/files/usr/share/vxstall/questions.md" ]
    works_from "$PWD/files/usr"
}

@test "every command has help with an example, and completes its options" {
    run -0 "$vxstall" --version
    for command in doctor apply verify run profile compare micro grade check refresh history place; do
        run -0 "$vxstall" "$command" --help
        says "Example:"
        run -2 "$vxstall" "$command" --no-such-option
    done
    # shellcheck source=/dev/null
    source "$root/packaging/completion.bash"
    COMP_WORDS=("$vxstall" verify --ex) COMP_CWORD=2
    _vxstall
    [ "${COMPREPLY[*]}" = --expect ]
    COMP_WORDS=("$vxstall" micro '')
    _vxstall
    [ "${COMPREPLY[*]}" = "list gen run report" ]
}
