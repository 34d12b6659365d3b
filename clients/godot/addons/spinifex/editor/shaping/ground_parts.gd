@tool
extends RefCounted
## What a [Spinifex3D]'s ground nodes are made of just now, in the level's space.
##
## Each chosen node gives the [HeightMapShape3D]s at or under it if it has any, or else its meshes,
## or else whatever colliders belong to it.


## A shape or a mesh, and where it lies.
class Part:
	var resource: Resource
	var transform: Transform3D

	func _init(its_resource: Resource, its_transform: Transform3D) -> void:
		resource = its_resource
		transform = its_transform


## Their transforms only move and stretch them.
var heightmaps: Array[Part] = []
var meshes: Array[Part] = []
## The nodes whose colliders must be sampled.
var colliders: Array[Node] = []
var faults := PackedStringArray()

var _to_level: Transform3D


func _init(level_node: Spinifex3D) -> void:
	_to_level = level_node.global_transform.affine_inverse()
	for path in level_node.ground:
		if path.is_empty():
			continue
		var node := level_node.get_node_or_null(path)
		if node:
			_add(node)
		else:
			faults.append("The ground node %s is not in the scene." % path)


static func list_within(node: Node, type: String) -> Array[Node]:
	var found := node.find_children("*", type, true, false)
	if node.is_class(type):
		found.push_front(node)
	return found


## The bounds of a node's collision shapes, or [param otherwise] if they cannot be known.
func get_collider_bounds(node: Node, otherwise: AABB) -> AABB:
	var boxes: Array[AABB] = []
	for holder: CollisionShape3D in list_within(node, "CollisionShape3D"):
		if holder.shape is WorldBoundaryShape3D:
			return otherwise
		if holder.shape:
			boxes.append(_transform_of(holder) * _bounds_of(holder.shape))
	return boxes.reduce(func(a: AABB, b: AABB) -> AABB: return a.merge(b)) if boxes else otherwise


static func _bounds_of(shape: Shape3D) -> AABB:
	var map := shape as HeightMapShape3D
	if not map:
		return shape.get_debug_mesh().get_aabb()
	var half := Vector3(map.map_width - 1, 0, map.map_depth - 1) / 2
	var low := Vector3.UP * map.get_min_height() - half
	return AABB(low, Vector3.ZERO).expand(Vector3.UP * map.get_max_height() + half)


func _add(node: Node) -> void:
	var shapes: Array[Part] = []
	for holder: CollisionShape3D in list_within(node, "CollisionShape3D"):
		if holder.shape is HeightMapShape3D:
			shapes.append(Part.new(holder.shape, _transform_of(holder)))
	if not shapes.is_empty() and shapes.all(_is_unturned):
		heightmaps.append_array(shapes)
	elif not shapes.is_empty() or not _add_meshes(node):
		colliders.append(node)


static func _is_unturned(part: Part) -> bool:
	var basis := part.transform.basis
	return basis.is_equal_approx(Basis.from_scale(basis.get_scale().abs()))


func _add_meshes(node: Node) -> bool:
	var count := meshes.size()
	for holder: Node3D in list_within(node, "Node3D"):
		var instance := holder as MeshInstance3D
		if instance and instance.mesh:
			meshes.append(Part.new(instance.mesh, _transform_of(holder)))
		elif holder.is_class("CSGShape3D") or holder.is_class("GridMap"):
			var listed: Array = holder.call(&"get_meshes")
			for i in range(0, listed.size(), 2):
				var within: Transform3D = listed[i]
				var mesh: Mesh = listed[i + 1]
				meshes.append(Part.new(mesh, _transform_of(holder) * within))
	return meshes.size() > count


func _transform_of(node: Node3D) -> Transform3D:
	return _to_level * node.global_transform
