# shellcheck shell=bash
# shellcheck disable=SC2154 # root is from common.sh, and the needs are from packages.sh
# The builds that exist only to be compared with the usual two, or to find races.

# shellcheck source=scripts/lib/core-libraries.sh
source "$root/scripts/lib/core-libraries.sh"

# build_single_file NAME LAUNCHER COMPILER FLAG...: makes build/single-file/NAME/run, which runs
# tests/builds/digests.c over the single file. It gets no flag for its floats that a game's would not.
build_single_file() {
    local sources=$root/build/single-file launcher=$2 source
    local folder=$sources/$1 compile=(${ccache:+"$ccache"} "$3" "${core_library_flags[@]}")
    local strict=(-std=c11 -pedantic-errors -Wall -Wextra -Werror) objects=()
    core_builds+=("$1")
    if [[ -f $folder/run && -z $(find "$sources"/spinifex.[ch] "$root"/{scripts/lib,tests/builds} \
        -newer "$folder/run") ]]; then
        return
    fi
    mkdir -p "$folder"
    for source in "${core_library_sources[@]}"; do
        objects+=("$folder/library-${#objects[@]}.o")
        "${compile[@]}" -w -c "$source" -o "${objects[-1]}"
    done
    "${compile[@]}" "${strict[@]}" "${@:4}" -c "$sources/spinifex.c" -o "$folder/spinifex.o"
    "$3" "${strict[@]}" -I "$root/clients/c/include" "$root/tests/builds/digests.c" \
        "$folder/spinifex.o" "${objects[@]}" -lm -pthread ${launcher:+-static} -o "$folder/digests.exe"
    printf '#!/usr/bin/env bash\nexec %s %q "$@"\n' "$launcher" "$folder/digests.exe" >"$folder/run"
    chmod +x "$folder/run"
}

# Names them in $core_builds. -ffp-contract=fast is what gcc does unless it is given -std=c11.
build_single_files() {
    local ccache
    ccache=$(command -v ccache || true)
    core_builds=()
    find_core_libraries
    "$root/scripts/single-file.py" "$root/build/single-file"
    build_single_file gcc '' gcc -O2 -march=native -ffp-contract=fast
    build_single_file clang '' clang -O1 -march=native
    # Without __GNUC__, the C library writes infinity as a number that is too large.
    build_single_file plain-c '' clang -fgnuc-version=0 -DSPX_NO_SYSTEM -Wno-literal-range
    if can_build_for_aarch64; then
        build_single_file aarch64 qemu-aarch64 aarch64-linux-gnu-gcc -O1 -fexpensive-optimizations \
            -ffp-contract=fast
        build_single_file mingw wine x86_64-w64-mingw32-gcc -O1
    else
        say 'AArch64 and Windows are left out: they take Debian on x86-64.'
    fi
    if [[ ${SPINIFEX_LONG-} == 1 ]]; then
        build_single_file gcc-O3 '' gcc -O3 -march=native -ffp-contract=fast
        build_single_file clang-O3 '' clang -O3 -march=native
        if grep -qsw -e fma -e asimd /proc/cpuinfo; then
            build_single_file clang-fused '' clang -O1 -march=native -ffp-contract=fast
        fi
    fi
}

# The daemon's other builds leave out what has no bearing on a scene's bytes.
daemon_only=(-Dtests=disabled -Dweb=disabled -Dtransport=disabled -Dexr=disabled -Ddraco=disabled)

# build_with COMPILER LEVEL: makes build/COMPILER-OLEVEL.
build_with() {
    local compiler=$1
    if has_command ccache; then
        compiler="ccache $1"
    fi
    CC=$compiler targets=src/spinifexd build "$1-O$2" -Ddebug=false -Doptimization="$2" \
        "${daemon_only[@]}" "$(werror_option)"
}

# Unpacks the daemon's libraries for AArch64 into a folder. apt works on lists of its own, so this
# needs no root and adds no architecture to the system.
unpack_aarch64_libraries() {
    local system=$1 state=$1.apt file
    rm -rf "$system" "$state"
    mkdir -p "$system" "$state/lists/partial" "$state/archives/partial"
    touch "$state/status"
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o Dir::State::lists="$state/lists" -o Dir::State::status="$state/status"
        -o Dir::Cache="$state" -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)"
        -o Acquire::Retries=3)
    # One broken source fails the update, and need not stop the download.
    "${apt[@]}" update || true
    "${apt[@]}" install --download-only --no-install-recommends "${daemon_library_needs[@]%% *}"
    for file in "$state"/archives/*.deb; do
        dpkg -x "$file" "$system"
    done
    find "$system" -type l -lname '/*' -print0 | while IFS= read -rd '' file; do
        ln -sfn "$system$(readlink "$file")" "$file"
    done
    rm -rf "$state"
    echo "${daemon_library_needs[*]}" >"$system/.whole"
} >&2

# Makes build/aarch64/run, which runs that build of the daemon under qemu-user.
build_for_aarch64() {
    local folder=$root/build/aarch64 system=$root/build/aarch64-system compiler=''
    grep -qsxF "${daemon_library_needs[*]}" "$system/.whole" || unpack_aarch64_libraries "$system"
    if has_command ccache; then
        compiler="'ccache', "
    fi
    cat >"$system/cross.ini" <<END
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'

[binaries]
c = [$compiler'aarch64-linux-gnu-gcc', '--sysroot=$system']
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkg-config'

[properties]
sys_root = '$system'
pkg_config_libdir = ['$system/usr/lib/aarch64-linux-gnu/pkgconfig', '$system/usr/share/pkgconfig']
END
    targets=src/spinifexd build aarch64 --cross-file "$system/cross.ini" -Dbuildtype=release \
        "${daemon_only[@]}" "$(werror_option)"
    printf '#!/usr/bin/env bash\nexec qemu-aarch64 -L %q %q "$@"\n' "$system" \
        "$folder/src/spinifexd" >"$folder/run"
    chmod +x "$folder/run"
}

build_thread_sanitized() {
    targets=src/spinifexd build threads -Ddebug=false -Doptimization=1 -Dc_args=-g1 \
        -Db_sanitize=thread -Db_lundef=false "${daemon_only[@]}" "$(werror_option)"
}
