#!/bin/bash
# Runs the tests of what goes back to students and course systems on the single executable, which
# has none of the C library's modules.
set -euo pipefail
cd "$(dirname "$0")/.."
VXSTALL=$PWD/build/static/vxstall bats --tap tests/cli/grade-{systems,marks}.bats |
    sed -E 's/^(not )?ok [0-9]+ /&static: /'
