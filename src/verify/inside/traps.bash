# shellcheck shell=bash disable=SC2043,SC1091,SC2015,SC2064,SC2016,SC2034,SC2154,SC2195
# Watches the guide's own commands from inside the bash that runs them, and calls __rb_note for each failure.
# Needs bash 4.1. Nothing here may change $?, $_, BASH_REMATCH or what the commands print.
#
# The ERR trap runs exactly where `set -e` would stop. It misses the commands before a pipe, `&&` or `||`, so the DEBUG
# trap also looks at the statuses that the previous command left. The RETURN and EXIT traps do nothing themselves:
# they make the DEBUG trap run once more, after the last command.
#
# In a list of statuses, each ends with `#`. What stands between them depends on the guide's IFS.

source "${BASH_SOURCE[0]%/*}/runbook-account"

__rb_on_debug='{ __rb_as_usual "$?" "${PIPESTATUS[*]/%/#}" "$LINENO" "$_" || __rb_debug "${__rb_seen[@]}"; } 2>&-'
__rb_on_error='{ __rb_error "$?" "${PIPESTATUS[*]/%/#}" "$LINENO" "$BASH_COMMAND" "$_" && : "$_"; } 2>/dev/null'
__rb_on_end='{ : "$_"; } 2>/dev/null'
# Every subshell runs this, and each further command would cost a DEBUG trap. So it calls a function only if need be.
__rb_on_exit='{ ${__rb_children[*]:+__rb_reap_at_exit} : "$_"; } 2>/dev/null'
# runbook then asks the scheduler at once. Without this it learns the same, only later.
__rb_on_job_exit='{ builtin echo "@JOB@" >>"$__rb_kit/jobs/ended" || :; } 2>/dev/null'

# Whether the guide wrote this script. A system script of the same name is older than the kit.
__rb_is_guides() {
    case ${1##*/} in
    @NAMES@) [[ ! $1 -ot $__rb_kit/notes/keep ]] ;;
    *) return 1 ;;
    esac
}

# __rb_watch_script FILE NAME [batch]: with no FILE, it is the string of `bash -c`.
__rb_watch_script() {
    __rb_main=$1 __rb_name=$2
    # A batch script may come here twice: by BASH_ENV, and by its first line.
    [[ ${__rb_watched-} != "$BASHPID $1" ]] || return 0
    __rb_watched="$BASHPID $1" __rb_script=${BASH_EXECUTION_STRING-} __rb_running=${BASH_EXECUTION_STRING+1}
    export -n __rb_watched
    [[ -z ${3-} ]] || __rb_enter_job || return
    [[ -z $1 ]] || IFS='' builtin read -rd '' -n 65536 __rb_script <"$1" || :
    __rb_note began began "$2" "$__rb_script"
    __rb_stay || :
    __rb_reset
    builtin trap "$__rb_on_exit${3:+; $__rb_on_job_exit}" EXIT
    builtin trap "$__rb_on_error" ERR
    [[ $- != *v* ]] || { __rb_disarm verbose && return; }
    set -ET
    builtin trap "$__rb_on_debug" DEBUG
}

__rb_reset() {
    # Under `set -u`, an old bash fails at any use of `$!` until something has set it.
    ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 502)) || builtin eval ': < <(:)' 2>/dev/null || :
    __rb_children=() __rb_leaders='' __rb_child=${!:-}
    __rb_blind='' __rb_own_trap='' __rb_is_chained=1 __rb_trap_level='' __rb_wants_errtrace='' __rb_process=$BASHPID
    [[ $- != *E* ]] || __rb_wants_errtrace=1
    __rb_forget
}

__rb_forget() {
    __rb_recent=() __rb_failed=() __rb_statuses='' __rb_line=0 __rb_file='' __rb_depth=1 __rb_foreign='' \
        __rb_usual=$BASHPID:1::$__rb_child:$__rb_stayed
}

# The traps would change what the coming command does, so they go.
__rb_disarm() {
    __rb_blind=$1
    builtin trap - DEBUG RETURN
    builtin trap -- "${__rb_own_trap:--}" ERR
    [[ $(builtin trap -p EXIT) != *"$__rb_on_exit"* ]] || __rb_only_learn_secrets
    set +T
    [[ -n $__rb_wants_errtrace ]] || set +E
    __rb_note blind blind "$__rb_name" "$1"
    # Nothing puts the PATH right from now on, but a function takes precedence over it.
    local __rb_program
    for __rb_program in @STAND_INS@; do
        [[ ! -x $__rb_kit/bin/$__rb_program || $__rb_program == *-* ]] || builtin declare -F "$__rb_program" >/dev/null ||
            builtin eval "$__rb_program() { \"\$__rb_kit/bin/$__rb_program\" \"\$@\"; }"
    done
}

# Nothing sees which variables a script sets from now on, so they are looked at when it ends.
__rb_only_learn_secrets() {
    local __rb_at_exit='{ __rb_tell_secrets; } 2>/dev/null'
    builtin trap "$__rb_at_exit" EXIT
    # Under `set -v`, bash prints the trap's text.
    __rb_note at-exit unseen "$__rb_at_exit"$'\n'
}

# Sets the ERR trap, in front of one that the guide has set.
__rb_chain() {
    __rb_is_chained=1
    set -ET
    builtin eval "set -- $(builtin trap -p ERR)"
    [[ ${3-} != "$__rb_on_error"* ]] || return 0
    __rb_own_trap=${3-}
    # Under a DEBUG trap, an old bash sets BASH_COMMAND inside other traps too.
    local own="; case \$__rb_is_due in 1) ${__rb_own_trap//BASH_COMMAND/__rb_command}"$'\n;; esac'
    builtin trap "$__rb_on_error${__rb_own_trap:+$own}" ERR
}

# Whether the trap came from the guide's code, and not from a system script, `module` or one of runbook's hooks.
__rb_in_guide() {
    [[ ${FUNCNAME[2]-} != __rb_* && ${FUNCNAME[2]-} != command_not_found_handle ]] || return 1
    case ${BASH_SOURCE[2]-} in
    "$__rb_main") [[ -n $__rb_main$__rb_running ]] ;;
    main | "$0") [[ -n $__rb_running ]] ;;
    *) __rb_is_guides "${BASH_SOURCE[2]-}" ;;
    esac
}

# __rb_report KIND WENT_ON STATUS STATUSES LINE FILE COMMAND...
__rb_report() {
    local name=$__rb_name text=$__rb_script
    if [[ $6 != "$__rb_main" ]] && __rb_is_guides "$6"; then
        name=${6##*/} text=''
        IFS='' builtin read -rd '' -n 65536 text <"$6" || :
    fi
    __rb_note "$1.$2.${4//[^0-9]/-}.$5.${#7}" "$1" "$name" "$2" "$3" "$4" "$5" "$text" "${@:7}"
}

__rb_error() {
    __rb_usual='' __rb_command=$4 __rb_is_due=$__rb_wants_errtrace
    # Without a `set -E` of its own, the guide's trap does not reach into other functions and subshells.
    case ${FUNCNAME[1]-main}:$BASH_SUBSHELL in
    "$__rb_trap_level" | main:0 | source:0) __rb_is_due=1 ;;
    esac
    # After a function such as `module`, bash names the last command inside it.
    [[ $4 != "$__rb_foreign" ]] || set -- "$1" "$2" "$3" "${__rb_recent[0]-$4}"
    [[ $4 != *__rb_waited* ]] || set -- "$1" "$2" "$3" wait
    # bash names no command if the redirection of a loop or a group fails.
    [[ $4 != *__rb_* ]] || set -- "$1" "$2" "$3" '{ …; }'
    # A function that ends with a failure fails too. The inner line says more.
    if __rb_in_guide && [[ ${__rb_failed[5]-} != "$4" ]]; then
        __rb_failed=(0 "$1" "$2" "$3" "${BASH_SOURCE[1]-}" "$4")
        __rb_report error "${__rb_failed[@]}"
    fi
    return "$1"
}

# Makes way for what the coming command does to the traps and the options.
__rb_make_way() {
    local signals=${BASH_COMMAND##*[\'\"]} flags=${BASH_COMMAND#set }
    flags=${flags%%[^a-zA-Z-]*}
    [[ -n $__rb_is_chained ]] || __rb_chain
    case $BASH_COMMAND in
    trap\ *)
        [[ $signals != *\ ERR* ]] || __rb_is_chained='' __rb_trap_level=${FUNCNAME[2]-main}:$BASH_SUBSHELL
        [[ $signals != *\ DEBUG* && $signals != *\ RETURN* ]] || __rb_disarm trap
        ;;
    set\ +*[ET]* | set\ +o\ *trace)
        [[ $BASH_COMMAND != *E* && $BASH_COMMAND != *errtrace ]] || __rb_wants_errtrace=''
        __rb_is_chained=''
        ;;
    set\ -*)
        [[ $flags != *E* && $BASH_COMMAND != *-o\ errtrace* ]] || __rb_wants_errtrace=1
        # bash would print the traps' text.
        [[ $flags != *v* && $BASH_COMMAND != *-o\ verbose* ]] || __rb_disarm verbose
        ;;
    esac
}

# This runs before every command, and bash copies a function's body at each call. So it holds only the usual case: the
# last command succeeded and changed nothing that matters, and the next is an ordinary one in the same process, function
# and file.
__rb_as_usual() {
    if [[ $2 != *[1-9]* && $BASHPID:${#FUNCNAME[@]}:${BASH_SOURCE[1]-}:${!:-}:${HOME-}:${PATH-} == "$__rb_usual" ]]; then
        case $BASH_COMMAND in
        __rb_finish*) builtin trap - DEBUG RETURN && return 0 ;;
        *__rb_* | trap\ * | set\ * | :\ * | exit* | return* | wait* | disown* | @ON_PATHS@ | @TELLING@) ;;
        "${__rb_recent[0]-}") (($3 > __rb_line)) || return 0 ;;
        *)
            __rb_recent=("$BASH_COMMAND" ${__rb_recent[@]+"${__rb_recent[@]:0:31}"}) __rb_statuses=$2 __rb_line=$3
            return 0
            ;;
        esac
    fi
    __rb_seen=("$@")
    return 1
}

__rb_debug() {
    [[ $BASH_COMMAND != *__rb_* || $BASH_COMMAND == __rb_finish* || $BASH_COMMAND == *'} : "$_"' ]] || return 0
    __rb_usual=''
    [[ -n $__rb_is_chained && $BASH_COMMAND != trap\ * && $BASH_COMMAND != set\ * ]] || __rb_make_way
    if [[ ${BASH_SOURCE[1]-} != "$__rb_main" ]] && ! __rb_in_guide; then
        [[ ${FUNCNAME[1]-} == __rb_* ]] || __rb_foreign=$BASH_COMMAND __rb_stayed=''
        return 0
    fi
    [[ $BASHPID:${#FUNCNAME[@]} == "$__rb_process:$__rb_depth" ]] || __rb_follow "$2"
    __rb_went_on=1
    # Inside another trap BASH_COMMAND stays as it was. A bare `exit` hands the status on.
    case $BASH_COMMAND in
    __rb_finish*) __rb_went_on=0 && builtin trap - DEBUG RETURN ;;
    *': "$_"' | exit | 'exit $?' | 'exit "$?"' | return | 'return $?' | "$__rb_foreign") __rb_went_on=0 ;;
    # At the end of a substitution, it is the command that holds the substitution again.
    "${__rb_outer-}") __rb_went_on=0 ;;
    "${__rb_recent[0]-}" | "${__rb_failed[5]-}") (($3 > __rb_line && ${#FUNCNAME[@]} >= __rb_depth)) || __rb_went_on=0 ;;
    esac
    [[ $2 != *[1-9]* ]] && ((!${#__rb_failed[@]})) || __rb_look_back "$1" "$2" || :
    __rb_look_ahead || :
    ((!__rb_went_on)) || __rb_recent=("$BASH_COMMAND" ${__rb_recent[@]+"${__rb_recent[@]:0:31}"}) __rb_statuses=$2 \
        __rb_line=$3 __rb_file=${BASH_SOURCE[1]-} __rb_depth=${#FUNCNAME[@]} __rb_foreign=''
    [[ $__rb_went_on:$__rb_is_chained:$__rb_file != "1:1:$__rb_main" ]] ||
        __rb_usual=$BASHPID:$__rb_depth:$__rb_file:$__rb_child:$__rb_stayed
}

# Into a function or a subshell, whose last command has no other after it.
__rb_follow() {
    [[ ${FUNCNAME[2]-main} == main || -n $__rb_blind ]] || builtin trap "$__rb_on_end" RETURN
    if [[ $BASHPID != "$__rb_process" ]]; then
        [[ ${__rb_recent[0]-} != *[\(\`]* ]] || __rb_outer=${__rb_recent[0]}
        __rb_process=$BASHPID __rb_children=() __rb_leaders='' __rb_child=${!:-}
        builtin trap "$__rb_on_exit" EXIT
        # The command that started the subshell has not ended, so the statuses are an earlier one's.
        [[ $1 != "$__rb_statuses" ]] || __rb_recent=()
    fi
}

# __rb_look_back STATUS STATUSES
__rb_look_back() {
    local __rb_kind=after __rb_next=$__rb_went_on __rb_reader=$BASH_COMMAND __rb_lines
    [[ $2 != "$__rb_statuses" ]] || __rb_kind=again
    # The coming command may read the exit code, itself or as a function.
    if builtin declare -F -- "${BASH_COMMAND%% *}" >/dev/null; then
        __rb_lines_of declare -f -- "${BASH_COMMAND%% *}"
        __rb_reader+=${__rb_lines[2]-}
    fi
    # Many job scripts end by printing it, which handles nothing.
    [[ ${RUNBOOK_LABEL-} != job.* || $BASH_COMMAND != echo\ * && $BASH_COMMAND != printf\ * ]] || __rb_reader=''
    [[ $__rb_next != 1 || $__rb_reader != *'$?'* && $__rb_reader != *'${?'* ]] || __rb_next=status
    [[ $__rb_next == 0 || $__rb_reader != *PIPESTATUS* ]] || __rb_next=statuses
    if ((${#__rb_recent[@]})); then
        case $__rb_kind:$2:${__rb_recent[0]%% *} in
        after:12[67]\#:* | after:1[3-5]?\#:*) ;;
        *\#*\#:*) [[ $2 == *[1-9]* ]] ;;
        *:\[ | *:\[\[ | *:\(\(* | *:test | *:read | *:for | *:case) false ;;
        # At the start of a function the status is still that of the command before it.
        *) [[ $2 == [1-9]* ]] && ((!${#__rb_failed[@]} && ${#FUNCNAME[@]} - 1 <= __rb_depth)) ;;
        esac && __rb_report "$__rb_kind" "$__rb_next" "$1" "$2" "$__rb_line" "$__rb_file" "${__rb_recent[@]}"
    fi
    if ((__rb_went_on && ${#__rb_failed[@]})); then
        __rb_report error "$__rb_next" "${__rb_failed[@]:1}"
        __rb_failed=()
    fi
}

# Does what must be done before the coming command.
__rb_look_ahead() {
    [[ -z ${__rb_took_one-} ]] || __rb_leave_ended
    [[ ${!:-} == "$__rb_child" ]] || __rb_note_child
    # $__rb_stayed is emptied by code that may have set any variable, such as a module.
    [[ -n $__rb_stayed ]] || __rb_tell_secrets
    [[ ${HOME-}:${PATH-} == "$__rb_stayed" ]] || __rb_stay
    case $BASH_COMMAND in
    @TELLING@) __rb_stayed='' && __rb_tell_secrets ;;&
    wait | wait\ [0-9]\>* | wait\ [\&\>]*) __rb_before_waiting ;;
    wait\ *) __rb_leave_children ;;
    disown*) __rb_children=() ;;
    exit | exit\ *) __rb_reap ;;
    @ON_PATHS@) __rb_check_paths ;;
    esac
}
