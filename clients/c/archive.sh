#!/bin/sh
# Makes the static libspinifex: one object, in which only the header's functions are global. So the
# server's own spx_ names, which it is built from, can never clash with a program's.
#
# Usage: archive.sh OUTPUT HEADER AR OBJCOPY LINK_COMMAND...
set -eu
output=$1 header=$2 ar=$3 objcopy=$4
shift 4
work=$output.parts
rm -rf "$work" "$output"
mkdir "$work"
sed -n 's/^SPX_API[^(]*[ *]\(spx_[a-z0-9_]*\)(.*/\1/p' "$header" >"$work/public"
"$@" -r -nostdlib -o "$work/spinifex.o"
# On Windows, the linker merges the .refptr symbols by name, and .drectve lists the DLL's exports.
"$objcopy" --wildcard --keep-global-symbols="$work/public" --keep-global-symbol='.refptr.*' \
    --remove-section=.drectve "$work/spinifex.o"
"$ar" rcsD "$output" "$work/spinifex.o"
rm -r "$work"
