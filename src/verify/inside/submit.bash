#!/bin/bash
# shellcheck disable=SC1091,SC2034,SC2154,SC2195
# Stands in front of a scheduler's submit command. It has the batch script watched, and tells runbook of the job.
# The job inherits the environment, so every variable here has a name that no guide uses.
source "${0%/*/*}/runbook-functions"
__rb_main=$0 __rb_directory=$__rb_kit __rb_script='' __rb_words=("$@")
IFS=: read -ra __rb_directories <<<"$PATH"
for __rb_index in "${__rb_directories[@]}"; do
    [[ $__rb_index != */runbook-kit*/submit-* ]] || PATH=${PATH//"$__rb_index:"/}
done
__rb_real=$(type -P "${0##*/}") || { echo "bash: ${0##*/}: command not found" >&2 && exit 127; }
case " $* " in
@INTERACTIVE@) exec "$__rb_real" "$@" ;;
esac

# Prints the path of a copy in which the first command has runbook's in front of it, on the same line.
__rb_watched_copy() (
    copy=$__rb_kit/copies$(cd -P -- "$(dirname -- "$1")" && pwd)/${1##*/} name=${1##*/}
    [[ $copy != "$__rb_kit/copies${__rb_kit%/*}/$name" ]] || name=''
    line=$(grep -anvm 1 '^[[:space:]]*\(#\|$\)' -- "$1") && mkdir -p "${copy%/*}" && {
        head -n $((${line%%:*} - 1)) -- "$1"
        # shellcheck disable=SC2016
        printf '{ [ ! -r %q ] || { . %q; __rb_watch_script "$BASH_SOURCE" %q batch; }; } 2>/dev/null; ' \
            "$__rb_kit/runbook-functions" "$__rb_kit/runbook-functions" "$name"
        tail -n "+${line%%:*}" -- "$1"
    } >"$copy.$BASHPID" && mv -- "$copy.$BASHPID" "$copy" && echo "$copy"
)

for __rb_index in "${!__rb_words[@]}"; do
    [[ -f ${__rb_words[__rb_index]} && -r ${__rb_words[__rb_index]} ]] || continue
    case ${*:__rb_index:1} in
    @FILE_OPTIONS@) continue ;;
    esac
    IFS='' read -rd '' -n 65536 __rb_script <"${__rb_words[__rb_index]}"
    # With no first line that names one, the login shell or an option decides.
    case ${__rb_script%%$'\n'*} in
    '#!'*[/\ ]bash | '#!'*[/\ ]bash\ *) [[ "$__rb_script $*" != *-S\ /*csh* ]] || break ;;
    '#!'*) break ;;
    *)
        [[ $__rb_script == *@DIRECTIVE@* ]] || { __rb_script='' && continue; }
        [[ ${SHELL-} == */bash && "$__rb_script $*" != *-S\ /*[cz]sh* ]] || break
        ;;
    esac
    __rb_copy=$(PATH=/usr/bin:/bin:$PATH __rb_watched_copy "${__rb_words[__rb_index]}" 2>/dev/null) &&
        __rb_words[__rb_index]=$__rb_copy
    break
done

@SUBMITTER@
__rb_said=$(__rb_submit "${__rb_words[@]}")
__rb_status=$?
__rb_note submitted submitted "$__rb_status" "$__rb_said" "$__rb_script" "${0##*/}" "$@"
[[ -z $__rb_said ]] || printf '%s\n' "$__rb_said"
exit "$__rb_status"
