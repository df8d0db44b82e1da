#!/usr/bin/env bats
# What vxstall finds out by itself from a checkout that is set up as the handout teaches.
# shellcheck source=tests/cli/class.bash
source "$BATS_TEST_DIRNAME/class.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export HOME=$PWD/home
    unset TOOLDIR XDG_CACHE_HOME
    mkdir home
    new_course
    steered right nothing
    plain=("$vxstall" grade --out out --checkout course --seed 1 --part a --sandbox "$sandbox")
}

# configure CHECKOUT [FOLDER [TOOLDIR]]
configure() {
    mkdir -p "${2:-$1/build32}"
    env -C "${2:-$1/build32}" "$PWD/$1/configure" "--tooldir=${3:-$kit}"
}

@test "the handout's configure line is the only command, with a toolchain behind links" {
    mkdir -p elsewhere/tools
    ln -s "$kit"/* elsewhere/tools
    ln -s ../elsewhere/tools home/toolchain
    steered wrong "flaw highest-warp"
    # shellcheck disable=SC2016 # expanded by the command's shell
    run -0 "${plain[@]}" --prepare '../configure --xlen=32 --tooldir=$HOME/toolchain' right.diff wrong.diff
    says "1 with full marks"
    row wrong
    says a:highest-warp
}

@test "TOOLDIR reaches the build, and a command's own script is shown to it" {
    printf '#!/bin/sh\n../configure\n' >home/prepare.sh
    chmod +x home/prepare.sh
    # shellcheck disable=SC2088 # expanded by the command's shell
    TOOLDIR=$kit run -0 "${plain[@]}" --prepare '~/prepare.sh' right.diff
    says "1 with full marks"
}

@test "a copy is laid out as the user's own, inside the checkout or beside it" {
    configure course
    run -0 "${plain[@]}" --prepare "test \${PWD##*/} = build32 && ../configure" right.diff
    says "1 with full marks"
    configure course builds/one
    run -0 "${plain[@]}" --build builds/one --prepare ../../course/configure right.diff
    says "1 with full marks"
}

@test "a prepare command that fails is called that, with its last lines and what is not built" {
    mkdir course/third_party
    touch course/third_party/Makefile
    run -1 "${plain[@]}" --prepare "../configure --tooldir=/missing" right.diff
    says "the prepare command failed"
    says "no toolchain in /missing"
    says "third_party lacks softfloat.a and libramulator.so"
    run -2 "${plain[@]}" right.diff
    says "has no build folder"
}

@test "with a course file, grading is one short command, and the reference is made" {
    configure course
    hand_in logs
    mkdir class
    printf '\xef\xbb\xbf[course]\r\nformat = 1\r\n# A comment.\r\ncheckout = ../course\r\nseed = 1\r\n' >class/vxstall.ini
    printf 'sandbox = %s\r\nassignment = Homework #1\r\naccept = logs\r\npart = a\r\n' "$sandbox" >>class/vxstall.ini
    run -0 env -C class "$vxstall" grade --dry-run ../logs ../right.diff
    says "will be made first"
    [ ! -e class/graded/reference ]
    run -0 env -C class "$vxstall" grade ../logs ../right.diff
    says "2 with full marks"
    grep -q 'Homework #1' class/graded/canvas.csv
    "$vxstall" verify class/graded/reference
    run -1 "$vxstall" grade --course class/vxstall.ini --accept source logs
    never_says "Making the reference"
    sed -i /^part/d class/vxstall.ini
    run -0 "$vxstall" grade --course class/vxstall.ini --out both --reference class/graded/reference logs
    says "simx_demo_c1.log is already done"
    grep -q '^logs,82,82' both/grades.csv
}

@test "a course file with a mistake names it, and a user's reference is never written" {
    for case in "chekout = x|chekout: no such option" "jobs = many|jobs: " "format = 2|is not one that this vxstall reads" "slurm = 1|true or false"; do
        printf '[course]\n%s\n' "${case%|*}" >vxstall.ini
        run -2 "$vxstall" grade right.diff
        says "vxstall.ini:2: "
        says "${case#*|}"
    done
    rm vxstall.ini reference/*_c4.log
    configure course
    before=$(snapshot reference)
    run -0 "${plain[@]}" --reference reference right.diff
    [ "$(snapshot reference)" = "$before" ]
}

@test "a student checks their work with one command, from anywhere in their checkout" {
    git -C solved tag v3.0
    commit_all solved
    configure solved
    run -0 env -C solved/sim "$root/build/static/vxstall-student" check --part a
    says "solved: 50 of 50"
    steer solved "flaw rd-last"
    run -1 env -C solved/build32 "$vxstall" check --part a
    says "looks at rd after the others"
    run -2 "$vxstall" check
    says "run this in your Vortex checkout"
}

@test "run finds the build folder and its launcher" {
    configure solved
    run -0 env -C solved "$vxstall" run --out ../logs --drivers simx --cores 1
    run -0 "$vxstall" run --build solved --out logs --drivers simx --cores 1
    says "is already done"
}

@test "doctor says what is missing, and what to do about it" {
    run -1 "$vxstall" doctor
    says "is in no Vortex v3.0 checkout"
    says "Ready: verify, grade (logs)"
    run -1 "$vxstall" doctor course
    says "not applied"
    says "configure"
    configure course
    "$vxstall" apply course
    run -1 "$vxstall" doctor course
    says "is older"
    says "$(git -C course rev-parse --short=9 HEAD)"
    configure course
    run -1 "$vxstall" doctor course/build32
    never_says "is older than"
    grep -Eq '^ok +series +applied' <<<"$output"
    grep -Eq '^ok +host +compiler 1' <<<"$output"
    grep -Eq '^MISSING +riscv +no /bin/-gcc' <<<"$output"
    grep -q '^Not ready: run, ' <<<"$output"
    run -1 env PATH=/nowhere "$vxstall" doctor course
    says "bubblewrap is not installed"
}

@test "the single executable works on a system that has nothing else" {
    [ "$sandbox" = bwrap ] || skip "bubblewrap cannot start here"
    mkdir -p work/ada
    cp -R course work/tree
    cp -R reference work
    hand_in work/ada
    { printf '\xff\xfe' && iconv -t UTF-16LE "$logs/simx_demo_c1.log"; } >work/ada/simx_demo_c1.log
    (cd work && zip -qr 李_1_2_logs.zip ada && zip -q class.zip 李_1_2_logs.zip)
    bare=(bwrap --unshare-all --ro-bind "$root/build/static/vxstall" /vxstall --bind work /work --proc /proc
        --chdir /work --remount-ro / /vxstall)
    "${bare[@]}" apply tree
    "${bare[@]}" micro gen tests attribution/no-stall
    "${bare[@]}" verify --expect d76b7f24e reference
    run -1 "${bare[@]}" verify --expect a1 reference
    "${bare[@]}" grade --reference reference --out out class.zip
    grep -q ',82,82,' work/out/grades.csv
    grep -q 李 work/out/grades.csv
    "${bare[@]}" apply --undo tree
    diff -r work/tree course
}

@test "students' code cannot read the single executable, and theirs holds no solution" {
    [ "$sandbox" = bwrap ] || skip "bubblewrap cannot start here"
    cp "$root/build/static/vxstall" "$kit"
    configure course
    steered peeks "run grep -q note_blocked $kit/vxstall"
    run -0 "$kit/vxstall" "${plain[@]:1}" peeks.diff
    says "1 with full marks"
    grep -q note_blocked "$kit/vxstall"
    run -1 grep -E 'note_blocked|opds_busy|609207' "$root/build/static/vxstall-student"
    run -2 "$root/build/static/vxstall-student" apply course
    says "not part of this edition"
}
