"""Imports a GLB into Blender, and writes what it made of each instance as JSON.

Usage: blender --background --factory-startup --python read_blender.py -- IN.glb OUT.json
"""

import json
import sys

import bpy
import numpy

# The importer of Blender 3.4 uses a name that NumPy 1.24, beside it in Debian 12, has dropped.
if "bool" not in vars(numpy):
    numpy.bool = bool


def describe(thing: bpy.types.Object) -> dict[str, object]:
    position, (w, x, y, z), scale = thing.matrix_world.decompose()
    return {
        "key": f"{thing.parent['species']}/{thing.parent['variant']}",
        "id": thing.name,
        "position": list(position),
        "rotation": [x, y, z, w],
        "scale": list(scale),
        "top": max(corner[2] for corner in thing.bound_box),
    }


def main(source: str, target: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=source)
    bpy.context.view_layer.update()
    with open(target, "w", encoding="utf-8") as file:
        json.dump([describe(thing) for thing in bpy.data.objects if thing.type == "MESH"], file)


main(*sys.argv[sys.argv.index("--") + 1 :])
