# shellcheck shell=bash disable=SC2154
# Prints the first part of $path that does not exist. It fails if all exist, or if that cannot be seen.
[[ ! -e $path ]] || exit 1
while [[ ! -e ${path%/*}/ ]]; do
    [[ $path == /*/* ]] || exit 1
    path=${path%/*}
done
[[ -x ${path%/*}/ ]] && builtin printf '%s\n' "$path"
