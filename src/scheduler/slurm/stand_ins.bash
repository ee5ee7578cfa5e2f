# shellcheck shell=bash disable=SC2329,SC2034,SC2154
# The stand-ins for Slurm's commands. `src/verify/kit/stand_ins/` has the functions that they call.

# Slurm's own qsub calls sbatch by its full path.
[[ $__rb_program != sbatch && $__rb_program != qsub || ${SBATCH_THREAD_SPEC-} != runbook* ]] || unset SBATCH_THREAD_SPEC

# A job that runs every night must not mail the address on the page. A value that Slurm would refuse stays.
__rb_mail='([a-z_0-9]*,)*(begin|end|fail|requeue|all|invalid_depend|stage_out|time_limit(_[0-9]0)?)(,[a-z_0-9]*)*'

__rb_mute_words() {
    local __rb_place __rb_last=''
    for __rb_place in "${!__rb_words[@]}"; do
        [[ ! "$__rb_last ${__rb_words[__rb_place],,}" =~ ^(--mail-type |[^ ]*\ (--mail-type=))$__rb_mail$ ]] ||
            __rb_words[__rb_place]=${BASH_REMATCH[2]}NONE
        __rb_last=${__rb_words[__rb_place]// /}
    done
}

# sbatch reads the directives of PBS too.
__rb_mute_script() {
    [[ $__rb_script == *--mail-type* || $__rb_script == *'#PBS'* ]] || return 0
    __rb_edit_script -E -e "/^#SBATCH/s/(--mail-type[=[:space:]]+)[\"']?${__rb_mail}[\"']?([[:space:]]|\$)/\\1NONE\\6/Ig" \
        -e "$__rb_mute_pbs"
}

__rb_stand_in_sbatch() {
    __rb_mute_words
    __rb_study() { __rb_mute_script; }
    __rb_prepare() { __rb_drop_overriding; [[ ${RUNBOOK_LABEL-} == 0 ]] || __rb_give_up; }
    [[ " $* " != *' -'[hV]' '* || $# != 1 ]] || exec "$__rb_real" "$@"
    for __rb_place in "${!__rb_words[@]}"; do
        case ${__rb_words[__rb_place]} in
        --wrap) __rb_option='' __rb_commands=${__rb_words[++__rb_place]} ;;
        --wrap=*) __rb_option=--wrap= __rb_commands=${__rb_words[__rb_place]#*=} ;;
        *) continue ;;
        esac
        __rb_words[__rb_place]="${__rb_option}exec $(__rb_quoted "$__rb_kit/runbook-enter") job /bin/sh -c"
        __rb_words[__rb_place]+=" $(__rb_quoted "$__rb_commands") \"\$0\""
        __rb_send
    done
    __rb_submit_script @VALUED@
}

# A variable overrides the lines of a job script. One that the reader does not have must not do that.
__rb_drop_overriding() {
    local __rb_variable __rb_pattern __rb_value
    [[ ! -f $__rb_kit/given ]] || while read -r __rb_variable __rb_pattern __rb_value; do
        __rb_pattern=$'\n#SBATCH([^\n#]*)?[[:space:]]'$__rb_pattern
        [[ ${!__rb_variable-} != "$__rb_value" || ! ${__rb_script-}$'\n' =~ $__rb_pattern ]] || unset "$__rb_variable"
    done <"$__rb_kit/given"
}

# Inside a job, srun ignores such options as the partition. A reader is in no job, so the request is first tried in none.
__rb_stand_in_srun() {
    __rb_mute_words
    # The guide's own task prolog is run by runbook's.
    for __rb_place in "${!__rb_words[@]}"; do
        case ${__rb_words[__rb_place]} in
        --task-prolog) export SLURM_GUIDES_TASK_PROLOG=${__rb_words[++__rb_place]} && __rb_words[__rb_place]=$SLURM_TASK_PROLOG ;;
        --task-prolog=*)
            export SLURM_GUIDES_TASK_PROLOG=${__rb_words[__rb_place]#*=}
            __rb_words[__rb_place]=--task-prolog=$SLURM_TASK_PROLOG
            ;;
        esac
    done
    set -- "${__rb_words[@]}"
    __rb_hold "$@"
    [[ -n ${RUNBOOK_JOB-} && ${SLURM_JOB_ID-} == "$RUNBOOK_JOB" ]] || exec "$__rb_real" "$@"
    case " $* " in *' --help '* | *' --usage '* | *' --version '* | *' --test-only '* | *' --jobid'*) exec "$__rb_real" "$@" ;; esac
    __rb_said=$(__rb_leave_job && "$__rb_real" --test-only "$@" 2>&1 </dev/null) || { echo "$__rb_said" >&2 && exit 1; }
    __rb_note requested requested "$__rb_said" "#SBATCH $*"
    exec "$__rb_real" "$@"
}

__rb_stand_in_salloc() {
    __rb_mute_words
    __rb_hold "${__rb_words[@]}"
    exec "$__rb_real" "${__rb_words[@]}"
}

__rb_stand_in_scancel() {
    [[ ${SCANCEL_STATE-} != runbook-* ]] || unset SCANCEL_STATE
    __rb_cancel ${SLURM_CLUSTERS:+-M "$SLURM_CLUSTERS"} "$@"
}

__rb_stand_in_scontrol() {
    while [[ ${1-} == -* ]]; do shift; done
    case ${1,,} in
    hold | uhold | release | requeue | requeuehold | suspend | resume | top)
        for __rb_each in "${@:2}"; do
            __rb_each=${__rb_each,,}
            [[ $__rb_each == state=* || $__rb_each == incomplete ]] || __rb_only_own_jobs "${__rb_each#job*=}"
        done
        ;;
    update)
        for __rb_each in "${@,,}"; do
            [[ $__rb_each != job=* && $__rb_each != jobid=* && $__rb_each != stepid=* ]] || __rb_only_own_jobs "${__rb_each#*=}"
        done
        [[ " ${*,,}" != *' jobname='* || " ${*,,}" == *' job='* || " ${*,,}" == *' jobid='* ]] || __rb_only_own_jobs by-name
        ;;
    esac
    __rb_stand_in_squeue "${__rb_given[@]}"
}

# A job may ask Slurm for the path of its script. That must not be the path of runbook's copy.
__rb_stand_in_squeue() {
    [[ " $* " == *' show job'* || " $* " == *%o* || " ${*,,} " == *command* ]] || exec "$__rb_real" "$@"
    "$__rb_real" "$@" | while IFS='' read -r __rb_line || [[ -n $__rb_line ]]; do
        printf '%s\n' "${__rb_line//"$__rb_kit/copies"/}"
    done
    exit "${PIPESTATUS[0]}"
}
