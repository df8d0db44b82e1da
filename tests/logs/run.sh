#!/bin/bash
# Runs every *.case beside it and prints TAP. A case edits a recorded log and states the verdict:
#   log   the recorded log to start from
#   edit  a sed -E command; any number of them
#   name  the file name to give the result (default: run.log)
#   with  "table" to verify against the recorded table
#   exit  the exit code
#   says  text that the report must hold; any number of them
set -u
here=$(dirname "$0")
recorded=$here/../../expected/d76b7f24e
vxstall=${VXSTALL:-$here/../../build/vxstall}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

values() {
    sed -n "s/^$1  *//p" "$case"
}

for case in "$here"/*.case; do
    name=$(values name)
    log=$scratch/${name:-run.log}
    options=()
    [[ $(values with) != table ]] || options=(--expect "$recorded/scoreboard_attribution.csv")
    result=ok
    sed -E -f <(values edit) "$recorded/$(values log).log" >"$log" || result="not ok"
    output=$("$vxstall" verify "${options[@]}" "$log" 2>&1)
    [[ $? == "$(values exit)" ]] || result="not ok"
    while IFS= read -r text; do
        [[ $output == *"$text"* ]] || result="not ok"
    done < <(values says)
    echo "$result - log case $(basename "$case" .case)"
    [[ $result == ok ]] || printf '# %s\n' "${output//$'\n'/$'\n# '}"
done
