#!/usr/bin/env bats
# The one pool, as run, micro and profile use it. grade.bats and refresh.bats have their own -j.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    new_build
    mkdir tmp
    export TMPDIR=$PWD/tmp
    command=("$vxstall" run --build build --launcher "$kit/launcher.sh" --apps demo --out out)
}

# Slurm's commands, for an array whose tasks run at once. One whose number is in the file "lose" does not.
use_slurm() {
    mkdir bin
    printf '#!/bin/sh\n' | tee bin/scontrol >bin/squeue
    cat >bin/sbatch <<EOF
#!/bin/bash
echo "\$4" >>"$PWD/arrays"
for task in \$(seq 0 "\${4##*-}"); do
    grep -qsx "\$task" "$PWD/lose" || SLURM_ARRAY_TASK_ID=\$task sh "\${@:7}" >&2
done
echo 7
EOF
    chmod +x bin/*
    PATH=$PWD/bin:$PATH
}

@test "jobs run together, each in a copy of the build folder, and give the logs of one at a time" {
    "${command[@]}"
    mv out alone
    # No launch goes on until another has begun.
    cat >together <<EOF
#!/bin/bash
pwd >>"$PWD/folders"
until [[ \$(sort -u "$PWD/folders" | wc -l) -ge 2 ]]; do sleep 0.05; done
touch product
exec "$kit/launcher.sh" "\$@"
EOF
    chmod +x together
    change command --launcher "$PWD/together"
    run -0 "${command[@]}" -j2 --timeout 30
    [ "$(sort -u folders | wc -l)" = 4 ]
    [ ! -e build/product ]
    [ -z "$(ls -A tmp)" ]
    diff -r -x run.json alone out
    diff <(jq -S 'del(.commands)' alone/run.json) <(jq -S 'del(.commands)' out/run.json)
    "${command[@]}"
    [ "$(wc -l <folders)" = 4 ]
}

@test "runs that differ only in their arguments share a job" {
    run -0 "${command[@]}" --drivers simx --cores 1,4 --sweep -n=1,2
    [ "$(cut -d ' ' -f 3 calls | uniq | xargs)" = "--cores=1 --cores=4" ]
    [ "$(find out -name '*.log' | wc -l)" = 4 ]
}

@test "a copy has what the user added to the build folder's scripts, and none of its products" {
    # shellcheck disable=SC2016 # for the launcher to expand
    printf '#!/bin/sh\n[ ! -e stale.o ] && grep -qx "HERE = $PWD" config.mk && exec %s "$@"\n' "$kit/launcher.sh" >build/mine.sh
    chmod +x build/mine.sh
    echo "HERE = $PWD/build" >>build/config.mk
    touch build/stale.o
    for launcher in ./mine.sh "$PWD/build/mine.sh"; do
        run -0 instead --launcher "$launcher" "${command[@]}" -j2 --fresh
    done
}

@test "a user's app is built in a copy, where it still finds its headers, and those are still inputs" {
    mkdir demo far
    echo '#define CYCLES 6667' >far/cycles.h
    printf '#include <cycles.h>\n#include <stdio.h>\nint main(void) { return !printf("%%d", CYCLES); }\n' >demo/main.c
    # shellcheck disable=SC2016 # for make to expand
    printf 'demo: main.c\n\t$(CC) -MMD -I$(CURDIR)/../far main.c -o demo\n' >demo/Makefile
    # shellcheck disable=SC2016 # for the launcher to expand
    printf '#!/bin/sh\napp=${2#*=}\nmake -sC "$app" && %s "$@" | sed "s/cycles=6667/cycles=$("$app/demo")/"\n' "$kit/launcher.sh" >launcher
    chmod +x launcher
    change command --apps ./demo
    change command --launcher "$PWD/launcher"
    both=("${command[@]}" --drivers simx -j2)
    "${both[@]}"
    [ ! -e demo/demo ]
    "${both[@]}"
    [ "$(wc -l <calls)" = 2 ]
    echo '#define CYCLES 6668' >far/cycles.h
    run -2 "${both[@]}"
    "${both[@]}" --fresh
    grep -q cycles=6668 out/simx_demo_c1.log
}

@test "jobs that would share one build folder are refused" {
    printf '#!/bin/sh\nmake -w -C %s/build/sw\nexec %s "$@"\n' "$PWD" "$kit/launcher.sh" >elsewhere
    chmod +x elsewhere
    mkdir build/sw
    run -2 instead --launcher "$PWD/elsewhere" "${command[@]}" -j2
    says "the launcher built in"
    [ -z "$(find out -name '*.log')" ]
    cp build/config.mk tree
    run -2 instead --build tree "${command[@]}" -j2
    says "holds the sources"
    run -2 "${command[@]}" -j0
}

@test "an interrupt ends every job, keeps what was finished, and leaves no copy" {
    steer tree hang hw/rtl/core/VX_issue.sv
    "${command[@]}" -j2 3>&- &
    wait_for grep -q 'rtlsim.*cores=4' calls
    kill -TERM $!
    wait $! || [ $? = 143 ]
    [ "$(jq -c '.logs | keys' out/run.json)" = '["simx_demo_c1.log","simx_demo_c4.log"]' ]
    [ -z "$(ls -A tmp)" ]
    [ ! -e out/.vxstall-jobs ]
}

@test "run and micro go through Slurm, with the results that they have here" {
    use_slurm
    "${command[@]}"
    run -0 instead --out cluster "${command[@]}" --slurm
    diff -r -x run.json out cluster
    [ "$(cat arrays)" = --array=0-3 ]
    micro=("$vxstall" micro run --build build --launcher "$kit/launcher.sh" --drivers simx --on default attribution/warps)
    "${micro[@]}" --out here
    "${micro[@]}" --out there --slurm
    cmp here/micro-simx.json there/micro-simx.json
}

@test "a job that Slurm keeps losing is an error, and the others' results stay" {
    use_slurm
    echo 0 >lose
    printf '#!/bin/sh\ncase "$*" in *--states*) echo 7_0 ;; esac\n' >bin/squeue
    run -2 "${command[@]}" --drivers simx --slurm
    says "simx with 1 core"
    [ "$(jq -c '.logs | keys' out/run.json)" = '["simx_demo_c4.log"]' ]
    rm lose
    run -0 "${command[@]}" --drivers simx --slurm
    [ "$(wc -l <calls)" = 2 ]
}
