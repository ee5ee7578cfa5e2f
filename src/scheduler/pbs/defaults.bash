# shellcheck shell=bash
echo "partition=$(qstat -Bf 2>/dev/null | sed -n 's/^ *default_queue = //p')"
