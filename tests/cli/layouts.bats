#!/usr/bin/env bats
# The stand-in, rearranged as upstream's later trees are.
# shellcheck source=tests/cli/class.bash
source "$BATS_TEST_DIRNAME/class.bash"

core=tree/hw/rtl/core

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    new_tree tree
}

# lints MODULE: the extended series goes in, Verilator has no warning, and it comes out again.
lints() {
    local before
    before=$(snapshot tree)
    "$vxstall" apply --extended tree
    run -0 "$vxstall" apply tree
    says "already applied"
    "$standin/headers.sh" tree .
    verilator --lint-only -Wall -Wno-UNUSED -DPERF_ENABLE -I. -Itree/hw/rtl -y $core -y tree/hw/rtl/libs \
        tree/hw/rtl/VX_gpu_pkg.sv "$core/$1.sv"
    cp -R tree patched
    "$vxstall" apply --undo tree
    [ "$(snapshot tree)" = "$before" ]
}

@test "a scoreboard with no staging buffer" {
    sed -i 's/staged_t \[\(.*\)\] staging_if = .*/head_t [\1] head_hz = noise[2 * (EX_BITS + 1) - 1:0];/
        s/stg_valid_in/head_valid/; s/ fu_lock_sel = noise\[w\],//
        /localparam NUM_OPDS/a typedef struct packed { logic wb; logic [EX_BITS-1:0] ex_type; } head_t;' $core/VX_scoreboard.sv
    lints VX_csr_data
    grep -q 'stalled *(head_valid & ' patched/hw/rtl/core/VX_scoreboard.sv
    grep -q "3'b111" patched/hw/rtl/core/VX_csr_data.sv
}

@test "a scoreboard that is split into tables" {
    {
        sed -n 1,2p $core/VX_scoreboard.sv
        echo 'module VX_scoreboard_table import VX_gpu_pkg::*; ('
        echo '    output logic operands_ready,'
        echo '    input logic [63:0] noise'
        echo '); localparam NUM_OPDS = 4, w = 0;'
        echo 'struct packed { logic wb; logic [EX_BITS-1:0] ex_type; } stg_data = noise[EX_BITS:0];'
        sed -n '/wire staging_fire/,/assign operands_ready/{s/operands_ready\[w\]/operands_ready/; p}' $core/VX_scoreboard.sv
        echo endmodule
    } | sed 's/^\(struct .* stg_data\) = \(.*\)/\1; assign stg_data = \2/' >$core/VX_scoreboard_table.sv
    sed -i 's/^endpackage/localparam NUM_SRC_OPDS = 3; &/' tree/hw/rtl/VX_gpu_pkg.sv
    sed -i '/localparam NUM_OPDS/d; /wire staging_fire/,/assign operands_ready/c\
        VX_scoreboard_table inuse_table (\
            .noise, .operands_ready(operands_ready[w]));' $core/VX_scoreboard.sv
    lints VX_csr_data
}

@test "counter reads in VX_csr_mpm, and two more sums in VX_core" {
    sed 's/VX_csr_data/VX_csr_mpm/' $core/VX_csr_data.sv >$core/VX_csr_mpm.sv
    echo '// no counters here' >$core/VX_csr_data.sv
    {
        sed -n 1,2p $core/VX_issue.sv
        echo 'module VX_core import VX_gpu_pkg::*; #(parameter WAY = 0) (output core_perf_t pipeline_perf, input issue_perf_t one);'
        for way in 0 1; do
            echo "if (WAY == $way) begin : g_way$way"
            echo 'issue_perf_t per_slice_issue_perf [1]; assign per_slice_issue_perf[0] = one;'
            # shellcheck disable=SC2016 # a Verilog macro
            printf '%s\n' '`PERF_COUNTER_ADD(pipeline_perf.issue, per_slice_issue_perf, scb_stalls, 44, 1, 0)' end
        done
        echo endmodule
    } >$core/VX_core.sv
    lints VX_csr_mpm
    rm -r patched
    lints VX_core
    [ "$(grep -c 'scb_stall_units\[i\]' patched/hw/rtl/core/VX_core.sv)" = 2 ]
}

@test "SimX that goes by fu_full_seen_ does not count live credits" {
    sed -i 's/^    bool any_scrb_blocked{};/&\n    [[maybe_unused]] bool fu_full_seen_;/' tree/sim/simx/core.cpp
    "$vxstall" apply --extended tree
    grep -q 'note_ready(w, false)' tree/sim/simx/core.cpp
}

@test "a name that a hunk needs is refused by name when it is gone, or out of scope" {
    sed -i 's/staging_if/staged/' $core/VX_scoreboard.sv
    run -1 "$vxstall" apply tree
    says "needs staging_if"
    says "needs head_hz"
    cp "$standin/$core/VX_scoreboard.sv" $core
    sed -i 's/^ *wire .* stg_opds = .*/if (1) begin : g_inner & end/' $core/VX_scoreboard.sv
    run -1 "$vxstall" apply tree
    says "needs stg_opds"
}

@test "a sweep tells placing from elaborating" {
    new_kit
    commit_all tree
    sed -i 's/ex_type/unit/' tree/hw/rtl/VX_gpu_pkg.sv
    commit_all tree "a field that no hunk can state is renamed"
    echo "syntax error" >>tree/sim/simx/core.cpp
    commit_all tree "broken by itself"
    sed -i 's/any_scrb_blocked/other/' tree/sim/simx/core.cpp
    commit_all tree "no place"
    # shellcheck disable=SC2016 # expanded by the command's shell
    prepare="$standin/headers.sh"' "$VXSTALL_SOURCE" . && mkdir sw hw && cp VX_types.* sw &&
        printf "VORTEX_HOME = %s\nXLEN = 32\nVERILATOR_PATH = %s\n" "$VXSTALL_SOURCE" "$(dirname "$(command -v verilator)")/.." >config.mk'
    run -6 "$vxstall" refresh --sweep main --elaborate --out out --prepare "$prepare" tree
    says "places, but does not elaborate: hw/rtl/core/VX_scoreboard.sv"
    says "without the series either: sim/simx/core.cpp"
    says "4 commits: the series places on 3, and refuses 1"
    says "It elaborates on 1, and not on 1; 1 could not be checked"
}

@test "where get_uses() reads a freed owner, the handout's way and ours both get full marks" {
    rm -r tree
    new_course
    echo '// pending_releases_' >course/sim/simx/scoreboard.cpp
    steered ours nothing
    steered late "run false # get_uses(trace).front()"
    steered other "flaw third-warp"
    hand_in exact
    hand_in handout 's/alu=19%, fpu=81%/alu=28%, fpu=72%/'
    hand_in neither 's/alu=19%, fpu=81%/alu=24%, fpu=76%/'
    run -0 "${grade[@]:0:2}" "${grade[@]:4}" --part a --accept logs ./*.diff exact handout neither
    says "in the handout's way"
    run -0 cut -d , -f 1,2 out/grades.csv
    for full in ours,50 late,50 exact,46 handout,46; do grep -qx $full <<<"$output"; done
    run -1 grep -x 'other,50\|neither,46' <<<"$output"
}
