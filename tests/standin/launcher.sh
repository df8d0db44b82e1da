#!/bin/bash
# A launcher that builds nothing: it replays recorded runs, which lie in expected/ and results/
# beside it. If the toy model lies there too, that answers the microtests. Comments of the form
# "STANDIN: WORD [ARGUMENT]" in the model's sources steer it:
#   fail, no-build, no-runtime, hang, flood    go wrong in that way
#   noise         print 20 MiB first
#   edit SED      change an app's log          replay NAME   use results/NAME
#   run COMMAND   crash if COMMAND succeeds    flaw NAME     put that fault into the toy model
#   patched-WORD  WORD, once the series is applied
# A file "broken" beside it stands for a fault of the machine. Sources that take the front of
# get_uses() lose the last cycle of each wait.
set -u
here=$(dirname "$0")
for argument; do
    case $argument in
    --driver=*) driver=${argument#*=} ;;
    --app=*) app=${argument#*=} ;;
    --cores=*) cores=${argument#*=} ;;
    --args=*) echo "arguments: ${argument#*=}" ;;
    --perf=*) export STANDIN_PERF=1 ;;
    esac
done
[[ -z ${STANDIN_CALLS-} ]] || echo "$* CONFIGS=$CONFIGS in ${PWD##*/}" >>"$STANDIN_CALLS"
sources=("$VXSTALL_SOURCE"/{sim,sw})
[[ $driver == simx ]] || sources=("$VXSTALL_SOURCE/hw")
patched=false
! grep -rqE 'scrb_fpu|stall_units' "${sources[@]}" || patched=true
edit='' version=right flaws=()
if grep -rqF 'get_uses(trace).front()' "${sources[@]}"; then
    flaws=(late-cycle) edit='s/alu=19%, fpu=81%/alu=28%, fpu=72%/'
fi
[[ ! -e $here/broken ]] || exit 1

echo "CONFIGS=${CONFIGS:+$CONFIGS }-DVX_CFG_NUM_CORES=$cores -DPERF_ENABLE"
while read -r word argument; do
    [[ $patched == false ]] || word=${word#patched-}
    case $word in
    fail) exit 1 ;;
    no-build) echo "core.cpp:1:1: error: <b>oops</b>" >&2 && echo "Error building driver: $driver" && exit 2 ;;
    no-runtime) echo "sw/runtime/common/perf.cpp:1:1: error: oops" >&2 ;;
    hang) sleep 1000 & echo "child $!" && wait ;;
    flood) yes ;;
    noise) yes 'warp 0 is blocked' | head -c 20M && echo ;;
    edit) edit=$argument ;;
    flaw) flaws+=("$argument") ;;
    replay) version=$argument ;;
    run) ! bash -c "$argument" >/dev/null 2>&1 || exit 1 ;;
    esac
done < <(grep -rho 'STANDIN: .*' "${sources[@]}" | cut -d ' ' -f 2-)

if [[ $app != vxstall-micro ]]; then
    [[ $patched == true ]] || edit="/scoreboard stalls/d; $edit"
    exec sed "1d; $edit" "$here/expected/${driver}_${app##*/}_c$cores.log"
fi
[[ -z ${VXSTALL_ONLY_COMPILE-} ]] || exit 0
case $cores$CONFIGS in
1*WIDTH=4*TCU*) config=wide-64 ;;
1*NUM_WARPS=64*) config=large ;;
1) config=default ;;
1*WIDTH=2*) config=slices ;;
1*F_DISABLE*) config=no-f ;;
2*TCU_ENABLE*NUM_WARPS=*) config=wide-tcu ;;
*) config=wide ;;
esac
if [[ -x $here/model ]]; then
    [[ $patched == true ]] || flaws+=(dead no-line)
    exec env -C "$app" "$here/model" $config "${flaws[@]}"
fi
jq -r --arg config $config --argjson patched $patched '
    .tests[] | select(.config == $config) | (select($patched) | .printed // [] | .[]),
    (.programs[] | . as $program | range(2) as $i | [$program.short, $program.long][$i]
     | map(if $patched then . else .[:3] + [0, 0, 0] + .[6:] end | join(",")) | join(" ")
     | "MICRO \($program.digest) \($program.iterations * ($i + 1)) ok \($program.memory[$i]) \(.)")
' "$(if [[ $config == default || $version$config$driver == rightwidertlsim ]]; then
    echo "$here/expected"
else
    echo "$here/results/$version"
fi)/micro-$driver.json"
