# shellcheck shell=bash
# Lists the user's jobs, for listing.rs. The header stays, so that even an empty queue shows that the form is the one asked for.

# The user's own variables would hide jobs.
unset "${!SQUEUE_@}" "${!SINFO_@}"
printf -v format '%s:~|~,' JobID ArrayJobID ArrayTaskID HetJobID State exit_code Reason BatchFlag AllocSID AllocNodes \
    SubmitTime NumNodes NodeList Partition UserName Name WorkDir STDOUT
rows=$(SLURM_TIME_FORMAT=%s command squeue -a -r -t all -u "$UID" -O "${format}STDERR:~|~;") || exit
printf '%s\n' "$rows"
# Slurm gives this reason for a job that is too large, and for one whose nodes are down. The partitions' sizes tell which.
[[ $rows != *'|~PartitionNodeLimit~|'* ]] || command sinfo -h -a -o 'partition %R %s %D'
