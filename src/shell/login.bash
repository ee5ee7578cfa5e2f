# shellcheck shell=bash disable=SC1090,SC1091
# The pieces of a login. They run in the shell itself.

# Gives the shell `module`, if the machine has a module system. A login script also sets the search path; where that
# is set already, the system's own init file is enough, and far quicker.
__rb_modules() {
    # With no prompt, Lmod leaves out its tab completion, which is most of its init file.
    local PS1='' file files=(/etc/profile.d/{z00_lmod,lmod,modules}.sh)
    local inits=("${MODULESHOME-/nonexistent}/init/bash" /usr/share/{lmod/lmod,Modules,modules}/init/bash)
    [[ -n ${MODULEPATH-} ]] && files=("${inits[@]}" "${files[@]}") || files+=("${inits[@]}")
    for file in "${files[@]}"; do
        type module >/dev/null 2>&1 && return
        [[ ! -r $file ]] || source "$file"
    done
}

export PAGER=cat GIT_PAGER=cat MANPAGER=cat SYSTEMD_PAGER=cat LMOD_PAGER=cat MODULES_PAGER=cat PYTHON_BASIC_REPL=1
