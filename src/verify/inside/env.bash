# shellcheck shell=bash disable=SC1090,SC1091,SC2154,SC2195
# BASH_ENV names this file. It watches the guide's own scripts, and leaves every other script as it is.
{
    __rb_kit=${BASH_SOURCE[0]%/*} __rb_main=$0
    # Before bash 5, $0 is not the script yet.
    if [[ -z ${BASH_EXECUTION_STRING+set} && ($0 -ef $BASH || ${0#-} == bash) ]]; then
        {
            IFS='' builtin read -rd '' __rb_main
            while IFS='' builtin read -rd '' __rb_main && [[ ! -f $__rb_main ]]; do :; done
        } <"/proc/$$/cmdline"
    fi
    [[ $__rb_main == "$__rb_kit"/* || ! -r ${RUNBOOK_BASH_ENV-} ]] || source "$RUNBOOK_BASH_ENV"
    case $__rb_main in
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
} 2>/dev/null
