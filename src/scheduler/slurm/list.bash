# shellcheck shell=bash
# Lists the user's jobs, for listing.rs. The header stays, so that even for an empty queue the reply's form is checked.

# The user's own variables would hide jobs.
unset "${!SQUEUE_@}" "${!SINFO_@}"
printf -v format '%s:~|~,' JobID ArrayJobID ArrayTaskID HetJobID State exit_code Reason BatchFlag AllocSID AllocNodes \
    SubmitTime NumNodes NodeList Partition UserName Name WorkDir STDOUT
rows_of() { SLURM_TIME_FORMAT=%s command squeue -r -t all -u "$UID" -O "${format}STDERR:~|~;" "$@"; }
rows=$(rows_of -a) || exit
printf '%s\n' "$rows"
# In a federation, a job that another cluster took stays REVOKED here. That cluster has its real state.
if [[ $rows == *'|~REVOKED~|'* ]]; then
    revoked=$(command sed -n 's/^\([0-9]*\)~|~\([^~]*~|~\)\{3\}REVOKED~.*/\1/p' <<<"$rows")
    [[ -z $revoked ]] || rows_of -h --sibling -j "${revoked//$'\n'/,}" || true
fi
# Slurm gives this reason for a job that is too large, and while nodes are down. The partitions' sizes tell which.
[[ $rows != *'|~PartitionNodeLimit~|'* ]] || command sinfo -h -a -o 'partition %R %s %D'
