#!/usr/bin/env bash
# Puts the whole add-on in a folder. Usage: assemble.sh FOLDER BINARY...
set -euo pipefail
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
folder=$1

rm -rf "$folder"
mkdir -p "$folder"/{bin,shaders/reference}
cp -R "$here/addons/spinifex/." "$here/../../LICENSE" "$folder"
cp "${@:2}" "$folder/bin"
touch "$folder/bin/.gdignore"
for shader in "$here"/../../proto/shaders/*.glsl; do
    cp "$shader" "$folder/shaders/reference/$(basename "$shader" .glsl).gdshaderinc"
done
