#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    new_tree tree
}

in_tree() {
    env -C tree quilt --quiltrc - "$@"
}

# refused CAUSE...: both --check and a real call refuse, name the cause and change nothing.
refused() {
    local before cause
    before=$(snapshot tree)
    run -1 "$apply" --check tree
    run -1 "$apply" tree
    for cause; do says "$cause"; done
    [ "$(snapshot tree)" = "$before" ]
}

own_patch() {
    in_tree new "$1"
    in_tree add "$2"
    echo "// $1" >>"tree/$2"
    in_tree refresh
}

# sabotaged N ACTION: applies, with strace's ACTION at the Nth time that a file is unlinked.
sabotaged() {
    strace -o /dev/null true || skip "strace cannot run here"
    run strace -o /dev/null -e "inject=unlink:$2:when=$1" "$root/build/vxstall" apply tree
}

# A clone of the patched tree, which lacks the git-ignored .pc.
clone_patched() {
    echo '/.*' >tree/.gitignore
    commit_all tree
    git -C tree branch before
    "$apply" "$@" tree
    commit_all tree
    git clone -q tree clone
}

@test "applies, says to rebuild, and leaves a series that plain quilt can drive" {
    run -0 "$apply" tree
    says "reconfigured and rebuilt"
    grep -q '^VX_CSR_MPM_SCRB_SFU_H = 0xB9F' tree/VX_types.toml
    run -1 grep reserved tree/VX_types.toml
    [ "$(in_tree applied | wc -l)" = 8 ]
    cp -R tree patched
    in_tree pop -a
    diff -r -x .pc -x patches tree "$standin/tree"
    run -0 in_tree push -a --fuzz=0
    never_says offset
    diff -r -x .pc tree patched
}

@test "a second call and --check change nothing" {
    before=$(snapshot tree)
    run -0 "$apply" --check tree
    [ "$(snapshot tree)" = "$before" ]
    "$apply" tree
    before=$(snapshot tree && find tree -type f -printf '%T@\n')
    for option in --check --part=a --; do
        run -0 "$apply" "$option" tree
        says "already applied"
    done
    [ "$(snapshot tree && find tree -type f -printf '%T@\n')" = "$before" ]
}

@test "--undo restores every byte and mode, and may be repeated" {
    chmod 600 tree/sim/simx/core.h
    chmod 775 tree/VX_types.toml
    before=$(snapshot tree)
    (umask 077 && "$apply" tree)
    "$apply" --undo tree
    [ "$(snapshot tree)" = "$before" ]
    run -0 "$apply" --undo tree
    says "nothing to undo"
}

@test "--part a leaves the RTL alone, and the rest can follow" {
    "$apply" --part a tree
    diff -r tree/hw "$standin/tree/hw"
    [ "$(in_tree applied | wc -l)" = 5 ]
    "$apply" tree
    new_tree whole
    "$apply" whole
    diff -r tree whole
    "$apply" --undo tree
    diff -r tree "$standin/tree"
}

@test "--export writes a series for quilt, git apply and git am" {
    before=$(snapshot tree)
    "$apply" --export out tree
    [ "$(snapshot tree)" = "$before" ]
    "$apply" tree
    for tool in quilt apply am; do
        new_tree "$tool"
        commit_all "$tool"
        if [ "$tool" = quilt ]; then
            QUILT_PATCHES=$PWD/out env -C quilt quilt --quiltrc - push -a --fuzz=0
        else
            git -C "$tool" "$tool" "$PWD"/out/*.patch
        fi
        diff -r -x .git -x .pc -x patches tree "$tool"
    done
    [ "$(git -C am log -1 --format=%s)" = "rtl: expose the per-unit scoreboard stalls as CSRs" ]
    "$apply" --export again tree
    diff -r out again
}

@test "--export never overwrites other files" {
    mkdir out
    echo mine >out/series
    run -2 "$apply" --export out tree
    [ "$(cat out/series)" = mine ]
}

@test "works through a link, on odd paths and under a hostile quiltrc" {
    mv -- tree "-my vortex [3.0] \$x"
    ln -s "$apply" link
    printf '%s\n' 'QUILT_PATCHES=elsewhere' 'QUILT_PATCH_OPTS=-R' 'exit 1' >.quiltrc
    export HOME=$PWD QUILT_PATCHES=other QUILT_PC=.other QUILT_PUSH_ARGS=--bogus
    ./link -- "-my vortex [3.0] \$x"
    grep -q scrb_fpu ./-my*/sim/simx/core.h
    ./link --undo -- "-my vortex [3.0] \$x"
    diff -r ./-my* "$standin/tree"
}

@test "a CRLF checkout stays one, also without a last line ending" {
    sed -i 's/$/\r/' tree/sim/simx/core.h
    truncate -s -1 tree/hw/rtl/core/VX_issue.sv
    before=$(snapshot tree)
    "$apply" tree
    run -1 grep -v $'\r$' tree/sim/simx/core.h
    "$apply" --undo tree
    [ "$(snapshot tree)" = "$before" ]
}

@test "edits made before and after survive --undo" {
    echo "// before" >>tree/sw/runtime/common/perf.cpp
    "$apply" tree
    echo "// after" >>tree/sw/runtime/common/perf.cpp
    run -0 "$apply" tree
    "$apply" --undo tree
    diff tree/sw/runtime/common/perf.cpp \
        <(cat "$standin/tree/sw/runtime/common/perf.cpp" && printf '// %s\n' before after)
}

@test "--undo refuses to lose an edit of the series' own lines" {
    "$apply" tree
    for file in sim/simx/core.h sim/simx/scrb_attribution.h patches/vxstall/0001-toml-csrs.patch; do
        cp "tree/$file" saved
        sed -i 's/scrb_lsu\|Subject/&_mine/' "tree/$file"
        before=$(snapshot tree)
        run -1 "$apply" --undo tree
        says "$file"
        [ "$(snapshot tree)" = "$before" ]
        cp saved "tree/$file"
    done
}

@test "the user's own series, pushed and unpushed, is kept" {
    QUILT_PATCHES=debian/patches own_patch one.patch sim/simx/core.cpp
    own_patch two.patch sim/simx/scoreboard.h
    in_tree pop
    truncate -s -1 tree/debian/patches/series
    before=$(snapshot tree)
    "$apply" tree
    [ "$(in_tree applied | wc -l)" = 9 ]
    in_tree push
    run -0 "$apply" tree
    run -1 "$apply" --undo tree
    says "two.patch is pushed on top"
    in_tree pop
    "$apply" --undo tree
    [ "$(snapshot tree)" = "$before" ]
}

@test "applies again after quilt pop or git checkout" {
    commit_all tree
    "$apply" tree
    cp -R tree patched
    in_tree pop 3
    "$apply" tree
    diff -r -x .git tree patched
    git -C tree checkout .
    git -C tree clean -fq sim sw hw
    "$apply" tree
    diff -r -x .git tree patched
    git -C tree checkout .
    "$apply" --undo tree
    [ -z "$(git -C tree status --porcelain --ignored)" ]
}

@test "a write that fails is taken back, and an interrupt waits for the last write" {
    before=$(snapshot tree)
    for call in 3 40 55 70; do
        sabotaged $call error=ENOSPC
        [ "$status" = 2 ]
        says "No space left"
        diff <(echo "$before") <(snapshot tree | grep -v '^./\(.pc\|patches\) d')
        rm -rf tree/{.pc,patches}
    done
    sabotaged 55 signal=TERM
    [ "$status" = 143 ]
    "$apply" --undo tree
    [ "$(snapshot tree)" = "$before" ]
}

@test "after kill -9 at any point, the next call recovers, and keeps what was edited since" {
    new_tree whole
    "$apply" whole
    for call in $(seq 1 9 90); do
        sabotaged "$call" signal=KILL
        [ "$status" = 137 ]
        "$apply" tree
        diff -r -x state -x '.quilt_*' tree whole
        rm -rf tree
        new_tree tree
    done
    sabotaged 70 signal=KILL
    echo "// mine" >>tree/VX_types.toml
    run -1 "$apply" --check tree
    run -0 "$apply" --undo tree
    says "kept as VX_types.toml.vxstall-kept"
    grep -q mine tree/VX_types.toml.vxstall-kept
    diff -r -x '*-kept' -x .pc -x patches tree "$standin/tree"
}

@test "needs neither quilt nor patch, nor any other program" {
    PATH=/nowhere "$vxstall" apply --extended tree
    PATH=/nowhere "$vxstall" apply --undo tree
    diff -r tree "$standin/tree"
}

@test "a tree that the first release patched is undone, or takes the present series" {
    cp -R "$root/tests/released/applied" old
    cp -R old other
    "$apply" --undo old
    [ ! -e old/.pc ]
    run -1 grep -ri 'scrb_\(fpu\|attribution\)' old
    diff old/VX_types.toml other/.pc/vxstall/0001*/VX_types.toml
    diff old/sim/simx/core.cpp other/.pc/vxstall/0003*/sim/simx/core.cpp
    "$apply" --part a --extended other
    "$apply" --undo other
    diff -r old other
}

@test "a clone of the patched tree is undone from what it holds" {
    clone_patched --extended
    run -0 "$apply" clone
    says "already applied"
    run -0 "$apply" --undo clone
    says "Took the series out"
    diff -r -x .git -x .gitignore clone "$standin/tree"
}

@test "a clone takes more of the series, and quilt can then drive all of it" {
    clone_patched --part a
    "$apply" clone
    env -C clone quilt --quiltrc - pop -a
    diff -r -x '.*' -x patches clone "$standin/tree"
}

@test "patched sources without their patches are refused, and never called undone" {
    clone_patched
    rm -r clone/patches
    before=$(snapshot clone)
    run -1 "$apply" --undo clone
    says "patches/vxstall/"
    [ "$(snapshot clone)" = "$before" ]
}

@test "on a branch from before the series, quilt's stale records do no harm" {
    clone_patched
    git -C tree checkout -q before
    run -0 "$apply" --undo tree
    says "nothing to undo"
    run -0 "$apply" tree
    [ "${#lines[@]}" = 2 ]
    diff -r -x '.*' -x state tree clone
    [ "$(in_tree applied | wc -l)" = 8 ]
}

@test "an edit in any one hunk stops --undo, with or without quilt's records" {
    clone_patched --extended
    git -C clone diff -U0 HEAD~ -- . ':!patches' |
        awk '/^\+\+\+ /{file = substr($2, 3)} /^@@ /{split(substr($3, 2), at, ","); print file, at[1]}' >hunks
    (($(wc -l <hunks) > 30))
    while read -r file line; do
        sed -i "${line}s/\$/ mine/" "clone/$file"
        run -1 "$apply" --undo clone
        says "$file was edited"
        git -C clone checkout -q .
    done <hunks
}

@test "refuses a source that is a symbolic link, or is no text" {
    mv tree/sim/simx/core.h shared.h
    ln -s ../../../shared.h tree/sim/simx/core.h
    refused "sim/simx/core.h is a symbolic link"
    mv shared.h tree/sim/simx/core.h
    printf '\0lost' >>tree/sim/simx/core.h
    refused "sim/simx/core.h cannot be read as a text file"
}

@test "captures the name that the RTL reads counters into" {
    sed -i 's/read_data_ro_w/dcr_data_w/' tree/hw/rtl/core/VX_csr_data.sv
    "$apply" tree
    grep -q 'VX_CSR_MPM_SCRB_LSU, dcr_data_w,' tree/hw/rtl/core/VX_csr_data.sv
}

@test "refuses what is not Vortex" {
    rm -r tree/*
    refused "not a Vortex source tree"
}

@test "refuses Vortex 2.x" {
    mv tree/VX_types.toml tree/hw/rtl/VX_types.vh
    refused "Vortex 2.x"
}

@test "refuses a stale tag" {
    rm tree/sw/runtime/common/perf.cpp
    refused perf.cpp "git fetch --tags --force"
}

@test "refuses a missing anchor in the last patch, and names a candidate" {
    sed -i 's/STALL_SCRB/STALL_SCRB2/' tree/hw/rtl/core/VX_csr_data.sv
    refused 0008-rtl-csr-reads.patch hw/rtl/core/VX_csr_data.sv "matches no line" STALL_SCRB2
    "$apply" --part a tree
}

@test "refuses an anchor found twice" {
    echo "// scrb_stalls" >>tree/sim/simx/core.h
    refused sim/simx/core.h "matches 2 lines"
}

@test "refuses a taken CORE slot" {
    sed -i 's/^VX_CSR_MPM_STORES=.*/&\nVX_CSR_MPM_MINE = 0xb1f/' tree/VX_types.toml
    refused VX_types.toml "0xB1F is already taken by VX_CSR_MPM_MINE"
}

@test "refuses a change made by hand" {
    echo "// perf_stall_units" >>tree/hw/rtl/core/VX_scoreboard.sv
    refused VX_scoreboard.sv "made by hand"
}

@test "wrong usage exits 2" {
    run -2 "$apply"
    run -2 "$apply" missing
    run -2 "$apply" --part b tree
    run -2 "$apply" --check --undo tree
    run -2 "$apply" tree --export
}

@test "applies to, and comes out of, a copy of the real checkout that VORTEX names" {
    [ -n "${VORTEX-}" ] || skip "set VORTEX to a Vortex checkout"
    mkdir real
    (cd "$VORTEX" && cp -R --parents VX_types.toml sim/simx sw/runtime hw/rtl "$OLDPWD/real")
    before=$(snapshot real)
    "$apply" real
    env -C real quilt --quiltrc - pop -a
    env -C real quilt --quiltrc - push -a --fuzz=0
    "$apply" --undo real
    [ "$(snapshot real)" = "$before" ]
}

@test "--extended takes a class that is free in this tree, and can follow the default" {
    sed -i 's/^VX_DCR_MPM_CLASS_DXA=16/&\nVX_DCR_MPM_CLASS_MINE=17/' tree/VX_types.toml
    before=$(snapshot tree)
    "$apply" tree
    run -1 grep -r breakdown tree/{sim,sw,hw}
    "$apply" --extended tree
    grep -q '^VX_DCR_MPM_CLASS_SCRB *= 18$' tree/VX_types.toml
    run -0 "$apply" tree
    says "already applied"
    "$apply" --undo tree
    [ "$(snapshot tree)" = "$before" ]
}
