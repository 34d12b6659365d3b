"""Opens a stage in OpenUSD, validates it, and writes what it made of each instance as JSON.

Usage: python read_usd.py IN.usda OUT.json
"""

import json
import sys
from collections.abc import Iterator

from pxr import Gf, Usd, UsdGeom, UsdShade, UsdValidation


def top_of(prototype: Usd.Prim) -> float:
    """How far up its meshes reach, in metres. Each must be sound, and have a material."""
    stage = prototype.GetStage()
    up = "XYZ".index(UsdGeom.GetStageUpAxis(stage))
    heights = []
    for mesh in filter(None, map(UsdGeom.Mesh, Usd.PrimRange(prototype))):
        points, counts = mesh.GetPointsAttr().Get(), mesh.GetFaceVertexCountsAttr().Get()
        indices = mesh.GetFaceVertexIndicesAttr().Get()
        assert UsdGeom.Mesh.ValidateTopology(indices, counts, len(points))[0]
        assert len(mesh.GetDisplayColorAttr().Get()) == len(counts)
        assert UsdShade.MaterialBindingAPI(mesh).ComputeBoundMaterial()[0]
        heights += [point[up] for point in points]
    return max(heights) * UsdGeom.GetStageMetersPerUnit(stage)


def describe(instancer: UsdGeom.PointInstancer) -> Iterator[dict[str, object]]:
    prim, now = instancer.GetPrim(), Usd.TimeCode.Default()
    key = "/".join(str(prim.GetAttribute(f"spinifex:{n}").Get()) for n in ("species", "variant"))
    top = top_of(prim.GetStage().GetPrimAtPath(instancer.GetPrototypesRel().GetTargets()[0]))
    for transform in map(Gf.Transform, instancer.ComputeInstanceTransformsAtTime(now, now)):
        rotation = transform.GetRotation().GetQuat()
        yield {
            "key": key,
            "position": list(transform.GetTranslation()),
            "rotation": [*rotation.imaginary, rotation.real],
            "scale": list(transform.GetScale()),
            "top": top,
        }


def main(source: str, target: str) -> None:
    stage = Usd.Stage.Open(source)
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    faults = UsdValidation.ValidationContext(validators).Validate(stage)
    assert not faults, [fault.GetMessage() for fault in faults[:3]]
    instancers = filter(None, map(UsdGeom.PointInstancer, stage.Traverse()))
    with open(target, "w", encoding="utf-8") as file:
        json.dump([one for instancer in instancers for one in describe(instancer)], file)


main(*sys.argv[1:])
