@tool
extends RefCounted
## Takes the heights of one node's colliders on a grid, by casting rays down, a little at a time.
## That works for any terrain plug-in whose collision is on in the editor.

## How far inside the bounds the outermost rays are, so that they do not graze past.
const _INSET_M := 0.01

var rect: Rect2
var samples: Vector2i
## In rows from the lowest z. NAN where there is no collider.
var heights := PackedFloat32Array()
var has_hit := false

var _node: Node
var _bounds: AABB
var _space: PhysicsDirectSpaceState3D
var _to_world: Transform3D
var _to_level: Transform3D
var _ray := PhysicsRayQueryParameters3D.new()


func _init(level_node: Node3D, node: Node, bounds: AABB, grid: Vector2i) -> void:
	_node = node.get_parent() if node is CollisionShape3D else node
	_bounds = bounds
	rect = Rect2(bounds.position.x, bounds.position.z, bounds.size.x, bounds.size.z)
	samples = grid
	_space = level_node.get_world_3d().direct_space_state
	_to_world = level_node.global_transform
	_to_level = _to_world.affine_inverse()


func is_done() -> bool:
	return heights.size() == samples.x * samples.y


## Goes on until it is done, or until [method Time.get_ticks_msec] reaches the deadline.
func sample_until(deadline_ms: float) -> void:
	var inner := rect.grow(-_INSET_M)
	var step := rect.size / Vector2(samples - Vector2i.ONE)
	while not is_done() and Time.get_ticks_msec() < deadline_ms:
		@warning_ignore("integer_division")
		var cell := Vector2(heights.size() % samples.x, heights.size() / samples.x)
		heights.append(_find_height((rect.position + cell * step).clamp(inner.position, inner.end)))


func _find_height(at: Vector2) -> float:
	_ray.from = _to_world * Vector3(at.x, _bounds.end.y + 1, at.y)
	_ray.to = _to_world * Vector3(at.x, _bounds.position.y - 1, at.y)
	var hit := _space.intersect_ray(_ray)
	while hit and not _is_ground(hit):
		_ray.exclude = _ray.exclude + [hit.rid]
		hit = _space.intersect_ray(_ray)
	if not hit:
		return NAN
	has_hit = true
	var place: Vector3 = hit.position
	return snappedf((_to_level * place).y, 1.0 / 1024)


func _is_ground(hit: Dictionary) -> bool:
	var collider: Node = hit.collider if hit.collider is Node else null
	return collider != null and (collider == _node or _node.is_ancestor_of(collider))
