#!/bin/bash
# Stands first on PATH, as g++, while the grader builds a submission. It turns on the C++ library's
# assertions, and makes compiling cheap, since the tests are tiny and compiling is the cost:
# - It optimises lightly, except for the SimX sources that go into the cache, and leaves out debugging
#   information. Inline functions are called directly, and not through the library's table. The
#   compiler collects its garbage late.
# - It splits a command that compiles and links several sources, so that ccache can serve each one.
# - SimX sources that the student left alone, but that ccache lacks because a header changed, are
#   compiled as one unit when they are linked. The student's own sources never are.
# - The standard headers that all of SimX includes are precompiled, with the unpatched tree.
# - With VXSTALL_ONLY_COMPILE, it only checks the student's own sources, and leaves empty outputs.
set -u
PATH=${PATH#*:}
extra=(-Og -g0 -pipe -fvisibility-inlines-hidden --param=ggc-min-heapsize=400000 -D_GLIBCXX_ASSERTIONS)
mark="put off until the link"
given=("$@")
flags=() sources=() objects=() rest=() mode=link output=a.out
while (($#)); do
    case $1 in
    -c) mode=${mode/link/compile} ;;
    -E | -S | -M | -MM) mode=other ;;
    -MD | -MMD | -MP) ;;
    -M[FTQ]) shift ;;
    -o) output=$2 && shift ;;
    *.cpp | *.cc) sources+=("$1") ;;
    *.o) objects+=("$1") ;;
    -l* | -L* | -Wl,* | -shared | *.a | *.so) rest+=("$1") ;;
    *) flags+=("$1") ;;
    esac
    shift
done

# An unchanged source is a second link to the course's file.
is_untouched() {
    (($(stat -c %h "$1") > 1))
}

is_simx() {
    [[ $(realpath "$1") == "${VXSTALL_SOURCE-}"/sim/simx/* ]]
}

is_untouched_simx() {
    is_untouched "$1" && is_simx "$1"
}

# g++ reads the header itself wherever its compiled form does not fit. <cassert> would fit only
# builds that agree on NDEBUG, so the C library's headers are left out.
standard=${CCACHE_DIR-}/standard.h
precompile() (
    umask 022
    folder=$(mktemp -d -p "$CCACHE_DIR") && cd "$folder" || exit
    grep -h '^#include <[abd-z][a-z_]*>' "$VXSTALL_SOURCE"/sim/{simx/types,common/simobject}.h >standard.h &&
        g++ -std=c++17 -fPIC "${extra[@]}" -x c++-header standard.h -o standard.h.gch &&
        mv standard.h.gch standard.h ..
    rm -r "$folder"
)

precompiled=()
if [[ ${VXSTALL_CACHING-} != 1 ]]; then
    [[ ! -e $standard ]] || precompiled=(-include "$standard")
elif [[ $mode == link && $output == */libsimx.so && ${VXSTALL_ONLY_COMPILE-} != 1 ]]; then
    precompile
fi
if [[ $mode == compile && ${#sources[@]} == 1 ]] && is_simx "${sources[0]}"; then
    extra+=("${precompiled[@]}")
fi

if [[ ${VXSTALL_ONLY_COMPILE-} == 1 && $mode != other ]]; then
    for source in "${sources[@]}"; do
        is_untouched "$source" || [[ $(realpath "$source") != "${VXSTALL_SOURCE-}"/@(sim|sw|hw)/* ]] ||
            g++ "${flags[@]}" "${extra[@]}" -fsyntax-only "$source" || exit
    done
    exec touch "$output"
fi
# Verilator's output throws nothing, and nobody reads the warnings about it.
[[ ${sources[0]-} != *__ALL.cpp ]] || extra+=(-w -fno-exceptions -fno-asynchronous-unwind-tables)
if [[ $mode == compile && ${VXSTALL_CACHING-} == 1 && ${#sources[@]} == 1 ]] && is_untouched_simx "${sources[0]}"; then
    extra[0]=-O2
fi
if [[ $mode == compile && ${VXSTALL_MERGE-} == 1 && ${#sources[@]} == 1 ]] && is_untouched_simx "${sources[0]}"; then
    printf '%s\n' "$mark" "$(realpath "${sources[0]}")" "$PWD" "${flags[@]}" >"$output"
    exit
fi
late=() ready=()
for object in "${objects[@]}"; do
    if cmp -sn ${#mark} "$object" <(echo "$mark"); then late+=("$object"); else ready+=("$object"); fi
done
if [[ $mode != link ]] || ((${#sources[@]} + ${#late[@]} == 0)); then
    exec g++ "${given[@]}" "${extra[@]}"
fi

scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT

# compile_late NOTE SOURCE OBJECT: in the folder and with the flags of a note.
compile_late() {
    local note
    mapfile -t note <"$1"
    env -C "${note[2]}" g++ "${note[@]:3}" "${extra[@]}" "${precompiled[@]}" -c "${2:-${note[1]}}" -o "$3"
}

# The FPU's source and the tensor core's each have a nan_box of their own.
merge_late() {
    local i
    for i in "${!late[@]}"; do
        cmp -s <(tail -n +3 "${late[0]}") <(tail -n +3 "${late[i]}") || return
        printf '#define nan_box nan_box_%d\n#include "%s"\n#undef nan_box\n' "$i" "$(sed -n 2p "${late[i]}")"
    done >"$scratch/merged.cpp"
    compile_late "${late[0]}" "$scratch/merged.cpp" "$scratch/merged.o" 2>/dev/null
}

if ((${#late[@]})) && merge_late; then
    ready+=("$scratch/merged.o")
else
    # Only the errors of a source compiled alone are the student's.
    for i in "${!late[@]}"; do
        compile_late "${late[i]}" "" "$scratch/late$i.o" || exit
        ready+=("$scratch/late$i.o")
    done
fi
cache=$(command -v ccache)
for i in "${!sources[@]}"; do
    ${cache:+"$cache"} g++ "${flags[@]}" "${extra[@]}" -c "${sources[i]}" -o "$scratch/$i.o" || exit
    sources[i]=$scratch/$i.o
done
g++ "${flags[@]}" "${sources[@]}" "${ready[@]}" "${rest[@]}" -o "$output"
