#!/bin/bash
# elaborate.sh SOURCE CXX VERILATOR XLEN FILE...: run by `vxstall refresh --elaborate` in a configured
# build folder. Checks the syntax of the C++ among the files, and elaborates the RTL. It writes nothing.
set -eu
source=$1 cxx=$2 verilator=$3 xlen=$4
shift 4
defines=(-DPERF_ENABLE -DNDEBUG "-DVX_CFG_XLEN=$xlen" "-DVX_CFG_XLEN_$xlen" -Isw -Ihw)
libraries=("-I$source/third_party/"{,softfloat/source/include})
mapfile -t headers < <(find "$source"/{sim/simx,sim/common,sw/common,sw/runtime/{include,common}} -type d -printf '-I%p\n' 2>/dev/null)
mapfile -t modules < <(find "$source"/hw/{rtl,dpi} -type d -printf '-I%p\n' 2>/dev/null)
rtl=
for file; do
    [[ $file != hw/* ]] || rtl=yes
    [[ $file != *.cpp ]] || "$cxx" -std=c++17 -fsyntax-only "${defines[@]}" "${headers[@]}" "${libraries[@]}" "$source/$file"
done
[[ $rtl ]] || exit 0
top=$source/hw/rtl/Vortex.sv
[[ -f $top ]] || top=$source/hw/rtl/core/VX_csr_data.sv
packages=()
for package in "$source"/hw/rtl/{VX_gpu_pkg,fpu/VX_fpu_pkg,vm/VX_tlb_pkg,VX_trace_pkg}.sv; do
    [[ ! -f $package ]] || packages+=("$package")
done
# A name that is not declared, or a pin that is left open, is only a warning to Verilator.
"$verilator" --lint-only -Wno-fatal -Werror-IMPLICIT -Werror-PINMISSING -DSIMULATION -DSV_DPI \
    "${defines[@]}" "${modules[@]}" "${packages[@]}" "$top" --top-module "$(basename "$top" .sv)"
