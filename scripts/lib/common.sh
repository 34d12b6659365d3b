# shellcheck shell=bash
# What every script starts from. The working directory is left alone, and all that is said here or
# by the other files of this folder goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)

say() {
    printf '%s\n' "$@" >&2
}

die() {
    say "$@"
    exit 1
}

has_command() {
    command -v "$1" >/dev/null
}

project_version() {
    sed -n "s/^  version: '\(.*\)',$/\1/p" "$root/meson.build"
}

# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/nginx.sh
source "$root/scripts/lib/nginx.sh"
# shellcheck source=scripts/lib/build.sh
source "$root/scripts/lib/build.sh"
