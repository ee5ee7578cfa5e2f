# shellcheck shell=bash disable=SC2154
# Prints the directory for the kit, in a shell that cannot write to the run's own.
directory=$HOME/$workdir/$room
[[ $HOME != */"$room"/home ]] || directory=${HOME%/*}
if [[ ! -d $home || $by_ssh == true ]] && { eval "$new_home"; } 2>/dev/null && [[ -w $directory ]]; then
    echo "$directory/$name"
else
    command -p mktemp -d "${TMPDIR:-/tmp}/$name.$run.XXXXXX"
fi
