#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    new_build
    command=("$vxstall" run --build build --launcher "$kit/launcher.sh" --out out --drivers simx --cores 1 --apps demo)
}

@test "a sweep runs each combination in a folder of its own, with the app's arguments" {
    run -0 "${command[@]}" --args '-n 32' --sweep NUM_WARPS=2,8 --sweep L2_ENABLE=off,on
    [ "$(wc -l <calls)" = 4 ]
    grep -q -- '--args=-n 32 CONFIGS=-DVX_CFG_NUM_WARPS=2 -DVX_CFG_L2_DISABLE ' calls
    grep -q -- '-DVX_CFG_NUM_WARPS=8 -DVX_CFG_L2_ENABLE' out/NUM_WARPS=8/L2_ENABLE=on/simx_demo_c1.log
    [ "$("$vxstall" compare --format csv out | grep -c ',1.000,')" = 3 ]
    run -2 "${command[@]}" --sweep NUM_WARPS=2,8 --sweep L2_ENABLE=off,on
    # shellcheck disable=SC2016 # must stay text
    for bad in '--args=$(id)' '--args="' '--sweep=A=1;id' '--label=a b' --apps=./none; do
        run -2 "${command[@]}" "$bad"
    done
    [ "$(wc -l <calls)" = 4 ]
}

@test "an app's argument and its define are swept too" {
    mkdir demo
    touch demo/Makefile
    echo 'int tile = TILE;' >demo/kernel.cpp
    run -0 instead --apps ./demo "${command[@]}" --sweep -n=16,32 --sweep -DTILE=4
    grep -q -- '--args=-n 32 CONFIGS=-DTILE=4 ' calls
    [ -s out/n=16/TILE=4/simx_demo_c1.log ]
}

@test "a setting that does not exist, or that nothing reads, is refused before any run" {
    for case in 'NUM_WARP=2,4 has no setting VX_CFG_NUM_WARP' 'NUM_CORES=1,2 set by --cores' \
        'QUEUE_DEPTH=2,4 neither simx nor demo reads' '-DTILE=2,4 reads TILE' \
        'L2_ENABLE=2 is on or off' 'NUM_WARPS=on,off has no setting'; do
        run -2 "${command[@]}" --sweep "${case%% *}"
        says "${case#* }"
    done
    run -2 "${command[@]}" --configs -DVX_CFG_NUM_WARP=2
    [ ! -e calls ]
    "${command[@]}" --sweep L2_ENABLE=0
    grep -q -- -DVX_CFG_L2_DISABLE calls
}

@test "a define that only looks like a hardware setting is refused, however it is given" {
    for option in --sweep=-DNUM_WARPS=8 --configs=-DNUM_WARPS=8; do
        run -2 "${command[@]}" $option
        says VX_CFG_NUM_WARPS
    done
    run -2 "${command[@]}" --configs=-DVX_CFG_L2_ENABLE=0
    says VX_CFG_L2_DISABLE
    [ ! -e calls ]
}

@test "a log's label states only what took effect" {
    while IFS='|' read -r defines label; do
        for line in "CONFIGS=$defines" "CONFIGS=\"$defines\" make -C build/sw/runtime/simx"; do
            { echo "$line" && sed '/CONFIGS=/d; /^Running/d' "$logs/simx_demo_c1.log"; } >simx_demo_c1.log
            [ "$("$vxstall" compare --format csv simx_demo_c1.log | sed -n 2p | cut -d , -f 2)" = "simx demo c1$label" ]
        done
    done <<END
-DNUM_WARPS=8 -DL2_ENABLE|
-DVX_CFG_NUM_WARPS=8 -DVX_CFG_NUM_WARPS=2| NUM_WARPS=2
-DVX_CFG_NUM_WARPS=8 -DVX_CFG_NUM_WARPS=4|
-DVX_CFG_L2_ENABLE=0 -DTILE=4| TILE=4 L2_ENABLE
END
}

@test "a value that the log does not show in effect is no result" {
    for case in 'CONFIGS= the launcher must pass CONFIGS on' \
        'CONFIGS+=" -DVX_CFG_NUM_WARPS=4" the build has -DVX_CFG_NUM_WARPS=4' \
        'CONFIGS+=" -DVX_CFG_L2_ENABLED=0" -DVX_CFG_L2_ENABLE did not take effect'; do
        [[ $case =~ ^(CONFIGS=|[^ ]+\ [^ ]+)\ (.*) ]]
        printf '#!/bin/bash\n%s\nexec %s "$@"\n' "${BASH_REMATCH[1]}" "$kit/launcher.sh" >launcher
        wanted=${BASH_REMATCH[2]}
        chmod +x launcher
        run -2 instead --launcher "$PWD/launcher" "${command[@]}" --sweep NUM_WARPS=2 --sweep L2_ENABLE=on
        says "$wanted"
        [ -z "$(find out -name '*.log')" ]
    done
}
