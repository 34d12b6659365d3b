@tool
extends EditorNode3DGizmoPlugin
## Draws the outline of a [SpinifexClearing3D], by which it can be clicked.


func _init() -> void:
	create_material("outline", Color(1.0, 0.75, 0.3), false, true)


func _get_gizmo_name() -> String:
	return "SpinifexClearing3D"


func _has_gizmo(node: Node3D) -> bool:
	return node is SpinifexClearing3D


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var flat := PackedVector2Array()
	for corner in (gizmo.get_node_3d() as SpinifexClearing3D).get_corners():
		flat.append(Vector2(corner.x, corner.z))
	var hull := Geometry2D.convex_hull(flat)
	var lines := PackedVector3Array()
	for i in hull.size() - 1:
		lines.append(Vector3(hull[i].x, 0, hull[i].y))
		lines.append(Vector3(hull[i + 1].x, 0, hull[i + 1].y))
	gizmo.add_lines(lines, get_material("outline", gizmo))
	gizmo.add_collision_segments(lines)
