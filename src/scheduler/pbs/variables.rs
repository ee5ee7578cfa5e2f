//! The variables that OpenPBS, PBS Professional or Torque sets or reads, in any version still in use.

use super::WORDS;
use crate::scheduler::interface::Variables;

pub const VARIABLES: Variables = Variables {
    title: WORDS.title,
    directive: WORDS.directive,
    prefix: "PBS_",
    names: "ACCOUNT ARRAYID ARRAY_ID ARRAY_INDEX CONF_* CPUSET_DEDICATED DEFAULT DPREFIX ENVIRONMENT EXEC GPUFILE \
        HOME JOBCOOKIE JOBDIR JOBID JOBNAME MICFILE MOMPORT NODEFILE NODENUM NP NUM_NODES NUM_PPN O_HOME O_HOST \
        O_INITDIR O_JOBID O_LANG O_LOGNAME O_MAIL O_PATH O_QUEUE O_ROOTDIR O_SERVER O_SHELL O_SUBMIT_FILTER \
        O_SYSTEM O_TZ O_WORKDIR QUEUE SERVER TASKNUM TMPDIR VERSION VNODENUM WALLTIME",
    others: "",
};
