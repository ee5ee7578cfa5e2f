# shellcheck shell=bash disable=SC2154
# Runs whenever a process is put into the guide's account.

# With no PATH in their environment, the children of this process would get past the stand-ins.
[[ $__rb_signs != *qdel* && $__rb_signs != *qsub* ]] || export PATH

# PBS keeps two things of a job's in the real home.
if [[ -n $__rb_has_moved && -n ${PBS_JOBID-} ]]; then
    # The directory of a job with `sandbox=PRIVATE` is the job's own, so the variable must go on naming it.
    [[ ${PBS_JOBDIR-} != "$__rb_home"/pbs.*.x8z ]] || PBS_JOBDIR=$__rb_real_home/${PBS_JOBDIR##*/}

    # With `-k`, the output files are there. The guide's home gets links to them, and they are removed with that home.
    # The job that runbook itself runs in has no such label, so its files are left alone.
    [[ ${RUNBOOK_LABEL-} != job.${PBS_JOBID%%[!0-9]*}* ]] || for __rb_variable in o e; do
        __rb_variable=${PBS_JOBNAME-}.$__rb_variable${PBS_JOBID%%[!0-9]*}${PBS_ARRAY_INDEX:+.$PBS_ARRAY_INDEX}
        __rb_variable=$__rb_real_home/$__rb_variable${PBS_ARRAYID:+-$PBS_ARRAYID}
        [[ -f $__rb_variable && ! $__rb_variable -ot $__rb_kit/notes/keep ]] || continue
        builtin printf 'rm -f -- %q\n' "$__rb_variable" >>"$__rb_kit/hosts/output.$PBS_JOBID.undo"
        command -p ln -- "$__rb_variable" "$__rb_home" || command -p ln -s -- "$__rb_variable" "$__rb_home"
    done
fi
