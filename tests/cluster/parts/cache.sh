# shellcheck shell=bash disable=SC2034
# Where software that is unpacked rather than installed lives, and how it gets there.

project=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../..")
cache=$(realpath -m "${RUNBOOK_TEST_CACHE:-$project/target/test-cluster}")
root=$cache/root
libraries=usr/lib/$(uname -m)-linux-gnu

# unpack_packages FOLDER PACKAGE...
unpack_packages() {
    local folder=$1 downloads archive
    shift
    downloads=$(mktemp -d)
    (cd "$downloads" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$@")
    mkdir -p "$folder"
    for archive in "$downloads"/*.deb; do dpkg-deb --extract "$archive" "$folder"; done
    rm -r "$downloads"
}

# locate PATH: the unpacked copy of this file or folder if there is one, else the machine's own.
locate() {
    if [[ -e $root/$1 ]]; then echo "$root/$1"; else echo "/$1"; fi
}
