# shellcheck shell=bash
# Defines `remove`, which removes a run's directory, and the directories that its guide was given elsewhere.
remove() {
    local path host
    [[ ! -f $1/runbook-kit/scratch-directories ]] || while IFS='' read -r path; do
        [[ $path != */.runbook-"${1##*/}" ]] || remove "$path"
    done <"$1/runbook-kit/scratch-directories"
    # Each of these files removes something else of the guide's, such as its directory on a host with another home.
    for host in "$1"/runbook-kit/hosts/*.undo; do
        [[ ! -f $host || -e ${host%.undo}.shared ]] || bash "$host" </dev/null >/dev/null 2>&1
    done
    rm -rf "$1" || { chmod -R u+rwx "$1" && rm -rf "$1"; }
}
