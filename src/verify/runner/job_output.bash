# shellcheck shell=bash disable=SC2154,SC2086,SC2034
# Defines `show`, which prints the output files of a job, and `late`, which waits up to $patience seconds for them.
# $starts has a file for each of the $jobs, with the size that its output had when it began.
SECONDS=0 status=0

# Prints how many bytes a file held before the first of the jobs began to write to it.
start() {
    local job size path own least='' IFS=' '
    for job in $jobs; do
        own=0
        [[ -e $starts/$job ]] || continue
        while read -r size path; do [[ ! $path -ef $1 ]] || { own=$size && break; }; done <"$starts/$job"
        [[ -n $least && $least -le $own ]] || least=$own
    done
    echo "${least:-0}"
}

late() {
    ((SECONDS < patience)) && sleep 0.2 && return
    status=$missing
    return 1
}

show() {
    # Opening the directory makes NFS forget that the file was missing.
    ls "${1%/*}" >/dev/null 2>&1
    [[ -e $1 ]] || return
    for file; do
        [[ -f $file ]] || continue
        tail -c +$(($(start "$file") + 1)) -- "$file" || status=$missing
        [[ -z $(tail -c 1 -- "$file") ]] || echo
    done
}
