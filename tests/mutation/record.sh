#!/bin/bash
# record.sh GRADED: prints what the grader measured of each mutant in its output folder, a JSON
# object a line, for measurements.jsonl.xz. Of the sources only the mutant's own addresses are kept,
# and of a failed build only the reason.
set -euo pipefail
cd "$1"
keys=$(jq -r '.assessment.measurements[]' class/*.json | sort -u)
for role in mutant reference unpatched; do
    for key in $keys; do
        [[ ! -e measured/$key.json ]] || jq -c --arg key "$key" --arg role $role \
            '{$key, $role, outcome, errors: (.errors // "" | split("\n")[0]), margin, tests, printouts}' "measured/$key.json"
    done
    keys=$(for key in $keys; do jq -r '.control // empty' "work/changes/$key.json"; done | sort -u)
done
jq -c '{mutant: .identity.id, measurements: .assessment.measurements,
        types: ([.assessment.diff | scan("(?<=\n\\+)VX_CSR_MPM_.*")] | ["[csr_mpm_core]"] + . | join("\n"))}' class/*.json
