# shellcheck shell=bash disable=SC1090,SC1091,SC2154,SC2195
# BASH_ENV names this file. It keeps every bash in the guide's account, and watches the guide's own scripts.
{
    __rb_kit=${BASH_SOURCE[0]%/*} __rb_main=$0
    # Before bash 5, $0 is not the script yet.
    if [[ -z ${BASH_EXECUTION_STRING+set} && ($0 -ef $BASH || ${0#-} == bash) ]]; then
        {
            IFS='' builtin read -rd '' __rb_main
            while IFS='' builtin read -rd '' __rb_main && [[ ! -f $__rb_main ]]; do :; done
        } <"/proc/$$/cmdline"
    fi
    [[ $__rb_main != "$__rb_kit"/[br]* ]] || return 0
    [[ ! -r ${RUNBOOK_BASH_ENV-} ]] || source "$RUNBOOK_BASH_ENV"
    if [[ -n ${RUNBOOK_BY_SSH-} ]]; then
        # bash does this for a command that sshd starts.
        unset RUNBOOK_BY_SSH
        [[ ! -r ~/.bashrc ]] || source ~/.bashrc
    fi
    if [[ -z ${HOME-} || ${BASH_EXECUTION_STRING-} == *bin/* ]] || builtin shopt -q login_shell; then
        source "$__rb_kit/runbook-account" && __rb_stay || :
    fi
    case ${BASH_EXECUTION_STRING+-c}:$__rb_main in
    -c:*)
        case $BASH_EXECUTION_STRING in
        @STRINGS@) source "$__rb_kit/runbook-functions" && __rb_watch_script '' 'bash -c' ;;
        esac
        ;;
    @SPOOLED@) source "$__rb_kit/runbook-functions" && __rb_watch_script "$__rb_main" '' batch ;;
    */.runbook_*.sh) source "$__rb_kit/runbook-functions" && __rb_watch_script "$__rb_main" '' ;;
    *)
        case ${__rb_main##*/} in
        @NAMES@)
            source "$__rb_kit/runbook-functions"
            ! __rb_is_guides "$__rb_main" || __rb_watch_script "$__rb_main" "${__rb_main##*/}"
            ;;
        esac
        ;;
    esac
} 9>&2 2>/dev/null
