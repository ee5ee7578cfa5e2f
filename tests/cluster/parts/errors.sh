# shellcheck shell=bash
# How the cluster's scripts give up.

fail() {
    echo "error: $*" >&2
    exit 1
}

# Prints the comment that opens the script.
usage() {
    sed -n '3,/^set /s/^# \?//p' "$0" >&2
    exit 2
}
