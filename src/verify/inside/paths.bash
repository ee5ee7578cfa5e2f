# shellcheck shell=bash disable=SC2016,SC2193,SC2154
# Stops a command whose path starts with a variable that is not set. `cd $SCRATCH` would then go home and succeed, and
# `rm -r $SCRATCH/run` would remove /run.

__rb_check_paths() {
    # In quotes or a substitution, the variable may be another shell's.
    local __rb_rest=${BASH_COMMAND%%[\'\`]*} __rb_variable __rb_after __rb_program=${BASH_COMMAND%% *}
    __rb_rest=${__rb_rest%%'$('*}
    [[ $__rb_rest == "$BASH_COMMAND" ]] && __rb_rest+=' ' || __rb_rest+=_
    __rb_rest=${__rb_rest//\"/}
    [[ ' echo printf [ [[ test ' != *" $__rb_program "* ]] || return 0
    while [[ $__rb_rest == *[\ =]\$* ]]; do
        __rb_rest=${__rb_rest#*[ =]\$}
        __rb_after=${__rb_rest#\{}
        __rb_variable=${__rb_after%%[!A-Za-z0-9_]*}
        __rb_after=${__rb_after#"$__rb_variable"}
        [[ $__rb_rest != \{* || $__rb_after == \}* ]] || continue
        [[ $__rb_variable == [A-Za-z]* && -z ${!__rb_variable-} ]] || continue
        # A scheduler that takes another's scripts sets none of its variables, but starts the job in that directory.
        [[ ${RUNBOOK_LABEL-} != job.* || $BASH_COMMAND != cd\ * || ' @JOB_DIRECTORIES@ ' != *" $__rb_variable "* ]] || continue
        # A scratch variable is a directory wherever it stands.
        [[ ' @PATH_PROGRAMS@ ' == *" $__rb_program "* || ' @SCRATCH_USED@ ' == *" $__rb_variable "* ]] || continue
        case $__rb_program:${__rb_after#\}} in
        *:/* | cd:\ * | pushd:\ *)
            __rb_note "unset.$__rb_variable" refused "\`$BASH_COMMAND\` was not run: \$$__rb_variable is not set"
            [[ -n ${__rb_id-} && $BASHPID == "$$" ]] || builtin exit 1
            builtin kill -s INT $$
            ;;
        esac
    done
}
