#!/bin/bash
# Stands in for Verilator while the grader builds a submission, since the tests are tiny and
# building is the cost:
# - Verilator would turn the multiplexer of the CSRs into a tree that is most of its output,
#   and copy even the widest signals word by word. For those of up to eight words that is worth it,
#   since the model then runs almost twice as fast.
# - The output is compiled as one unit, and only once Verilator has given its memory back. The
#   other sources come from ccache.
# - With VXSTALL_ONLY_COMPILE, the RTL is only linted, without the passes that add tracing or
#   optimise its data flow, and the output is left empty.
# VXSTALL_VERILATOR_FLAGS has more options for it.
set -eu
# shellcheck disable=SC2016 # for make to expand
home=$(env -u VERILATOR_PATH MAKEFLAGS= make -s -f "$VXSTALL_BUILD/config.mk" --eval 'vxstall: ; @echo $(VERILATOR_PATH)' vxstall)
verilator=$home/bin/verilator
[[ " $* " == *" --build "* ]] || exec "$verilator" "$@"

read -ra words <<<"-fno-case --expand-limit 8 ${VXSTALL_VERILATOR_FLAGS-}"
previous='' folder=obj_dir output=''
for word; do
    [[ $previous != --Mdir ]] || folder=$word
    [[ $previous != -o ]] || output=$word
    [[ $word == @(--build|--cc) ]] || words+=("$word")
    previous=$word
done
if [[ ${VXSTALL_ONLY_COMPILE-} == 1 ]]; then
    "$verilator" --lint-only "${words[@]}" --no-trace -fno-dfg
    exec touch "$output"
fi
"$verilator" --cc "${words[@]}"
classes=("$folder"/*_classes.mk)
makefile=${classes[0]##*/}
exec make -C "$folder" -f "${makefile%_classes.mk}.mk" VM_PARALLEL_BUILDS=0 OBJCACHE="$(command -v ccache)"
