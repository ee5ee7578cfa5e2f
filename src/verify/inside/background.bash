# shellcheck shell=bash disable=SC2016,SC2034,SC2154,SC2317,SC2329
# Finds the commands that fail in the background. A bare `wait` returns 0 whatever they did, and then forgets them.
#
# $__rb_children is indexed by process id. Each entry has the kind of note, the label, the line, the file and the command.

# `$!` has changed. A process substitution changes it too, and so does each stage of a pipeline, but neither is a job.
__rb_note_child() {
    local __rb_lines __rb_pid __rb_new=() __rb_kind=background __rb_started=${__rb_recent[0]-}
    __rb_child=$!
    __rb_lines_of jobs -p
    for __rb_pid in ${__rb_lines[@]+"${__rb_lines[@]}"}; do
        [[ $__rb_leaders == *" $__rb_pid "* ]] || { __rb_new+=("$__rb_pid") && __rb_leaders+=" $__rb_pid "; }
    done
    # bash may already have dropped a job that has ended, but `wait` still knows its exit code.
    ((${#__rb_new[@]})) || { ! builtin kill -0 "$!" 2>/dev/null && __rb_new=("$!") __rb_kind=gone; } || return 0
    # A pipeline has the exit code of its last stage.
    __rb_new[${#__rb_new[@]} - 1]=$!
    for __rb_pid in "${__rb_new[@]}"; do
        builtin printf -v "__rb_children[$__rb_pid]" '%s\037%s\037%s\037%s\037%s' \
            "$__rb_kind" "${RUNBOOK_LABEL-}" "$__rb_line" "$__rb_file" "$__rb_started"
        __rb_started=''
    done
}

# __rb_reap [all]: reports those that have failed. With `all` it waits for each, and fails if a signal interrupts it.
# In bash 4.4 no signal interrupts `builtin wait`.
__rb_reap() {
    ((${#__rb_children[@]})) || return 0
    local __rb_pid __rb_code __rb_kind __rb_label __rb_at __rb_in __rb_started
    for __rb_pid in "${!__rb_children[@]}"; do
        [[ -n ${1-} ]] || ! builtin kill -0 "$__rb_pid" 2>/dev/null || continue
        command wait "$__rb_pid" 2>/dev/null && __rb_code=0 || __rb_code=$?
        if ((__rb_code > 128)); then
            ! builtin kill -0 "$__rb_pid" 2>/dev/null || return "$__rb_code"
            # If the process has ended just as a signal came, its own exit code is another.
            command wait "$__rb_pid" 2>/dev/null && return "$__rb_code"
        fi
        IFS=$'\037' builtin read -rd '' __rb_kind __rb_label __rb_at __rb_in __rb_started <<<"${__rb_children[__rb_pid]}"
        unset "__rb_children[$__rb_pid]"
        [[ -z ${1-} ]] || __rb_label=${RUNBOOK_LABEL-}
        ((__rb_code <= 0)) || RUNBOOK_LABEL=$__rb_label __rb_report "$__rb_kind" 1 "$__rb_code" "$__rb_code#" \
            "$__rb_at" "$__rb_in" "${__rb_started%$'\n'}"
    done
    return 0
}

__rb_reap_at_exit() {
    __rb_reap || :
}

# The waiting cannot be done inside the trap, because a signal must make the guide's own `wait` return.
__rb_before_waiting() {
    ((${#__rb_children[@]})) && ! builtin declare -F wait >/dev/null || return 0
    wait() {
        { __rb_options=${-//[!x]/} && set +x && unset -f wait; } 2>/dev/null
        __rb_reap all && command wait
        { __rb_waited=$? && { [[ -z $__rb_options ]] || set -x; } && return "$__rb_waited"; } 2>/dev/null
    }
}

# `wait` returns the exit code of the last process that it names, so the guide gets that one itself.
__rb_leave_children() {
    local IFS=' ' __rb_words=${BASH_COMMAND#wait } __rb_last
    __rb_words=${__rb_words%% [0-9&]>*}
    case ${__rb_words//'$(jobs -p)'/} in
    -n*) __rb_took_one=1 __rb_stayed='' ;;
    *[-%\(\`\>]* | *\$[0-9@*]* | *\$\{[0-9@*]*) __rb_children=() ;;
    *)
        __rb_last=$(builtin eval "set -- $__rb_words" && builtin echo "${!#}")
        [[ -z $__rb_last || $__rb_last == *[!0-9]* ]] || unset "__rb_children[$__rb_last]"
        ;;
    esac
}

# `wait -n` has given the guide the exit code of one of those that have ended.
__rb_leave_ended() {
    local __rb_pid
    __rb_took_one=''
    ((${#__rb_children[@]} == 0)) || for __rb_pid in "${!__rb_children[@]}"; do
        builtin kill -0 "$__rb_pid" 2>/dev/null || unset "__rb_children[$__rb_pid]"
    done
}
