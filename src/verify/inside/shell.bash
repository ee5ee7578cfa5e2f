# shellcheck shell=bash disable=SC2015,SC2064,SC2034,SC2154
# Watches the commands that are typed into a guide's shell. $__rb_path holds the folders of runbook's stand-ins.
__rb_main='' __rb_name='' __rb_script='' __rb_read=()

__rb_before_command() {
    export RUNBOOK_LABEL=$__rb_label
    [[ $__rb_label == 0 ]] || PATH=$__rb_path${PATH-}
    [[ ${BASH_ENV-} == "$__rb_kit/runbook-env" ]] || __rb_pass_on
    __rb_forget
    [[ -z $__rb_blind && $- != *v* ]] || __rb_look_again || return 0
    # The DEBUG trap is set last, and takes itself away first. It would slow the hooks down.
    set -ET
    builtin trap "$__rb_on_debug" DEBUG
}

# Fails while the shell cannot be watched.
__rb_look_again() {
    if [[ $- == *v* || $__rb_blind == trap ]]; then
        [[ -n $__rb_blind ]] || __rb_disarm verbose
        __rb_note blind blind '' "$__rb_blind"
        return 1
    fi
    __rb_blind=''
    __rb_chain
}

__rb_after_command() {
    [[ -n $__rb_blind ]] || builtin trap - DEBUG RETURN
    [[ -n $__rb_is_chained ]] || __rb_chain
    [[ -z $__rb_path ]] || PATH=${PATH//"$__rb_path"/}
}

# Passes on the notes that scripts and jobs have left.
__rb_before_prompt() {
    if [[ $- == *f* ]]; then
        set +f
        __rb_before_prompt
        set -f
    else
        set -- "$__rb_kit"/notes/*
        (($# == 1)) || __rb_pass_notes "$@"
    fi
}

# A note that is still being written waits for the next prompt.
__rb_pass_notes() {
    local file note
    for file; do
        [[ -s $file ]] && IFS='' builtin read -rd $'\036' note <"$file" || continue
        builtin printf '\033]7770;%s;note\037%s\a' "$__rb_nonce" "$note" >&0
        : >|"$file"
        __rb_read+=("$file")
    done
    ((${#__rb_read[@]} < 32)) || { command -p rm -f -- "${__rb_read[@]}" && __rb_read=(); } || :
}

__rb_reset
__rb_chain
