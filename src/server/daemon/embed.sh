#!/bin/sh
# Prints C that holds files as a list of spx_embedded, each named without folder or ".json".
# Usage: embed.sh LIST_NAME FILE...
set -eu
list=$1
shift

echo '#include "server/daemon/embedded.h"'
index=0
for file; do
    echo "static const unsigned char file_${index}[] = {"
    od -An -v -tu1 "$file" | tr -s ' ' , | cut -c 2- | sed 's/$/,/'
    echo '0};'
    index=$((index + 1))
done

echo "const spx_embedded ${list}[] = {"
index=0
for file; do
    echo "{\"$(basename "$file" .json)\", file_$index, sizeof file_$index - 1},"
    index=$((index + 1))
done
echo '{0}};'
