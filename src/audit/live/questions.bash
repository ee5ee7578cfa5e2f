# shellcheck shell=bash
# The functions that the questions for the login node call.

# With no cache, Lmod reads every directory of modules for each command. So it gets a fresh cache of its own, unless
# the site has one: that is what readers meet.
__rb_make_cache() {
    [[ -n ${LMOD_CMD-} && -z ${LMOD_RC-} && $(module --config 2>&1) != *'Cache Directory'* ]] || return 0
    local lua cache=${__rb_directory:?}/cache
    mkdir "$cache" && : >"$cache/stamp" &&
        "${LMOD_CMD%/*}/spider" -o spiderT "$MODULEPATH" >"$cache/spiderT.lua" &&
        echo "scDescriptT = { { dir = [==[$cache]==], timestamp = [==[$cache/stamp]==] } }" >"$cache/rc.lua" &&
        touch -d '1 hour ago' "$cache/stamp" && read -r lua <"$LMOD_CMD" &&
        # Lmod reads a compiled cache faster, and its first line names its Lua.
        CACHE=$cache/spiderT.lua ${lua#'#!'} -e 'local path = os.getenv("CACHE")
            local code = string.dump(assert(loadfile(path)), true)
            local file = io.open(path .. "c_" .. _VERSION:sub(5), "wb"); file:write(code); file:close()'
}

# Call it before the first `module` command of a question.
__rb_begin() {
    [[ ! -f $__rb_directory/cache/rc.lua ]] || export LMOD_RC=$__rb_directory/cache/rc.lua LMOD_CACHED_LOADS=yes
}

# What every question starts with.
declare -A __rb_before
for __rb_name in $(compgen -e); do __rb_before[$__rb_name]=${!__rb_name}; done

# Prints a script that gives a shell what the modules have set. A function or an alias gets only its name.
__rb_environment() {
    local name
    for name in $(compgen -e); do
        [[ $name == _* || $name == LMOD_* || ${!name} == "${__rb_before[$name]-}" ]] || printf 'export %s=%q\n' "$name" "${!name}"
    done
    printf '__rb_names=%q\n' "$(compgen -A function -a)"
}

# Prints those of the names that are commands. It runs none of them.
__rb_find() {
    local name
    for name; do
        if [[ $'\n'${__rb_names-}$'\n' == *$'\n'"$name"$'\n'* ]] || type -t -- "$name" >/dev/null; then echo "+ $name"; fi
    done
    echo +done
}

# Prints those of the variables that hold an absolute path. It prints no value.
__rb_places() {
    local __rb_name
    for __rb_name; do
        if [[ ${!__rb_name-} == /* ]]; then echo "+ $__rb_name"; fi
    done
    echo +done
}

# Prints `+` before each path that is there. Before one that is not, it prints how many of its characters name what is
# there. It leaves out those of which this account cannot tell.
__rb_look() {
    local path above LC_ALL=C
    for path; do
        above=$path
        while [[ $above && ! -e $above ]]; do
            # A link may lead to a place that is closed.
            [[ -L $above && $(LC_ALL=C ls -Ld -- "$above" 2>&1) == *denied* ]] && continue 2
            above=${above%/*}
        done
        if [[ $above == "$path" ]]; then
            echo "+ $path"
        elif [[ ! -d ${above:-/} || -x ${above:-/} ]]; then
            echo "${#above} $path"
        fi
    done
}
