# shellcheck shell=bash
# shellcheck disable=SC2154 # root is from common.sh
# Godot 4, for the add-on's build, tests and benchmarks. Debian 12 has only Godot 3, so without one
# of the user's, that of Debian forky is unpacked under build/godot. It is given forky's C library
# and loader by its own headers, so it needs no root and no chroot, and runs this system's programs.

# shellcheck disable=SC2034 # it is for the scripts
godot_drawing_needs=('xvfb command xvfb-run' 'xauth command xauth')

godot_packages=(godot godot-template-release)
godot_drawing_packages=(libgl1 libglx-mesa0 libvulkan1 mesa-vulkan-drivers)

# Godot's package depends on these, which are large, and loads them only to draw.
godot_software_renderer='^(mesa-libgallium|libllvm|libz3)'

# forky_apt FOLDER ARGUMENT...: apt-get with lists of its own, and as if nothing were installed.
forky_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::lists="$1/lists" -o Dir::State::status="$1/status" -o Dir::Cache="$1" \
        -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)" -o Acquire::Retries=3 "${@:2}"
}

# download_from_forky FOLDER LEFT-OUT PACKAGE...: with all that they need, but for what the pattern
# LEFT-OUT matches.
download_from_forky() (
    local keys=/usr/share/keyrings/debian-archive-keyring.gpg mirror needed
    mirror=$(debian_mirror)
    [[ -n $mirror ]] || die 'Install Godot 4.6, or name a mirror of Debian in SPINIFEX_MIRROR.'
    mkdir -p "$1/lists/partial"
    cd "$1" || return
    touch status
    echo "deb [signed-by=$keys] $mirror forky main" >sources.list
    forky_apt "$1" update
    mapfile -t needed < <(forky_apt "$1" --simulate install --no-install-recommends "${@:3}" |
        awk -v left_out="$2" '$1 == "Inst" && $2 !~ left_out { print $2 }')
    forky_apt "$1" download "${needed[@]}"
)

# Has the programs in a folder of unpacked packages use the libraries beside them.
point_at_own_libraries() {
    local libraries loader program
    libraries=$(dirname "$1"/usr/lib/*/libc.so.6)
    loader=$(echo "$libraries"/ld-linux*)
    # A library's own search path would hide the program's.
    find "$libraries" -type f '(' -name 'libpulse*.so*' -o -name 'libLLVM.so*' ')' \
        -exec patchelf --remove-rpath {} +
    for program in "${godot_packages[@]}"; do
        patchelf --set-interpreter "$loader" "$1/usr/bin/$program"
        patchelf --force-rpath --set-rpath "$libraries:$libraries/pulseaudio" "$1/usr/bin/$program"
    done
}

# unpack_godot FOLDER headless|drawing
unpack_godot() {
    local folder=$1 downloads=$1/downloads
    uses_apt || die 'Install Godot 4.6, or name it in SPINIFEX_GODOT, then run this again.'
    install_needs 'patchelf command patchelf'
    say "Unpacking the Godot of Debian forky into $folder."
    rm -rf "$folder"
    if [[ $2 == drawing ]]; then
        download_from_forky "$downloads" '^$' "${godot_packages[@]}" "${godot_drawing_packages[@]}"
    else
        download_from_forky "$downloads" "$godot_software_renderer" "${godot_packages[@]}"
    fi
    find "$downloads" -name '*.deb' -print0 |
        xargs -0 -P "$(getconf _NPROCESSORS_ONLN)" -I {} dpkg -x {} "$folder"
    rm -r "$downloads"
    point_at_own_libraries "$folder"
    printf '#!/usr/bin/env bash\nVK_DRIVER_FILES=%q exec %q "$@"\n' \
        "$(echo "$folder"/usr/share/vulkan/icd.d/lvp_icd*.json)" "$folder/usr/bin/godot" >"$folder/run"
    chmod +x "$folder/run"
    touch "$folder/.headless" "$folder/.$2"
} >&2 </dev/null

# provide_godot headless|drawing: names the editor in $SPINIFEX_GODOT, and in $SPINIFEX_GODOT_TEMPLATE its
# export template, unless that is where Godot looks for one. A headless one is quicker to fetch.
provide_godot() {
    local folder=$root/build/godot kind=$1
    if [[ -z ${SPINIFEX_GODOT-} && $(godot --version 2>/dev/null) == 4.* ]]; then
        SPINIFEX_GODOT=$(command -v godot)
        SPINIFEX_GODOT_TEMPLATE=${SPINIFEX_GODOT_TEMPLATE:-$(command -v godot-template-release || true)}
    elif [[ -z ${SPINIFEX_GODOT-} ]]; then
        [[ -f $folder/.$kind ]] || unpack_godot "$folder" "$kind"
        SPINIFEX_GODOT=$folder/run
        SPINIFEX_GODOT_TEMPLATE=$folder/usr/bin/godot-template-release
    fi
    export SPINIFEX_GODOT SPINIFEX_GODOT_TEMPLATE
}

# build_godot_addon OPTION...: into build/release/clients/godot/addons/spinifex.
build_godot_addon() {
    targets=godot-addon build_release -Dgodot="$SPINIFEX_GODOT" "$@"
}
