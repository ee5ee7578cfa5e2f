# shellcheck shell=bash disable=SC2154
# Starting, finding and ending one cluster's daemons, and finding ports for them.

# eventually COMMAND...: tries the command until it succeeds, for up to a minute.
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.05
    done
}

# await NAME COMMAND...: waits until the command says that the daemon is ready, or else shows the daemon's log.
await() {
    local name=$1
    shift
    if ! eventually ready_or_gone "$name" "$@" || ! running "$name"; then
        tail -n 20 "$dir/log/$name.log" >&2
        fail "$name did not start; the logs are in $dir/log"
    fi
}

ready_or_gone() {
    ! running "$1" || "${@:2}"
}

# Prints nothing for a process that has ended. With its id, this names a process even after ids are reused.
start_time() {
    local stat fields
    { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 0
    read -ra fields <<<"${stat##*) }"
    [[ ${fields[0]} == Z ]] || echo "${fields[19]}"
}

# launch NAME COMMAND...: the command must stay in the foreground.
launch() {
    local name=$1
    shift
    if running "$name"; then fail "$name is already running in $dir"; fi
    # A background command would otherwise ignore SIGINT and SIGQUIT, and so would every job and shell under it.
    setsid env --default-signal --chdir="$dir" "$@" </dev/null >>"$dir/log/$name.log" 2>&1 &
    echo "$! $(start_time $!)" >"$dir/run/$name.id"
    disown
}

running() {
    local pid started
    { read -r pid started <"$dir/run/$1.id"; } 2>/dev/null && [[ -n $started && $(start_time "$pid") == "$started" ]]
}

stopped() {
    ! running "$1"
}

pid_of() {
    cut -d ' ' -f 1 "$dir/run/$1.id"
}

# descendants PID [PROGRAM]: with a program, only its processes.
descendants() {
    local child
    for child in $(pgrep --parent "$1" ${2:+--exact "$2"}); do
        echo "$child"
        descendants "$child" "${2:-}"
    done
}

# halt SIGNAL NAME...
halt() {
    local signal=$1 name
    shift
    for name; do
        if running "$name"; then kill "-$signal" "$(pid_of "$name")" 2>/dev/null || true; fi
    done
    for name; do
        eventually stopped "$name" || kill -KILL "$(pid_of "$name")"
    done
}

listening() {
    grep -qE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$1") [0-9A-F:]+ 0A " /proc/net/tcp
}

# Sets `first_port` to the first of ten free ports, below those that the kernel hands out.
# Until they are bound, the folder `port_claim` keeps a cluster that starts at the same moment off them.
claim_ports() {
    local port
    for _ in {1..100}; do
        first_port=$((20000 + RANDOM % 1000 * 10))
        mkdir "/tmp/runbook-ports-$first_port" 2>/dev/null || continue
        port_claim=/tmp/runbook-ports-$first_port
        for ((port = first_port; port < first_port + 10; port++)); do
            if listening "$port"; then
                rmdir "$port_claim"
                continue 2
            fi
        done
        return
    done
    fail "found no free ports between 20000 and 29999"
}
