# shellcheck shell=bash
echo "project=${SBATCH_ACCOUNT:-$(sacctmgr --noheader --parsable2 show user "$(id -un)" format=defaultaccount 2>/dev/null)}"
echo "partition=${SBATCH_PARTITION:-$(sinfo --noheader --format=%P 2>/dev/null | sed -n 's/[*]$//p')}"
