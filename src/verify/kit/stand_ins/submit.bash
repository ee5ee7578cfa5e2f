# shellcheck shell=bash disable=SC1090,SC1091,SC2016,SC2034,SC2154
# Stands in front of a scheduler's submit command. It submits a copy of the job script, which first enters the guide's
# account, and it tells runbook of the job.
#
# $__rb_words holds the arguments. The scheduler's own stand-in may change them, and define these functions anew.

# Prints the path of a script that is not in the current directory.
__rb_locate() { type -P -- "$1"; }
# Called once $__rb_script is read. It may set $__rb_path to the script as the job gets it, and $__rb_shell to the shell
# for a script that names none.
__rb_study() { :; }
# Called just before the job is submitted.
__rb_prepare() { :; }
# Called after that, with the scheduler's answer in $__rb_said.
__rb_answered() { :; }
__rb_submit() { "$__rb_real" "$@"; }

# For __rb_study: the job gets the script as sed with these arguments prints it.
__rb_edit_script() { __rb_save < <(command -p sed "$@" <"$__rb_path") && __rb_path=$__rb_saved; }

# __rb_find_script VALUED: sets $__rb_index to the place of the job script in $__rb_words, if it is there.
# VALUED lists the options whose value is the next word.
__rb_find_script() {
    local __rb_word __rb_last='' __rb_start
    for __rb_index in "${!__rb_words[@]}"; do
        __rb_word=${__rb_words[__rb_index]}
        if [[ -n $__rb_last && $1 == *" $__rb_last "* ]]; then
            __rb_word=''
        elif [[ $__rb_word != -* ]]; then
            [[ -f $__rb_word ]] && __rb_path=$__rb_word || __rb_path=$(__rb_locate "$__rb_word")
            # An option that the site has added may have a value too.
            [[ -r $__rb_path ]] && { [[ $__rb_last != --* || $__rb_last == *=* ]] ||
                { read -rn 1 __rb_start <"$__rb_path" && [[ $__rb_start == '#' ]]; }; } && return
        fi
        __rb_last=$__rb_word
    done
    __rb_index='' __rb_path=''
}

# __rb_entering_copy FILE NAME: prints the script with runbook's command in front of its first, on the same line.
__rb_entering_copy() (
    PATH=/usr/bin:/bin:$PATH __rb_first=${__rb_script%%$'\n'*} __rb_arguments='' __rb_from=1
    # Directives may follow a remark that starts with a colon.
    __rb_line=$(grep -anvm 1 '^[[:space:]]*\(#\|$\)\|^:[[:alnum:][:space:].,-]*$' -- "$1") || exec cat -- "$1"
    __rb_line=${__rb_line%%:*}
    [[ $__rb_first != '#!'* ]] || __rb_shell=${__rb_first#??} __rb_arguments=' "$@"'
    read -r __rb_shell __rb_option <<<"${__rb_shell:-/bin/sh}"
    if [[ " ${__rb_shell##*/} $__rb_option " == *' bash '* ]]; then
        printf -v __rb_entry '{ . %q && __rb_watch_script "$BASH_SOURCE" %q batch; } 9>&2 2>/dev/null || %s; ' \
            "$__rb_kit/runbook-functions" "$2" "{ echo 'runbook: this node cannot see the scratch home' >&2; exit 1; }"
        # Many jobs print their own script.
        __rb_note entry unseen "$__rb_entry"
    else
        __rb_save <"$1" || exit
        __rb_entry="exec $(__rb_quoted "$__rb_kit/runbook-enter") job $(__rb_quoted "$__rb_shell")"
        __rb_entry+="${__rb_option:+ $(__rb_quoted "$__rb_option")} $(__rb_quoted "$__rb_saved")$__rb_arguments"$'\n'
        [[ $__rb_first != '#!'* ]] || { echo '#!/bin/sh' && __rb_from=2; }
    fi
    head -n $((__rb_line - 1)) -- "$1" | tail -n "+$__rb_from" && printf %s "$__rb_entry" && tail -n "+$__rb_line" -- "$1"
)

# __rb_submit_script VALUED: submits the script that an argument names, or else the one on standard input.
__rb_submit_script() {
    local __rb_index __rb_path __rb_saved __rb_copy __rb_name __rb_shell=''
    case " ${__rb_words[*]} " in
    *' --help '* | *' --usage '* | *' --version '*) exec "$__rb_real" "${__rb_words[@]}" ;;
    esac
    __rb_find_script "$1"
    if [[ -z $__rb_index ]]; then
        [[ ! -t 0 ]] || exec "$__rb_real" "${__rb_words[@]}"
        __rb_save || __rb_refuse "the job was not submitted: its script cannot be saved"
        __rb_path=$__rb_saved
    fi
    IFS='' read -rd '' -n 65536 __rb_script <"$__rb_path"
    __rb_name=${__rb_path##*/}
    __rb_copy=$__rb_kit/copies$(cd -P -- "$(command -p dirname -- "$__rb_path")" && pwd)/$__rb_name
    # A script in the run's own directory is the text of a step.
    [[ -n $__rb_index && $__rb_copy != "$__rb_kit/copies${__rb_kit%/*}/$__rb_name" ]] || __rb_name=''
    {
        command -p mkdir -p "${__rb_copy%/*}" && __rb_study &&
            __rb_entering_copy "$__rb_path" "$__rb_name" >"$__rb_copy.$$" && command -p mv -- "$__rb_copy.$$" "$__rb_copy"
    } 2>/dev/null || __rb_refuse "the job was not submitted: runbook cannot write its copy of the script"
    if [[ -n $__rb_index ]]; then __rb_words[__rb_index]=$__rb_copy; else exec <"$__rb_copy"; fi
    __rb_send
}

# Submits $__rb_words as they are now.
__rb_send() {
    __rb_prepare
    # runbook's own trial of a script leaves no job.
    [[ ${RUNBOOK_LABEL-} != 0 ]] || exec "$__rb_real" "${__rb_words[@]}"
    __rb_directory=$__rb_kit
    [[ ! -r $__rb_kit/runbook-$__rb_program ]] || source "$__rb_kit/runbook-$__rb_program"
    __rb_said=$(__rb_submit "${__rb_words[@]}")
    __rb_status=$?
    printf ' %s\n' "$__rb_said" >>"$__rb_kit/jobs/submitted"
    __rb_answered
    __rb_note submitted submitted "$__rb_status" "$__rb_said" "${__rb_script-}" "$__rb_program" "${__rb_given[@]}"
    [[ -z $__rb_said ]] || printf '%s\n' "$__rb_said"
    exit "$__rb_status"
}

__rb_words=("$@") __rb_given=("$@")
