# shellcheck shell=bash disable=SC2154
# Ends the processes that carry the mark of $run in their environment, or are in its $session.
unset RUNBOOK_RUN
pattern="^RUNBOOK_RUN=$run\$"
[[ -z $session ]] || pattern+="|^[0-9]+ \(.*\) [^Z] [0-9]+ [0-9]+ $session "
for signal in TERM 0 0 0 0 0 0 0 0 0 KILL KILL; do
    pids=()
    for file in $(printf '%s\0' /proc/[0-9]*/{environ,stat} | LC_ALL=C xargs -0 grep -lzsE "$pattern"); do
        pids+=("${file//[^0-9]/}")
    done
    ((${#pids[@]})) || break
    kill "-$signal" "${pids[@]}" 2>/dev/null
    sleep 0.1
done
# A shell that could not see the scratch directory has a kit of its own. The sockets of tmux are there too.
for kit in {"${TMPDIR:-/tmp}",/tmp}/runbook-kit."$run".*; do
    [[ ! -O $kit ]] || rm -rf "$kit"
done
