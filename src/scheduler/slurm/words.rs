//! Slurm's commands, variables and messages.

use crate::names::{is_in, last_part};
use crate::scheduler::interface::{Variables, Words};

pub const WORDS: Words = Words {
    need: "slurm",
    title: "Slurm",
    imitates: Some("pbs"),
    directive: "#SBATCH",
    submit: "sbatch",
    cancel: "scancel",
    job_commands: &["sbatch", "srun", "salloc"],
    listing_commands: &["sacct", "sinfo", "squeue"],
    // `srun` is not listed, because its arguments belong to the program that it starts.
    id_commands: &["sbatch", "salloc", "squeue", "scancel", "scontrol", "sacct", "sstat", "seff", "sattach", "sprio"],
    submits: |arguments| !arguments.iter().any(|word| ["--test-only", "-h", "-V", "-I"].contains(word)),
    interactive_commands,
    inline_script,
    goes_elsewhere: |words| words.iter().any(|word| word.starts_with("-M") || names_clusters(word)),
    defaults: include_str!("defaults.bash"),
    job_variable: "SLURM_JOB_ID",
    directory_variable: "SLURM_SUBMIT_DIR",
    showing_commands: &["scontrol show", "sacctmgr show", "sacctmgr list", "sshare", "sprio", "sstat", "seff"],
    terminal_commands: &["sattach", "sview"],
    node_variable: Some("SLURMD_NODENAME"),
    controller_variables: &["SLURM_CONF"],
    kept_variables: &["SLURM_*", "SLURMD_*", "SBATCH_*", "SALLOC_*", "SRUN_*"],
    spooled_script: "*/slurm_script",
    announcements: &["Submitted batch job ", "job allocation ", "srun: job ", "salloc: job "],
    outages: &[
        "Unable to contact slurm controller",
        "Socket timed out on send/recv",
        "Zero Bytes were transmitted or received",
        "Connection reset by peer",
        "Slurm backup controller in standby mode",
        "Node failure on",
    ],
    delays: &[
        "Required node not available (down, drained or reserved)",
        "Required partition not available (inactive or drain)",
    ],
    job_limits: &["MaxSubmitJob", "GrpSubmitJobsLimit"],
    allocations: &["has been allocated resources", "Granted job allocation"],
    endings: &[" CANCELLED AT ", ": Force Terminated job ", ": Force Terminated JobId=", "srun: Job step aborted"],
    refusals: &[
        ": fatal: ",
        " is not a valid ",
        "error: Unable to confirm allocation",
        "error: Batch job submission failed",
        "error: Job submit/allocate failed",
        "error: Unable to allocate resources",
        "error: Unable to create step",
        "error: Unable to open file",
        "error: This does not look like a batch script",
        "error: Batch script ",
        "error: Invalid ",
        // `sstat` exits with 0 after these two.
        "error: couldn't get steps for job",
        "error: no steps running for job",
        ": unrecognized option",
        ": invalid option",
        "allocation failure: ",
    ],
    submission_error: "sbatch: error: ",
    trial_refusal: Some("allocation failure: "),
    task_error: Some("srun: error: "),
    task_exit: Some(r"(?m)[a-z]+: error: \S+ tasks? \S+ Exited with exit code [0-9]+$"),
    // A site's own plug-in may print any banner as an error. Slurm's verdict comes last, and its details just before.
    refusal_causes: &[
        r"(?m)\b([a-z]+: error: (?:invalid partition specified: .+|(?:QOS|Assoc)[A-Z][A-Za-z]+$))",
        r"(?m)\b([a-z]+: error: .*[a-z].*)\n(?:[a-z]+: error: [^a-z]*\n)*.*(?:failed|resources|failure): Unspecified error",
        r"(?m)\b((?:[a-z]+: error: (?:Batch job submission failed|Unable to allocate resources)|allocation failure): .+)",
    ],
    time_refusals: &["Requested time limit is invalid", "PartitionTimeLimit", "PartitionConfig"],
    questions: &[],
};

fn names_clusters(word: &str) -> bool {
    ["--cluster", "--clusters"].contains(&word.split('=').next().unwrap_or_default())
}

fn inline_script<'a>(words: &[&'a str]) -> Option<&'a str> {
    let at = words.iter().position(|word| word.starts_with("--wrap"))?;
    words[at].strip_prefix("--wrap=").or(words.get(at + 1).copied())
}

fn interactive_commands<'a>(words: &'a [&'a str]) -> Vec<&'a [&'a str]> {
    match words.first().map(|first| last_part(first)) {
        Some("srun") if words.contains(&"--pty") => (1..words.len()).map(|start| &words[start..]).collect(),
        Some("salloc") => Vec::from_iter(salloc_command(&words[1..])),
        _ => Vec::new(),
    }
}

/// Returns the command after salloc's options, which may be empty. Returns `None` if salloc starts no command or shell.
fn salloc_command<'a>(mut arguments: &'a [&'a str]) -> Option<&'a [&'a str]> {
    const WITHOUT_VALUE: &str = "-H -I -k -K -O -Q -s -v -vv --bell --contiguous --exclusive --get-user-env --hold --immediate \
                                 --kill-command --nice --no-bell --no-kill --overcommit --oversubscribe --quiet --reboot \
                                 --spread-job --use-min-nodes --verbose --x11";
    while let Some(option) = arguments.first().filter(|word| word.starts_with('-')) {
        if *option == "--no-shell" {
            return None;
        }
        let holds_its_value = option.contains('=') || !option.starts_with("--") && option.len() > 2;
        let length = if holds_its_value || is_in(WITHOUT_VALUE, option) { 1 } else { 2 };
        arguments = arguments.get(length..)?;
    }
    Some(arguments)
}

/// The variables that Slurm sets or reads, in any version still in use, and those that many sites' prologs set.
pub const VARIABLES: Variables = Variables {
    title: WORDS.title,
    directive: WORDS.directive,
    prefix: "SLURM_",
    names: "ACCOUNT ACCTG_FREQ ARBITRARY_NODELIST ARRAY_JOB_ID ARRAY_TASK_COUNT ARRAY_TASK_ID ARRAY_TASK_MAX \
        ARRAY_TASK_MIN ARRAY_TASK_STEP BCAST BCAST_EXCLUDE BITSTR_LEN BURST_BUFFER CLUSTERS CLUSTER_CONSTRAINT \
        CLUSTER_NAME COMPRESS CONF CONF_OUT CONF_SERVER CONSTRAINT CONTAINER CONTAINER_ID CONTAINER_TYPE \
        CORE_SPEC CPUS_ON_NODE CPUS_PER_GPU CPUS_PER_TASK CPU_BIND CPU_BIND_LIST CPU_BIND_TYPE CPU_BIND_VERBOSE \
        CPU_FREQ_REQ DEBUG DEBUG_FLAGS DELAY_BOOT DEPENDENCY DISABLE_STATUS DISTRIBUTION DIST_PLANESIZE EPILOG \
        EXACT EXCLUSIVE EXIT_ERROR EXIT_IMMEDIATE EXPORT_ENV GET_USER_ENV GPUS GPUS_ON_NODE GPUS_PER_NODE \
        GPUS_PER_SOCKET GPUS_PER_TASK GPU_BIND GPU_FREQ GRES GRES_FLAGS GTIDS HET_JOB_ID HET_JOB_OFFSET HET_SIZE \
        HINT HOME HOSTFILE IMMEDIATE JOBID JOB_ACCOUNT JOB_COMMENT JOB_CONSTRAINTS JOB_CPUS_PER_NODE \
        JOB_DEPENDENCY JOB_DERIVED_EC JOB_END_TIME JOB_EXCLUSIVE JOB_EXIT_CODE JOB_EXIT_CODE2 JOB_EXTRA JOB_GID \
        JOB_GPUS JOB_GROUP JOB_ID JOB_LICENSES JOB_NAME JOB_NICS JOB_NODELIST JOB_NTASKS JOB_NUM_NODES \
        JOB_OVERSUBSCRIBE JOB_PARTITION JOB_QOS JOB_RESERVATION JOB_RESTART_COUNT JOB_SEGMENT_SIZE \
        JOB_START_TIME JOB_STDERR JOB_STDIN JOB_STDOUT JOB_UID JOB_USER JOB_WORK_DIR JSON JWT KILL_BAD_EXIT \
        LABELIO LAUNCH_NODE_IPADDR LOCALID MEM_BIND MEM_BIND_LIST MEM_BIND_PREFER MEM_BIND_SORT MEM_BIND_TYPE \
        MEM_BIND_VERBOSE MEM_PER_CPU MEM_PER_GPU MEM_PER_NODE MPI_TYPE NCORES_PER_SOCKET NETWORK NNODES NODEID \
        NODELIST NODE_ALIASES NO_KILL NPROCS NSOCKETS_PER_NODE NTASKS NTASKS_PER_CORE NTASKS_PER_GPU \
        NTASKS_PER_NODE NTASKS_PER_SOCKET NTASKS_PER_TRES OOM_KILL_STEP OPEN_MODE OVERCOMMIT OVERLAP PACK_JOB_ID \
        PACK_SIZE PARTITION PMI* POWER PRIO_PROCESS PROCID PROFILE PROLOG PROLOG_CPU_MASK PTY_* QOS REMOTE_CWD \
        REQ_SWITCH RESERVATION RESTART_COUNT RESV_PORTS RLIMIT_* SCRIPT_CONTEXT SEND_LIBS SHARDS_ON_NODE SIGNAL \
        SPANK_* SPREAD_JOB SRUN_* STDERRMODE STDINMODE STDOUTMODE STEPID STEP_GPUS STEP_GRES STEP_ID \
        STEP_KILLED_MSG_NODE_ID STEP_LAUNCHER_PORT STEP_NICS STEP_NODELIST STEP_NUM_NODES STEP_NUM_TASKS \
        STEP_RESV_PORTS STEP_TASKS_PER_NODE SUBMIT_DIR SUBMIT_HOST TASKS_PER_NODE TASK_EPILOG TASK_PID \
        TASK_PROLOG TEST_EXEC THREADS THREADS_PER_CORE THREAD_SPEC TIMELIMIT TIME_FORMAT TOPOLOGY_ADDR \
        TOPOLOGY_ADDR_PATTERN TOPO_LEN TRES_BIND TRES_PER_TASK UMASK UNBUFFEREDIO USE_MIN_NODES VERSION WAIT \
        WAIT4SWITCH WCKEY WHOLE WORKING_CLUSTER WORKING_DIR YAML \
        TMPDIR SCRATCH SCRATCH_DIR LOCAL_SCRATCH JOB_TMP JOB_TMPDIR",
    others: "SLURMD_NODENAME SLURMD_DEBUG",
};
