#!/bin/bash
# shellcheck disable=SC1091,SC2034,SC2154
# The way into the guide's account for whatever is not bash.
#
#   runbook-enter job COMMAND...   runs the interpreter of a job script
#   runbook-enter run COMMAND...   runs any other program
#   runbook-enter ssh COMMAND      runs what ssh was asked to run
#   runbook-enter sh|csh           prints the commands that put a login shell right
#   runbook-enter                  prints the same as a scheduler's task prolog
source "${0%/*}/runbook-account"
__rb_main=$0

case ${1-} in
job)
    { __rb_enter_job && __rb_hook_profiles "$2"; } 9>&2 2>/dev/null || exit
    shift
    exec "$@"
    ;;
run | ssh)
    __rb_enter_home || exit
    __rb_stay
    __rb_tell_secrets
    [[ $1 == ssh ]] || exec "${@:2}"
    __rb_hook_profiles "$SHELL"
    # With SHLVL=0, bash would read ~/.bashrc in place of BASH_ENV.
    [[ $SHELL != */bash ]] || export RUNBOOK_BY_SSH=1 SHLVL=2
    exec -a "${SHELL##*/}" "$SHELL" -c "$2"
    ;;
esac

declare -A __rb_before
for __rb_each in $(compgen -e); do __rb_before[$__rb_each]=${!__rb_each}; done
if (($# == 0)); then
    __rb_each=@OTHER_PROLOG@
    [[ -z ${!__rb_each-} ]] || "${!__rb_each}" || exit
    [[ -n ${RUNBOOK_LABEL-} || ! -e "$__rb_kit/jobs/@JOB@" ]] || export RUNBOOK_LABEL=job.@JOB@
    __rb_enter_home
fi
__rb_stay
for __rb_each in $(compgen -e); do
    __rb_value=${!__rb_each}
    [[ $__rb_value != "${__rb_before[$__rb_each]-unset}" && $__rb_each != _ && $__rb_each != *PWD ]] || continue
    case ${1-} in
    sh) printf "export %s='%s';\n" "$__rb_each" "${__rb_value//\'/\'\\\'\'}" ;;
    csh) printf "setenv %s '%s';\n" "$__rb_each" "${__rb_value//\'/\'\\\'\'}" ;;
    *) printf 'export %s=%s\n' "$__rb_each" "$__rb_value" ;;
    esac
done
for __rb_each in "${!__rb_before[@]}"; do
    [[ $# != 0 || -n ${!__rb_each+set} ]] || printf 'unset %s\n' "$__rb_each"
done
