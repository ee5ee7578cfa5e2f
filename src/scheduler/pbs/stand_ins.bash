# shellcheck shell=bash disable=SC2016,SC2034,SC2154,SC2329
# The stand-ins for the commands of PBS. `src/verify/kit/stand_ins/` has the functions that they call.

# A job that runs every night must not mail the address on the page. This is for `sed -E`.
__rb_mute_pbs='/^[[:space:]]*#PBS/s/([[:space:]]-m[[:space:]]*)[abefj]+([[:space:]]|$)/\1n\2/g'

__rb_stand_in_qsub() {
    # $__rb_asked holds the job's options. The last of each kind counts.
    local __rb_place __rb_flags='' __rb_is_value='' __rb_has_program='' __rb_asked=''
    for __rb_place in "${!__rb_words[@]}"; do
        if [[ -n $__rb_is_value ]]; then
            __rb_is_value=''
            [[ ! "${__rb_words[*]:__rb_place-1:2}" =~ ^-m\ [abefj]+$ ]] || __rb_words[__rb_place]=n
        elif [[ ${__rb_words[__rb_place]} =~ ^-m[abefj]+$ ]]; then
            __rb_words[__rb_place]=-mn
        elif [[ ${__rb_words[__rb_place]} == -- ]]; then
            # The words after `--` are a program, and there is no job script.
            __rb_words=("${__rb_words[@]:0:__rb_place+1}" "$__rb_kit/runbook-enter" job "${@:__rb_place+2}") __rb_has_program=1
            break
        elif [[ ${__rb_words[__rb_place]} =~ ^-([EfGhiInVxXz]*)(.*) ]]; then
            __rb_flags+=${BASH_REMATCH[1]}
            ((${#BASH_REMATCH[2]} != 1)) || __rb_is_value=1
        fi
        __rb_asked+=" ${__rb_words[__rb_place]}"
    done
    __rb_locate() { :; }
    __rb_study() { __rb_read_directives; }
    __rb_prepare() { __rb_check_staging; }
    __rb_answered() { __rb_delete_later; }
    if [[ $__rb_flags == *I* ]]; then
        __rb_prepare
        # Torque runs a command in an interactive job with `-x`.
        [[ $__rb_flags != *x* || ${*: -1} == -* ]] ||
            __rb_words[$# - 1]="$__rb_kit/runbook-enter ssh $(__rb_quoted "${*: -1}")"
        exec "$__rb_real" "${__rb_words[@]}"
    fi
    [[ -z $__rb_has_program ]] || __rb_send
    __rb_submit_script @VALUED@
}

__rb_read_directives() {
    # qsub joins a directive that ends in a backslash with the next line, also in the script that the job runs.
    local __rb_join='/^[[:space:]]*[^#:[:space:]]/,$b; :a; /^[[:space:]]*#PBS.*\\[[:space:]]*$/{N; s/\\[[:space:]]*\n//; ba}'
    [[ $__rb_script != *'#PBS'*\\* ]] || __rb_edit_script "$__rb_join" || return
    [[ $__rb_script != *'#PBS'*-m* ]] || __rb_edit_script -E "$__rb_mute_pbs" || return
    __rb_asked=$(command -p sed -n -e '/^[[:space:]]*[^#:[:space:]]/q' -e 's/^[[:space:]]*#PBS/ /p' <"$__rb_path")$__rb_asked
    [[ $__rb_script != '#!'* ]] || return 0
    # A login shell starts the script: the one that `-S` names, or else the one in the password file.
    if [[ $__rb_asked =~ .*[[:space:]]-S[[:space:]]*(/[^,@[:space:]]*) ]]; then
        __rb_shell=${BASH_REMATCH[1]}
    else
        __rb_shell=$(command -p getent passwd "$UID") && __rb_shell=${__rb_shell##*:} || __rb_shell=${SHELL-}
    fi
    # csh takes a script for its own only if that starts with a comment.
    [[ $__rb_shell != *csh || $__rb_script == '#'* ]] || __rb_shell=/bin/sh
}

# PBS itself copies these files, and deletes them after the job. It takes a relative path to be in the real home.
__rb_check_staging() {
    local __rb_relative="stage(in|out)=[\"']?([^[:space:]]*,)?[^/\"',=[:space:]][^,=[:space:]]*@"
    [[ -z $__rb_home || ${RUNBOOK_LABEL-} == 0 || ${__rb_asked,,} == *sandbox=private* || ! $__rb_asked =~ $__rb_relative ]] ||
        __rb_refuse "the job was not submitted: PBS would stage its files in the real home; add \`-W sandbox=PRIVATE\`"
}

# runbook lists and cancels the jobs of one server. A job that may be on another is deleted with the run's directory.
__rb_delete_later() {
    local __rb_id __rb_qdel
    [[ $__rb_asked =~ [[:space:]]-q[[:space:]]*[^[:space:]]*@ ]] && __rb_qdel=$(type -P qdel) || return 0
    while read -r __rb_id; do
        [[ ! $__rb_id =~ ^[0-9]+(\[\])?\.[[:alnum:]._-]+$ ]] ||
            printf '%q %q\n' "$__rb_qdel" "$__rb_id" >"$__rb_kit/hosts/job.$__rb_id.undo"
    done <<<"$__rb_said"
}

__rb_stand_in_qdel() { __rb_cancel "$@"; }

# Guards the commands that hold, change or move jobs. All of their options but `-f` take a value.
__rb_change_jobs() {
    local __rb_place
    for ((__rb_place = 0; __rb_place < $#; __rb_place++)); do
        case ${__rb_words[__rb_place]} in
        -[!f-]) ((__rb_place += __rb_place < $# - 2)) ;;
        [0-9]* | all | ALL) __rb_only_own_jobs "${__rb_words[__rb_place]}" ;;
        esac
    done
    exec "$__rb_real" "$@"
}
for __rb_each in qalter qhold qmove qrerun qrls qsig; do eval "__rb_stand_in_$__rb_each() { __rb_change_jobs \"\$@\"; }"; done

# __rb_start_task COUNT WORD...: the first COUNT words are the real program's own, and the rest are the task.
# A task starts in the real home, with the environment that the job was submitted with.
__rb_start_task() {
    (($1 < $# - 1)) || exec "$__rb_real" "${@:2}"
    exec "$__rb_real" "${@:2:$1}" "$__rb_kit/runbook-enter" run "${@:$1+2}"
}

__rb_stand_in_pbsdsh() {
    local __rb_place=0
    while [[ ${__rb_words[__rb_place]-} == -?* ]]; do
        case ${__rb_words[__rb_place++]} in
        -[cnh]) ((__rb_place++)) ;;
        --) break ;;
        esac
    done
    __rb_start_task "$__rb_place" "$@"
}

# Its options may stand before or after the host.
__rb_stand_in_pbs_tmrsh() {
    local __rb_place=0 __rb_has_host=''
    while [[ ${__rb_words[__rb_place]-} == -* || -z $__rb_has_host ]]; do
        case ${__rb_words[__rb_place++]-} in
        -l) ((__rb_place++)) ;;
        -*) ;;
        *) __rb_has_host=1 ;;
        esac
    done
    __rb_start_task "$__rb_place" "$@"
}
