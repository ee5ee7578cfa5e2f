# shellcheck shell=bash disable=SC2154,SC2193
# The guard on a scheduler's cancel command. It asks runbook over the terminal whether the jobs are the run's own.
__rb_cancel() {
    local words reply=no verdict jobs only
    printf -v words '\037%s' "$__rb_program" "$@"
    if [[ ${RUNBOOK_LABEL-} == 0 ]]; then
        reply=yes
    elif [[ -n ${RUNBOOK_NONCE-} ]] && __rb_is_in_foreground && { exec 3<>/dev/tty; } 2>/dev/null; then
        read -rs -p $'\033]7770;'"$RUNBOOK_NONCE;cancel$words"$'\a' reply <&3 2>&3
        exec 3<&-
    elif [[ $# == 1 && -n $1 && $1 == "@JOB@" ]]; then
        # A batch job has no terminal to ask on, but may end itself.
        reply=yes
    fi
    read -r verdict jobs <<<"$reply"
    read -ra only <<<"$jobs"
    case $verdict in
    yes) exec "$__rb_real" "$@" "${only[@]}" ;;
    nothing) ;;
    *) __rb_refuse "\`$__rb_program $*\` was not sent: it may hit jobs that this run did not submit" ;;
    esac
}

# A process in the background would be stopped when it reads the terminal.
__rb_is_in_foreground() {
    local all group foreground
    read -r all <"/proc/$$/stat" && read -r _ _ group _ _ foreground _ <<<"${all##*) }" && [[ $group == "$foreground" ]]
}

# __rb_only_own_jobs JOB...: guards a command that holds, changes or requeues jobs. A word may list several.
__rb_only_own_jobs() {
    local job own=" @JOB@ " words=()
    [[ ! -f $__rb_kit/jobs/submitted ]] || own+=$(command -p grep -o ' [0-9]\+' "$__rb_kit/jobs/submitted" | command -p tr '\n' ' ')' '
    IFS=', ' read -ra words <<<"$*"
    for job in "${words[@]}"; do
        # The tasks of an array are listed in brackets, with commas too.
        [[ $job == *']' && $job != *'['* || $job == [0-9]* && $own == *" ${job%%[!0-9]*} "* ]] ||
            __rb_refuse "\`$__rb_program ${__rb_given[*]}\` was not sent: job $job is not one that this run submitted"
    done
}
