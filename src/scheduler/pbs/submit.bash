# shellcheck shell=bash disable=SC2154
# Submits a job to OpenPBS so that its end can be learnt even without job history, which is off as OpenPBS ships.
#
# A `qsub -W block=true` stays behind, and the server tells it the job's exit status. In $__rb_folder, the directory
# job.NUMBER gets the job's `attributes`, and that qsub's `status` and what it `said`. The file `blocks` says that there
# is such a qsub.

__rb_submit() {
    local OPTIND=1 OPTARG __rb_option __rb_script __rb_directives __rb_notes
    local __rb_input=/dev/null __rb_is_plain='' __rb_waits='' __rb_hold=-h
    while getopts :a:A:c:C:e:fhIj:J:k:l:m:M:N:o:p:q:r:R:S:u:v:VW:XzP: __rb_option; do
        case $__rb_option${OPTARG-} in
        # With these there is no id to wait for, or no telling what the script asks.
        [ICz?:]*) __rb_is_plain=yes ;;
        h) __rb_hold='' ;;
        W*block=[tTyY]*) __rb_waits=yes ;;
        esac
    done
    __rb_script=${!OPTIND:--}
    # After `--` stands a program, and there is no script.
    ((OPTIND == 1)) || [[ ${*:OPTIND-1:1} != -- ]] || __rb_script=/dev/null
    [[ -f $__rb_script || $__rb_script == /dev/null || $__rb_script == - && ! -t 0 ]] || __rb_is_plain=yes
    if [[ $__rb_is_plain || ${PBS_DPREFIX-} ]] || __rb_submit_has_history ||
        ! __rb_notes=$(command mktemp -d "$__rb_folder/qsub.XXXXXX" 2>/dev/null); then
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
        # This qsub starts with `#!`. A site's script need not pass on the job's status, so its own proves nothing.
        __rb_submit_plainly "$@" <"$__rb_input"
    fi
}

__rb_submit_has_history() {
    [[ $(command qstat -B -f 2>/dev/null </dev/null) == *'job_history_enable = True'* ]]
}

__rb_submit_plainly() {
    local __rb_id __rb_status
    # It could not be released while qsub waits for it.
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
    # qsub prints the id and then waits. If it refuses the job, the pipe closes once its status is written.
    if read -r __rb_id <&"$__rb_from_qsub"; then
        __rb_submit_note "$__rb_id"
        echo "$__rb_id"
        [[ -z $__rb_waits ]] || command cat <&"$__rb_from_qsub"
    fi
    exec {__rb_from_qsub}<&-
    command cat "$__rb_notes/said" >&2
    [[ $__rb_id && -z $__rb_waits ]] || return "$(command cat "$__rb_notes/status" 2>/dev/null || echo 1)"
}

# Any signal makes a blocking qsub delete its job, so it leaves the terminal's session.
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

# A short job can be gone before qstat answers, so it is held until then. A hold that the user asked for stays.
__rb_submit_note() {
    TZ=UTC LC_ALL=C command qstat -f -t "$1" >"$__rb_notes/new" 2>/dev/null &&
        command mv "$__rb_notes/new" "$__rb_notes/attributes"
    command ln -sfn "${__rb_notes##*/}" "$__rb_folder/job.${1%%[!0-9]*}"
    [[ -z $__rb_hold ]] || command qrls -h u "$1"
}
