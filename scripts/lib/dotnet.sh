# shellcheck shell=bash
# shellcheck disable=SC2154 # root is from common.sh
# The runtimes for C#. Debian has no .NET, and its Mono lacks part of .NET Standard 2.1.

# from_conda_forge NAME PACKAGE: installs it in build/NAME. It fails if there is no micromamba.
from_conda_forge() {
    [[ ! -f $root/build/$1/.whole ]] || return 0
    has_command micromamba || return
    say "Installing $2 from conda-forge under build/$1."
    rm -rf "$root/build/$1"
    micromamba create -q -y -p "$root/build/$1" -c conda-forge "$2" >&2 ||
        die 'micromamba could not install it.'
    touch "$root/build/$1/.whole"
}

# Puts `dotnet` on PATH, or fails.
provide_dotnet() {
    export DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    export DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true
    if ! has_command dotnet; then
        # Version 8 has .NET Standard 2.1 in it, so that building needs no network.
        from_conda_forge dotnet dotnet-sdk=8 || return
        export DOTNET_ROOT=$root/build/dotnet/lib/dotnet
        PATH=$DOTNET_ROOT:$PATH
    fi
}

# Names its prefix in SPINIFEX_MONO, or fails.
provide_mono() {
    from_conda_forge mono mono=6.12 && export SPINIFEX_MONO=$root/build/mono
}
