#!/usr/bin/env bats
# The project's own test tools.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

@test "the lint refuses assertions that cannot fail" {
    for line in '[ a = b ] && [ c = c ]' '[[ -e a ]] && true' 'grep -q a b && says c' '! grep -q a b'; do
        echo "    $line" >case.bats
        run -1 "$root/tests/lint-bats.sh" case.bats
    done
    printf '%s\n' '    [ a = b ]' '    run -1 grep a b' >case.bats
    "$root/tests/lint-bats.sh" case.bats
}

@test "the recorded mutants are the generator's" {
    results=$root/tests/mutation/results.csv
    new_tree tree
    "$root/build/mutate" "$root/tests/mutation" tree mutants
    [ "$(sha256sum mutants/a-*.diff | cut -d ' ' -f 1 | sort -u | wc -l)" -gt 180 ]
    run -1 grep -vxFf <(cut -d , -f 1-3 mutants/mutants.csv) <(cut -d , -f 1-3 "$results")
}

@test "without root, the missing packages are named and nothing is installed" {
    mkdir bin
    printf '#!/bin/sh\necho 1000\n' >bin/id
    printf '#!/bin/sh\nexit 1\n' >bin/sudo
    printf '#!/bin/sh\ncase $* in *libjansson*) ;; *) echo install ok installed ;; esac\n' >bin/dpkg-query
    chmod +x bin/*
    PATH=$PWD/bin:$PATH run -1 "$root/scripts/deps.sh" test
    says "installing them needs root: libjansson-dev"
    cp bin/sudo bin/dpkg-query
    PATH=$PWD/bin:$PATH run -1 "$root/scripts/deps.sh" test
    never_says slurm
    never_says munge
}

@test "an old GLib stops the build with its name" {
    run -2 make -s -C "$root" libraries LEAST_GLIB=99.0
    says "GLib 99.0 or later is needed"
}
