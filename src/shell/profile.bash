# shellcheck shell=bash disable=SC1090
# Reads the profile in the home directory, as a login shell does. A real account's profile reads ~/.bashrc too.
__rb_profile() {
    local __rb_each
    for __rb_each in ~/.bash_profile ~/.bash_login ~/.profile /dev/null; do
        [[ ! -r $__rb_each ]] || break
    done
    [[ ! -r ~/.bashrc ]] || grep -q bashrc "$__rb_each" || source ~/.bashrc
    source "$__rb_each"
    return 0
}
