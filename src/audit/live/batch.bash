# shellcheck shell=bash
# Answers many questions at once on the login node.

# Whatever ends the shell, its directory goes.
__rb_directory=$(mktemp -d "${TMPDIR:-/tmp}/runbook-audit.XXXXXX") && trap 'rm -rf "$__rb_directory"' EXIT

# Runs one script for at most $2 seconds. A process that a dead file system holds cannot be killed, so nothing waits
# for it.
__rb_answer() {
    local process status
    {
        read -r process
        read -r -t "$2" status || { status=late && kill -KILL -- "-$process"; }
    } < <(
        set -m
        (eval "$3") >"$__rb_directory/$1.out" 2>&1 </dev/null &
        echo $!
        wait $!
        echo $?
    )
    echo "$status" >"$__rb_directory/$1.end"
}

# Takes a mark, and then pairs of a time limit and a script. It starts none after half a minute, and prints the index,
# the exit code and the output of each that it has started.
__rb_batch() {
    local __rb_mark=$1 __rb_at __rb_worker __rb_status __rb_said __rb_all=("${@:2}")
    [[ -d $__rb_directory ]] || { echo "cannot make a directory in ${TMPDIR:-/tmp}" && return 1; }
    SECONDS=0
    for __rb_worker in 0 1 2 3; do
        for ((__rb_at = __rb_worker; __rb_at < $# / 2 && SECONDS < 30; __rb_at += 4)); do
            __rb_answer "$__rb_at" "${__rb_all[2 * __rb_at]}" "${__rb_all[2 * __rb_at + 1]}"
        done 2>/dev/null &
    done
    wait
    for ((__rb_at = 0; __rb_at < $# / 2; __rb_at++)); do
        [[ -f $__rb_directory/$__rb_at.end ]] || continue
        read -r __rb_status <"$__rb_directory/$__rb_at.end"
        IFS='' read -r -d '' __rb_said <"$__rb_directory/$__rb_at.out"
        printf '%s%s %s\n%s\n' "$__rb_mark" "$__rb_at" "$__rb_status" "$__rb_said"
    done
    rm -f "$__rb_directory"/*.{out,end}
}
