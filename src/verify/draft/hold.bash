# shellcheck shell=bash disable=SC2154
# Changes the state of the allocation that a scheduler's stand-in holds, and prints a word if it has.
#   entered   the guide's shell is in it, and it is released when that shell ends
#   leaving   it is to outlast that shell
#   parked    it waits for the same request
#   released  its job is to end
if [[ -e $__rb_kit/held ]] && builtin read -r __rb_each <"$__rb_kit/held" && [[ $__rb_each == @FROM@ ]]; then
    builtin echo @TO@ >|"$__rb_kit/held" && builtin echo changed
fi
