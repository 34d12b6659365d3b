@tool
extends RefCounted
## Gives the plants' colliders to any navigation mesh whose baking comes upon the node.

const PackSource := preload("pack_source.gd")
const Shapes := preload("shapes.gd")

## Each is grown on the main thread.
const MOST_BINS := 4096

var _node: Spinifex3D
var _get_pack: Callable
var _parser: RID


func _init(node: Spinifex3D, get_pack: Callable) -> void:
	_node = node
	_get_pack = get_pack


func enter_tree() -> void:
	_parser = NavigationServer3D.source_geometry_parser_create()
	NavigationServer3D.source_geometry_parser_set_callback(_parser, _parse)


func exit_tree() -> void:
	NavigationServer3D.free_rid(_parser)


func _parse(mesh: NavigationMesh, data: NavigationMeshSourceGeometryData3D, parsed: Node) -> void:
	if parsed != _node or mesh.geometry_collision_mask & _node.collision_layer == 0:
		return
	var pack: PackSource = _get_pack.call()
	if not pack:
		return
	var area := _get_baked_area(mesh).intersection(pack.rect) if _has_filter(mesh) else pack.rect
	if area.get_area() > MOST_BINS * pack.bin_size ** 2:
		var limit := "A navigation mesh takes up to %d bins of %d m." % [MOST_BINS, pack.bin_size]
		push_error(limit + " Bake the level in parts, each with its filter_baking_aabb.")
		return
	for place in pack.get_bins_in(area):
		for collider: Dictionary in pack.world.list_colliders(place.x, place.y):
			var at := _node.global_transform * Shapes.get_transform(collider)
			data.add_faces(Shapes.get_faces(collider), at)


static func _has_filter(mesh: NavigationMesh) -> bool:
	return mesh.filter_baking_aabb.has_volume()


## A mesh's filter counts from its region. It is widened for colliders that reach in from outside.
func _get_baked_area(mesh: NavigationMesh) -> Rect2:
	var box := mesh.filter_baking_aabb
	box.position += mesh.filter_baking_aabb_offset
	for region: NavigationRegion3D in _node.get_tree().root.find_children(
		"*", "NavigationRegion3D", true, false
	):
		if region.navigation_mesh == mesh:
			box = region.global_transform * box
			break
	box = _node.global_transform.affine_inverse() * box
	return Rect2(box.position.x, box.position.z, box.size.x, box.size.z).grow(8)
