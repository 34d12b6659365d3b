# shellcheck shell=bash
# shellcheck disable=SC2154 # root is from common.sh
# Runs Windows programs under Wine, in a prefix of this checkout's own.

# with_wine COMMAND...: runs a command that may start `wine`, and then ends that prefix's processes.
with_wine() (
    export WINEPREFIX=$root/build/wine WINEDEBUG=-all LC_ALL=C.UTF-8
    # No installers for .NET and HTML, no menu entries, and no debugger waiting after a crash.
    export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
    unset DISPLAY WAYLAND_DISPLAY
    mkdir -p "$WINEPREFIX"
    exec 8>"$WINEPREFIX.lock"
    flock 8
    trap 'wineserver --kill; wineserver --wait' EXIT
    # Wine's services would otherwise start with the first program, and keep its pipes open.
    {
        wineserver --persistent
        wineboot
    } >"$WINEPREFIX.log" 2>&1 </dev/null 8>&-
    "$@" 8>&-
)
