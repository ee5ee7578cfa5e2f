# shellcheck shell=bash
# Prints the jobs that submit.bash has noted in the current directory, in the form that list.bash prints.

set +f
shopt -s nullglob
shopt -u failglob
notes=(job.[0-9]*)
eval "echo Home: ~$(command id -un)"
echo Selected: "${notes[@]#job.}"
# A job that was gone before its attributes could be read is missing here, and that makes the reply an error.
for note in "${notes[@]}"; do
    [[ ! -f $note/attributes ]] || command cat "$note/attributes" || exit
done
echo Still there: "${notes[@]#job.}"
