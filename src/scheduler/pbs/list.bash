# shellcheck shell=bash
# Lists the user's jobs, for listing.rs. On OpenPBS, $1 is a time, and older jobs in the history are left out. Torque
# has no job history, so it gets no argument.

set -f
user=$(command id -un) options=(-f -t) history=
if (($#)); then
    # With -E, qstat sends all ids to the server in one request.
    options+=(-E)
    # Without job history, qselect says so on stderr and exits with 0.
    said=$(LC_ALL=C command qselect -x -u "$user" "-tc.ge.$(command date -d "@$1" +%Y%m%d%H%M)" 2>&1) ||
        [[ $said == *'job history'* ]] || { echo "$said" >&2 && exit 1; }
    [[ $said == *'job history'* ]] || history=on
fi
if [[ $history ]]; then
    options+=(-x)
    ids=$(command sed -n '/^[0-9][^ ]*$/p' <<<"$said")
else
    ids=$(command qselect -u "$user") || exit
fi
eval "echo Home: ~$user"
echo "Selected: ${ids//$'\n'/ }"
# Given no ids, qstat lists everyone's jobs.
if [[ $ids ]]; then
    # shellcheck disable=SC2086 # Each id is a word.
    # A job may leave the queue between the two commands. qstat then exits with 153 if the job was purged, or with 35 if
    # it moved to the history.
    TZ=UTC LC_ALL=C command qstat "${options[@]}" $ids || (($? == 153 || $? == 35)) || exit
    # A second qselect shows whether a job has really left the queue, or is only missing from qstat's reply.
    [[ $history ]] || ids=$(command qselect -u "$user") || exit
fi
echo "Still there: ${ids//$'\n'/ }"
