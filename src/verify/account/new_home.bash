# shellcheck shell=bash disable=SC2154
# Makes $directory, which only its owner may read, with a home in it as a new user gets one.
[[ -d $directory/home ]] || {
    (umask 077 && mkdir -p "$directory"/{home,containers}) && { cp -RL /etc/skel/. "$directory/home" 2>/dev/null || :; }
}
