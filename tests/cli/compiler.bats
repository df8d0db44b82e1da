#!/usr/bin/env bats
# The g++ that the grader puts on a student's PATH.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# a and b are the course's files; main is the student's. The real g++ logs its calls.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir -p source/sim/simx wrapper spy
    cp "$root/grading/compiler.sh" wrapper/g++
    printf '#!/bin/sh\necho "$*" >>%s/calls\nexec %s "$@"\n' "$PWD" "$(command -v g++)" >spy/g++
    chmod +x wrapper/g++ spy/g++
    echo '#define VALUE 3' >source/sim/simx/core.h
    for name in a b; do printf '#include "core.h"\nint %s() { return VALUE + MORE; }\n' "$name" >"$name.course"; done
    echo 'int a(), b(); int main() { return a() * b(); }' >source/sim/simx/main.cpp
    ln a.course source/sim/simx/a.cpp
    ln b.course source/sim/simx/b.cpp
    export PATH=$PWD/wrapper:$PWD/spy:$PATH VXSTALL_SOURCE=$PWD/source VXSTALL_MERGE=1 CCACHE_DIR=$PWD/cache
}

# build [MORE_FOR_B]
build() {
    g++ -DMORE=1 -MMD -MF a.d -c source/sim/simx/a.cpp -o a.o &&
        g++ "-DMORE=${1:-1}" -MMD -MF b.d -c source/sim/simx/b.cpp -o b.o &&
        g++ -c source/sim/simx/main.cpp -o main.o && g++ a.o b.o main.o -o program
}

@test "untouched sources are compiled as one, and the student's alone" {
    build
    run -16 ./program
    [ "$(grep -o '[a-z]*\.cpp' calls | xargs)" = "main.cpp merged.cpp" ]
    rm calls
    VXSTALL_MERGE='' build
    [ "$(grep -o '[a-z]*\.cpp' calls | xargs)" = "a.cpp b.cpp main.cpp" ]
}

@test "two sources may each have their own nan_box in the one unit" {
    for name in a b; do echo 'static int nan_box() { return 1; }' >>"$name.course"; done
    build
    [ "$(grep -o '[a-z]*\.cpp' calls | xargs)" = "main.cpp merged.cpp" ]
}

@test "sources that clash, or differ in their flags, are compiled apart" {
    build 2
    run -20 ./program
    echo 'static int twice = 1;' >>source/sim/simx/core.h
    build
    run -16 ./program
}

@test "an error in a header fails the link, and is shown at its own line" {
    echo 'oops' >>source/sim/simx/core.h
    run -1 build
    says "core.h:2:1: error"
    never_says merged
    [ ! -e program ]
}

@test "the C++ library's assertions are on, also where one command compiles and links" {
    printf '#include <vector>\nint main() { return std::vector<int>().front(); }\n' >empty.cpp
    g++ -O2 -DNDEBUG empty.cpp -o program
    run -134 ./program
    says "Assertion"
}

@test "a student's SimX sources get the standard headers that SimX includes anyway, precompiled, and no others" {
    mkdir source/sim/common cache
    printf '#include <vector>\n#include <cassert>\n' >source/sim/simx/types.h
    echo '#include <array>' >source/sim/common/simobject.h
    g++ -c source/sim/simx/main.cpp -o main.o
    VXSTALL_CACHING=1 g++ -shared main.o -o "$PWD/libsimx.so"
    # From here on, only the compiled form can declare a vector.
    : >cache/standard.h
    echo 'std::vector<int> counts;' >source/sim/simx/main.cpp
    g++ -std=c++17 -fPIC -O2 -DNDEBUG -c source/sim/simx/main.cpp -o main.o
    echo 'std::map<int, int> counts;' >source/sim/simx/main.cpp
    run -1 g++ -std=c++17 -fPIC -c source/sim/simx/main.cpp -o main.o
    [ "$(ls cache)" = $'standard.h\nstandard.h.gch' ]
}
