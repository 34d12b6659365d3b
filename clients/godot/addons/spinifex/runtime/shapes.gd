@tool
extends RefCounted
## A collider as libspinifex describes it, turned into what Godot's servers take.

enum Type { CYLINDER = 1, CAPSULE, SPHERE, BOX, HULL }

const ROUND_SIDES := 8


## In the level's space. It has no scale.
static func get_transform(collider: Dictionary) -> Transform3D:
	var turn: Vector4 = collider["rotation"]
	var center: Vector3 = collider["center_m"]
	return Transform3D(Basis(Quaternion(turn.x, turn.y, turn.z, turn.w).normalized()), center)


## The caller frees it.
static func make_physics_shape(collider: Dictionary, scale: float) -> RID:
	var radius: float = scale * collider["radius_m"]
	var data: Variant = {"radius": radius, "height": scale * collider["height_m"]}
	var shape: RID
	match collider["type"]:
		Type.CYLINDER:
			shape = PhysicsServer3D.cylinder_shape_create()
		Type.CAPSULE:
			shape = PhysicsServer3D.capsule_shape_create()
		Type.SPHERE:
			shape = PhysicsServer3D.sphere_shape_create()
			data = radius
		Type.BOX:
			shape = PhysicsServer3D.box_shape_create()
			data = scale * collider["size_m"] / 2
		Type.HULL:
			shape = PhysicsServer3D.convex_polygon_shape_create()
			data = _get_hull(collider, scale)
	PhysicsServer3D.shape_set_data(shape, data)
	return shape


## The triangles of a prism that holds it, along its own Y.
static func get_faces(collider: Dictionary) -> PackedVector3Array:
	var flat := PackedVector2Array()
	var low := INF
	var high := -INF
	for point in _get_outline(collider):
		flat.append(Vector2(point.x, point.z))
		low = minf(low, point.y)
		high = maxf(high, point.y)
	var ring := Geometry2D.convex_hull(flat)
	var faces := PackedVector3Array()
	for index in ring.size() - 1:
		var a := Vector3(ring[index].x, high, ring[index].y)
		var b := Vector3(ring[index + 1].x, high, ring[index + 1].y)
		var down := Vector3(0, low - high, 0)
		faces.append_array([Vector3(ring[0].x, high, ring[0].y), a, b])
		faces.append_array([a, a + down, b, b, a + down, b + down])
	return faces


## Empty for a shape that cannot be asked about.
static func describe(shape: Shape3D, at: Transform3D) -> Dictionary:
	var types := {
		"CylinderShape3D": Type.CYLINDER,
		"CapsuleShape3D": Type.CAPSULE,
		"SphereShape3D": Type.SPHERE,
		"BoxShape3D": Type.BOX,
	}
	if not shape or not shape.get_class() in types:
		return {}
	var turn := at.basis.get_rotation_quaternion()
	var described := {
		"type": types[shape.get_class()],
		"center_m": at.origin,
		"rotation": Vector4(turn.x, turn.y, turn.z, turn.w),
	}
	for property: String in ["radius", "height", "size"]:
		if property in shape:
			described[property + "_m"] = at.basis.x.length() * shape.get(property)
	return described


static func _get_hull(collider: Dictionary, scale: float) -> PackedVector3Array:
	var floats: PackedFloat32Array = collider["points"]
	var points := PackedVector3Array()
	scale *= collider["scale"]
	for at in range(0, floats.size(), 3):
		points.append(scale * Vector3(floats[at], floats[at + 1], floats[at + 2]))
	return points


## Points whose prism holds it.
static func _get_outline(collider: Dictionary) -> PackedVector3Array:
	if collider["type"] == Type.HULL:
		return _get_hull(collider, 1.0)
	if collider["type"] == Type.BOX:
		var half: Vector3 = collider["size_m"] / 2
		return [half, -half, half * Vector3(1, 1, -1), half * Vector3(-1, 1, 1)]
	var radius: float = collider["radius_m"]
	var half_height: float = radius if collider["type"] == Type.SPHERE else collider["height_m"] / 2
	var points := PackedVector3Array()
	for side in ROUND_SIDES:
		var corner := Vector2.from_angle(TAU * side / ROUND_SIDES) * radius / cos(PI / ROUND_SIDES)
		points.append(Vector3(corner.x, half_height if side % 2 else -half_height, corner.y))
	return points
