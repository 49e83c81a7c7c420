#!/bin/bash
# Sourced by run.sh inside its namespaces, with the work folder as the current one.

declare -A node_process

# await WHAT COMMAND... repeats the command until it succeeds.
await() {
    local deadline=$((SECONDS + 180))
    until "${@:2}"; do
        [ $SECONDS -lt $deadline ] || fail "gave up waiting for $1"
        sleep 0.2
    done
}

node_is_idle() { [ "$(sinfo --noheader --nodes "$1" --format %T 2>/dev/null)" = idle ]; }
queue_is_empty() {
    local jobs
    jobs=$(unset "${!SQUEUE_@}" && squeue --noheader) && [ -z "$jobs" ]
}

# A node has its own processes, host name and temporary files.
start_node() {
    # shellcheck disable=SC2016 # the inner shell expands it
    unshare --mount --uts --pid --mount-proc --kill-child bash -c 'hostname "$1" &&
        mount -t tmpfs none /tmp && mount -t tmpfs none /dev/shm && { slurmd -D -N "$1" & wait; }' - "$1" \
        >>"$1.log" 2>&1 &
    node_process[$1]=$!
    disown
}

# Like a power cut: the daemon, the job script and the ranks all vanish without a word.
kill_node() { kill -KILL "${node_process[$1]}"; }

# Only the cluster's own processes can be seen from here.
ranks() { grep -lasP "^$TURBID\\x00run" /proc/[0-9]*/cmdline | cut -d/ -f3; }
kill_rank() { kill -KILL "$(ranks | sort -n | tail -n 1)"; }

start_cluster() {
    hostname head
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo # getaddrinfo with AI_ADDRCONFIG does not count 127.0.0.1
    echo "127.0.0.1 localhost head node1 node2" >hosts
    mount --bind hosts /etc/hosts
    sed "s|@WORK@|$PWD|; s|@CPUS@|$(slurmd -C | grep -oE 'CPUs=.*ThreadsPerCore=[0-9]+')|" "$1" >slurm.conf
    export SLURM_CONF=$PWD/slurm.conf
    # In a file, since some jobs inherit no environment.
    printf '%s\n' btl=self,tcp btl_tcp_if_include=lo pml=ob1 oob_tcp_if_include=lo mpi_yield_when_idle=1 >mpi.conf
    mount --bind mpi.conf /etc/openmpi/openmpi-mca-params.conf
    slurmctld -D >slurmctld.log 2>&1 &
    start_node node1
    start_node node2
    await "node1" node_is_idle node1
    await "node2" node_is_idle node2
}
