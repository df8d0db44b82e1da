#!/bin/bash
# lint-bats.sh FILE...: refuses assertions that cannot fail. Under set -e, bash ignores a failure of
# any command but the last of an && list, and of a command behind "!".
set -u
grep -HnE '^\s*(\[\[? .*\]\]?|\(\(.*\)\)|(grep|says|never_says|jq|cmp|diff|test|run) [^"'\'']*)\s+&&\s|^\s*! [^|]*$' "$@" || exit $(($? - 1))
echo "These assertions cannot fail; put each on a line of its own, or use 'run -1'." >&2
exit 1
