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
    says "Slurm job array 7 has 9 builds"
    [ "$(sort -u arrays)" = "$(printf -- '--array=0-%d --cpus-per-task=3\n' 0 1)" ]
    [ "$(wc -l <arrays)" = 4 ]
}
