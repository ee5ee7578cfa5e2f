# shellcheck shell=bash disable=SC2154
# Submits a job to OpenPBS so that runbook can learn its result even without job history, which is off by default.
#
# A `qsub -W block=true` keeps running in the background, and the server sends it the job's exit code. The results go
# into the directory $__rb_directory/job.NUMBER. There, `attributes` holds the job's attributes, `status` the exit code
# of that qsub, and `said` its stderr. The file `blocks` exists if there is such a qsub.

__rb_submit() {
    local OPTIND=1 OPTARG __rb_option __rb_script __rb_directives __rb_notes
    local __rb_input=/dev/null __rb_is_plain='' __rb_waits='' __rb_hold=-h
    while getopts :a:A:c:C:e:fhIj:J:k:l:m:M:N:o:p:q:r:R:S:u:v:VW:XzP: __rb_option; do
        case $__rb_option${OPTARG-} in
        # With these options, either qsub prints no id to wait for, or we cannot tell what the script asks for.
        [ICz?:]*) __rb_is_plain=yes ;;
        h) __rb_hold='' ;;
        W*block=[tTyY]*) __rb_waits=yes ;;
        esac
    done
    __rb_script=${!OPTIND:--}
    # The word after `--` is a program, so there is no job script.
    ((OPTIND == 1)) || [[ ${*:OPTIND-1:1} != -- ]] || __rb_script=/dev/null
    [[ -f $__rb_script || $__rb_script == /dev/null || $__rb_script == - && ! -t 0 ]] || __rb_is_plain=yes
    if [[ $__rb_is_plain || ${PBS_DPREFIX-} ]] || __rb_submit_has_history ||
        ! __rb_notes=$(command mktemp -d "$__rb_directory/qsub.XXXXXX" 2>/dev/null); then
        "$__rb_real" "$@"
        return
    fi

    if [[ $__rb_script == - ]]; then
        __rb_input=$__rb_notes/script __rb_script=$__rb_notes/script
        command cat >"$__rb_input"
    fi
    __rb_directives=$(command sed -n -e '/^[[:space:]]*[^#[:space:]]/q' -e 's/^[[:space:]]*#PBS//p' <"$__rb_script")
    [[ $__rb_directives != *block=[tTyY]* ]] || __rb_waits=yes
    [[ ! $__rb_directives =~ [[:space:]]-[fVX]*h ]] || __rb_hold=''
    if [[ $__rb_directives =~ [[:space:]]-[fhVX]*[Iz] ]]; then
        "$__rb_real" "$@" <"$__rb_input"
    elif [[ $(command od -An -tx1 -N2 "$__rb_real") != *'23 21' ]]; then
        __rb_submit_blocking "$@"
    else
        # This qsub starts with `#!`, so it is a site's wrapper. A wrapper may not pass on the job's exit code, so its
        # own exit code proves nothing.
        __rb_submit_plainly "$@" <"$__rb_input"
    fi
}

__rb_submit_has_history() {
    [[ $(command qstat -B -f 2>/dev/null </dev/null) == *'job_history_enable = True'* ]]
}

__rb_submit_plainly() {
    local __rb_id __rb_status
    # A job that qsub waits for is not held, because nothing could release it.
    [[ -z $__rb_waits ]] || __rb_hold=''
    "$__rb_real" ${__rb_hold:+"$__rb_hold"} "$@" >"$__rb_notes/printed" && __rb_status=0 || __rb_status=$?
    __rb_id=$(command sed -n '/^[0-9][^ ]*$/p' "$__rb_notes/printed")
    [[ -z $__rb_id ]] || __rb_submit_note "$__rb_id"
    command cat "$__rb_notes/printed"
    return "$__rb_status"
}

__rb_submit_blocking() {
    local __rb_id __rb_from_qsub
    : >"$__rb_notes/blocks"
    exec {__rb_from_qsub}< <(__rb_submit_detached "$@" &)
    # qsub prints the id and then waits. If it refuses the job, the pipe closes after its exit code has been saved.
    if read -r __rb_id <&"$__rb_from_qsub"; then
        __rb_submit_note "$__rb_id"
        echo "$__rb_id"
        [[ -z $__rb_waits ]] || command cat <&"$__rb_from_qsub"
    fi
    exec {__rb_from_qsub}<&-
    command cat "$__rb_notes/said" >&2
    [[ $__rb_id && -z $__rb_waits ]] || return "$(command cat "$__rb_notes/status" 2>/dev/null || echo 1)"
}

# A blocking qsub deletes its job when it gets any signal, so it runs outside the terminal's session.
__rb_submit_detached() {
    local __rb_file __rb_status
    trap '' HUP INT QUIT
    exec <"$__rb_input" 2>>"$__rb_notes/said"
    # An inherited pipe would keep a caller such as `id=$(qsub job.sh)` waiting.
    for __rb_file in /proc/self/fd/*; do
        ((${__rb_file##*/} < 3)) || eval "exec ${__rb_file##*/}>&-"
    done
    command setsid "$__rb_real" -W block=true ${__rb_hold:+"$__rb_hold"} "$@" && __rb_status=0 || __rb_status=$?
    echo "$__rb_status" >"$__rb_notes/status"
}

# A short job could leave the queue before qstat answers, so the job is held until then. If the user asked for the hold,
# the job is not released.
__rb_submit_note() {
    TZ=UTC LC_ALL=C command qstat -f -t "$1" >"$__rb_notes/new" 2>/dev/null &&
        command mv "$__rb_notes/new" "$__rb_notes/attributes"
    command ln -sfn "${__rb_notes##*/}" "$__rb_directory/job.${1%%[!0-9]*}"
    [[ -z $__rb_hold ]] || command qrls -h u "$1"
}
