# shellcheck shell=bash disable=SC2154,SC2043
# The stand-ins that need only a few lines.

# With no HOME in its environment, a program takes `~` from the password file. So `env -i` keeps that variable, and
# runbook's own.
__rb_env() {
    local options=() kept=("HOME=$HOME") name
    while [[ ${1-} == -* ]]; do
        case $1 in
        -S* | --split*) PATH=$__rb_whole_path exec "$__rb_real" "${__rb_given[@]}" ;;
        - | -i* | --ignore-env*) for name in @OWN@; do [[ -z ${!name-} ]] || kept+=("$name=${!name}"); done ;;&
        -[uC] | -i[uC] | --unset | --chdir) options+=("$1") && shift ;;
        esac
        options+=("${1-}")
        shift
    done
    PATH=$__rb_whole_path exec "$__rb_real" "${options[@]}" "${kept[@]}" "$@"
}

# Java takes the home from the password file.
__rb_java() {
    [[ $__rb_program != java ]] || exec "$__rb_real" "-Duser.home=$HOME" "$@"
    MAVEN_OPTS="-Duser.home=$HOME ${MAVEN_OPTS-}" exec "$__rb_real" "$@"
}

# Guides work out where a program is installed from the path that `which` prints. It runs with no stand-in on its PATH.
__rb_which() {
    exec "$__rb_real" "$@"
}

# A server of the account's that is already running would start the guide's commands in the real home.
__rb_own_sessions() {
    local sockets=/tmp/runbook-kit.$RUNBOOK_RUN.sockets
    [[ -d $sockets ]] || command -p mkdir -m 700 "$sockets" || exit
    PATH=$__rb_whole_path TMUX_TMPDIR=$sockets SCREENDIR=$sockets exec "$__rb_real" "$@"
}

# rsync finds ssh on the PATH, unless an option names it by its full path.
__rb_rsync() {
    PATH=$__rb_whole_path exec "$__rb_real" "${@/\/usr\/bin\/ssh/ssh}"
}
