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

# Puts a command on PATH that runs ACTION when it is called to write the checkout.
sabotage_copy() {
    mkdir bin
    cat >bin/cp <<EOF
#!/bin/bash
[[ \$1 == --remove-destination ]] || exec /bin/cp "\$@"
/bin/cp "\${@:1:25}"
$1
EOF
    chmod +x bin/cp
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

@test "a failed or interrupted copy is taken back" {
    before=$(snapshot tree)
    # shellcheck disable=SC2016 # expanded by the sabotaged command
    for action in 'exit 1' 'kill -TERM $APPLY_PID' 'kill -HUP $APPLY_PID'; do
        rm -rf bin
        sabotage_copy "$action"
        PATH=$PWD/bin:$PATH run ! bash -c 'export APPLY_PID=$$; exec "$0" tree' "$apply"
        [ "$(snapshot tree)" = "$before" ]
    done
}

@test "after kill -9 the next call recovers" {
    # shellcheck disable=SC2016 # expanded by the sabotaged command
    sabotage_copy 'kill -KILL $APPLY_PID; exit 1'
    # shellcheck disable=SC2016 # expanded by the inner shell
    PATH=$PWD/bin:$PATH run -137 bash -c 'export APPLY_PID=$$; exec "$0" tree' "$apply"
    "$apply" tree
    "$apply" --undo tree
    diff -r tree "$standin/tree"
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
    echo "// inuse_units" >>tree/hw/rtl/core/VX_scoreboard.sv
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
