# shellcheck shell=bash disable=SC2154
# How a note reaches runbook.
__rb_kit=${BASH_SOURCE[0]%/*}

# __rb_note KEY KIND FIELD...
# The guide's shell prints a note on its terminal. A script may have none, so it leaves a file, one for each KEY.
__rb_note() {
    local IFS=$'\037' __rb_kind=$2 __rb_letter=$__rb_kit/notes/${HOSTNAME-}.$$.${RUNBOOK_LABEL-}.@JOB@.$1
    [[ ! -e $__rb_letter ]] || return 0
    set -- "${RUNBOOK_LABEL-}" "${@:2}"
    set -- "${@//[$'\a\033\036\037']/ }"
    if [[ -n ${__rb_id-} && -z ${__rb_main-} ]]; then
        builtin printf '\033]7770;%s;note\037%s\a' "$__rb_nonce" "$*" >/dev/tty && return
    fi
    builtin printf '%s\036' "$*" >|"$__rb_letter" && return
    # A file can be removed even on a full disk, and the guide's shell misses this one. The last resort is to stop.
    command -p rm -f -- "$__rb_kit/no-note-is-lost" || [[ $__rb_kind != error ]] || builtin kill -s KILL $$
} 2>/dev/null

# __rb_lines_of BUILTIN...: puts what it prints into the array $__rb_lines.
# A trap may run while bash starts a pipeline. Waiting for a subshell there would lose the exit code of an earlier stage.
__rb_lines_of() {
    local __rb_buffer=$__rb_kit/scripts/lines.${HOSTNAME-}.$BASHPID
    __rb_lines=()
    { builtin "$@" || :; } >|"$__rb_buffer" && builtin mapfile -t __rb_lines <"$__rb_buffer"
} 2>/dev/null

# Tells runbook the values that it must hide.
__rb_tell_secrets() {
    local __rb_variable __rb_secrets=() __rb_lines __rb_extglob=-u
    ! builtin shopt -q extglob || __rb_extglob=-s
    builtin shopt -s extglob
    __rb_lines_of compgen -v -X @NO_SECRET@
    builtin shopt "$__rb_extglob" extglob
    for __rb_variable in ${__rb_lines[@]+"${__rb_lines[@]}"}; do
        [[ $__rb_variable == __rb_* ]] || __rb_secrets+=("$__rb_variable=${!__rb_variable-}")
    done
    [[ ${__rb_secrets[*]-} != "${__rb_told-}" ]] || return 0
    __rb_told=${__rb_secrets[*]-} __rb_tellings=$((${__rb_tellings-0} + 1))
    builtin export -n __rb_told
    __rb_note "secrets.$BASHPID.$__rb_tellings" secrets ${__rb_secrets[@]+"${__rb_secrets[@]}"}
}
