# shellcheck shell=bash disable=SC2034,SC2154
# Watches the commands that are typed into a guide's shell. $__rb_path holds the folders of runbook's stand-ins.
__rb_main='' __rb_name='' __rb_script='' __rb_read=()

__rb_before_command() {
    export RUNBOOK_LABEL=$__rb_label
    [[ $__rb_label == 0 ]] || PATH=$__rb_path${PATH-}
    __rb_pass_on
    __rb_forget
    if [[ $__rb_blind == verbose && $- != *v* ]]; then
        __rb_chain
        __rb_arm
    fi
    [[ -z $__rb_blind ]] || __rb_note blind blind '' "$__rb_blind"
}

__rb_after_command() {
    [[ -z $__rb_path ]] || PATH=${PATH//"$__rb_path"/}
}

# Passes on the notes that scripts and jobs have left. One that is still being written waits for the next prompt.
__rb_before_prompt() {
    local file note flags=$-
    set +f
    for file in "$__rb_kit"/notes/*; do
        [[ -s $file ]] && IFS='' builtin read -rd $'\036' note <"$file" || continue
        builtin printf '\033]7770;%s;note\037%s\a' "$__rb_nonce" "$note" >&0
        : >|"$file"
        __rb_read+=("$file")
    done
    [[ $flags != *f* ]] || set -f
    ((${#__rb_read[@]} < 32)) || { command -p rm -f -- "${__rb_read[@]}" && __rb_read=(); } || :
}

__rb_reset
__rb_chain
__rb_arm
