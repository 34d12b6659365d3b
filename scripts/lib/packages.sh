# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # the lists are for the scripts, and root is from common.sh
# Finds what is missing, and installs it on Debian and Ubuntu.
#
# A need is "PACKAGES KIND NAME". PACKAGES is the Debian package, or several between bars of which
# apt's first is taken. KIND and NAME say how to find it when it was installed in another way.

# What every build of the daemon links, for whichever processor it is.
daemon_library_needs=(
    'libc6-dev header stdio.h'
    'libcglm-dev library cglm'
    'libcjson-dev library libcjson'
    'libjpeg-dev library libjpeg'
    'libmeshoptimizer-dev header meshoptimizer.h'
    'libspng-dev library spng'
    'libsqlite3-dev library sqlite3'
    'libstb-dev header stb/stb_image.h'
    'libtiff-dev library libtiff-4'
    'libturbojpeg0-dev library libturbojpeg'
    'libuv1-dev library libuv'
    'libwebp-dev library libwebp'
    'libwslay-dev header wslay/wslay.h'
    'libxxhash-dev library libxxhash'
    'libzstd-dev library libzstd'
    'nettle-dev library nettle'
    'zlib1g-dev library zlib'
)
wasm_needs=(
    'clang command clang'
    'lld command wasm-ld'
    'wasi-libc wasm wasi-libc'
    'libclang-rt-dev-wasm32 wasm compiler-rt'
    'curl command curl'
    'xz-utils command xz'
)
build_needs=(
    'gcc command cc'
    'meson command meson'
    'ninja-build command ninja'
    'pkgconf command pkg-config'
    "${daemon_library_needs[@]}"
    'libcurl4-openssl-dev library libcurl'
    'libllhttp-dev|node-llhttp library libllhttp'
    'g++ command c++'
    'libdraco-dev optional draco'
    'libopenexr-dev optional OpenEXR'
    "${wasm_needs[@]}"
)
unit_test_needs=('check library check')
node_needs=('nodejs node 18' 'npm command npm')
image_writer_needs=('imagemagick command convert' 'libtiff-tools command tiffcp')
api_test_needs=(
    "${node_needs[@]}"
    "${image_writer_needs[@]}"
    'bsdutils command script'
    'curl command curl'
    'draco command draco_transcoder'
    'gltfpack command gltfpack'
    'jq command jq'
    'mount command mount'
    'openssl command openssl'
    'util-linux command prlimit'
    'git command git'
    'g++ command c++'
    'librecast-dev header recastnavigation/DetourStatus.h'
)
browser_needs=("${node_needs[@]}" 'chromium browser chromium')
browser_test_needs=(
    "${browser_needs[@]}"
    'glslang-tools command glslangValidator'
    'openssl command openssl'
    'spirv-cross command spirv-cross'
)
builds_test_needs=("${browser_needs[@]}" 'clang command clang')
fuzz_test_needs=(
    "${node_needs[@]}" "${image_writer_needs[@]}" 'clang command clang'
    'libclang-rt-dev runtime libFuzzer'
)
# For build_windows and build_portable. Debian's llhttp is the one library that is not pinned.
portable_needs=(
    'bzip2 command bzip2' 'curl command curl' 'make command make' 'tcl command tclsh'
    'xz-utils command xz' 'node-llhttp header /usr/share/include/llhttp/llhttp.h'
)
wine_needs=(
    'gcc-mingw-w64-x86-64-posix command x86_64-w64-mingw32-gcc-posix'
    'wine64 command wineserver' 'wine command wine'
)
windows_needs=(
    "${portable_needs[@]}" 'g++-mingw-w64-x86-64-posix command x86_64-w64-mingw32-g++-posix'
)
lint_needs=(
    "${node_needs[@]}"
    'clang-format command clang-format'
    'clang-tidy command clang-tidy'
    'flake8 command flake8'
    'git command git'
    'shellcheck command shellcheck'
)

uses_apt() {
    has_command apt-get && has_command dpkg-query
}

# Prints $SPINIFEX_MIRROR, or else the address of the mirror of Debian that apt uses, or nothing.
debian_mirror() {
    if [[ -n ${SPINIFEX_MIRROR-} ]]; then
        echo "$SPINIFEX_MIRROR"
    elif uses_apt; then
        # shellcheck disable=SC2016 # the variable is apt's
        apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
    fi
}

# Ubuntu keeps the libraries of other processors on other mirrors.
can_build_for_aarch64() {
    uses_apt && [[ $(uname -m) == x86_64 ]] && grep -qx ID=debian /etc/os-release
}

if can_build_for_aarch64; then
    builds_test_needs+=(
        'gcc-aarch64-linux-gnu command aarch64-linux-gnu-gcc'
        'libc6-dev-arm64-cross library libc6-arm64'
        'qemu-user command qemu-aarch64'
        'gcc-mingw-w64-x86-64-posix command x86_64-w64-mingw32-gcc'
        'wine command wine'
    )
fi

all_test_needs=(
    "${build_needs[@]}" "${unit_test_needs[@]}" "${api_test_needs[@]}" "${browser_test_needs[@]}"
    "${builds_test_needs[@]}"
)

can_build_for_windows() {
    uses_apt && [[ $(uname -m) == x86_64 ]]
}

if can_build_for_windows; then
    all_test_needs+=("${wine_needs[@]}")
fi

dpkg_has() {
    local package
    for package in ${1//|/ }; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package") == installed* ]]; then
            return 0
        fi
    done
    return 1
}

is_met() {
    local packages kind name
    read -r packages kind name <<<"$1"
    case $kind in
    command) has_command "$name" ;;
    browser)
        [[ -n ${SPINIFEX_CHROMIUM-} ]] || has_command "$name" || has_command chromium-browser ||
            has_command google-chrome
        ;;
    node) has_command node && (($(node -p 'parseInt(process.versions.node)') >= name)) ;;
    runtime) clang -fsanitize=fuzzer -o /dev/null -x c - <<<'int LLVMFuzzerTestOneInput;' ;;
    wasm) clang --target=wasm32-wasi -mexec-model=reactor -o /dev/null -x c /dev/null ;;
    header) dpkg_has "$packages" || "${CC:-cc}" -E -x c - <<<"#include <$name>" ;;
    library | optional) pkg-config --exists "$name" || dpkg_has "$packages" ;;
    esac &>/dev/null
}

list_needs() {
    local need packages kind name
    for need; do
        read -r packages kind name <<<"$need"
        case $kind in
        node) name="Node.js $name or later" ;;
        optional) name="$name, optional" ;;
        esac
        say "$(printf '  %-30s %s' "${packages//|/ or }" "($name)")"
    done
}

# Stops unless every one of these needs is met or optional.
insist_on() {
    local advice=$1 need missing=()
    shift
    for need; do
        if [[ $need != *' optional '* ]] && ! is_met "$need"; then
            missing+=("$need")
        fi
    done
    if ((${#missing[@]})); then
        say 'These are missing, by their names in Debian:'
        list_needs "${missing[@]}"
        die "$advice"
    fi
}

# Prints the first of the packages that apt can install, if any.
apt_choice() {
    local package
    for package in ${1//|/ }; do
        if [[ $(LC_ALL=C apt-cache policy "$package") == *'Candidate: '[0-9]* ]]; then
            echo "$package"
            return
        fi
    done
}

apt_install() {
    local as_root=(env DEBIAN_FRONTEND=noninteractive) need packages=()
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    local apt=("${as_root[@]}" apt-get -q -o DPkg::Lock::Timeout=300)
    # One broken source fails the update, and need not stop the install.
    "${apt[@]}" update || say 'apt-get update failed. Going on with the lists that apt has.'
    for need; do
        mapfile -t -O "${#packages[@]}" packages < <(apt_choice "${need%% *}")
    done
    if ((${#packages[@]})); then
        "${apt[@]}" install -y --no-install-recommends "${packages[@]}" ||
            say 'apt-get install failed.'
    fi
    hash -r
} >&2 </dev/null

# Needs no root and no network when nothing is missing.
install_needs() {
    local need missing=()
    for need; do
        if [[ ${missing[*]-} != *"$need"* ]] && ! is_met "$need"; then
            missing+=("$need")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    elif ! uses_apt; then
        insist_on "Install them with this system's package manager, then run this again." "${missing[@]}"
    elif ((EUID != 0)) && ! has_command sudo; then
        insist_on 'Installing them needs root or sudo. Run this again as root.' "${missing[@]}"
    else
        say 'Installing these packages with apt-get:'
        list_needs "${missing[@]}"
        apt_install "${missing[@]}"
        insist_on 'apt could not supply them. Install them another way, then run this again.' \
            "${missing[@]}"
    fi
}

# Those of the tests, of the web client, and of any further folders.
# shellcheck disable=SC2120 # most callers have none
install_node_modules() {
    local folder installed
    for folder in "$root" "$root/clients/web" "$@"; do
        installed=$folder/node_modules/.installed-lock.json
        if ! cmp -s "$folder/package-lock.json" "$installed"; then
            say "Installing the npm packages of $folder/package-lock.json."
            (cd "$folder" && npm ci --include=dev --ignore-scripts --no-audit --no-fund) >&2
            cp "$folder/package-lock.json" "$installed"
        fi
    done
}
