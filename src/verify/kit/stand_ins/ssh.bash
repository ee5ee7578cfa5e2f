# shellcheck shell=bash disable=SC2015,SC2016,SC2154
# OpenSSH takes the home from the password file, on both ends. These stand-ins give it the guide's.
# The account's own keys and settings are still read, because a guide needs them to get in.

# __rb_ssh_settings [FILE]: prints the path of the settings to use in place of FILE, or of the usual files.
__rb_ssh_settings() (
    PATH=/usr/bin:/bin:$PATH own=$HOME/.ssh
    eval "real=~$(id -un)/.ssh"
    {
        [[ ! -f ${1-$own/config} ]] ||
            sed -E "/^\s*(Local|Remote|Proxy)Command/I!s#([ =\"])(~|%d)/#\1${HOME//&/\\&}/#g
                s#^(\s*Include\s+)([^/\" ])#\1${own//&/\\&}/\2#I" -- "${1-$own/config}"
        (($#)) || for file in "$real/config" /etc/ssh/ssh_config; do
            [[ ! -r $file ]] || { printf '\nHost *\n' && cat "$file"; }
        done
        # ssh adds a new host to the first of these files.
        printf '\nHost *\nUserKnownHostsFile "%s" "%s"\n' "$own/known_hosts" "$real/known_hosts"
        for file in {"$own","$real"}/id_{rsa,ecdsa,ed25519}; do
            [[ ! -f $file ]] || printf 'IdentityFile "%s"\n' "$file"
        done
    } | {
        __rb_save && echo "$__rb_saved"
    }
)

# __rb_for_any_shell SCRIPT: a command that runs the bash script, whichever login shell reads it.
__rb_for_any_shell() {
    echo "exec bash --norc -c 'eval \"\$(echo $(printf %s "$1" | command -p base64 -w 0) | base64 -d)\"'"
}

# __rb_remote HOST COMMAND: a script that runs the command in the guide's account on the host.
# If the host has another home, the script makes the guide a home there, and brings the kit.
__rb_remote() {
    printf 'export RUNBOOK_LABEL=%q; kit=%q; directory=$HOME/.runbook-scratch/%q\n' \
        "${RUNBOOK_LABEL-}" "$__rb_kit" "$__rb_room"
    printf 'if [[ -x $kit/runbook-enter ]]; then : >"$kit"/hosts/%q.shared; else\n' "$1"
    printf '%s\n' @NEW_HOME@' || exit' 'kit=$directory/runbook-kit' '[[ -x $kit/runbook-enter ]] || {'
    printf 'mkdir -p "$kit" && base64 -d <<<%s | tar -xzC "$kit" || exit; }; fi\n' \
        "$(cd "$__rb_kit" && command -p tar -cz --no-recursion @KIT@ | command -p base64 -w 0)"
    printf 'exec "$kit/runbook-enter" ssh %q' "$2"
}

__rb_ssh() {
    local OPTIND OPTARG option options=() flags='' settings=() host='' command key status
    while :; do
        OPTIND=1
        while getopts ':46AaCfGgKkMNnqsTtVvXxYyB:b:c:D:E:e:F:I:i:J:L:l:m:O:o:P:p:Q:R:S:W:w:' option; do
            case $option in
            [?:]) exec "$__rb_real" "${__rb_given[@]}" ;;
            F) settings=("$OPTARG") ;;
            s) flags+=s ;;
            *) flags+=$option options+=("-$option" ${OPTARG+"$OPTARG"}) ;;
            esac
        done
        shift $((OPTIND - 1))
        [[ -z $host && $# != 0 ]] || break
        host=$1
        shift
    done
    [[ -n $host && -n $__rb_home ]] || exec "$__rb_real" "${__rb_given[@]}"
    command -p mkdir -p -m 700 "$HOME/.ssh"
    settings=("$(__rb_ssh_settings "${settings[@]}")")
    [[ -n ${settings[0]} ]] || __rb_refuse "\`ssh\` was not run: runbook cannot write its settings"
    options=(-F "${settings[0]}" "${options[@]}") command=$*
    # These start no shell, and neither does a git server.
    if [[ $flags == *[GNOQVW]* ]] ||
        "$__rb_real" -G "${options[@]}" -- "$host" 2>/dev/null | command -p grep -qxE 'user git(olite3?|ea|lab)?|port 29418'; then
        exec "$__rb_real" "${options[@]}" -- "$host" "$@"
    fi
    if [[ $flags == *s* ]]; then
        [[ $command == sftp ]] || exec "$__rb_real" "${options[@]}" -s -- "$host" "$@"
        command='for p in /usr/lib/openssh /usr/libexec/openssh /usr/lib/ssh /usr/libexec/ssh; do'
        command=$(__rb_for_any_shell "$command"' [[ ! -x $p/sftp-server ]] || exec $p/sftp-server; done
            echo "runbook: this host has no sftp-server" >&2; exit 1')
    elif [[ -z $command && ! -t 0 ]]; then
        command='exec "$SHELL" -l'
    fi

    key=$(command -p cksum <<<"$host ${options[*]:2}") key=${key%% *}
    [[ -e $__rb_kit/hosts/$key.undo ]] && status=known || __rb_write_undo "$key" "$host" "${options[@]}"
    echo "$key" >"$__rb_kit/hosts/last"
    # runbook itself moves an interactive shell into the guide's account.
    [[ -z $command ]] || set -- "$(__rb_for_any_shell "$(__rb_remote "$key" "$command")")"
    [[ -z ${status-} ]] || exec "$__rb_real" "${options[@]}" -- "$host" "$@"
    "$__rb_real" "${options[@]}" -- "$host" "$@"
    status=$?
    # A failed login is never repeated, because sites lock accounts after several.
    ((status != 255)) || command -p rm -f "$__rb_kit/hosts/$key.undo"
    exit "$status"
}

# __rb_write_undo KEY HOST OPTION...: saves the command that removes the guide's home from the host.
__rb_write_undo() {
    local script=@REMOVE@$'\n''remove "$HOME"/.runbook-scratch/'$__rb_room
    printf '%q ' cd "$PWD" >"$__rb_kit/hosts/$1.undo"
    printf '\nHOME=%q ' "$HOME" >>"$__rb_kit/hosts/$1.undo"
    printf '%q ' "$__rb_real" -oBatchMode=yes -oConnectTimeout=10 -oClearAllForwardings=yes "${@:3}" -- "$2" \
        "$(__rb_for_any_shell "$script")" >>"$__rb_kit/hosts/$1.undo"
}

# scp and sftp call ssh by its full path.
__rb_copy_by_ssh() {
    exec "$__rb_real" -S "$__rb_kit/bin/ssh" "$@"
}

__rb_ssh_keygen() {
    local OPTIND OPTARG option flags='' type='' file answer
    while getopts ':ABHKLQUXceghiklopquvyC:D:E:F:I:M:N:O:P:R:V:Y:Z:a:b:f:m:n:r:s:t:w:z:' option; do
        flags+=$option
        [[ $option != t ]] || type=${OPTARG//-/_}
    done
    [[ -n $__rb_home && $flags != *[fADKMQYks?:]* ]] || exec "$__rb_real" "$@"
    [[ $flags != *[FHR]* ]] || exec "$__rb_real" -f "$HOME/.ssh/known_hosts" "$@"
    # OpenSSH 9.5 changed the default.
    [[ -n $type ]] || case $(ssh -V 2>&1) in OpenSSH_[5-8].* | OpenSSH_9.[0-4]p*) type=rsa ;; *) type=ed25519 ;; esac
    command -p mkdir -p -m 700 "$HOME/.ssh"
    # It asks for a file. An empty answer would choose the one in the real home.
    {
        IFS='' read -r file || exit
        echo "${file:=$HOME/.ssh/id_${type,,}}"
        [[ ! -e $file || $flags == *[BLceilpry]* ]] || { read -r answer && echo "$answer"; }
        [[ -t 0 ]] || command -p cat
    } | SSH_ASKPASS_REQUIRE=never DISPLAY='' "$__rb_real" "$@"
}
