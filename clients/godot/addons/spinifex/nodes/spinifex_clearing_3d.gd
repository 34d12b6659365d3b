@tool
class_name SpinifexClearing3D
extends Node3D
## Keeps ground clear of plants, in the level of every [Spinifex3D] in its scene.
##
## Add it as a child of a building, and it clears the ground under that building's meshes. It may be
## saved in the building's own scene. It shapes levels in the editor, and does nothing in a game.

enum Shape {
	## What its parent's meshes cover. A circle, if there are none or the parent is the open scene.
	PARENT,
	BOX,
	CIRCLE,
}

const _CIRCLE_CORNERS := 32

@export var shape := Shape.PARENT:
	set(value):
		shape = value
		notify_property_list_changed()
		update_gizmos()
## Along X and Z.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var size := Vector2(8, 8):
	set(value):
		size = value
		update_gizmos()
@export_range(0.1, 64, 0.1, "or_greater", "suffix:m") var radius := 4.0:
	set(value):
		radius = value
		update_gizmos()
## More ground that is kept clear all round.
@export_range(0, 32, 0.1, "suffix:m") var margin := 0.5
## Beyond the margin, growth returns over this distance.
@export_range(0, 32, 0.1, "suffix:m") var soft_edge := 1.0
## What it keeps out. Without Grass it makes a lawn.
@export_flags("Canopy", "Shrub", "Ground", "Debris", "Grass") var clears := 0b11111
## Names for a species' Near rules to measure from.
@export var tags: PackedStringArray = []

var _editor_warning := ""


func _validate_property(property: Dictionary) -> void:
	if property.name == ("radius" if shape == Shape.BOX else "size"):
		property.usage &= ~PROPERTY_USAGE_EDITOR


func _get_configuration_warnings() -> PackedStringArray:
	return [_editor_warning] if _editor_warning else []


## Points in its own space. Seen from above, it clears their convex hull.
func get_corners() -> PackedVector3Array:
	if shape == Shape.BOX:
		return _corners_of(AABB(Vector3(-size.x, 0, -size.y) / 2, Vector3(size.x, 0, size.y)))
	var corners := _find_parent_corners() if shape == Shape.PARENT else PackedVector3Array()
	if corners.is_empty():
		for i in _CIRCLE_CORNERS:
			corners.append(Vector3(radius, 0, 0).rotated(Vector3.UP, TAU * i / _CIRCLE_CORNERS))
	return corners


## For the editor's tools: why the level cannot take it.
func set_editor_warning(warning: String) -> void:
	if _editor_warning != warning:
		_editor_warning = warning
		update_configuration_warnings()


func _find_parent_corners() -> PackedVector3Array:
	var corners := PackedVector3Array()
	var parent := get_parent()
	if get_tree().edited_scene_root in [self, parent]:
		return corners
	var to_self := global_transform.affine_inverse()
	for node: Node in [parent] + parent.find_children("*", "GeometryInstance3D", true, false):
		if node is MeshInstance3D or node.is_class("CSGShape3D"):
			var solid := node as GeometryInstance3D
			corners.append_array(to_self * solid.global_transform * _corners_of(solid.get_aabb()))
	return corners


static func _corners_of(box: AABB) -> PackedVector3Array:
	return range(8).map(box.get_endpoint)
