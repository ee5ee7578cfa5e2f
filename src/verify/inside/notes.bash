# shellcheck shell=bash disable=SC2064,SC1091,SC2034,SC2154,SC2195,SC2157
# How a note reaches runbook, and how a script comes to be watched.
__rb_kit=${BASH_SOURCE[0]%/*}

# Whether the guide wrote this script. A system script of the same name is older than the kit.
__rb_is_guides() {
    case ${1##*/} in
    @NAMES@) [[ ! $1 -ot $__rb_kit/notes/keep ]] ;;
    *) return 1 ;;
    esac
}

# __rb_note KEY KIND FIELD...
# The guide's shell prints a note on its terminal. A script may have none, so it leaves a file, one for each KEY.
__rb_note() {
    local IFS=$'\037' file=$__rb_kit/notes/${HOSTNAME-}.$$.${RUNBOOK_LABEL-}.@JOB@.$1
    [[ ! -e $file ]] || return 0
    set -- "${RUNBOOK_LABEL-}" "@JOB@" "${@:2}"
    set -- "${@//[$'\a\033\036\037']/ }"
    if [[ -z $__rb_main ]]; then
        builtin printf '\033]7770;%s;note\037%s\a' "$__rb_nonce" "$*" >/dev/tty && return
    fi 2>/dev/null
    { builtin printf '%s\036' "$*" >|"$file"; } 2>/dev/null || :
}

# bash reads BASH_ENV at the start of every script. Module systems use it too, so theirs is read from ours.
__rb_pass_on() {
    [[ ${BASH_ENV-} == */runbook-env ]] || export RUNBOOK_BASH_ENV=${BASH_ENV-}
    export BASH_ENV=$__rb_kit/runbook-env
}

# __rb_watch_script FILE NAME [batch]
__rb_watch_script() {
    [[ -z ${3-} ]] || export RUNBOOK_LABEL=job
    __rb_pass_on
    __rb_main=$1 __rb_name=$2 __rb_running=''
    # A batch script may come here twice: by BASH_ENV, and by its first line.
    [[ ${__rb_watched-} != "$BASHPID $1" ]] || return 0
    __rb_watched="$BASHPID $1" __rb_script=''
    export -n __rb_watched
    IFS='' builtin read -rd '' -n 65536 __rb_script <"$1" || :
    __rb_note began began "$2" "$__rb_script"
    [[ ! -r $__rb_kit/runbook-paths ]] || source "$__rb_kit/runbook-paths"
    __rb_reset
    builtin trap "$__rb_on_end" EXIT
    builtin trap "$__rb_on_error" ERR
    [[ $- != *v* ]] || { __rb_disarm verbose && return; }
    set -ET
    builtin trap "$__rb_on_debug" DEBUG
}
