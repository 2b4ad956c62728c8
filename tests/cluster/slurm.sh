#!/bin/bash
# Run a command beside a real Slurm:  tests/cluster/slurm.sh COMMAND [ARGUMENT...]
#
#   switch top -- s0 -- n1 n2   partition cpu (the default)
#              `- s1 -- n3 n4   partition gpu, two fake GPUs each; partition all has the four nodes
#
# n1 and n2 claim 4 CPUs and 16000 MB, and keep a core and 500 MB for the system. n3 and n4 claim 8 CPUs and
# 32000 MB. They also lie in the partition closed, which is down, and in debug, which is hidden and has tight
# limits. There is no accounting, and an ended job is forgotten after 10 s. The cluster lives in private
# network, mount and process namespaces, so it sees only loopback and leaves nothing behind.
# Needs root, and Debian's slurm-wlm, munge and iproute2. The exit status is the command's.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
nodes=(n1 n2 n3 n4)
daemons=()

fail() {
    echo "slurm.sh: $*" >&2
    exit 125
}

configure() {
    # Slurm's files must be at their default paths: Snakemake's job steps drop SLURM_CONF.
    for folder in /etc/slurm /run; do mount -t tmpfs tmpfs "$folder"; done
    mkdir -m 755 "$state" /run/munge
    printf '127.0.0.1 %s\n' localhost "$(hostname)" "${nodes[@]}" >"$state/hosts"
    mount --bind "$state/hosts" /etc/hosts
    (umask 077 && head -c 128 /dev/urandom >"$state/munge.key")
    for gpu in 0 1; do mknod "$state/gpu$gpu" c 1 3; done
    echo "NodeName=n[3-4] Name=gpu File=$state/gpu[0-1]" >/etc/slurm/gres.conf
    cat >/etc/slurm/topology.conf <<EOF
SwitchName=s0 Nodes=n[1-2]
SwitchName=s1 Nodes=n[3-4]
SwitchName=top Switches=s[0-1]
EOF
    cat >/etc/slurm/slurm.conf <<EOF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
MailProg=/bin/true
StateSaveLocation=$state/controller
SlurmctldPidFile=$state/controller.pid
SlurmctldLogFile=$state/controller.log
SlurmdSpoolDir=$state/%n
SlurmdPidFile=$state/%n.pid
SlurmdLogFile=$state/%n.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1000
MaxMemPerNode=30000
SchedulerParameters=batch_sched_delay=0,sched_interval=1
TopologyPlugin=topology/tree
GresTypes=gpu
KillWait=2
TmpFS=$state/%n
MinJobAge=10
NodeName=DEFAULT CPUs=4 Sockets=2 CoresPerSocket=2 RealMemory=16000
NodeName=n1 NodeAddr=127.0.0.1 Port=7001 CoreSpecCount=1 MemSpecLimit=500
NodeName=n2 NodeAddr=127.0.0.1 Port=7002 CoreSpecCount=1 MemSpecLimit=500
NodeName=DEFAULT CPUs=8 CoresPerSocket=4 RealMemory=32000
NodeName=n3 NodeAddr=127.0.0.1 Port=7003 Gres=gpu:2
NodeName=n4 NodeAddr=127.0.0.1 Port=7004 Gres=gpu:2
PartitionName=cpu Nodes=n[1-2] Default=YES
PartitionName=closed Nodes=n[3-4] State=DOWN
PartitionName=debug Nodes=n[3-4] Hidden=YES MaxNodes=1 MaxMemPerCPU=500
PartitionName=gpu Nodes=n[3-4]
PartitionName=all Nodes=ALL
EOF
}

daemon() {
    "$@" </dev/null >>"$state/daemons.log" 2>&1 &
    daemons+=($!)
}

await() {
    for _ in {1..300}; do
        for pid in "${daemons[@]}"; do kill -0 "$pid" 2>/dev/null || break 2; done
        if "$@" 2>/dev/null; then return; fi
        sleep 0.2
    done
    tail -n 5 "$state"/*.log >&2
    fail "the cluster did not come up"
}

nodes_are_idle() {
    [ "$(sinfo --noheader --partition all --format '%D %t')" = "${#nodes[@]} idle" ]
}

start() {
    ip link set lo up
    # Slurm resolves names with AI_ADDRCONFIG, which takes 127.0.0.1 alone for a machine without IPv4.
    ip address add 127.0.0.2/8 dev lo
    daemon munged --foreground --force --key-file "$state/munge.key" --seed-file "$state/munge.seed"
    await test -S /run/munge/munge.socket.2
    daemon slurmctld -D -i
    for node in "${nodes[@]}"; do
        daemon unshare --uts sh -c 'hostname "$0" && exec slurmd -D -N "$0"' "$node"
    done
    await nodes_are_idle
}

# Job steps that outlive their daemons end with this shell, the first process of the namespace.
stop() {
    kill -KILL "${daemons[@]}" 2>/dev/null || true
    wait "${daemons[@]}" 2>/dev/null || true
}

[ $# -gt 0 ] || fail "usage: slurm.sh COMMAND [ARGUMENT...]"
if [ $$ -ne 1 ] || [ "$1" != --inside ]; then
    [ "$(id -u)" -eq 0 ] || fail "needs root"
    for program in munged slurmctld slurmd sinfo ip unshare; do
        command -v $program >/dev/null || fail "$program is missing: apt-get install slurm-wlm munge iproute2"
    done
    exec unshare --net --pid --kill-child=TERM --mount-proc bash "$0" --inside "$@"
fi

shift
state=/run/slurm-test
unset "${!SLURM_@}"
trap stop EXIT
trap 'exit 143' TERM INT
configure
start
# In the background, so that a signal stops the cluster at once; the command still gets its Ctrl-C.
env --default-signal=INT,QUIT "$@" <&0 &
wait $!
