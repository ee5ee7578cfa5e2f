# shellcheck shell=bash disable=SC2015
# Defines `remove`, which removes a run's directory, and the directories that its guide was given elsewhere.
remove() {
    local path host
    [[ ! -f $1/runbook-kit/scratch-directories ]] || while IFS='' read -r path; do
        [[ $path != */.runbook-"${1##*/}" ]] || remove "$path"
    done <"$1/runbook-kit/scratch-directories"
    # Each of these files removes something else of the guide's, such as its directory on a host with another home.
    for host in "$1"/runbook-kit/hosts/*.undo; do
        # The host may share this home after all. It must not find the file there, or it would call itself without end.
        [[ -f $host && ! -e ${host%.undo}.shared ]] && mv "$host" "$host.begun" || continue
        bash "$host.begun" </dev/null >/dev/null 2>&1
    done
    rm -rf "$1" || { chmod -R u+rwx "$1" && rm -rf "$1"; }
}
