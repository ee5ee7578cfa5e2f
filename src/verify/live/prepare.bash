# shellcheck shell=bash disable=SC1090,SC1091,SC2154
# Pieces that set up a shell for a guide. They run in the shell itself.

# As a login shell does. A real account starts with a profile that reads ~/.bashrc, and a scratch home with none.
__rb_profile() {
    local file
    for file in ~/.bash_profile ~/.bash_login ~/.profile /dev/null; do
        [[ ! -r $file ]] || break
    done
    [[ ! -r ~/.bashrc ]] || grep -q bashrc "$file" || source ~/.bashrc
    source "$file"
    return 0
}

# ssh and PBS start in the account's real home.
__rb_rehome() {
    [[ $HOME != "$1" && -d $1 ]] || return 0
    [[ ! . -ef $HOME ]] || cd "$1" || return
    export HOME=$1
    __rb_profile
}

export PAGER=cat GIT_PAGER=cat MANPAGER=cat SYSTEMD_PAGER=cat LMOD_PAGER=cat MODULES_PAGER=cat PYTHON_BASIC_REPL=1
