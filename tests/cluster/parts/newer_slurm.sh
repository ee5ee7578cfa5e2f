# shellcheck shell=bash disable=SC2154
# The Slurm of newer Debian suites, unpacked beside the installed 22.05 and made to run on this system.

installed_slurm=22.05
declare -A slurm_suites=([24.11]=trixie [26.05]=forky)

# Prints the folder that the chosen Slurm is unpacked in, or nothing for the installed one.
chosen_slurm() {
    local version=${CLUSTER_SLURM:-$installed_slurm}
    [[ $version != "$installed_slurm" ]] || return 0
    [[ -n ${slurm_suites[$version]:-} ]] || fail "CLUSTER_SLURM must be one of $installed_slurm ${!slurm_suites[*]}"
    slurm_is_unpacked "$version" || fail "Slurm $version is not unpacked in $cache: run tests/cluster/install"
    echo "$cache/slurm-$version"
}

# The programs hold their folder's full path, so a copy in another place does not count.
slurm_is_unpacked() {
    [[ $(cat "$cache/slurm-$1/.place" 2>/dev/null) == "$cache/slurm-$1" ]]
}

unpack_newer_slurms() {
    local version
    for version in "${!slurm_suites[@]}"; do
        slurm_is_unpacked "$version" || unpack_slurm "$version"
    done
}

unpack_slurm() {
    local version=$1 tree=$cache/slurm-$1 found
    rm -rf "$tree"
    unpack_from_suite "$tree" "${slurm_suites[$version]}" slurmctld slurmd slurm-client slurmdbd slurm-wlm-mysql-plugin
    rm -rf "$tree"/usr/share/{doc,locale}
    link_slurm_programs "$tree"
    # Slurm reads its configuration even to print its version.
    found=$(SLURM_CONF=<(printf 'ClusterName=none\nSlurmctldHost=localhost\n') "$tree/bin/slurmd" -V)
    [[ $found == *" $version."* ]] || fail "Debian ${slurm_suites[$version]} has $found now, and not Slurm $version"
    echo "$tree" >"$tree/.place"
}

# unpack_from_suite FOLDER SUITE PACKAGE...: with all that they depend on, from the mirror that the machine uses.
# apt gets a state of its own, in which nothing is installed, so the machine's own stays as it is.
unpack_from_suite() {
    local folder=$1 suite=$2 state mirror archive
    shift 2
    update_lists
    # shellcheck disable=SC2016 # This is apt's own syntax.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | sed -n 1p)
    [[ -n $mirror ]] || fail "apt knows no Debian mirror, so $suite cannot be fetched"
    state=$(mktemp -d)
    mkdir -p "$state"/{lists,archives}/partial "$folder"
    touch "$state/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$state/sources.list"
    cat >"$state/apt.conf" <<END
Dir::Etc { SourceList "$state/sources.list"; SourceParts "-"; };
Dir::State { Lists "$state/lists"; Status "$state/status"; };
Dir::Cache "$state";
APT { Install-Recommends "false"; Sandbox::User "$(id -un)"; };
Acquire::Languages "none";
Debug::NoLocking "true";
#clear APT::Update;
#clear DPkg;
END
    apt-get -qq --config-file "$state/apt.conf" --error-on=any update
    apt-get -qq --config-file "$state/apt.conf" --download-only install "$@"
    for archive in "$state"/archives/*.deb; do dpkg-deb --extract "$archive" "$folder"; done
    rm -r "$state"
}

# Fills TREE/bin. Each program is bound to its own suite's C library: LD_LIBRARY_PATH would reach the jobs too.
link_slurm_programs() {
    local tree=$1 program name loader=("$1/$libraries"/ld-linux*)
    mkdir -p "$tree/bin"
    for program in "$tree"/usr/{bin,sbin}/s*; do
        [[ $(patchelf --print-needed "$program" 2>/dev/null) == *libslurm* ]] || continue
        # Unlike a RUNPATH, an RPATH also serves the plugins that the program loads.
        patchelf --force-rpath --set-rpath "$tree/$libraries/slurm-wlm:$tree/$libraries" "$program"
        patchelf --set-interpreter "${loader[0]}" "$program"
        name=${program##*/}
        ln --symbolic --relative --force "$program" "$tree/bin/${name%-wlm}"
    done
}
