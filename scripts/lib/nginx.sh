# shellcheck shell=bash
# shellcheck disable=SC2154 # root is from common.sh
# nginx, for the tests and the benchmarks. Debian's package starts a service, so it is only unpacked.

# unpack_nginx FOLDER [APT-OPTION...]. Before Debian 12 the program was in nginx-core.
unpack_nginx() (
    local package
    cd "$1" || return
    for package in nginx nginx-core; do
        if apt-get -q "${@:2}" download "$package" && dpkg -x "$package"_*.deb . &&
            rm "$package"_*.deb && [[ -x usr/sbin/nginx ]]; then
            return 0
        fi
    done
    return 1
) >&2 </dev/null

# Leaves it as build/peers/nginx. Needs no root, and no network if this system has one.
provide_nginx() {
    local folder=$root/build/peers/nginx-package program
    mkdir -p "$folder"
    if ! program=$(PATH=$PATH:/usr/sbin command -v nginx); then
        uses_apt || die 'Install nginx, then run this again.'
        program=$folder/usr/sbin/nginx
    fi
    if [[ ! -x $program ]] && ! unpack_nginx "$folder"; then
        # The system's lists are empty or old, and only root may update them.
        local lists=$folder/apt
        local own=(-o Dir::State::Lists="$lists" -o Dir::Cache="$lists")
        mkdir -p "$lists/partial"
        apt-get -q "${own[@]}" update >&2 </dev/null || say 'apt-get update failed. Going on.'
        unpack_nginx "$folder" "${own[@]}" || die 'Cannot fetch nginx. Install it, then run this again.'
        rm -r "$lists"
    fi
    ln -sfn "$program" "$root/build/peers/nginx"
}
