# shellcheck shell=bash
# shellcheck disable=SC2154 # root is from common.sh
# The builds that carry their libraries inside them: build/windows, which needs only Windows' own
# DLLs, and build/portable, which needs only glibc and the system's libcurl.
#
# The libraries are those of sources.txt, built by dependency-recipes.sh. They are kept in
# SPINIFEX_DEPENDENCIES (build/dependencies), which checkouts may share, and each is built again only
# when its recipe, its compiler or a pinned version changes.

# shellcheck source=scripts/lib/dependency-recipes.sh
source "$root/scripts/lib/dependency-recipes.sh"

# Each comes after those whose headers it needs.
dependency_names=(
    cglm cjson xxhash zstd nettle zlib libuv wslay sqlite libspng libjpeg-turbo libtiff libwebp stb
    meshoptimizer openexr draco
)

# Sets what the functions below work from. The target is windows or portable.
choose_target() {
    target=$1
    prefix=${SPINIFEX_DEPENDENCIES:-$root/build/dependencies}/$target
    tool_prefix='' compiler_suffix='' cache=()
    target_flags=(-O2 -ffp-contract=off -ffunction-sections -DNDEBUG -w)
    if has_command ccache; then
        cache=(ccache)
    fi
    if [[ $target == windows ]]; then
        tool_prefix=x86_64-w64-mingw32- compiler_suffix=-posix
        # The C library's own printf and strtod are not those of C99.
        target_flags+=(-D__USE_MINGW_ANSI_STDIO=1)
    else
        target_flags+=(-fPIC)
    fi
    c_compiler=${tool_prefix}gcc$compiler_suffix cpp_compiler=${tool_prefix}g++$compiler_suffix
}

# ---- For the recipes. Each runs in its library's sources, and has $work to write in. ----
# The library's $version is also split into $numbers.

# archive NAME FLAG... -- FILE...: makes libNAME.a.
archive() {
    local name=$1 flags=() objects=$work/$1.objects
    shift
    while [[ $1 != -- ]]; do
        flags+=("$1")
        shift
    done
    shift
    mkdir "$objects"
    readlink -f "$@" | env -C "$objects" xargs -d '\n' -n 1 -P "$(nproc)" "${cache[@]}" \
        "$c_compiler" "${target_flags[@]}" -I"$work" -I"$PWD" "${flags[@]}" -I"$prefix/include" -c
    rm -f "$prefix/lib/lib$name.a"
    "${tool_prefix}ar" rcsD "$prefix/lib/lib$name.a" "$objects"/*.o
}

# as_one NAME FILE...: prints the path of a file that includes them all, and so reads their headers
# once.
as_one() {
    printf '#include "%s"\n' "${@:2}" >"$work/$1"
    echo "$work/$1"
}

# headers FOLDER FILE...
headers() {
    install -D -m 644 -t "$prefix/include/$1" "${@:2}"
}

# fill TEMPLATE OUTPUT NAME[=VALUE]...: writes a header from a template for CMake or Autoconf. What
# is not named is left undefined, or 0.
fill() {
    local setting script=''
    for setting in "${@:3}"; do
        script+="s|@${setting%%=*}@|${setting#*=}|g;"
        script+="s|^#cmakedefine01 \(${setting%%=*}\)$|#define \1 1|;"
        script+="s|^#cmakedefine \(${setting%%=*}\)\b|#define \1|;"
    done
    sed "$script"'s|^#cmakedefine01 \(.*\)|#define \1 0|; /^#cmakedefine/d; s|@[A-Za-z_]*@|0|g' \
        "$1" >"$2"
}

# package NAME LIBS [CFLAGS]: writes NAME.pc.
package() {
    cat >"$prefix/lib/pkgconfig/$1.pc" <<END
prefix=\${pcfiledir}/../..
Name: $1
Description: $1
Version: $version
Libs: -L\${prefix}/lib $2
Cflags: -I\${prefix}/include ${3-}
END
}

# licence FILE...: they are installed beside ours.
licence() {
    cat "$@" >"$prefix/licenses/$name.txt"
}

# ---- Building ----

build_dependency() (
    local name=$1 stamp=$prefix/built/$1 work=$prefix/work/$1 version key
    key=$({
        declare -f "recipe_$name" archive
        echo "${target_flags[*]}"
        "$c_compiler" --version
        grep -E "^($name|zlib|zstd|libjpeg-turbo|imath) " "$root/scripts/lib/sources.txt" |
            cut -d ' ' -f 1-3
    } | sha256sum)
    if grep -qsxF "$key" "$stamp"; then
        return
    fi
    version=$(sed -nE "s|^$name [^_]*_([0-9]+(\.[0-9]+)*).*|\1|p" "$root/scripts/lib/sources.txt")
    local numbers sources started=$SECONDS
    IFS=. read -ra numbers <<<"$version"
    sources=$("$root/scripts/fetch-source" "$name")
    rm -rf "$work" "$stamp"
    mkdir -p "$work"
    cd "$sources" || exit
    "recipe_$name"
    rm -r "$work"
    echo "$key" >"$stamp"
    say "Built $name $version for the target $target in $((SECONDS - started)) s."
)

# build_dependencies TARGET NAME...
build_dependencies() (
    choose_target "$1"
    mkdir -p "$prefix"/{built,include,lib/pkgconfig,licenses}
    exec 9>"$prefix.lock"
    flock 9
    for name in "${@:2}"; do
        build_dependency "$name"
    done
) >&2

# Prints the words as a list for Meson.
meson_list() {
    local words
    printf -v words "'%s', " "$@"
    echo "[${words%, }]"
}

# machine_file COMPILE_FLAGS LINK_FLAGS: prints what tells Meson the target's tools and libraries.
machine_file() {
    local compile link
    read -ra compile <<<"$1"
    read -ra link <<<"$2"
    cat <<END
[binaries]
c = $(meson_list "${cache[@]}" "$c_compiler")
cpp = $(meson_list "${cache[@]}" "$cpp_compiler")
ar = '${tool_prefix}ar'
objcopy = '${tool_prefix}objcopy'
strip = '${tool_prefix}strip'
pkgconfig = 'pkg-config'

[properties]
pkg_config_libdir = '$prefix/lib/pkgconfig'
licences_of_dependencies = '$prefix/licenses'

[built-in options]
c_args = $(meson_list -isystem "$prefix/include" "${compile[@]}")
cpp_args = $(meson_list -isystem "$prefix/include" "${compile[@]}")
c_link_args = $(meson_list "-L$prefix/lib" "${link[@]}")
cpp_link_args = $(meson_list "-L$prefix/lib" "${link[@]}")
END
}

# Meson configures again whenever the file is touched.
write_if_changed() {
    local text
    text=$(cat)
    [[ $(cat "$1" 2>/dev/null) == "$text" ]] || echo "$text" >"$1"
}

# Writes $prefix/meson.ini. gcc keeps AVX values on a stack that Windows aligns for less (its bug
# 54412), and a thread's stack is to be as large as on Linux.
describe_windows() {
    write_if_changed "$prefix/meson.ini" <<END
$(machine_file '-D__USE_MINGW_ANSI_STDIO=1 -Wa,-muse-unaligned-vector-move' \
        '-static -Wl,--gc-sections -Wl,--stack,8388608 -Wl,--no-insert-timestamp')

[host_machine]
system = 'windows'
cpu_family = 'x86_64'
cpu = 'x86_64'
endian = 'little'
END
    cp /usr/share/doc/mingw-w64-common/copyright "$prefix/licenses/mingw-w64.txt"
}

# Our copies of the libraries are hidden, so that the system's libcurl keeps to its own.
describe_portable() {
    machine_file '' '-static-libgcc -static-libstdc++ -Wl,--gc-sections -Wl,--exclude-libs,ALL' |
        write_if_changed "$prefix/meson.ini"
    version=$(pkg-config --modversion libcurl) \
        package libcurl "$(pkg-config --libs libcurl)" "$(pkg-config --cflags libcurl)"
}

release_options=(-Dbuildtype=release -Dtests=disabled -Dweb=enabled -Dexr=enabled -Ddraco=enabled
    -Dlibdir=lib)

# Each takes further options for Meson. It makes build/windows or build/portable, unless
# $build_folder gives another name than that.
build_windows() (
    build_dependencies windows "${dependency_names[@]}" curl
    choose_target windows
    describe_windows
    build "${build_folder:-windows}" --cross-file "$prefix/meson.ini" "${release_options[@]}" "$@"
)

build_portable() (
    build_dependencies portable "${dependency_names[@]}"
    choose_target portable
    describe_portable
    build "${build_folder:-portable}" --native-file "$prefix/meson.ini" "${release_options[@]}" "$@"
)
