# shellcheck shell=bash disable=SC2016,SC2034,SC2059,SC2089,SC2090,SC2154
# Typed into every bash that a guide opens, after __rb_id and __rb_nonce are set. Needs bash 4.1.
#
# Each command is typed as   eval "${__rb_in_ID?}"$'COMMAND'"$__rb_out"
# In any other shell that variable is unset and the line is refused, so that a command meant for a compute node
# cannot run on the login node when the job has just ended. The closing text restores the hook that an rc file replaced.
#
# `2>&-` hides the hooks from `set -x`. It is twice as quick as `2>/dev/null`, which opens a file each time.
__rb_status=0 __rb_reply=0 __rb_last='' __rb_running='' __rb_text='' __rb_label='' __rb_wanted=''
printf -v "__rb_in_$__rb_id" %s '{ __rb_begin "$__rb_last" || { __rb_return "$__rb_last" && :; }; } 2>&-
'
__rb_out='
{ __rb_finish "$?" "$_"; } 2>&-'

# The caller may define these anew, to act around each command. They must return 0.
__rb_before_command() { :; }
__rb_after_command() { :; }
__rb_before_prompt() { :; }
__rb_after_prompt() { :; }
__rb_before_asking() { :; }
__rb_after_restart() { :; }

__rb_mark() {
    __rb_rehook
    builtin printf '\033]7770;%s;%s\037%s\a' "$__rb_nonce" "$1" "${2-}" >&0
}

# With __rb_return, it leaves $? and, by its argument, $_ as the guide's previous command did.
__rb_begin() {
    __rb_text='' PROMPT_COMMAND=$__rb_hook
    builtin printf '\033]7770;%s;begun\037%s\a' "$__rb_nonce" "$__rb_id" >&0
    __rb_running=1
    # bash leaves PIPESTATUS empty for good if the first command of a shell is its PROMPT_COMMAND.
    [[ -n ${PIPESTATUS-} ]] || unset PIPESTATUS
    if ((__rb_status)); then ! __rb_before_command; else __rb_before_command; fi
}

__rb_return() {
    return "$__rb_status"
}

__rb_finish() {
    __rb_after_command
    [[ -z $__rb_wanted ]] || __rb_name_variables
    __rb_status=$1 __rb_reply=$1 __rb_last=$2 __rb_running=''
    [[ ${PROMPT_COMMAND-}${TMOUT+set} == "$__rb_hook" ]] || __rb_rehook
}

# Runs after the eval, which a syntax error ends before its closing text. If a sourced file has turned line editing on,
# bash runs no PROMPT_COMMAND until that is done again from here.
__rb_end() {
    [[ -z $__rb_running ]] || __rb_finish "$1" ''
    if [[ -o vi ]]; then set -o vi; elif [[ -o emacs ]]; then set -o emacs; fi
}

# Those that match the extended pattern in $__rb_wanted.
__rb_name_variables() {
    builtin printf '\033]7770;%s;variables\037' "$__rb_nonce"
    if builtin shopt -q extglob; then
        builtin compgen -v -X "!$__rb_wanted" || :
    else
        builtin shopt -s extglob
        builtin compgen -v -X "!$__rb_wanted" || :
        builtin shopt -u extglob
    fi
    builtin printf '\a'
} >&0

__rb_hook='{ __rb_prompt "$?"; } 2>&-'
__rb_rehook() {
    unset PROMPT_COMMAND TMOUT 2>/dev/null || __rb_start_afresh
    PROMPT_COMMAND=$__rb_hook
    export -n PROMPT_COMMAND
}

# A site's profile may make PROMPT_COMMAND or TMOUT read-only. The shell could then not report, or would log out while it
# waits for a job. So it gives way to a new bash that has all its other variables, its functions and its options.
__rb_start_afresh() {
    local __rb_login=-i
    ! builtin shopt -q login_shell || __rb_login=-il
    exec 50< <(
        for __rb_each in $(builtin compgen -v); do
            case $__rb_each in
            BASH_ENV) builtin declare -p BASH_ENV ;;
            PROMPT_COMMAND | TMOUT | PS1 | BASH* | *RANDOM | EPOCH* | SHELLOPTS | *UID | PPID | _ | FUNCNAME | PIPESTATUS) ;;
            LINENO | SECONDS | GROUPS | DIRSTACK | HISTCMD | COMP_WORDBREAKS) ;;
            *) builtin declare -p "$__rb_each" ;;
            esac
        done
        builtin echo 'shopt -s extglob' && builtin declare -f && builtin declare -Fx && builtin alias
        builtin shopt -p
        builtin echo "set +H +o history; PS1='\[\]' __rb_running=''; __rb_rehook; __rb_after_restart"
    )
    exec env -u TMOUT SHLVL=$((SHLVL - 1)) PROMPT_COMMAND='{ source /dev/fd/50; exec 50<&-; __rb_prompt 0; } 2>/dev/null' \
        "$BASH" --norc --noprofile --noediting "$__rb_login" 2>&0
}

__rb_prompt() {
    # A syntax error or Ctrl-C ends the line before its closing text.
    [[ -z $__rb_running ]] || __rb_finish "$1" ''
    # An answer that its program never read must not run as a command.
    ! builtin read -rt 0 || __rb_discard_keys
    __rb_before_prompt
    builtin printf '\033]7770;%s;prompt\037%s\037%s\037%s\037%s\037%s\a' \
        "$__rb_nonce" "$__rb_id" "$__rb_reply" "@NODE@" "@JOB@" "${LOADEDMODULES-}" >&0
    __rb_after_prompt
}

__rb_discard_keys() {
    while [[ -z ${__rb_visitor-} ]] && builtin read -rt 0 && builtin read -r __rb_unread; do :; done
}

# A terminal cuts lines at 4,095 bytes, so a long command is typed in pieces.
__rb_add() {
    __rb_text+=$1
    __rb_mark begun
}

# Runs a script of runbook's own, unseen by the guide and unaffected by its options.
__rb_ask() {
    __rb_text=''
    __rb_mark begun
    (
        set +Cefuvx +o pipefail
        builtin trap - ERR DEBUG RETURN
        unalias -a
        unset IFS
        __rb_before_asking
        eval "$1" 2>&1
    ) >&0 </dev/null && __rb_reply=0 || __rb_reply=$?
}

# The same for builtins that change nothing, with no subshell.
__rb_ask_builtins() {
    __rb_text=''
    __rb_mark begun
    eval "$1" >&0 || :
}

command_not_found_handle() {
    builtin printf 'bash: %s: command not found\n' "$1" >&2
    return 127
}

set +H +o history
unset HISTFILE MAILCHECK 2>/dev/null
IGNOREEOF=10
__rb_rehook
# The prompt prints nothing, but is not empty: rc files take an empty one for a script's.
unset PS1 2>/dev/null || __rb_start_afresh
PS1='\[\]'
