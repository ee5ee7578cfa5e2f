# shellcheck shell=bash
# Lists the user's jobs, for listing.rs. On OpenPBS, $1 is a time: jobs from before it are left out of the history.
# Torque has no history, and is given no time.

set -f
user=$(command id -un) options=(-f -t) history=
if (($#)); then
    # All ids go to the server in one request.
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
    # A job may be purged between the two commands: 153 is qstat's status for that, and 35 for one that is history.
    TZ=UTC LC_ALL=C command qstat "${options[@]}" $ids || (($? == 153 || $? == 35)) || exit
    # Asking again tells such a job from one that is missing in the reply.
    [[ $history ]] || ids=$(command qselect -u "$user") || exit
fi
echo "Still there: ${ids//$'\n'/ }"
