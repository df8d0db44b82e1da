#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# Each line is a module and one that it includes.
includes() {
    (cd "$root/verify" && grep -ro '^#include ".*"' . | sed -E 's|^\./(.*)\.[ch]:#include "(.*)\.h"|\1 \2|')
}

@test "no files include each other in a circle" {
    includes | tsort >/dev/null
}

@test "a folder includes only the layers below it" {
    includes | awk 'BEGIN { for (i = split("base doc process patch assignment vortex grade cmd", names); i; i--) level[names[i]] = i }
        { split($1, from, "/"); split($2, to, "/") }
        !(from[1] in level) || level[to[1]] > level[from[1]] { print; wrong = 1 } END { exit wrong || NR < 500 }'
    run -1 grep -riE 'vortex|scrb|CSR_' "$root"/verify/{process,patch}
}
