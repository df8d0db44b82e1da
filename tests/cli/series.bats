#!/usr/bin/env bats
# The text that ships: its form, and its behaviour against an independent model.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# It takes a third of the time that g++ does for Verilator's output.
cxx=clang++-14

compile_simx() {
    "$standin/headers.sh" tree .
    g++ -std=c++17 -Wall -Wextra -Werror -D_GLIBCXX_ASSERTIONS -I. -Itree/sim/simx \
        -Itree/sw/runtime/common tree/sim/simx/*.cpp tree/sw/runtime/common/perf.cpp "$@"
}

verilate() {
    "$standin/headers.sh" tree .
    verilator -Wall -I. -Itree/hw/rtl -y tree/hw/rtl/core -y tree/hw/rtl/libs \
        "$root/tests/series/standin.vlt" tree/hw/rtl/VX_gpu_pkg.sv "$@"
}

simulate_rtl() {
    [[ -d tree ]] || { new_tree tree && "$apply" tree; }
    # Verilator's own runtime is compiled once.
    local object built=
    mkdir obj_dir
    for object in "$BATS_FILE_TMPDIR"/verilated*.o; do
        [[ ! -e $object ]] || { cp "$object" obj_dir && built+=" -o ${object##*/}"; }
    done
    verilate --cc --exe --build --x-initial unique -fno-expand -DPERF_ENABLE "$@" -CFLAGS "-std=c++17 $* -I$PWD" \
        -MAKEFLAGS "CXX=$cxx OPT_FAST=-O0 OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0$built" --top-module rtl_bench \
        "$root"/tests/series/rtl_{bench.sv,test.cpp} >build.log
    cp obj_dir/verilated*.o "$BATS_FILE_TMPDIR"
    obj_dir/Vrtl_bench
}

@test "series lists exactly the files in patches/, and each says why" {
    diff <(sed -n 's/^\([^# ]\+\).*/\1/p' "$root/series") <(ls "$root/patches")
    for file in "$root"/patches/*; do
        grep -q '^Subject: .' "$file"
        (($(sed '/^---$/q' "$file" | wc -w) > 25))
    done
}

@test "the patches hold no context and remove only markers" {
    for file in "$root"/patches/*; do
        run -1 grep -Ev '^(\+|@@ |--- |-@(before|after|delete|capture|needs|moved) |-@(or|every|optional)$)' <(sed '1,/^---$/d' "$file")
        git apply --stat "$file"
    done
}

@test "patch, quilt and git apply all refuse an unresolved patch" {
    for file in "$root"/patches/*; do
        grep -q "^-@" "$file" || continue # one that only adds a file has nothing to resolve
        rm -rf tree
        new_tree tree
        before=$(snapshot tree)
        run -1 patch -d tree -p1 -f --dry-run -i "$file"
        run -1 git -C tree apply "$file"
        run -1 git -C tree apply --unidiff-zero "$file"
        basename "$file" >series
        QUILT_PATCHES=$root/patches QUILT_SERIES=$PWD/series run -1 env -C tree quilt --quiltrc - push
        rm -r tree/.pc
        [ "$(snapshot tree)" = "$before" ]
    done
}

@test "the tree compiles after each patch" {
    new_tree tree
    "$apply" --extended --export resolved tree
    while read -r name; do
        patch -d tree -p1 -F0 <"resolved/$name"
        if grep -q '^+++ b/hw' "resolved/$name"; then
            verilate --lint-only -Wno-UNDRIVEN -DPERF_ENABLE -DVX_CFG_EXT_F_ENABLE \
                tree/hw/rtl/core/VX_csr_data.sv
        else
            compile_simx -fsyntax-only
        fi
    done <resolved/series
}

@test "without PERF_ENABLE the RTL is the same text" {
    new_tree tree
    verilate -E -P tree/hw/rtl/core/*.sv >before
    "$apply" --extended tree
    verilate -E -P tree/hw/rtl/core/*.sv >after
    diff -B before after
}

@test "the SimX rule and the printer follow the model" {
    new_tree tree
    "$apply" tree
    compile_simx -fsanitize=address,undefined -fno-sanitize-recover=all \
        "$root/tests/series/simx_test.cpp" -o simx_test
    ./simx_test
}

@test "the extended SimX counters and their lines follow the model" {
    new_tree tree
    "$apply" --extended tree
    compile_simx -DVX_CFG_EXT_TCU_ENABLE "$root/tests/series/breakdown_test.cpp" -o breakdown_test
    ./breakdown_test >run.log
    run -0 "$vxstall" verify --format json run.log
    jq -e '[.checks[] | select(.rule | startswith("breakdown")) | .status] | unique == ["passed"]' <<<"$output"
}

@test "the RTL follows the model for 1 to 32 warps, with an FPU" {
    simulate_rtl -DSIZES=$((0xffffffff)) -DVX_CFG_EXT_F_ENABLE
}

@test "the RTL follows the model for 1 to 5, 8 and 32 warps, with an FPU and a TCU" {
    simulate_rtl -DSIZES=$((0x8000009f)) -DVX_CFG_EXT_F_ENABLE -DVX_CFG_EXT_TCU_ENABLE
}

@test "the RTL follows the model for 1 to 5, 8 and 32 warps, with a TCU" {
    simulate_rtl -DSIZES=$((0x8000009f)) -DVX_CFG_EXT_TCU_ENABLE
}

@test "the RTL follows the model for 1 to 5, 8 and 32 warps, with neither" {
    simulate_rtl -DSIZES=$((0x8000009f))
}

@test "a variant's reference follows that variant's rule and line on both models" {
    "$vxstall" variant --seed 2 --out own --line 'waits: {stalls} (sfu={sfu}% alu={alu}% lsu={lsu}% fpu={fpu}%)'
    new_tree tree
    "$apply" --variant own tree
    echo '#define RULE true, {2, 3, 1, 0}, LSU' >rule.h
    compile_simx "$root/tests/series/variant_test.cpp" -o variant_test
    run -0 ./variant_test
    says "PERF: waits: 100 (sfu=30% alu=20% lsu=40% fpu=10%)"
    simulate_rtl -DSIZES=$((0x80000011)) -DVX_CFG_EXT_F_ENABLE
}

profiled_tree() {
    new_profile_tree tree
    "$apply" --profile tree
}

@test "the profile names each wait as a count of our own does, by launch, core and place served" {
    profiled_tree
    g++ -std=c++17 -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all \
        -Itree/sim/common "$root/tests/series/profile_test.cpp" -o profile_test
    ./profile_test expected.csv >profile.txt
    awk -F '[=,] *' '/version/ { at = $4 "," $6 } /wait/ { print at "," $2 "," $4 "," $6 "," $8 "," $10 "," $12 "," $14 }' \
        profile.txt | sort >got.csv
    [ "$(wc -l <got.csv)" = $((3 * 2 * (6 + 2 * 3))) ]
    diff got.csv <(sort expected.csv)
}

@test "a wait is charged only if it goes on to stop the fetch, and to the instruction that caused it" {
    profiled_tree
    g++ -std=c++17 -O1 -Wall -Wextra -Werror -Itree/sim/common "$root/tests/series/path_test.cpp" -o path_test
    ./path_test >/dev/null
}

@test "the profile follows the calls of random programs, and blames stores, the stack and the scheduler" {
    profiled_tree
    g++ -std=c++17 -Wall -Wextra -Werror -Itree/sim/common "$root/tests/series/calls_test.cpp" -o calls_test
    ./calls_test >/dev/null
}

@test "the kernel of any app is kept for its listing, on request" {
    profiled_tree
    mkdir kept
    echo kernel >temporary
    python3 tree/sw/kernel/scripts/vxbin.py temporary
    [ -z "$(ls kept)" ]
    VX_SCRB_KERNELS=kept python3 tree/sw/kernel/scripts/vxbin.py temporary
    cmp temporary kept/*.elf
}

@test "unless it is asked for, the profile adds nothing to either model, and its probe lints" {
    profiled_tree
    "$standin/headers.sh" tree .
    simx() { g++ -E -P -I. -Itree/sim/simx -Itree/sim/common tree/sim/simx/core.cpp; }
    run -1 grep -E 'ScrbProfile|scrb_probe' <(simx)
    for define in -DSIMULATION -DVX_SCRB_PROFILE; do
        verilate -E -P -DPERF_ENABLE $define tree/hw/rtl/core/VX_scoreboard*.sv >text
        run -1 grep probe text
    done
    verilate --lint-only -DSIMULATION -DVX_SCRB_PROFILE -DVX_CFG_NUM_WARPS=2 -GNUM_WARPS=2 -DVX_CFG_EXT_F_ENABLE \
        --top-module VX_scoreboard_probe tree/hw/rtl/core/VX_scoreboard_probe.sv
}
