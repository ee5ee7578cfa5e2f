# shellcheck shell=bash disable=SC2154
# Slurm's accounting, for `sacct`: slurmdbd, and a MariaDB that listens on a private socket only.

accounting_settings() {
    cat <<END
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort=$((first_port + 4))
AccountingStoragePass=$dir/run/munge.socket
END
}

start_accounting() {
    local folder=$dir/mariadb
    mkdir -m 700 "$folder"
    local server=("$root/usr/sbin/mariadbd" --no-defaults --user="$(id -un)" --basedir="$root/usr" --datadir="$folder"
        --tmpdir="$folder" --innodb-log-file-size=8M --innodb-flush-method=nosync --innodb-file-per-table=0 --skip-sync-frm)
    # The limits of users need stored procedures, and so MariaDB's own tables.
    { printf '%s\n' 'create database mysql;' 'use mysql;' && cat "$root/usr/share/mysql/mysql_system_tables.sql"; } |
        "${server[@]}" --bootstrap 2>"$folder/bootstrap.log"
    launch mariadb "${server[@]}" --socket="$folder/socket" --skip-networking --skip-grant-tables
    await mariadb test -S "$folder/socket"

    install -m 600 /dev/stdin "$dir/slurm/slurmdbd.conf" <<END
DbdHost=localhost
DbdAddr=127.0.0.1
DbdPort=$((first_port + 4))
CommunicationParameters=NoInAddrAny
SlurmUser=$(id -un)
AuthInfo=socket=$dir/run/munge.socket
PluginDir=$(plugin_folders)
PidFile=$dir/run/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=localhost
END
    launch slurmdbd MYSQL_UNIX_PORT="$folder/socket" "$(slurm_daemon slurmdbd)" -D
    await slurmdbd listening $((first_port + 4))
}
