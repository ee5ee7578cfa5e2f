# shellcheck shell=bash disable=SC1091,SC2034,SC2154
# The start of every stand-in: it finds the real program.
# A job inherits the environment, so every variable in a stand-in has a name that no guide uses.
source "${0%/*/*}/runbook-account"
__rb_main=$0 __rb_program=${0##*/} __rb_whole_path=$PATH
PATH=${PATH//"${0%/*}:"/}
__rb_real=${RUNBOOK_PROGRAM:-$(type -P "$__rb_program")}
unset RUNBOOK_PROGRAM
[[ -n $__rb_real ]] || { echo "bash: $__rb_program: command not found" >&2 && exit 127; }

# __rb_refuse SENTENCE
__rb_refuse() {
    __rb_note refused refused "$1"
    echo "runbook: $1" >&2
    exit 1
}

# Quotes a word for any shell of the sh family.
__rb_quoted() {
    printf "'%s'" "${1//\'/\'\\\'\'}"
}

# Sets $__rb_saved to the path of a new file in the kit, which gets what is on standard input.
__rb_save() {
    local __rb_number=1
    until (set -C && : >"$__rb_kit/scripts/$__rb_number") 2>/dev/null; do
        [[ -e $__rb_kit/scripts/$((__rb_number++)) ]] || return
    done
    __rb_saved=$__rb_kit/scripts/$__rb_number
    command -p cat >"$__rb_saved"
}
