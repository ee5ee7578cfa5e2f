# shellcheck shell=bash disable=SC1091
# Says where a shell is, a fact to a line.
read -r stat </proc/$$/stat
read -r _ _ _ session _ <<<"${stat##*) }"
[[ ! -r /etc/os-release ]] || source /etc/os-release
[[ -e /dev/nvidiactl || -e /dev/dxg ]] && echo gpu=yes
printf '%s\n' "session=$session" "host=$HOSTNAME" "user=${USER:-$(id -un)}" "now=$(date +%s)" \
    "os=${PRETTY_NAME:-$(uname -sr)}" "controller=${SLURM_CONF-}${PBS_DEFAULT-}${PBS_SERVER-}"
