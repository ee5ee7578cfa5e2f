# shellcheck shell=bash disable=SC2043,SC2119,SC2120,SC2015,SC2016,SC2034,SC2154,SC2163,SC2195
# Puts a process into the guide's own account. Every shell, script, job, task and remote command of a guide reads this.
# It runs under the guide's own shell options, so call these functions before `||`, where `set -e` does not apply.
#
# $__rb_room is the name of the run's directory. Every path that belongs to the guide holds that name.
# $__rb_home is empty if guides run in the real home.

[[ -z $__rb_home || -d $__rb_home ]] || __rb_home=${__rb_kit%/*}/home
: "${__rb_stayed=} ${__rb_scanned=} ${__rb_plain=} ${__rb_guarded=} ${__rb_has_moved=}"

# __rb_enter_home [first]: leaves the real home, if this process is in it. With `first`, only its variables may be there.
__rb_enter_home() {
    [[ -n $__rb_home ]] || return 0
    if [[ ${HOME-} != *"$__rb_room"* ]]; then
        __rb_real_home=${HOME:-$__rb_real_home}
        [[ ! . -ef $__rb_real_home ]] || builtin cd -- "$__rb_home" || return
        export HOME=$__rb_home
    elif (($# == 0)); then
        return 0
    fi
    __rb_has_moved=1
    unset OLDPWD TMUX TMUX_PANE STY
    local IFS=$'\n' __rb_variable
    for __rb_variable in $(builtin compgen -e); do
        case $__rb_variable in
        @KEPT@) ;;
        XDG_*_HOME | CDPATH | GIT_DIR | GIT_WORK_TREE | GIT_INDEX_FILE | GIT_COMMON_DIR)
            [[ ${!__rb_variable-} == *"$__rb_room"* ]] || unset "$__rb_variable"
            ;;
        *)
            [[ ${!__rb_variable-} == *"$__rb_real_home"* ]] || continue
            # A file is something to read or to run, unless it holds settings.
            [[ -f ${!__rb_variable} && $__rb_variable != *CONFIG* && $__rb_variable != *RC ]] ||
                __rb_move "$__rb_variable" "$__rb_real_home" "$HOME"
            ;;
        esac
    done
}

# __rb_move NAME FROM TO: changes each path in the variable that lies in the directory FROM.
__rb_move() {
    local __rb_rest=${!1}: __rb_path __rb_paths='' __rb_from=${2%/}
    while [[ -n $__rb_rest ]]; do
        __rb_path=${__rb_rest%%:*} __rb_rest=${__rb_rest#*:}
        [[ -z $__rb_from || $__rb_path/ != "$__rb_from"/* || $__rb_path == *"$__rb_room"* ]] ||
            __rb_path=$3${__rb_path#"$__rb_from"}
        __rb_paths+=:$__rb_path
    done
    [[ ${__rb_paths#:} != "${!1}" ]] || return 0
    export "$1=${__rb_paths#:}"
    [[ $1 != *TMP* && $1 != *SCRDIR ]] || command -p mkdir -p -- "${!1}"
}

# Puts right what a profile or a module has undone. It is called again whenever such code has run.
__rb_stay() {
    [[ -z $__rb_home || -n ${HOME-} && ! $HOME -ef $__rb_real_home ]] || export HOME=$__rb_home
    local __rb_variable
    for __rb_variable in @SCRATCH@; do
        [[ ${!__rb_variable-} != /* ]] || __rb_own_scratch "$__rb_variable"
    done
    [[ ${PATH-} == "$__rb_scanned" ]] || __rb_guard_path

    # bash reads BASH_ENV at the start of every script. Module systems use it too, so theirs is read from ours.
    [[ ${BASH_ENV-} == */runbook-env ]] || export RUNBOOK_BASH_ENV=${BASH_ENV-}
    export BASH_ENV=$__rb_kit/runbook-env RUNBOOK_RUN=${__rb_room##*.}
    # git looks for a repository in every directory above, and Apptainer takes the home from the password file.
    [[ -z $__rb_home ]] || export GIT_CEILING_DIRECTORIES=${GIT_CEILING_DIRECTORIES:-${__rb_home%/*}} \
        {APPTAINER,SINGULARITY}_HOME="$HOME" {APPTAINER,SINGULARITY}_CONFIGDIR="${__rb_home%/*}/containers" \
        {APPTAINER,SINGULARITY}_CACHEDIR="${APPTAINER_CACHEDIR:-${SINGULARITY_CACHEDIR:-$__rb_home/.apptainer/cache}}"
    [[ -z $__rb_home || $GIT_CEILING_DIRECTORIES == *"${__rb_home%/*}"* ]] || GIT_CEILING_DIRECTORIES+=:${__rb_home%/*}
    @SCHEDULERS@
    __rb_stayed=${HOME-}:${PATH-} __rb_has_moved=''
} 2>/dev/null

# __rb_own_scratch NAME: points the variable to a directory of the guide's own, on the same file system.
__rb_own_scratch() {
    local __rb_real=${!1%/} __rb_own __rb_inner=() __rb_variable IFS=$'\n'
    if [[ $__rb_real == *"$__rb_room"* ]]; then
        # A directory on a node's own disk must be made again on each node.
        [[ -d $__rb_real || $__rb_real != */.runbook-"$__rb_room" ]] || command -p mkdir -m 700 -- "$__rb_real"
        return 0
    fi
    [[ -d $__rb_real ]] || return 0
    # Sites name a directory above the user's own too, as in `$SCRATCH/$USER` or `$WORK/project`.
    [[ -z ${USER-} || ! -d $__rb_real/$USER || ! -w $__rb_real/$USER ]] || __rb_inner=("$USER")
    [[ -w $__rb_real ]] && __rb_own=$__rb_real/.runbook-$__rb_room || __rb_own=$__rb_kit/above$__rb_real
    if [[ ! -d $__rb_own ]]; then
        # A value that the guide itself gives is left as it is.
        case $__rb_has_moved:$1 in @ASSIGNED@) return 0 ;; esac
        if [[ -w $__rb_real ]]; then
            __rb_make_own "$__rb_own" "$__rb_own/${__rb_inner[0]-}"
        else
            # The guide gets a directory of links, to one of its own in each place where the user may write.
            ((${#__rb_inner[@]})) || for __rb_variable in $(command -p find "$__rb_real/" -mindepth 1 -maxdepth 1 \
                -xtype d -writable ! -perm -o+w -printf '%f\n'); do __rb_inner+=("$__rb_variable"); done
            ((${#__rb_inner[@]})) || return 0
            for __rb_variable in "${__rb_inner[@]}"; do
                __rb_make_own "$__rb_real/$__rb_variable/.runbook-$__rb_room" "$__rb_own"
                command -p ln -s -- "$__rb_real/$__rb_variable/.runbook-$__rb_room" "$__rb_own/$__rb_variable"
            done
        fi
        __rb_note "alias-$1" alias "$__rb_own" "$__rb_real"
    fi
    builtin printf -v "$1" %s "$__rb_own"
    GIT_CEILING_DIRECTORIES+=${GIT_CEILING_DIRECTORIES:+:}$__rb_real
    export GIT_CEILING_DIRECTORIES
    for __rb_variable in $(builtin compgen -e); do
        case $__rb_variable in
        @KEPT@) ;;
        *CACHE* | *TMP* | *SCRDIR | CONDA_*S_* | PYTHONUSERBASE | JULIA_DEPOT_PATH | R_LIBS_USER | HF_HOME | TORCH_HOME)
            __rb_move "$__rb_variable" "$__rb_real" "$__rb_own"
            ;;
        *PATH) ;;
        # A project's directory may hold software for others, but a scratch directory is the user's alone.
        *)
            [[ $1 != *SCRATCH* && $1 != WORK* || ${!__rb_variable-} != "$__rb_real"/?* || -f ${!__rb_variable} ]] ||
                __rb_move "$__rb_variable" "$__rb_real" "$__rb_own"
            ;;
        esac
    done
}

# __rb_make_own DIRECTORY MORE: the first is removed with the home.
__rb_make_own() {
    builtin printf '%s\n' "$1" >>"$__rb_kit/scratch-directories" && (umask 077 && command -p mkdir -p -- "$@") ||
        __rb_note no-directory unavailable "cannot make a directory for the guide in ${1%/*}"
}

# Puts the stand-ins on the PATH, in front of the first directory that has one of their programs.
__rb_guard_path() {
    local __rb_rest=${PATH-}: __rb_path __rb_paths='' __rb_bin=:$__rb_kit/bin __rb_new=() __rb_named=' '
    while [[ -n $__rb_rest ]]; do
        __rb_path=${__rb_rest%%:*} __rb_rest=${__rb_rest#*:}
        [[ $__rb_path != */runbook-kit*/bin ]] || continue
        [[ $__rb_path != /* || $__rb_plain$__rb_guarded == *"<$__rb_path>"* ]] || __rb_look_in "$__rb_path"
        [[ $__rb_guarded != *"<$__rb_path>"* ]] || { __rb_paths+=$__rb_bin __rb_bin=''; }
        __rb_paths+=:$__rb_path
    done
    ((${#__rb_new[@]} == 0)) || command -p chmod +x -- "${__rb_new[@]}"
    [[ -z ${PATH+set} || $PATH == "${__rb_paths#:}" ]] || PATH=${__rb_paths#:}
    __rb_scanned=${PATH-}
}

# A program gets its stand-in only once it exists, so that a guide can still ask whether it does.
__rb_look_in() {
    local __rb_program __rb_list=__rb_plain
    for __rb_program in @STAND_INS@; do
        [[ -x $1/$__rb_program && -f $1/$__rb_program ]] || continue
        __rb_list=__rb_guarded
        if [[ ! -x $__rb_kit/bin/$__rb_program ]]; then
            builtin printf '#!/bin/bash\nsource "${0%%/*/*}/runbook-stand-in"\n' >|"$__rb_kit/bin/$__rb_program"
            __rb_new+=("$__rb_kit/bin/$__rb_program")
        fi
        # `which` then shows the real program.
        [[ -n ${__rb_main-} && ${#__rb_new[@]} == 0 || $__rb_named == *" $__rb_program "* ]] ||
            __rb_note "alias-$__rb_program" alias "$__rb_kit/bin/$__rb_program" "$1/$__rb_program"
        __rb_named+="$__rb_program "
        # A call by the full path reaches the stand-in too.
        [[ $1 == *[!a-zA-Z0-9/._+-]* ]] || builtin shopt -qo posix || builtin eval "function $1/$__rb_program {
            RUNBOOK_PROGRAM=$1/$__rb_program \"\$__rb_kit/bin/$__rb_program\" \"\$@\"; }"
    done
    builtin printf -v "$__rb_list" %s "${!__rb_list}<$1>"
}

# __rb_hook_profiles [SHELL...]
# A site's profile can undo all of this, BASH_ENV included. The only file that a shell reads after it is the user's own.
__rb_hook_profiles() {
    [[ $__rb_home == "${__rb_kit%/*}/home" ]] || return 0
    __rb_prepend @SH_HOOK@ .bash_profile .bash_login .profile
    [[ $* != *csh* ]] || __rb_prepend @CSH_HOOK@ .tcshrc .cshrc
    [[ $* != *zsh* ]] || { __rb_prepend @SH_HOOK@ .zshenv && __rb_prepend @SH_HOOK@ .zprofile; }
} 2>/dev/null

# __rb_prepend LINE FILE...: into the first of the files that exists, or else into the last.
__rb_prepend() {
    local __rb_profile __rb_content=''
    for __rb_profile in "${@:2}"; do
        __rb_profile=$__rb_home/$__rb_profile
        [[ ! -e $__rb_profile ]] || break
    done
    [[ ! -e $__rb_profile ]] || IFS='' builtin read -rd '' __rb_content <"$__rb_profile"
    [[ -L $__rb_profile || $__rb_content == *"$1"* ]] || builtin printf '%s\n%s' "$1" "$__rb_content" >|"$__rb_profile"
}

# The start of a batch job. Its standard error must be file 9.
__rb_enter_job() {
    export RUNBOOK_LABEL=job.@JOB@
    # Output is read from where the job began to write, because the file may hold an earlier job's.
    local __rb_output
    for __rb_output in /proc/$$/fd/{1,9}; do
        [[ -f $__rb_output && -s $__rb_output ]] || continue
        __rb_output="$(command -p stat -Lc %s "$__rb_output") $(command -p readlink "$__rb_output")"
        builtin echo "$__rb_output" >>"$__rb_kit/jobs/@JOB@"
    done
    : >>"$__rb_kit/jobs/@JOB@"
    local __rb_sign=@ADDED_PROFILE@ __rb_got_all=''
    [[ ${HOME-} != *"$__rb_room"* ]] || __rb_got_all=${RUNBOOK_RUN-}
    __rb_enter_home ${!__rb_sign:+first} || return
    # A profile overrides none of the variables that the job was given.
    [[ -z $__rb_got_all || -z $__rb_has_moved ]] || { __rb_has_moved='' && __rb_tell_secrets; }
    local __rb_was_login=$__rb_has_moved
    __rb_stay
    # The scheduler has read the account's own profile, so the guide's is due.
    [[ -z $__rb_was_login ]] || { __rb_read_profile >/dev/null && __rb_tell_secrets && __rb_stay; }
    return 0
}

# The guide's options must not reach into a profile.
__rb_read_profile() {
    local __rb_options=${-//[!eu]/}
    set +eu
    __rb_profile
    [[ -z $__rb_options ]] || set "-$__rb_options"
}
