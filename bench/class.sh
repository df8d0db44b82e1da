#!/bin/bash
# The grader's own CPU time for a hand-in of source, in a class of 30 and in one of 3,000. The builds
# are those of the tests' stand-in, and are made beforehand.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
vxstall=${VXSTALL:-$root/build/vxstall}
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

make -s -C "$root" build/model build/mutate
mkdir kit
cp "$root"/tests/standin/{prepare,launcher}.sh "$root/build/model" kit
cp -R "$root/expected/d76b7f24e" kit/expected
printf '#!/bin/sh\necho compiler 1\n' >kit/compiler
chmod +x kit/compiler
cp -R "$root/tests/standin/tree" course
git init -q course
git -C course add -A
git -C course -c user.name=a -c user.email=a@example.invalid commit -qm base
"$root/build/mutate" "$root/tests/mutation" course mutants >/dev/null
solutions=(mutants/a-0[01]?.diff)

# add FOLDER FIRST COUNT: a download in which those students hand in one of twenty solutions each.
add() {
    mkdir "$1"
    for ((id = $2; id < $2 + $3; id++)); do
        cp "${solutions[id % ${#solutions[@]}]}" "$1/s_${id}_1${id}_work.diff"
    done
}

grade=("$vxstall" grade --checkout course --part a --seed 1 --sandbox none -j "$(nproc)"
    --prepare "$PWD/kit/prepare.sh" --launcher "$PWD/kit/launcher.sh")

# cpu_seconds ARGUMENT...
cpu_seconds() {
    /usr/bin/time -o spent -f '%U %S' "${grade[@]}" "$@" >/dev/null 2>&1
    awk '{ print $1 + $2 }' spent
}

add first 9000 ${#solutions[@]}
add late 9500 1
"${grade[@]}" --out built first >/dev/null 2>&1
for size in 30 3000; do
    add "class$size" 1000 $size
    cp -a built "out$size"
    echo "$size $(cpu_seconds --out "out$size" "class$size") $(cpu_seconds --out "out$size" late)"
done | awk '{ each[NR] = $2 / $1
              printf "%4d students: %.0f ms for each, and %.2f s for a later run with one more\n", $1, 1000 * each[NR], $3 }
            END { printf "ratio for each: %.2f\n", each[2] / each[1] }'
