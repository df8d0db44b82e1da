#!/bin/bash
# A prepare command for the stand-in tree. A file "compiler" beside it is the toolchain.
set -eu
# Like Vortex's configure, this does not look behind a link.
[[ $(find "$VXSTALL_SOURCE" -maxdepth 1 -name VX_types.toml) ]]
printf 'VORTEX_HOME = %s\nXLEN = 32\nCXX = %s\n' "$VXSTALL_SOURCE" "$(dirname "$0")/compiler" >config.mk
# Left unset, these would name this machine's own tools in /bin.
printf '%s_PATH = /absent\n' LLVM VERILATOR >>config.mk
