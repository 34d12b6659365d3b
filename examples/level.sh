#!/usr/bin/env bash
# Builds a level from nothing, checks it, and bakes it for a game.
# Usage: level.sh SCENE FOLDER, with spinifex on the PATH and SPINIFEX_URL naming the server.
# It may be run again: the same level comes out, and the bake keeps its buffers.
set -euo pipefail
scene=${1:?Name the scene.} folder=${2:?Name a folder for the results.}
here=$(dirname "${BASH_SOURCE[0]}")

# One `spinifex undo SCENE --author level-script` takes back a run's paint and objects.
export SPINIFEX_AUTHOR=level-script SPINIFEX_GROUP="run-$$-$RANDOM"

spinifex status --wait 30
spinifex scene create "$scene" --biome mulga --rect -64,-64,64,64 --seed 7

# Groves over the whole level, thinning to open ground around the camp.
spinifex paint "$scene" --all --noise 40 --cover 0.75
spinifex paint "$scene" --circle 28,12,24 --soft-edge 12 --mode erase

# The track, the buildings and one old tree, from a designer's spreadsheet. A row that the
# designer deletes goes from the level too.
spinifex object import "$scene" "$here/camp.csv" --prune

spinifex wind set "$scene" --direction 1,-0.3 --speed 7 --transition 0
spinifex regenerate "$scene"

# Fail the build if anything solid stands where the player starts.
blockers=$(spinifex query "$scene" --near 0,-14 --radius 2 --solid)
if [[ -n $blockers ]]; then
    echo "The spawn point is blocked by: $blockers" >&2
    exit 1
fi

mkdir -p "$folder"
spinifex source export "$scene" "$folder/$scene.jsonl"
spinifex preview "$scene" "$folder/$scene.png" --width 512
spinifex bake "$scene" "$folder/$scene"
