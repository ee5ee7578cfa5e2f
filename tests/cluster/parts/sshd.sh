# shellcheck shell=bash disable=SC2154
# An sshd each for the gateway and two nodes. They share the home folder DIR/home, as a cluster's hosts do.

ssh_hosts=(gateway node1 node2)

ssh_port() {
    case $1 in
    gateway) echo $((first_port + 5)) ;;
    node1) echo $((first_port + 6)) ;;
    node2) echo $((first_port + 7)) ;;
    esac
}

configure_ssh() {
    local host
    mkdir -p "$dir/ssh" "$dir/home/.ssh"
    ssh-keygen -q -t ed25519 -N '' -C account -f "$dir/ssh/account-key"
    cp "$dir/ssh/account-key.pub" "$dir/home/.ssh/authorized_keys"
    printf 'source %q\n' "$dir/profile" | tee "$dir/home/.profile" >"$dir/home/.bashrc"
    touch "$dir/home/.hushlogin"

    # sshd reads these, not the machine's accounts. So it finds its own user, and gives sessions the private home.
    printf '%s\n' "$(id -un):*:$(id -u):$(id -g)::$dir/home:/bin/bash" \
        "sshd:*:65534:65534::/nonexistent:/bin/false" >"$dir/ssh/passwd"
    echo "$(id -gn):*:$(id -g):" >"$dir/ssh/group"

    for host in "${ssh_hosts[@]}"; do configure_ssh_host "$host"; done
    cat >>"$dir/ssh/config" <<END
Host node*
    ProxyJump gateway
Host *
    HostName 127.0.0.1
    IdentityFile $dir/ssh/account-key
    IdentitiesOnly yes
    IdentityAgent none
    UserKnownHostsFile $dir/ssh/known_hosts
    GlobalKnownHostsFile /dev/null
    # The default, post-quantum exchange is most of the cost of a connection.
    KexAlgorithms curve25519-sha256
END
}

configure_ssh_host() {
    local host=$1
    # Open MPI's daemons race each other where two hosts share a temporary folder.
    mkdir -p "$dir/tmp/$host"
    ssh-keygen -q -t ed25519 -N '' -C '' -f "$dir/ssh/$host-key"
    echo "$host $(<"$dir/ssh/$host-key.pub")" >>"$dir/ssh/known_hosts"
    printf 'Host %s\n    Port %s\n    HostKeyAlias %s\n' "$host" "$(ssh_port "$host")" "$host" >>"$dir/ssh/config"
    cat >"$dir/ssh/$host.conf" <<END
ListenAddress 127.0.0.1:$(ssh_port "$host")
HostKey $dir/ssh/$host-key
PidFile none
AuthenticationMethods publickey
PermitOpen localhost:$(ssh_port node1) 127.0.0.1:$(ssh_port node1) 127.0.0.1:$(ssh_port node2)
StrictModes no
UsePAM no
PrintMotd no
PrintLastLog no
MaxStartups 100
SetEnv CLUSTER_HOST=$host SLURM_CONF=$SLURM_CONF TMPDIR=$dir/tmp/$host
END
}

start_sshd() {
    local host
    # Root's sshd insists on this empty folder.
    ((EUID != 0)) || mkdir -p /run/sshd
    for host in "${ssh_hosts[@]}"; do
        launch "sshd-$host" LD_PRELOAD="$root/$libraries/libnss_wrapper.so" NSS_WRAPPER_PASSWD="$dir/ssh/passwd" \
            NSS_WRAPPER_GROUP="$dir/ssh/group" "$root/usr/sbin/sshd" -D -f "$dir/ssh/$host.conf" \
            -E "$dir/log/sshd-$host.log"
    done
    for host in "${ssh_hosts[@]}"; do
        await "sshd-$host" listening "$(sed -n 's/^ListenAddress .*://p' "$dir/ssh/$host.conf")"
    done
}

# stop_sshd [all]: drops every connection, as a broken network would. With `all`, what ran in them ends too.
stop_sshd() {
    local host program=sshd processes=()
    [[ -z ${1:-} ]] || program=
    for host in "${ssh_hosts[@]}"; do
        running "sshd-$host" || continue
        # Paused, it accepts no connection that the list would miss.
        kill -STOP "$(pid_of "sshd-$host")"
        mapfile -t -O ${#processes[@]} processes < <(descendants "$(pid_of "sshd-$host")" "$program")
    done
    ((${#processes[@]} == 0)) || kill -KILL "${processes[@]}" 2>/dev/null || true
    halt KILL "${ssh_hosts[@]/#/sshd-}"
}
