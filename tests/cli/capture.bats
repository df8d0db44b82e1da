#!/usr/bin/env bats
# Anyone's own series: making it from edits, applying it and verifying it.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

capture() {
    "$vxstall" capture --series own --message "${1:-add lines}" tree "${@:2}"
}

# A tree that is not Vortex, and has lines that repeat.
new_project() {
    mkdir tree
    for name in first second third; do
        printf 'int %s(int limit_up)\n{\n    if (limit_up) {\n        return 1;\n    }\n    return 0;\n}\n\n' $name
    done >tree/main.c
    commit_all tree
}

sources() {
    (cd "$1" && find . \( -name .git -o -name .pc -o -name patches \) -prune -o -type f -exec sha256sum {} + | sort)
}

@test "random edits become a patch with no line of the tree, which gives them again and comes out whole" {
    new_tree tree
    commit_all tree
    clean=$(sources tree)
    for seed in 1 2 3 4 5 6; do
        for file in sim/simx/core.cpp hw/rtl/core/VX_scoreboard.sv sw/runtime/common/perf.cpp; do
            awk -v seed=$seed 'BEGIN { srand(seed) } { r = rand() } r < 0.06 { print "new_" NR ";" }
                r < 0.03 || r > 0.08 { print } END { if (seed % 2) print "}" }' "$standin/tree/$file" >"tree/$file"
        done
        echo "// made" >"tree/sim/new $seed.h"
        edited=$(sources tree)
        rm -rf own
        capture
        [ "$(sources tree)" = "$edited" ]
        run -1 grep -Ev '^(\+(new_[0-9]+;|}|// made)$|\+\+\+ |@@ |--- |-@)' <(sed '1,/^---$/d' own/patches/*)
        git -C tree checkout -q . && git -C tree clean -qf
        "$apply" --series own tree
        [ "$(sources tree)" = "$edited" ]
        "$apply" --series own --undo tree
        [ "$(sources tree)" = "$clean" ]
        [ -z "$(git -C tree status --porcelain --ignored)" ]
    done
}

@test "the engine needs no Vortex, and a series grows patch by patch" {
    new_project
    sed -i '13a\    count(limit_up);' tree/main.c
    run -0 capture "Count the second's calls"
    says "own/patches/0001-count-the-second-s-calls.patch, which changes main.c"
    says "places on 1 of the last 1 commits"
    grep -q '^-@needs limit_up$' own/patches/0001*
    run -1 "$apply" --series own tree
    says "are there already"
    run -1 capture
    says "no uncommitted edit"
    sed -i '4s/1/2/' tree/main.c
    capture "return two"
    cp tree/main.c wanted.c
    git -C tree checkout -q .
    run -1 capture
    says "the checkout lacks 0001"
    run -0 "$apply" --series own --check tree
    "$apply" --series own --export resolved tree
    "$apply" --series own tree
    cmp tree/main.c wanted.c
    run -0 "$apply" --series own tree
    says "already applied"
    env -C tree quilt --quiltrc - pop -a
    git -C tree diff --exit-code
    while read -r name; do patch -d tree -p1 -F0 <"resolved/$name"; done <resolved/series
    cmp tree/main.c wanted.c
}

@test "an anchor is chosen to hold in earlier commits, and changed lines beside it are refused" {
    mkdir tree
    printf 'long_old_name(kept);\nother(kept);\nend;\n' >tree/main.c
    commit_all tree
    sed -i 's/long_old_name(kept)/longest_new_name(kept)/; s/end;/finish_here;/' tree/main.c
    commit_all tree
    sed -i '2a added;' tree/main.c
    run -0 capture
    says "places on 2 of the last 2"
    rm -rf own tree
    new_project
    sed -i '13a\    count();' tree/main.c
    capture
    git -C tree checkout -q .
    sed -i 's/return/return 1 +/' tree/main.c
    run -1 "$apply" --series own tree
    says "not those that the hunk"
    git -C tree checkout -q .
    sed -i 's/^  */\t/; 1i // above' tree/main.c
    "$apply" --series own tree
    [ "$(grep -n count tree/main.c)" = "15:    count();" ]
}

@test "edits that a patch cannot hold are refused by name, and paths leave them out" {
    new_project
    echo other >tree/other.txt
    commit_all tree
    while IFS='|' read -r edit cause; do
        echo '// more' >>tree/main.c
        env -C tree sh -c "$edit"
        run -1 capture
        says "$cause"
        [ ! -e own ]
        git -C tree checkout -q . && git -C tree clean -qf
    done <<'END'
rm other.txt|other.txt: an anchored patch cannot remove a file
chmod +x other.txt|cannot set a file's mode
printf 'a\0b' >blob|blob: it is no text file
printf 'open' >>other.txt|other.txt: a patch cannot give this file's line endings
END
    echo '// more' >>tree/main.c
    rm tree/other.txt
    capture "only main" main.c
    run -1 grep other own/patches/*
}

@test "a series of one's own stands beside ours, and may not take a counter's slot" {
    new_tree tree
    commit_all tree
    "$apply" tree
    ours=$(snapshot tree | grep -v ' \./\.git\|^\./\.git')
    echo '// mine' >>tree/sim/simx/core.h
    capture
    [ "$(grep -c '^+[^+]' own/patches/*)" = 1 ]
    sed -i '$d' tree/sim/simx/core.h
    "$apply" --series own tree
    run -1 "$apply" --undo tree
    says "--undo that series first"
    "$apply" --series own --undo tree
    [ "$(snapshot tree | grep -v ' \./\.git\|^\./\.git')" = "$ours" ]
    run -1 "$apply" --series "$root/examples/barriers" tree
    says "CORE slot 0xB1F is already taken by VX_CSR_MPM_SCRB_SFU"
}

@test "refresh verifies a series of one's own by the apps and their timing" {
    new_kit
    new_tree upstream
    commit_all upstream
    git -C upstream tag v3.0
    git clone -q upstream tree
    refresh=("$vxstall" refresh --series own --out out --drivers simx --cores 1 --apps demo
        --prepare "$kit/prepare.sh" --launcher "$kit/launcher.sh" tree v3.0)
    for case in "0 nothing" "7 edit s/cycles=6667/cycles=6668/" "6 no-build" "1 edit s/PASSED/FAILED/"; do
        rm -rf own
        steer tree "${case#* }"
        capture
        git -C tree checkout -q .
        run "-${case%% *}" "${refresh[@]}"
    done
    run -0 "$vxstall" refresh --series own --sweep HEAD tree
    says "places on 1"
}

# stored FOLDER: what git would commit of it, less quilt's records.
stored() {
    git -C "$1" -c core.safecrlf=false add -A -- . ':!.pc' ':!patches'
    git -C "$1" write-tree
}

@test "under each of git's settings, random edits in two patches go through apply, quilt, git am and patch" {
    mkdir upstream
    for name in a b c; do seq 30 | sed "s/.*/int ${name}_& = &;/" >upstream/$name.c; done
    commit_all upstream
    RANDOM=1
    for setting in core.autocrlf=true core.autocrlf=input core.fileMode=false core.fileMode=true; do
        rm -rf tree own plain by-*
        git clone -q -c $setting upstream tree
        for round in 1 2; do
            for file in tree/[ab].c; do
                sed -i "$((RANDOM % 25 + 1))d; $((RANDOM % 25 + 1))a int new_${round}_$RANDOM;" "$file"
            done
            echo "int made_$round;" >>tree/new.c
            # The first patch has an edit of c.c, which is taken back before the second.
            if ((round == 1)); then sed -i '7a debug();' tree/c.c; else git -C tree checkout -q c.c; fi
            [[ $setting != *autocrlf* ]] || sed -i 's/\r*$/\r/' tree/*.c
            [[ $setting != *Mode=false ]] || chmod 777 tree/*.c
            capture "round $round"$'\nand why'
        done
        wanted=$(stored tree)
        for way in quilt am patch; do git clone -q upstream by-$way; done
        git clone -q -c $setting upstream by-apply
        "$apply" --series own by-apply
        "$apply" --series own --export plain by-am
        git -C by-am am -q "$PWD"/plain/*.patch
        [ "$(git -C by-am log -1 --format='%an|%s|%b')" = "test|round 2|and why" ]
        QUILT_PATCHES=$PWD/plain env -C by-quilt quilt --quiltrc - push -a
        cat plain/*.patch | patch -d by-patch -p1 -F0
        for way in apply quilt am patch; do [ "$(stored by-$way)" = "$wanted" ]; done
    done
}

@test "git am takes the export of a series that names no author" {
    new_project
    echo '// more' >>tree/main.c
    capture
    sed -i /^From:/d own/patches/*
    git -C tree checkout -q .
    "$apply" --series own --export plain tree
    git -C tree am -q "$PWD"/plain/*.patch
    grep -q more tree/main.c
}

@test "an edit in a submodule, and a path without an edit, are named" {
    new_project
    mkdir library
    echo 'int depth = 1;' >library/queue.c
    commit_all library
    git -C tree -c protocol.file.allow=always submodule -q add "$PWD/library" lib
    commit_all tree
    echo '// more' >>tree/main.c
    echo 'int more;' >>tree/lib/queue.c
    run -1 capture
    says "lib: this submodule"
    for path in mian.c .gitmodules; do
        run -1 capture "only main" main.c $path
        says "$path names no edit"
    done
    [ ! -e own ]
    git -C tree/lib checkout -q .
    touch tree/lib/queue.o
    capture
}

@test "a series is not taken out for another whose folder has the same name" {
    new_project
    for name in one two; do
        echo "// $name" >>tree/main.c
        "$vxstall" capture --series $name/series --message $name tree
        git -C tree checkout -q .
    done
    "$apply" --series one/series tree
    before=$(snapshot tree)
    for undo in "" --undo; do
        run -1 "$apply" --series two/series $undo tree
        says "holds another series"
    done
    [ "$(snapshot tree)" = "$before" ]
}
