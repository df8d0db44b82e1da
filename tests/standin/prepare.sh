#!/bin/bash
# A prepare command for the stand-in tree. A file "compiler" beside it is the toolchain.
set -eu
printf 'VORTEX_HOME = %s\nXLEN = 32\nCXX = %s\n' "$VXSTALL_SOURCE" "$(dirname "$0")/compiler" >config.mk
