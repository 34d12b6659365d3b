"""Blender's Poisson scatter over a painted square, evaluated again after each dab.

Each line of input is a dab, as JSON. Only the evaluation is timed: not the painting, and no
instancing or drawing.
"""
import json
import math
import sys
import time

import bpy

CELL_M = 4  # eight times as coarse as Spinifex's paint, which spares Blender work
SEEDS_PER_M2 = 1.05  # of which 0.4 are left at a spacing of 1 m


def make_scatter() -> bpy.types.NodeTree:
    tree = bpy.data.node_groups.new("scatter", "GeometryNodeTree")
    for side, way in (("inputs", "INPUT"), ("outputs", "OUTPUT")):
        if hasattr(tree, "interface"):  # Blender 4
            tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
        else:
            getattr(tree, side).new("NodeSocketGeometry", "Geometry")
    source, sink = tree.nodes.new("NodeGroupInput"), tree.nodes.new("NodeGroupOutput")
    paint = tree.nodes.new("GeometryNodeInputNamedAttribute")
    paint.inputs["Name"].default_value = "density"
    scatter = tree.nodes.new("GeometryNodeDistributePointsOnFaces")
    scatter.distribute_method = "POISSON"
    scatter.inputs["Distance Min"].default_value = 1
    scatter.inputs["Density Max"].default_value = SEEDS_PER_M2
    vertices = tree.nodes.new("GeometryNodePointsToVertices")  # which Python can count
    tree.links.new(source.outputs[0], scatter.inputs["Mesh"])
    tree.links.new(next(o for o in paint.outputs if o.enabled), scatter.inputs["Density Factor"])
    tree.links.new(scatter.outputs["Points"], vertices.inputs["Points"])
    tree.links.new(vertices.outputs[0], sink.inputs[0])
    return tree


def make_ground(side_m: float) -> bpy.types.Object:
    cells = round(side_m / CELL_M)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=cells, y_subdivisions=cells, size=side_m)
    ground = bpy.context.object
    density = ground.data.attributes.new("density", "FLOAT", "POINT")
    density.data.foreach_set("value", [1.0] * len(ground.data.vertices))
    ground.modifiers.new("scatter", "NODES").node_group = make_scatter()
    return ground


def main() -> None:
    side_m = float(sys.argv[-1])
    ground = make_ground(side_m)
    graph = bpy.context.evaluated_depsgraph_get()
    for line in sys.stdin:
        dab = json.loads(line)
        centre = [n - side_m / 2 for n in dab["at"]]
        density = ground.data.attributes["density"].data
        for vertex in ground.data.vertices:
            if math.dist(vertex.co.xy, centre) < dab["radius"]:
                density[vertex.index].value = dab["value"]
        ground.data.update_tag()
        started = time.perf_counter()
        graph.update()
        ms = 1000 * (time.perf_counter() - started)
        points = len(ground.evaluated_get(graph).data.vertices)
        print(json.dumps({"ms": ms, "points": points}), flush=True)


main()
