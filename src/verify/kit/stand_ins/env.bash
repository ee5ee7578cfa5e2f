# shellcheck shell=bash disable=SC2154,SC2043
# With no HOME in its environment, a program takes `~` from the password file. So `env -i` keeps that variable, and
# runbook's own.
__rb_env() {
    local options=() kept=("HOME=$HOME") name
    while [[ ${1-} == -* ]]; do
        case $1 in
        - | -i* | --ignore-env*) for name in @OWN@; do [[ -z ${!name-} ]] || kept+=("$name=${!name}"); done ;;&
        -[uC] | -i[uC] | --unset | --chdir) options+=("$1") && shift ;;
        esac
        options+=("${1-}")
        shift
    done
    PATH=$__rb_whole_path exec "$__rb_real" "${options[@]}" "${kept[@]}" "$@"
}
