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

@test "a folder includes only those above it in the architecture's table, which has them all" {
    # shellcheck disable=SC2016 # backquotes of Markdown
    sed -n 's/^| `\([a-z/]*\)` |.*/\1/p' "$root/docs/how-it-works/architecture.md" >order
    diff <(sort order) <(cd "$root/verify" && find . -name '*.[ch]' -printf '%h\n' | cut -c 3- | sort -u)
    includes | sed -E 's,/[^/ ]+( |$),\1,g' | awk 'NR == FNR { level[$1] = NR; next }
        level[$2] > level[$1] { print; wrong = 1 } END { exit wrong || FNR < 500 }' order -
    run -1 grep -riE 'vortex|scrb|CSR_' "$root"/verify/{process,patch}
}
