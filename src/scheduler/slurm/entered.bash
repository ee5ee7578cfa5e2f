# shellcheck shell=bash disable=SC2154
# Runs whenever a process is put into the guide's account.

# Every task runs the task prolog, whatever `--export` says, and gets the variables that it prints.
[[ ${SLURM_TASK_PROLOG-} == *"$__rb_room"* ]] || {
    [[ ${SLURM_TASK_PROLOG:-/runbook-enter} == */runbook-enter ]] || export SLURM_GUIDES_TASK_PROLOG=$SLURM_TASK_PROLOG
    export SLURM_TASK_PROLOG=$__rb_kit/runbook-enter
}

# These values make `scancel` and `sbatch` exit. So each works only through its stand-in, which unsets the variable.
export SCANCEL_STATE=runbook-cannot-check-this
# A job that gets all variables is in the guide's account without the stand-in too.
if [[ -n $__rb_home ]] && [[ ${SBATCH_EXPORT:-ALL}${SBATCH_GET_USER_ENV-}${SLURM_GET_USER_ENV-} != ALL ||
    $__rb_signs == *--export* || $__rb_signs == *--get-user-env* || $__rb_signs == *SBATCH_EXPORT* ]]; then
    : "${SBATCH_THREAD_SPEC:=runbook cannot keep this job out of the real home: call sbatch from bash}"
    export SBATCH_THREAD_SPEC
fi
