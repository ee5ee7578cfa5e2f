# shellcheck shell=bash disable=SC2015,SC2064,SC2034,SC2154
# Watches the commands that are typed into a guide's shell.
__rb_main='' __rb_name='' __rb_script='' __rb_read=()
export RUNBOOK_NONCE=$__rb_nonce

# This runs before every command, and bash copies a function's body at each call. So what is seldom needed is elsewhere.
__rb_before_command() {
    export RUNBOOK_LABEL=$__rb_label
    [[ -z $__rb_blind && $- == *E*T* && $- != *v* ]] || __rb_look_again || return 0
    # The DEBUG trap is set last, and takes itself away first. It would slow the hooks down.
    builtin trap "$__rb_on_debug" DEBUG
}

# Gets ready for the next command, while runbook is still judging the last.
__rb_after_prompt() {
    __rb_forget
}

# runbook's own scripts do not go through the stand-ins.
__rb_before_asking() {
    PATH=${PATH//"$__rb_kit/bin:"/}
}

__rb_after_restart() {
    __rb_chain
}

# Fails while the shell cannot be watched.
__rb_look_again() {
    __rb_stay || :
    if [[ $- == *v* || $__rb_blind == trap ]]; then
        [[ -n $__rb_blind ]] || __rb_disarm verbose
        __rb_note blind blind '' "$__rb_blind"
        return 1
    fi
    [[ -z $__rb_blind ]] || { __rb_blind='' && __rb_chain; }
    set -ET
}

__rb_after_command() {
    # Without the traps, nothing has seen which variables the command set.
    if [[ -z $__rb_blind ]]; then builtin trap - DEBUG RETURN; else __rb_tell_secrets; fi
    [[ -n $__rb_is_chained$__rb_blind ]] || __rb_chain
}

# Passes on the notes that scripts and jobs have left.
__rb_before_prompt() {
    [[ -e $__rb_kit/no-note-is-lost ]] || __rb_report_loss
    [[ $- == *f* ]] || set -- "$__rb_kit"/notes/*
    (($# == 1)) || __rb_pass_notes
}

__rb_report_loss() {
    __rb_note lost lost
    : >|"$__rb_kit/no-note-is-lost" || :
}

# A note that is still being written waits for the next prompt.
__rb_pass_notes() {
    local file note options=$-
    set +f -- && set -- "$__rb_kit"/notes/*
    [[ $options != *f* ]] || set -f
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
