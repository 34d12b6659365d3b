# shellcheck shell=bash
# shellcheck disable=SC2154 # root is from common.sh
# The two builds: build/release, which people run, and build/sanitize, which the tests try.

# build FOLDER OPTION...: builds $targets, or else everything, after configuring if the options are
# new.
build() (
    local folder=$root/build/$1
    shift
    mkdir -p "$folder"
    # Two scripts started together take turns.
    if has_command flock; then
        exec 9>"$folder.lock"
        flock 9
    fi
    if [[ ! -f $folder/build.ninja ]]; then
        meson setup "$folder" "$root" "$@"
    elif [[ $(cat "$folder/.options" 2>/dev/null) != "$*" ]]; then
        meson setup --reconfigure "$folder" "$root" "$@"
    fi
    echo "$*" >"$folder/.options"
    # shellcheck disable=SC2086 # a list of words
    ninja -C "$folder" ${targets-}
) >&2

# Warnings are errors only in CI, so that a newer compiler's new warnings stop no user.
werror_option() {
    if [[ -n ${CI-} ]]; then
        echo -Dwerror=true
    else
        echo -Dwerror=false
    fi
}

build_release() {
    build release -Dbuildtype=release -Dtests=disabled -Dweb=enabled "$@"
    ln -sfn release/src/spinifexd "$root/build/spinifexd"
    ln -sfn release/clients/cli/spinifex "$root/build/spinifex"
}

# It has no editor, so the tests try a build of each kind.
build_sanitized() {
    # gcc's "undefined" leaves out floats that overflow an integer.
    local flags='-fsanitize=float-cast-overflow -fno-sanitize-recover=all'
    flags+=' -g1' # lines for the reports; more is slow to build
    build sanitize -Doptimization=2 -Ddebug=false -Dtests=enabled -Db_sanitize=address,undefined \
        -Dweb=disabled -Db_lundef=false -Dc_args="$flags" -Dc_link_args="$flags" "$(werror_option)"
}
