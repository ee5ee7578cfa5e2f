# shellcheck shell=bash disable=SC2154
# With no HOME in its environment, a program takes `~` from the password file. So `env -i` keeps that one variable.
__rb_env() {
    local options=()
    while [[ ${1-} == -* ]]; do
        case $1 in -[uC] | -i[uC] | --unset | --chdir) options+=("$1") && shift ;; esac
        options+=("${1-}")
        shift
    done
    PATH=$__rb_whole_path exec "$__rb_real" "${options[@]}" "HOME=$HOME" "$@"
}
