#!/usr/bin/env bats
# What a one-node cluster cannot show, with scripts in the place of Slurm's commands.
# shellcheck source=tests/cli/class.bash
source "$BATS_TEST_DIRNAME/class.bash"

@test "an array stays below MaxArraySize, asks for its CPUs, and waits for results that show late" {
    new_course
    mkdir bin
    printf '#!/bin/sh\nprintf "A = 1\\nMaxArraySize            = 2\\n"\n' >bin/scontrol
    printf '#!/bin/sh\n' >bin/squeue
    cat >bin/sbatch <<EOF
#!/bin/bash
echo "\$4 \$5" >>"$PWD/arrays"
touch "$PWD/start"
for task in \$(seq 0 "\${4##*-}"); do SLURM_ARRAY_TASK_ID=\$task sh "\${@:7}"; done
late=\$(find "$PWD/out/measured" -name 'a-*.json' -newer "$PWD/start")
for file in \$late; do mv "\$file" "\$file.late"; done
(sleep 1 && for file in \$late; do mv "\$file.late" "\$file"; done) >/dev/null 2>&1 3>&- &
echo 7
EOF
    chmod +x bin/*
    for flaw in highest-warp rd-last swapped; do steered $flaw "flaw $flaw"; done
    PATH=$PWD/bin:$PATH run -0 "${grade[@]}" --slurm --cpus 3 --part a ./*.diff
    says "3 scored"
    says "9 builds"
    [ "$(sort -u arrays)" = "$(printf -- '--array=0-%d --cpus-per-task=3\n' 0 1)" ]
    [ "$(wc -l <arrays)" = 4 ]
}

@test "an array in a hidden partition is waited for, and shrinks until MaxSubmitJobs takes it" {
    new_course
    mkdir bin
    printf '#!/bin/sh\n' >bin/scontrol
    # Without --all the job looks lost at once, and would be submitted again.
    cat >bin/squeue <<EOF
#!/bin/bash
[[ \$1 == --all ]] || { echo 7_0 && exit; }
[[ \$* == *--states* || ! -e $PWD/running ]] || echo 7
EOF
    cat >bin/sbatch <<EOF
#!/bin/bash
[[ \$4 == --array=0-0 ]] || exit 1
echo "\$4" >>"$PWD/arrays"
touch "$PWD/running"
(SLURM_ARRAY_TASK_ID=0 sh "\${@:7}"; rm "$PWD/running") >/dev/null 2>&1 3>&- &
echo 7
EOF
    chmod +x bin/*
    for flaw in highest-warp swapped; do steered $flaw "flaw $flaw"; done
    PATH=$PWD/bin:$PATH run -0 "${grade[@]}" --slurm --part a ./*.diff
    says "2 scored"
    [ "$(wc -l <arrays)" = 4 ]
}

@test "without flock, a folder is still one vxstall's at a time, and a dead one's lock is taken over" {
    cc -shared -fPIC "$standin/no_flock.c" -o no_flock.so
    hand_in ann
    new_tree tree
    unlocked=(env LD_PRELOAD="$PWD/no_flock.so" "$root/build/vxstall")
    mkdir out
    ln -s "$(uname -n):$$" out/.vxstall-lock
    run -2 "${unlocked[@]}" grade --reference "$logs" --out out ann
    says "another vxstall is at work"
    ln -sfn elsewhere:1 out/.vxstall-lock
    run -2 "${unlocked[@]}" grade --reference "$logs" --out out ann
    says "remove $PWD/out/.vxstall-lock"
    ln -sfn "$(uname -n):$(sh -c 'echo $$')" out/.vxstall-lock
    "${unlocked[@]}" grade --reference "$logs" --out out ann
    ln -s elsewhere:1 tree/.vxstall-lock
    run -2 "${unlocked[@]}" apply tree
    rm tree/.vxstall-lock
    "${unlocked[@]}" apply tree
    [ -z "$(find . -name '.vxstall-lock')" ]
}

# shellcheck disable=SC2016 # for the scripts
@test "on a login node the builds take eight cores, unless more are asked for" {
    new_course
    mkdir bin
    printf '#!/bin/sh\necho "${OMP_NUM_THREADS:-256}"\n' >bin/nproc
    chmod +x bin/nproc
    for case in "UNRELATED=1:8" "OMP_NUM_THREADS=32:32"; do
        run -2 env -u OMP_NUM_THREADS "${case%:*}" PATH="$PWD/bin:$PATH" "$vxstall" grade --out "out${case#*:}" --checkout course \
            --sandbox none --prepare 'echo "threads $MAKEFLAGS"; false' --launcher true
        grep -qx "threads -j${case#*:}" "out${case#*:}"/measured/*.launch
    done
}
