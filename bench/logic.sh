#!/bin/bash
# logic.sh CHECKOUT BUILD
# Synthesises VX_scoreboard_perf of a patched checkout for 4 and 32 warps, to Yosys's own gates.
# BUILD is its configured build folder. Yosys must have read_slang; YOSYS names it.
set -euo pipefail
(($# == 2)) || { sed -n '2,4s/^# //p' "$0" >&2 && exit 2; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
ln -s "$(realpath "$1/hw/rtl")" "$scratch/rtl"
ln -s "$(realpath "$2/hw")" "$scratch/generated"
cd "$scratch"

for warps in 4 32; do
    "${YOSYS:-yosys}" -q -p "read_slang --single-unit --allow-use-before-declare -G NUM_WARPS=$warps \
        -DSYNTHESIS -DNDEBUG -DPERF_ENABLE -DVX_CFG_XLEN=32 -DVX_CFG_XLEN_32 -I rtl -I generated \
        -y rtl/libs -Y .sv --top VX_scoreboard_perf rtl/VX_gpu_pkg.sv rtl/core/VX_scoreboard_perf.sv
        synth -flatten -top VX_scoreboard_perf; tee -o cells.json stat -json"
    jq -r --arg warps "$warps" '.design | (.num_cells_by_type | with_entries(select(.key | test("DFF"))) | add) as $flops
        | "\($warps) warps: \($flops) flip-flops, \(.num_cells) cells"' cells.json
done
