#!/usr/bin/env bats
# shellcheck source=tests/cli/class.bash
source "$BATS_TEST_DIRNAME/class.bash"

# A one-node cluster of the test's own, on loopback.
setup() {
    [[ $(id -u) = 0 && -n $(command -v slurmctld) ]] || skip "needs root and Slurm"
    cd "$BATS_TEST_TMPDIR" || return
    local port=$((20000 + RANDOM % 10000))
    mkdir state spool
    head -c 128 /dev/urandom >munge.key
    export SLURM_CONF=$PWD/slurm.conf
    cat >slurm.conf <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$PWD/munge.socket,cred_expire=5
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MpiDefault=none
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 State=IDLE
PartitionName=all Nodes=localhost Default=YES State=UP
EOF
    # The plugin for cgroup v2 needs dbus, which a container lacks.
    echo CgroupPlugin=cgroup/v1 >cgroup.conf
    munged -F -f --socket="$PWD/munge.socket" --key-file=munge.key --pid-file=munge.pid \
        --seed-file=munge.seed >munge.log 2>&1 3>&- &
    daemons=($!)
    wait_for test -S munge.socket
    slurmctld -D >slurmctld.log 2>&1 3>&- &
    daemons+=($!)
    slurmd -D -N localhost >slurmd.log 2>&1 3>&- &
    daemons+=($!)
    wait_for sh -c 'sinfo -h -o %t | grep -qx idle'
}

teardown() {
    [ -z "${daemons-}" ] || { scancel --me && kill "${daemons[@]}"; }
}

both_are_building() {
    [ "$(squeue -h -r -t running | wc -l)" = 2 ] || return
    [ "$(find out/work/jobs -path '*a-wide*' -name config.mk | wc -l)" = 2 ]
}

@test "a job array grades the class, though one task is lost and one requeued" {
    new_course
    steered lost "run [ -e $kit/go ] || sleep 1000; false"
    steered requeued "run [ -e $kit/go ] || sleep 999; false"
    steered wrong "flaw highest-warp"
    "${grade[@]}" --slurm --part a lost.diff requeued.diff wrong.diff >said 2>&1 3>&- &
    grader=$!
    wait_for both_are_building
    array=$(squeue -h -o %F | head -n 1)
    scancel "${array}_0"
    scontrol requeue "${array}_1"
    touch "$kit/go"
    wait_for scontrol update "JobId=${array}_1" StartTime=now
    wait "$grader"
    grep -q "2 with full marks" said
    [ "$(grep -c 'Slurm job array' said)" = 5 ]
    row wrong
    says "a:highest-warp"
}
