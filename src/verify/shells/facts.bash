# shellcheck shell=bash disable=SC1091
# Says where a shell is, a fact to a line.
read -r stat </proc/$$/stat
read -r _ _ _ session _ <<<"${stat##*) }"
[[ ! -r /etc/os-release ]] || source /etc/os-release
[[ -e /dev/nvidiactl || -e /dev/dxg ]] && echo gpu=yes
printf '%s\n' "session=$session" "host=$HOSTNAME" "user=${USER:-${LOGNAME:-$(id -un)}}" \
    "os=${PRETTY_NAME:-$(uname -sr)}" "controller=@CONTROLLER@"
# bash 4.1 has no time format.
printf 'now=%(%s)T\n' -1 2>/dev/null || printf '\nnow=%s\n' "$(date +%s)"
