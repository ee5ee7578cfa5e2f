# shellcheck shell=bash disable=SC2034,SC2154
# The stand-ins for the commands of PBS. `src/verify/kit/stand_ins/` has the functions that they call.

__rb_stand_in_qsub() {
    local __rb_place
    # The words after `--` are a program, and there is no job script.
    for __rb_place in "${!__rb_words[@]}"; do
        [[ ${__rb_words[__rb_place]} == -- ]] || continue
        __rb_words=("${@:1:__rb_place+1}" "$__rb_kit/runbook-enter" job "${@:__rb_place+2}")
        break
    done
    case " $* " in
    *' -I'* | *' -'[VX]I* | *' -'[VX][VX]I*)
        # Torque runs a command in an interactive job with `-x`.
        [[ " $* " != *' -x '* || ${*: -1} == -* ]] ||
            __rb_words[$# - 1]="$__rb_kit/runbook-enter ssh $(__rb_quoted "${*: -1}")"
        exec "$__rb_real" "${__rb_words[@]}"
        ;;
    *' -- '*) __rb_send ;;
    *) __rb_submit_script @VALUED@ ;;
    esac
}

__rb_stand_in_qdel() { __rb_cancel "$@"; }

# A task gets the environment that the job started with.
__rb_stand_in_pbsdsh() {
    local __rb_options=()
    while [[ ${1-} == -?* && $1 != -- ]]; do
        [[ $1 != -[cnh] ]] || { __rb_options+=("$1") && shift; }
        __rb_options+=("${1-}")
        shift
    done
    [[ ${1-} != -- ]] || { __rb_options+=(--) && shift; }
    (($#)) || exec "$__rb_real" "${__rb_options[@]}"
    exec "$__rb_real" "${__rb_options[@]}" "$__rb_kit/runbook-enter" run "$@"
}
