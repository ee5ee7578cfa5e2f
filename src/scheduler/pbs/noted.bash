# shellcheck shell=bash
# Prints the jobs that submit.bash has saved in the current directory, in the same format as list.bash.

set +f
shopt -s nullglob
shopt -u failglob
notes=(job.[0-9]*)
eval "echo Home: ~$(command id -un)"
echo Selected: "${notes[@]#job.}"
# A job may have left the queue before its attributes were read. It is then missing here, so the reply counts as an
# error.
for note in "${notes[@]}"; do
    [[ ! -f $note/attributes ]] || command cat "$note/attributes" || exit
done
echo Still there: "${notes[@]#job.}"
