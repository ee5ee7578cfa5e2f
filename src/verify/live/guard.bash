#!/bin/bash
# shellcheck disable=SC2193
# Stands in front of a scheduler's cancel command, and asks runbook over the terminal whether the jobs are the run's own.
name=${0##*/}
PATH=${PATH//"${0%/*}:"/}
printf -v words '\037%s' "$name" "$@"
reply=no
if { exec 3<>/dev/tty; } 2>/dev/null; then
    read -rs -p $'\033]7770;@NONCE@;cancel'"$words"$'\a' reply <&3 2>&3
    exec 3<&-
elif [[ $# == 1 && -n $1 && $1 == "@JOB@" ]]; then
    # A batch job has no terminal to ask on, but may end itself.
    reply=yes
fi
read -r verdict jobs <<<"$reply"
case $verdict in
    yes)
        read -ra only <<<"$jobs"
        exec "$name" "$@" "${only[@]}"
        ;;
    nothing) ;;
    *)
        echo "runbook: this was not sent: $name $*" >&2
        exit 1
        ;;
esac
