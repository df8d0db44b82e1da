#!/bin/bash
# record.sh GRADED: prints what the grader measured of each mutant in its output folder, a JSON
# object a line, for measurements.jsonl.xz. Of the sources only the mutant's own addresses are kept,
# and of a failed build only the reason.
set -euo pipefail
cd "$1"
# Each mutant's last measurement.
mutants=$(sqlite3 -readonly course.sqlite "SELECT json_object('mutant', submission, 'measurements', summary -> 'measurements', 'diff', diff)
    FROM measurement JOIN student ON student = student.id
    WHERE measurement.id IN (SELECT max(id) FROM measurement GROUP BY student) ORDER BY submission")
keys=$(jq -r '.measurements[]' <<<"$mutants" | sort -u)
for role in mutant reference unpatched; do
    for key in $keys; do
        [[ ! -e measured/$key.json ]] || jq -c --arg key "$key" --arg role $role \
            '{$key, $role, outcome, errors: (.errors // "" | split("\n")[0]), margin, tests, printouts}' "measured/$key.json"
    done
    keys=$(for key in $keys; do jq -r '.control // empty' "work/changes/$key.json"; done | sort -u)
done
jq -c '{mutant, measurements, types: ([.diff | scan("(?<=\n\\+)VX_CSR_MPM_.*")] | ["[csr_mpm_core]"] + . | join("\n"))}' <<<"$mutants"
