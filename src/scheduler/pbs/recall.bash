# shellcheck shell=bash
# Prints what is known about how each job in the arguments ended, for recall.rs. One source is the files that
# submit.bash saved in the current directory. The other is the server's log, if tracejob can read it.

set -f
SECONDS=0
for id; do
    echo "Job: $id"
    notes=job.${id%%[!0-9]*} status=
    # Arrays are skipped. `qsub -W block=true` exits with 0 if the last task succeeded, even if other tasks failed.
    if [[ -e $notes/blocks && $id != *'['* ]]; then
        # The job may have left the queue only a moment ago.
        until [[ -s $notes/status ]] || ((SECONDS > 3)); do command sleep 0.1; done
        [[ ! -s $notes/status ]] || { status=$(<"$notes/status") && echo "Status: $status"; }
        command sed 's/^/Said: /' "$notes/said"
    fi
    [[ $status == 0 ]] || LC_ALL=C command tracejob -a -l -m -z -n 2 -w 1000 "$id" 2>/dev/null |
        command sed -n -e 's/^[0-9/]* [0-9:.]*  *S  *Exit_status=\([^ ]*\).*/Logged: \1/p' \
            -e 's/^[0-9/]* [0-9:.]*  *S  *Job to be deleted .*/Logged: deleted/p'
    echo End.
done
