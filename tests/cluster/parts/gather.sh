# shellcheck shell=bash disable=SC2154
# Packs the test cluster's software so that it runs from any folder, on a machine with other system libraries.

# Debian's Open MPI is not among these: it would clash with the node's own.
server_packages=(
    slurmctld slurmd slurm-client slurm-wlm-basic-plugins munge slurm-wlm-torque libslurm-perl libslurmdb-perl
    perl-base perl-modules-5.36 libperl5.36 environment-modules tcl8.6 libtcl8.6 openssh-client openssh-server
    libnss-wrapper
)
compiler_packages=(
    cpp-12 gcc-12 libgcc-12-dev gfortran-12 libgfortran-12-dev libgfortran5 libquadmath0
    gcc-12-offload-nvptx nvptx-tools libgomp1 libgomp-plugin-nvptx1
)

# Copies in the libraries that the programs need, but for glibc, and makes each program look for them there.
# LD_LIBRARY_PATH would do that too, but to the node's own programs as well.
make_relocatable() {
    local tree=$1 file library programs=()
    while read -r file; do
        if patchelf --print-needed "$file" >/dev/null 2>&1; then programs+=("$file"); fi
    done < <(find "$tree" -type f \( -perm -u+x -o -name '*.so*' \))

    mkdir "$tree/needed"
    while read -r library; do
        [[ $library =~ /lib(c|m|dl|rt|util|resolv|pthread|slurmfull)\.so ]] && continue
        cp --dereference "$library" "$tree/needed"
        programs+=("$tree/needed/${library##*/}")
    done < <(ldd "${programs[@]}" 2>/dev/null | awk '$3 ~ /^\// { print $3 }' | sort -u)

    for file in "${programs[@]}"; do
        local up
        up=\$ORIGIN/$(realpath --relative-to="${file%/*}" "$tree")
        patchelf --set-rpath "$up/needed:$up/$libraries/slurm-wlm" "$file"
    done
}

pack_software() {
    local archive=$1 tree name
    tree=$(mktemp -d)
    unpack_packages "$tree" "${server_packages[@]}"
    # The daemons tell by their own names what they are.
    for name in slurmctld slurmd slurmstepd; do mv "$tree/usr/sbin/$name"{-wlm,}; done
    # Slurm's qsub needs this very Perl, by its full name. Nothing else should get it.
    rm "$tree/usr/bin/perl"
    rm -r "$tree/$libraries"/{libperl.so*,perl/5.36.0/auto/Encode/*/}
    make_relocatable "$tree"

    unpack_packages "$tree" "${compiler_packages[@]}"
    mkdir "$tree/gcc-runtime"
    ln --symbolic --relative "$tree/$libraries"/lib{gomp,gomp-plugin-nvptx,gfortran,quadmath}.so.? "$tree/gcc-runtime"
    rm -r "$tree"/usr/share/{doc,man} "$tree"/usr/bin/*lto-dump* "$tree"/usr/lib/gcc/*/12/{lto1,lib?san.a}

    # GCC's compilers share most of their code, which only a dictionary that spans them can notice.
    tar --create --sort=name --directory="$tree" . | xz --x86 --lzma2=preset=4,dict=128MiB >"$archive"
    rm -r "$tree"
}

# PyCUDA has no wheels, so its source travels, and the node builds it.
download_python_packages() {
    local folder=$1 version=$2
    /usr/bin/python3 -m pip download --quiet --dest "$folder" --no-deps pycuda
    /usr/bin/python3 -m pip download --quiet --dest "$folder" --no-deps --only-binary=:all: \
        --python-version "$version" --platform "manylinux_2_28_$(uname -m)" --platform "manylinux2014_$(uname -m)" \
        pyopencl pytools platformdirs mako markupsafe siphash24 typing-extensions
}
