# shellcheck shell=bash
# Prints all modules that a new user can reach. It runs in a subshell. $1 is the Lua that asks Lmod.

type module >/dev/null 2>&1 || { echo 'this shell has no module system' >&2; exit 1; }
export LMOD_PAGER=cat LMOD_QUIET=1 MODULES_PAGER=cat MODULES_COLOR=never MODULES_AVAIL_INDEPTH=1 MODULES_VERBOSITY=normal
export MODULES_AVAIL_TERSE_OUTPUT=modulepath:alias:sym:tag MODULES_TAG_ABBREV=forbidden=F
[[ -z ${LOADEDMODULES-} ]] || module --force purge >/dev/null 2>&1

__rb_homes=("${HOME-}" "$(unset HOME; echo ~)")
# A module system reads the account's own defaults, aliases and cache from its home.
export HOME=/nonexistent
unset XDG_CACHE_HOME XDG_CONFIG_HOME LMOD_SHOW_HIDDEN

__rb_is_private() {
    local home
    for home in "${__rb_homes[@]}"; do
        [[ $home == /?* && $1/ == "${home%/}"/* ]] && return
    done
}

# Prints the site's directories in MODULEPATH that are not in the list $1.
__rb_directories() {
    local directory directories seen=$1
    IFS=: read -r -a directories <<<"${MODULEPATH-}"
    for directory in "${directories[@]%/}"; do
        [[ $directory != /* || :$seen: == *:"$directory":* || :$seen: == *:"$directory"/:* ]] || __rb_is_private "$directory" || echo "$directory"
        seen+=:$directory
    done
}

# Shows the modules of the directory $1. A modulefile that exits keeps those after it from being shown, so a group with
# one missing is tried in halves.
__rb_show() {
    local shown half=$((($# - 1) / 2))
    shown=$(MODULEPATH=$1 module show "${@:2}" 2>&1)
    if ((half == 0)) || (($(command grep -c '^/.*:$' <<<"$shown") >= $# - 1)); then
        printf '%s\n' "$shown"
    else
        __rb_show "$1" "${@:2:half}"
        __rb_show "$1" "${@:half+2}"
    fi
}

# Keeps what the list needs of `module show`, and puts each description on one line.
__rb_digest() {
    LC_ALL=C command awk '/^---|^(module )?[a-z-]+\t|^\/.*:$|ERROR/ { goes_on = /^module-whatis/ }
        /^\/.*:$|^(module-whatis|prereq[a-z-]*|module( [a-z]+)?|always-load|depends-on)\t|ERROR: Access/ { printf "\n%s", $0; next }
        goes_on { printf " %s", $0 }
        END { print "" }'
}

# Prints the modules of the directory $1 that change MODULEPATH, given what `module show` said.
__rb_openers() {
    LC_ALL=C command awk -v skip="$(printf %s "$1" | command wc -c)" '/^\/.*:$/ { name = substr($0, skip + 2, length - skip - 2) }
        /^module[ \t]+use|^(prepend-path|append-path|setenv)\t.*MODULEPATH/ && !seen[name]++ { print name }'
}

# Environment Modules knows no hierarchy. So each module that changes MODULEPATH is loaded, to see what it adds.
# $1 is MODULEPATH before that, and the other arguments are the modules that have been loaded.
__rb_walk() {
    local directory directories listed names at shown name path=${MODULEPATH-}
    mapfile -t directories < <(__rb_directories "$1")
    for directory in "${directories[@]}"; do
        [[ -d $directory ]] || continue
        listed=$(MODULEPATH=$directory module -t avail 2>&1) || { echo "$listed" >&2; exit 1; }
        mapfile -t names < <(command sed -n '/[:/]$/d; /(@)/d; /<F>/d; s/[( ].*//; /^[^-.]/p' <<<"$listed")
        shown=$(for ((at = 0; at < ${#names[@]}; at += 250)); do __rb_show "$directory" "${names[@]:at:250}"; done)
        printf '~directory %s\n~after %s\n%s\n~shown\n' "$directory" "${*:2}" "$listed"
        __rb_digest <<<"$shown"
        (($# <= 4)) || continue
        for name in $(__rb_openers "$directory" <<<"$shown"); do
            (
                module load "$name" >/dev/null 2>&1
                [[ :${LOADEDMODULES-}: != *:"$name":* ]] || __rb_walk "$path" "${@:2}" "$name"
            ) || exit
        done
    done
    return 0
}

set -f
if [[ -n ${LMOD_CMD-} ]]; then
    echo '~lmod'
    MODULEPATH=$(__rb_directories '' | command paste -sd: -)
    [[ -n $MODULEPATH ]] || exit 0
    # The first line of Lmod names its Lua.
    read -r __rb_lua <"$LMOD_CMD" &&
        SPIDER=${LMOD_CMD%/*}/spider HOMES=$(printf '%s\n' "${__rb_homes[@]}") MODULEPATH=$MODULEPATH ${__rb_lua#'#!'} -e " $1"
else
    echo '~environment-modules'
    __rb_walk ''
fi
