# shellcheck shell=bash disable=SC2154
# Submits a job to OpenPBS so that its end can be learnt even without job history, which is off as OpenPBS ships.
#
# A `qsub -W block=true` stays behind, and the server tells it the job's exit status. The directory $folder/job.NUMBER
# gets the job's `attributes`, and that qsub's `status` and what it `said`. The file `blocks` says that they will come.

submit() {
    local OPTIND=1 OPTARG option script directives notes input=/dev/null is_plain='' waits='' hold=-h
    while getopts :a:A:c:C:e:fhIj:J:k:l:m:M:N:o:p:q:r:R:S:u:v:VW:XzP: option; do
        case $option${OPTARG-} in
        # With these there is no id to wait for, or no telling what the script asks.
        [ICz?:]*) is_plain=yes ;;
        h) hold='' ;;
        W*block=[tTyY]*) waits=yes ;;
        esac
    done
    script=${!OPTIND:--}
    # After `--` stands a program, and there is no script.
    ((OPTIND == 1)) || [[ ${*:OPTIND-1:1} != -- ]] || script=/dev/null
    [[ -f $script || $script == /dev/null || $script == - && ! -t 0 ]] || is_plain=yes
    if [[ $is_plain || ${PBS_DPREFIX-} ]] || __submit_has_history ||
        ! notes=$(command mktemp -d "$folder/qsub.XXXXXX" 2>/dev/null); then
        "$real" "$@"
        return
    fi

    if [[ $script == - ]]; then
        input=$notes/script script=$notes/script
        command cat >"$input"
    fi
    directives=$(command sed -n -e '/^[[:space:]]*[^#[:space:]]/q' -e 's/^[[:space:]]*#PBS//p' <"$script")
    [[ $directives != *block=[tTyY]* ]] || waits=yes
    [[ ! $directives =~ [[:space:]]-[fVX]*h ]] || hold=''
    if [[ $directives =~ [[:space:]]-[fhVX]*[Iz] ]]; then
        "$real" "$@" <"$input"
    elif [[ $(command od -An -tx1 -N2 "$real") != *'23 21' ]]; then
        __submit_blocking "$@"
    else
        # This qsub starts with `#!`. A site's script need not pass on the job's status, so its own proves nothing.
        __submit_plainly "$@" <"$input"
    fi
}

__submit_has_history() {
    [[ $(command qstat -B -f 2>/dev/null </dev/null) == *'job_history_enable = True'* ]]
}

__submit_plainly() {
    local id status
    # It could not be released while qsub waits for it.
    [[ -z $waits ]] || hold=''
    "$real" ${hold:+"$hold"} "$@" >"$notes/printed" && status=0 || status=$?
    id=$(command sed -n '/^[0-9][^ ]*$/p' "$notes/printed")
    [[ -z $id ]] || __submit_note "$id"
    command cat "$notes/printed"
    return "$status"
}

__submit_blocking() {
    local id from_qsub
    : >"$notes/blocks"
    exec {from_qsub}< <(__submit_detached "$@" &)
    # qsub prints the id and then waits. If it refuses the job, the pipe closes once its status is written.
    if read -r id <&"$from_qsub"; then
        __submit_note "$id"
        echo "$id"
        [[ -z $waits ]] || command cat <&"$from_qsub"
    fi
    exec {from_qsub}<&-
    command cat "$notes/said" >&2
    [[ $id && -z $waits ]] || return "$(command cat "$notes/status" 2>/dev/null || echo 1)"
}

# Any signal makes a blocking qsub delete its job, so it leaves the terminal's session.
__submit_detached() {
    local file status
    trap '' HUP INT QUIT
    exec <"$input" 2>>"$notes/said"
    # An inherited pipe would keep a caller such as `id=$(qsub job.sh)` waiting.
    for file in /proc/self/fd/*; do
        ((${file##*/} < 3)) || eval "exec ${file##*/}>&-"
    done
    command setsid "$real" -W block=true ${hold:+"$hold"} "$@" && status=0 || status=$?
    echo "$status" >"$notes/status"
}

# A short job can be gone before qstat answers, so it is held until then. A hold that the user asked for stays.
__submit_note() {
    TZ=UTC LC_ALL=C command qstat -f -t "$1" >"$notes/new" 2>/dev/null && command mv "$notes/new" "$notes/attributes"
    command ln -sfn "${notes##*/}" "$folder/job.${1%%[!0-9]*}"
    [[ -z $hold ]] || command qrls -h u "$1"
}
