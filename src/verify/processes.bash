# shellcheck shell=bash disable=SC2154
# Prints PID/PROGRAM/COMMAND for this shell, its children, and the processes that have the mark of $run.
unset RUNBOOK_RUN
pattern="^RUNBOOK_RUN=$run\$|^$$ \(|^[0-9]+ \(.*\) . $$ "
declare -A seen=([$BASHPID]=1)
for file in $(printf '%s\0' /proc/[0-9]*/{environ,stat} | LC_ALL=C xargs -0 grep -lzsE "$pattern"); do
    pid=${file//[^0-9]/}
    [[ -z ${seen[$pid]-} ]] || continue
    read -r program <"/proc/$pid/comm" || continue
    seen[$pid]=1
    printf '%s/%s/%s\n' "$pid" "${program##*/}" "$(tr '\0\n' '  ' <"/proc/$pid/cmdline")"
done 2>/dev/null
