# shellcheck shell=bash
# Lists the user's jobs, for listing.rs. The header is kept, so that the format can be checked even for an empty queue.
# The arguments name other clusters to ask too.

# The user's variables could hide jobs.
unset "${!SQUEUE_@}" "${!SINFO_@}" SLURM_CLUSTERS
printf -v format '%s:~|~,' ArrayJobID ArrayTaskID HetJobID State exit_code Reason BatchFlag AllocSID AllocNodes \
    SubmitTime NumNodes NodeList Partition UserName Name WorkDir STDOUT
rows_of() { SLURM_TIME_FORMAT=%s command squeue -r -t all -u "$UID" -O "JobID:${cluster:+@$cluster}~|~,${format}STDERR:~|~;" "$@"; }
cluster=
rows=$(rows_of -a) || exit
printf '%s\n' "$rows"
# In a federation, a job that another cluster took stays REVOKED here. That cluster has its real state.
if [[ $rows == *'|~REVOKED~|'* ]]; then
    revoked=$(command sed -n 's/^\([0-9]*\)~|~\([^~]*~|~\)\{3\}REVOKED~.*/\1/p' <<<"$rows")
    [[ -z $revoked ]] || rows_of -h --sibling -j "${revoked//$'\n'/,}" || true
fi
for cluster; do
    far=$(rows_of -h -a -M "$cluster") || exit
    [[ $far != *'~|~'* ]] || printf '%s\n' "${far#"CLUSTER: $cluster"$'\n'}"
done
# A job for several partitions shows the reason of only one.
if [[ $rows == *'|~PartitionTimeLimit~|'* ]]; then
    command squeue -h -r -a -t PD -u "$UID" -O 'JobID: asks ,TimeLimit:' || exit
    command sinfo -h -a -o '%R allows %l' || exit
fi
# Slurm gives this reason both when a job is too large and when nodes are down. The partitions' sizes show which it is.
[[ $rows != *'|~PartitionNodeLimit~|'* ]] || command sinfo -h -a -o 'partition %R %s %D'
