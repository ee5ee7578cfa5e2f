# shellcheck shell=bash disable=SC2154
# Slurm with munge: a controller and three nodes, which use no systemd, no cgroups and nothing in /etc.

nodes=(node1 node2 gpu1)

configure_slurm() {
    local port=$first_port cgroup=cgroup/v1 accounting=AccountingStorageType=accounting_storage/none
    [[ -z ${CLUSTER_ACCOUNTING:-} ]] || accounting=$(accounting_settings)
    mkdir -p "$dir"/slurm/state
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$dir/run/munge.socket
$accounting

PluginDir=$(plugin_folders)
StateSaveLocation=$dir/slurm/state
SlurmdSpoolDir=$dir/slurm/%n
SlurmctldPidFile=$dir/run/controller.pid
SlurmdPidFile=$dir/run/%n.pid
TmpFS=$dir/slurm/%n
MailProg=/bin/true

ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
TaskProlog=$dir/slurm/task-prolog
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
LaunchParameters=use_interactive_step
# Ids as long as a real cluster's, and no waiting that a test need not do.
FirstJobId=100001
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1
KillWait=2
ReturnToService=2

# The nodes claim these sizes whatever the machine has.
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=DEFAULT CPUs=4 RealMemory=8000
NodeName=node1 NodeAddr=127.0.0.1 Port=$((port + 1)) Features=cpu,skylake
NodeName=node2 NodeAddr=127.0.0.1 Port=$((port + 2)) Features=cpu,epyc
NodeName=gpu1 NodeAddr=127.0.0.1 Port=$((port + 3)) Features=gpu,nvidia Gres=gpu:1
PartitionName=debug Nodes=node[1-2] MaxTime=30 Default=YES
PartitionName=gpu Nodes=gpu1 MaxTime=60

${CLUSTER_SLURM_EXTRA:-}
END
    # Unused, but left to choose, slurmd would ask systemd for a cgroup.
    [[ -z $slurm_tree ]] || cgroup=disabled
    echo "CgroupPlugin=$cgroup" >"$dir/slurm/cgroup.conf"
    configure_gpu
}

configure_gpu() {
    # With no GPU the scheduler hands out a stand-in, which no program can compute on.
    ln -sfn /dev/null "$dir/slurm/stand-in0"
    echo "NodeName=gpu1 Name=gpu File=${CLUSTER_GPU:-$dir/slurm/stand-in0}" >"$dir/slurm/gres.conf"
    # A real cluster's cgroups hide the GPUs from a job that asked for none.
    install -m 755 /dev/stdin "$dir/slurm/task-prolog" <<'END'
#!/bin/sh
[ -n "$SLURM_JOB_GPUS$SLURM_STEP_GPUS$SLURM_GPUS_ON_NODE" ] || echo "export CUDA_VISIBLE_DEVICES="
END
}

plugin_folders() {
    local folder found=()
    [[ -z $slurm_tree ]] || { echo "$slurm_tree/$libraries/slurm-wlm" && return; }
    for folder in {"$root",}/"$libraries"/slurm-wlm; do
        [[ ! -d $folder ]] || found+=("$folder")
    done
    (IFS=: && echo "${found[*]}")
}

slurm_daemon() {
    if [[ -n $slurm_tree ]]; then echo "$slurm_tree/bin/$1"; else locate "usr/sbin/$1"; fi
}

start_munge() {
    (umask 077 && head -c 256 /dev/urandom >"$dir/slurm/munge.key")
    # Only one user needs the socket, so --force lets it lie in a private folder.
    launch munge "$(locate usr/sbin/munged)" --foreground --force --socket="$dir/run/munge.socket" \
        --key-file="$dir/slurm/munge.key" --pid-file="$dir/run/munge.pid" --seed-file="$dir/slurm/munge.seed"
    await munge test -S "$dir/run/munge.socket"
}

start_controller() {
    launch controller "$(slurm_daemon slurmctld)" -D -i
    await controller controller_answers
}

controller_answers() {
    listening "$(sed -n 's/^SlurmctldPort=//p' "$SLURM_CONF")" && scontrol ping >/dev/null 2>&1
}

stop_controller() {
    halt TERM controller
}

start_nodes() {
    local node
    for node in "${nodes[@]}"; do
        mkdir -p "$dir/slurm/$node"
        launch "$node" "$(slurm_daemon slurmd)" -D -N "$node" -d "$(slurm_daemon slurmstepd)"
    done
    for node in "${nodes[@]}"; do await "$node" node_is_idle "$node"; done
}

# A second cluster, `other`, with the one node far1. It shares the accounting, so `--clusters=other` reaches it.
start_other_cluster() {
    mkdir -p "$dir"/other/{state,far1}
    cp "$dir/slurm/cgroup.conf" "$dir/other"
    {
        sed -e '/^\(NodeName\|PartitionName\|GresTypes\|TaskProlog\)=/d' -e 's/^ClusterName=.*/ClusterName=other/' \
            -e "s/^SlurmctldPort=.*/SlurmctldPort=$((first_port + 8))/" -e "s|$dir/slurm/|$dir/other/|" \
            -e 's/controller\.pid/other-controller.pid/' "$SLURM_CONF"
        echo "NodeName=far1 NodeAddr=127.0.0.1 Port=$((first_port + 9)) CPUs=4"
        echo "PartitionName=far Nodes=far1 MaxTime=30 Default=YES"
    } >"$dir/other/slurm.conf"
    local -x SLURM_CONF=$dir/other/slurm.conf
    launch other-controller "$(slurm_daemon slurmctld)" -D -i
    await other-controller controller_answers
    launch far1 "$(slurm_daemon slurmd)" -D -N far1 -d "$(slurm_daemon slurmstepd)"
    await far1 node_is_idle far1
}

node_is_idle() {
    [[ $(sinfo --noheader --nodes="$1" --format=%t | sort -u) == idle ]]
}

queue_is_empty() {
    [[ -z $(squeue --noheader --all) ]]
}

stop_slurm() {
    # Jobs outlive the daemons, and only the controller can end them.
    if running node1 && running munge && (running controller || start_controller); then
        squeue --noheader --all --format=%A | xargs --no-run-if-empty scancel || true
        eventually queue_is_empty || true
    fi
    ! running far1 || SLURM_CONF=$dir/other/slurm.conf scancel --user="$(id -un)" || true
    ! running far1 || SLURM_CONF=$dir/other/slurm.conf eventually queue_is_empty || true
    halt KILL far1 other-controller "${nodes[@]}" controller slurmdbd mariadb munge
}
