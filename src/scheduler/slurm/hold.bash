# shellcheck shell=bash disable=SC2329,SC2154,SC2016,SC2163,SC2015
# Under `--watch`, an allocation outlasts its shell. The request is made with a command that only waits, the holder, and
# the guide's shell then enters that job. `src/verify/draft/hold.bash` has the states of the file $__rb_held.
__rb_held=$__rb_kit/held

# Runs a request for a shell in a held allocation. Returns if the request is for anything else.
__rb_hold() {
    [[ $__rb_signs == *RUNBOOK_HOLDS* ]] || return 0
    PATH=$__rb_whole_path
    local __rb_options=() __rb_valued=@VALUED@ __rb_request __rb_is_new=''
    __rb_request=$(declare -p __rb_program __rb_words "${!SLURM_@}" "${!SALLOC_@}" "${!SRUN_@}" | command -p cksum)
    while [[ ${1-} == -* ]]; do
        [[ $__rb_valued != *" $1 "* ]] || { __rb_options+=("$1") && shift; }
        [[ ${1-} == --pty ]] || __rb_options+=("${1-}")
        shift
    done
    if ! __rb_asks_for_a_shell "$@"; then
        __rb_give_up && return
    elif [[ $(__rb_state) != parked || $(<"$__rb_held.request") != "$__rb_request" ]] || ! __rb_holder_runs; then
        __rb_give_up
        [[ -z $(__rb_state) ]] || return 0
        __rb_is_new=yes
    fi
    echo entered >"$__rb_held"
    trap '[[ $(__rb_state) == leaving ]] && echo parked >"$__rb_held" || { __rb_release && __rb_repeat; }' EXIT
    [[ -z $__rb_is_new ]] || __rb_start_holder
    exec {__rb_told}<"$__rb_held.said"
    until command -p grep -q ^SLURM_JOB_ID= "$__rb_held.variables"; do
        kill -0 $! 2>/dev/null || { wait $!; exit; }
        __rb_repeat && command -p sleep 0.1
    done
    trap - INT
    __rb_repeat
    "__rb_enter_by_$__rb_program" "$@" {__rb_told}<&-
    exit
}

# The arguments are the request's command.
__rb_asks_for_a_shell() {
    local __rb_shell='^(srun .*)?([^ ]*/)?bash( -[il]+| --login| --no(rc|profile))*$'
    case " ${__rb_options[*]} " in *' --jobid'* | *' --no-shell '* | *' --help '* | *' --usage '* | *' --version '* | *' -'[hV]' '*) return 1 ;; esac
    [[ -t 0 && -z ${SLURM_JOB_ID-} ]] && [[ $__rb_program$* == salloc || $* =~ $__rb_shell ]]
}

__rb_state() { command -p cat "$__rb_held" 2>/dev/null; }

# Shows what Slurm has said to the holder.
__rb_repeat() { [[ -z ${__rb_told-} ]] || command -p cat <&"$__rb_told" >&2; }

__rb_holder_runs() {
    [[ $(squeue -h -t R -o %i -j "$(command -p sed -n '/^SLURM_JOB_ID=/ { s///p; q }' "$__rb_held.variables")" 2>/dev/null) ]]
}

# The holder ends with its input. So it ends with the terminal too, even if runbook is killed.
__rb_start_holder() {
    echo "$__rb_request" >"$__rb_held.request"
    : >"$__rb_held.variables" 2>"$__rb_held.said"
    "$__rb_real" "${__rb_options[@]}" /bin/sh -c 'command -p env | command -p grep ^SLURM_ >>"$0"; read -r line || :' \
        "$__rb_held.variables" >>"$__rb_held.said" 2>&1 < <(
            while [[ -e $__rb_held && $(<"$__rb_held") != released ]] && : </dev/tty; do command -p sleep 0.25; done 2>/dev/null
        ) &
    echo $! >"$__rb_held.holder"
    trap 'kill $!; exit 130' INT
}

__rb_release() {
    local __rb_holder
    echo released >"$__rb_held" && __rb_holder=$(<"$__rb_held.holder")
    for _ in {1..100}; do kill -0 "$__rb_holder" 2>/dev/null && command -p sleep 0.05 || break; done
    command -p rm -f "$__rb_held"
}

# Another job may need what the allocation has, or its place in the queue.
__rb_give_up() {
    [[ $__rb_signs != *RUNBOOK_HOLDS* || ! $(__rb_state) =~ parked|released ]] || __rb_release
}

__rb_enter_by_srun() {
    while read -r __rb_each; do
        case $__rb_each in SLURM_JOB_* | SLURM_SUBMIT_* | SLURM_CLUSTER_NAME=*) export "$__rb_each" ;; esac
    done <"$__rb_held.variables"
    for __rb_place in "${!__rb_words[@]}"; do
        [[ ${__rb_words[__rb_place]} != --exclusive* ]] || unset '__rb_words[__rb_place]'
    done
    "$__rb_real" --overlap "${__rb_words[@]}"
}

__rb_enter_by_salloc() {
    while read -r __rb_each; do export "$__rb_each"; done <"$__rb_held.variables"
    (($# == 0)) || { "$@"; return; }
    __rb_each=$(scontrol show config)
    [[ $__rb_each == *use_interactive_step* && $__rb_each =~ InteractiveStepOptions\ *=([^$'\n']*) ]] || { "${SHELL:-bash}"; return; }
    # A job can have only one interactive step in its life.
    [[ -n $__rb_is_new ]] && __rb_each=--interactive || __rb_each='--overlap --whole --nodes=1 --ntasks=1 --mpi=none'
    /bin/sh -c "srun ${BASH_REMATCH[1]/--interactive/$__rb_each}"
}
