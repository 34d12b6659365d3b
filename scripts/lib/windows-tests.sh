# shellcheck shell=bash
# shellcheck disable=SC2154 # root is from common.sh, and the rest from dependencies.sh
# Tries the Windows build under Wine.

# shellcheck source=scripts/lib/dependencies.sh
source "$root/scripts/lib/dependencies.sh"
# shellcheck source=scripts/lib/wine.sh
source "$root/scripts/lib/wine.sh"

# The black-box tests of what Windows could change: files, sockets, the libraries and the clients.
windows_api_tests=(
    {backup,biome-files,damaged-log,durability,frozen,http,image-formats,model-form}.test.js
    {process,scenes,trash,websocket,cli-{bake,library,link,offline},library-{live,world}}.test.js
)

# Words from the names of those among them that need Linux: its preloading, signals, pipes, locales,
# home, terminals or line endings. tests/windows has what takes their place.
linux_only_tests=(
    'its disk fails' 'power cut' 'stop-with-input' 'SIG[A-Z]+ stops' 'cut off or interrupted'
    'progress bars' 'where 0.5 is' 'renderer draws the same' 'need not be writable'
)

# The platform's unit tests, which need few libraries. It compiles every file with a Windows branch.
test_windows_platform() (
    build_dependencies windows cjson xxhash libuv check
    choose_target windows
    local folder=$root/build/windows-platform
    rm -rf "$folder"
    mkdir -p "$folder"
    cd "$folder" || exit
    printf '%s\n' "$root"/src/platform/{,windows/}*.c "$root"/tests/windows/test_platform.c \
        "$root"/src/core/base/{buffer,error,hash,limits,memory,simd,text,work_budget}.c \
        "$root"/tests/unit/{harness,platform/*}.c | grep -vn '/no_system\.c$' | sed 's/:/.o\n/' |
        xargs -d '\n' -n 2 -P "$(nproc)" "${cache[@]}" "$c_compiler" -std=c11 -D_XOPEN_SOURCE=700 \
            -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-truncation ${CI:+-Werror} \
            -I"$root/src" -isystem "$prefix/include" -DCJSON_HIDE_SYMBOLS -c -o
    # shellcheck disable=SC2046 # a list of words
    "$c_compiler" -static -o test-platform.exe ./*.o \
        $(PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig pkg-config --libs check libuv libcjson libxxhash)
    wine test-platform.exe
)

# launcher PATH PROGRAM: puts a script that runs the program where a Linux build has its own.
# shellcheck disable=SC2031 # it is called within with_wine
launcher() {
    local script=$root/build/windows-wine/$1 WINEPATH=Z:$root/build/windows/clients/c
    export WINEPATH
    mkdir -p "${script%/*}"
    {
        echo '#!/usr/bin/env bash'
        declare -p WINEPREFIX WINEPATH WINEDEBUG WINEDLLOVERRIDES LC_ALL
        printf 'exec wine %q "$@"\n' "$2"
    } >"$script"
    chmod +x "$script"
}

# test_program PATH ARGUMENT...: compiles it, and gives it a launcher.
test_program() {
    local program=$root/build/windows-wine/${1##*/}.exe
    launcher "$1" "$program"
    "$c_compiler" -O1 -D_XOPEN_SOURCE=700 -I"$root/clients/c/include" -static -o "$program" "${@:2}"
}

write_wine_launchers() (
    local built=$root/build/windows program libraries
    for program in src/spinifexd clients/cli/spinifex examples/renderer; do
        launcher "$program" "$built/$program.exe"
    done
    choose_target windows
    test_program tests/owner "$root/tests/windows/owner.c"
    test_program tests/probe/probe -I"$root/tests/windows/posix" "$root/tests/probe/probe.c" \
        "$built/clients/c/spinifex.dll.a"
    read -ra libraries < <(sed -n 's/^Libs.private://p' "$built/clients/c/spinifex.pc")
    test_program tests/static-renderer "$root/examples/renderer.c" \
        "$built/clients/c/libspinifex.a" -L"$prefix/lib" "${libraries[@]}"
)

# test_windows_programs [FILE...]
test_windows_programs() {
    write_wine_launchers
    # Wine would put this in the place of a test's own.
    wine reg delete 'HKCU\Volatile Environment' /v LOCALAPPDATA /f >/dev/null
    export LOCALAPPDATA=Z:$root/build/windows-wine/local
    rm -rf "${LOCALAPPDATA#Z:}"
    local program=$root/build/windows-wine/src/spinifexd
    export SPINIFEX_WINDOWS=1 SPINIFEXD=$program SPINIFEXD_FAST=$program
    (($#)) || set -- "$root"/tests/{builds/exactness,windows/*}.test.js "${windows_api_tests[@]}"
    # Node would run every test if the name of their root matched.
    SPINIFEX_BUILDS='release windows-wine' \
        test_names="^(?!<root>|.*($(IFS='|' && echo "${linux_only_tests[*]}")))" run_node_tests api "$@"
}

# test_windows [short | FILE...]
test_windows() {
    if [[ $# == 0 || $1 == short ]]; then
        with_wine test_windows_platform
    fi
    if [[ ${1-} != short ]]; then
        build_release "$(werror_option)"
        build_windows "$(werror_option)"
        with_wine test_windows_programs "$@"
    fi
}
