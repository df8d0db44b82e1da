#!/bin/bash
# Stands first on PATH, as g++, while the grader builds a submission. It turns on the C++ library's
# assertions, optimises lightly (the tests are tiny; compiling is the cost), and splits a command
# that compiles and links several sources, so that ccache can serve each one.
set -u
PATH=${PATH#*:}
extra=(-Og -D_GLIBCXX_ASSERTIONS)
given=("$@")
flags=() sources=() rest=() linking=yes
while (($#)); do
    case $1 in
    -c | -E | -S | -M*) linking= ;;
    *.cpp | *.cc) sources+=("$1") ;;
    -o) rest+=("$1" "$2") && shift ;;
    -l* | -L* | -Wl,* | -shared | *.o | *.a | *.so) rest+=("$1") ;;
    *) flags+=("$1") ;;
    esac
    shift
done
if [[ -z $linking || ${#sources[@]} == 0 ]] || ! command -v ccache >/dev/null; then
    exec g++ "${given[@]}" "${extra[@]}"
fi

objects=$(mktemp -d) || exit
trap 'rm -rf "$objects"' EXIT
for i in "${!sources[@]}"; do
    ccache g++ "${flags[@]}" "${extra[@]}" -c "${sources[i]}" -o "$objects/$i.o" || exit
    sources[i]=$objects/$i.o
done
g++ "${flags[@]}" "${sources[@]}" "${rest[@]}"
