#!/bin/bash
# headers.sh TREE DIR: writes the C and Verilog headers of a stand-in tree's counter map.
set -eu
sed -nE 's/^(VX_\w+) *= *(\w+).*/#define \1 \2/p' "$1/VX_types.toml" >"$2/VX_types.h"
sed -E "s/^#/\`/; s/0x/'h/" "$2/VX_types.h" >"$2/VX_types.vh"
