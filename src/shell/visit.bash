# shellcheck shell=bash disable=SC2016,SC2034
# Makes a guide's shell fit for a person to type in. $__rb_visitor holds the TERM of their terminal.

# The shell must outlive the visit, because the `cleanup` steps run in it. So `exit` only tells runbook.
exit() {
    ((BASH_SUBSHELL == 0)) || builtin exit "$@"
    __rb_mark left
}
logout() { exit "$@"; }

__rb_end_visit() {
    unset -f exit logout __rb_end_visit
    set +o history
    TERM=dumb PS1='\[\]' __rb_visitor=''
}

set +eu -o history
TERM=$__rb_visitor PS1='[runbook \h \W]\$ '
