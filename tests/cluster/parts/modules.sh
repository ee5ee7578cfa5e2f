# shellcheck shell=bash disable=SC2154
# The site's software: its two module systems, and a modulefile for each program that the machine really has.

# Debian's Environment Modules conflicts with its Lmod, so it is unpacked, and has to be told where.
configure_environment_modules() {
    local home=$dir/environment-modules tclsh
    tclsh=$(locate usr/bin/tclsh8.6)
    mkdir -p "$home"/{init,libexec}
    sed -e "1s|.*|#!$tclsh|" -e "s|/usr/share/modules|$home|g; s|/etc/environment-modules|$home/etc|g" \
        -e "s|/usr/lib/[^/ ]*/modulecmd.tcl|$home/libexec/modulecmd.tcl|g" \
        -e "s|/usr/lib/[^/ ]*/libtclenvmodules|$root&|g" \
        "$root/$libraries/modulecmd.tcl" >"$home/libexec/modulecmd.tcl"
    chmod +x "$home/libexec/modulecmd.tcl"
    cat >"$home/init/bash" <<END
unset -f module ml
unset MODULESHOME "\${!LMOD_@}"
[[ -z \${BASH_ENV:-} ]] || BASH_ENV='$home/init/bash'
export MODULES_AVAIL_OUTPUT=modulepath:sym MODULES_LIST_OUTPUT=header:idx # without a key to colours
eval "\$('$tclsh' '$home/libexec/modulecmd.tcl' bash autoinit)"
END
}

# modulefile NAME/VERSION DESCRIPTION [LINE...]
modulefile() {
    mkdir -p "$dir/modulefiles/${1%/*}"
    printf '%s\n' '#%Module' "module-whatis {$2}" "conflict ${1%/*}" "${@:3}" >"$dir/modulefiles/$1"
}

# compiler_module VERSION DESCRIPTION GCC GFORTRAN [LINE...]
compiler_module() {
    local bin=$dir/apps/gcc/$1/bin
    mkdir -p "$bin"
    ln -s "$3" "$bin/gcc"
    [[ ! -x $4 ]] || ln -s "$4" "$bin/gfortran"
    modulefile "gcc/$1" "$2" "prepend-path PATH $bin" "setenv CC gcc" "${@:5}"
}

# A Python in which `pip install --user` works, as in a cluster's own build. It sees its parent's packages.
python_module() {
    local python=${CLUSTER_PYTHON:-/usr/bin/python3} prefix=$dir/apps/python folder settings=()
    "$python" -m venv --system-site-packages --without-pip "$prefix"
    for folder in "$prefix"/lib/python*/site-packages; do
        "$python" -c 'import site; print(*site.getsitepackages(), sep="\n")' >"$folder/site.pth"
    done
    [[ ! -d $cache/wheels ]] || settings=("setenv PIP_NO_INDEX 1" "setenv PIP_FIND_LINKS $cache/wheels")
    modulefile python/3 "Python 3 with pip" "prepend-path PATH $prefix/bin" "setenv PIP_ROOT_USER_ACTION ignore" \
        "setenv PIP_DISABLE_PIP_VERSION_CHECK 1" "${settings[@]}"
}

cuda_modules() {
    local home=${CUDA_HOME:-/usr/local/cuda} release header
    [[ -n ${CLUSTER_GPU:-} && -x $home/bin/nvcc ]] || return 0
    release=$("$home/bin/nvcc" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
    mkdir -p "$dir/apps/opencl"
    echo libnvidia-opencl.so.1 >"$dir/apps/opencl/nvidia.icd"
    modulefile "cuda/$release" "The CUDA toolkit" "setenv CUDA_HOME $home" "prepend-path PATH $home/bin" \
        "prepend-path LD_LIBRARY_PATH $home/lib64" "setenv OCL_ICD_VENDORS $dir/apps/opencl"

    for header in {"$home"/include,/usr/include{,/*}}/cudnn_version.h; do
        [[ -f $header ]] || continue
        release=$(sed -n 's/^#define CUDNN_MAJOR //p' "$header")
        modulefile "cudnn/$release" "cuDNN, for deep learning" "prereq cuda" "setenv CUDNN_INCLUDE ${header%/*}"
        break
    done
}

configure_modules() {
    local runtime=()
    configure_environment_modules
    compiler_module system "The operating system's GNU compilers" /usr/bin/gcc /usr/bin/gfortran
    [[ ! -d $root/gcc-runtime ]] || runtime=("prepend-path LD_LIBRARY_PATH $root/gcc-runtime")
    compiler_module 12 "GNU compilers, version 12" "$(locate usr/bin/gcc-12)" "$(locate usr/bin/gfortran-12)" \
        "${runtime[@]}"
    modulefile "openmpi/$(mpirun --version | sed -n '1s/.* \([0-9]*\.[0-9]*\).*/\1/p')" "Open MPI" \
        "setenv MPI_HOME $(dirname "$(dirname "$(command -v mpirun)")")"
    python_module
    cuda_modules
}
