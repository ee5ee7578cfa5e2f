# shellcheck shell=bash disable=SC2154
# Copies the directory `from` to `copy`. A link that leads out of the copy would let a step change the original, so it
# gives way to what it leads to.
cp -RP -- "$from/." "$copy" && chmod -R u+w "$copy" && cd -P "$copy" || exit
while IFS= read -r -d '' link; do
    [[ $(readlink -m -- "$link")/ != "$PWD"/* ]] || continue
    rm -- "$link" || exit
    [[ ! -e $from/$link ]] || { cp -RL -- "$from/$link" "$link" && chmod -R u+w "$link"; } || exit
done < <(find . -type l -print0)
