#!/usr/bin/env bash
# Builds spinifex.wasm from the single file, with the licences of all that is in it.
# Usage: build.sh FOLDER      writes spinifex.wasm, spinifex.wasm.txt and spinifex.wasm.d there
#        build.sh --check     fails, and says why, if it could not
set -euo pipefail
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
# shellcheck source=scripts/lib/common.sh
source "$here/../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/core-libraries.sh
source "$root/scripts/lib/core-libraries.sh"

(($# == 1)) || die 'Usage: build.sh FOLDER | --check'

# Browsers have had all of these since 2023.
target=(--target=wasm32-wasi -msimd128 -mnontrapping-fptoint -msign-ext)

if [[ $1 == --check ]]; then
    work=$(mktemp -d)
    trap 'rm -r "$work"' EXIT
    clang "${target[@]}" -mexec-model=reactor -o "$work/empty.wasm" -x c - <<<'#include <stdio.h>' ||
        die "spinifex.wasm needs these, by their names in Debian: ${wasm_needs[*]%% *}."
    find_core_libraries
    exit
fi

out=$1 work=$1/spinifex.wasm.p
objects=() compilers=()

# compile SOURCE FLAG...: in the background.
compile() {
    objects+=("$work/${#objects[@]}.o")
    $(command -v ccache) clang "${target[@]}" -DNDEBUG -fvisibility=hidden \
        "${core_library_flags[@]}" "${@:2}" -c "$1" -o "${objects[-1]}" &
    compilers+=($!)
}

find_core_libraries
python3 "$root/scripts/single-file.py" "$work" --depfile "$work/spinifex.d"
ours=(-std=c11 -O3 -Wall -Wextra -DSPX_NO_SYSTEM -DSPX_COMPUTE_TABLES)
compile "$work/spinifex.c" "${ours[@]}"
# Bulk memory is quick for these files' long copies, and slow for the core's short ones.
for source in "$here"/*.c; do
    compile "$source" "${ours[@]}" -mbulk-memory -I "$root/src" -I "$root/clients/c/include"
done
for source in "${core_library_sources[@]}"; do
    compile "$source" -O2 -w -mno-simd128 # xxHash would take WebAssembly's SIMD for ARM's
done
for compiler in "${compilers[@]}"; do
    wait "$compiler"
done

# The stack comes first, so that overflowing it traps. Addresses stay positive as 32-bit integers.
clang "${target[@]}" -mexec-model=reactor "${objects[@]}" -o "$out/spinifex.wasm" \
    -Wl,--export-dynamic,--strip-all,--compress-relocations,--allow-undefined-file="$here/imports.txt" \
    -Wl,--stack-first,-z,stack-size=$((1 << 20)),--max-memory=$((1 << 31))

{
    echo "spinifex.wasm holds Spinifex, cglm, cJSON, xxHash, Zstandard's decoder and parts of wasi-libc."
    for licence in "$root/LICENSE" "${core_library_licences[@]}" /usr/share/doc/wasi-libc/copyright; do
        if [[ -f $licence ]]; then
            folder=${licence%/*}
            printf '\n======== %s\n\n' "$([[ $folder == "$root" ]] && echo Spinifex || echo "${folder##*/}")"
            cat "$licence"
        fi
    done
} >"$out/spinifex.wasm.txt"
sed 's|\.p/spinifex\.c:|:|' "$work/spinifex.d" >"$out/spinifex.wasm.d"
