@tool
extends RefCounted
## Goes between the pixels of a 3D viewport and the ground of a level, and draws lines on that.

const HeightGrid := preload("height_grid.gd")

const _VIEWPORTS := 4
## Each viewport draws its transform gizmo on a render layer of its own, from this bit on.
const _FIRST_GIZMO_LAYER := 27
const _RING_CORNERS := 48
const _PIECES_IN_A_SIDE := 32
const _SHADE := Color(0, 0, 0, 0.45)

var heights: HeightGrid
## That of the viewport that the pointer was last over.
var camera := EditorInterface.get_editor_viewport_3d().get_camera_3d()

var _node: Node3D


func _init(level_node: Node3D, its_heights: HeightGrid) -> void:
	heights = its_heights
	_node = level_node


## It would lie over the ground that is being painted.
static func show_transform_gizmo(is_shown: bool) -> void:
	for i in _VIEWPORTS:
		var viewer := EditorInterface.get_editor_viewport_3d(i).get_camera_3d()
		var layer := 1 << (_FIRST_GIZMO_LAYER + i)
		viewer.cull_mask = viewer.cull_mask | layer if is_shown else viewer.cull_mask & ~layer


## The level's x and z under a pixel of the viewport's control, or [constant Vector2.INF].
func find_ground(pixel: Vector2) -> Vector2:
	var to_level := _node.global_transform.affine_inverse()
	var origin := to_level * camera.project_ray_origin(pixel / _get_shrink())
	var ray := to_level.basis * camera.project_ray_normal(pixel / _get_shrink())
	return heights.cast(origin, ray.normalized(), camera.far * ray.length())


## The place in the middle of the view, or else under the camera.
func find_middle() -> Vector3:
	var at := find_ground(camera.get_viewport().get_visible_rect().size / 2 * _get_shrink())
	var eye := get_eye()
	return heights.lift(at if at.is_finite() else Vector2(eye.x, eye.z))


func get_eye() -> Vector3:
	return _node.to_local(camera.global_position)


## Each of the viewports has an overlay, beside the container of its camera.
func is_drawn_on(overlay: Control) -> bool:
	return overlay.get_parent().is_ancestor_of(camera)


func draw_ring(
	overlay: Control, middle: Vector2, radius_m: float, color: Color, width: float
) -> void:
	var points := PackedVector2Array()
	for i in _RING_CORNERS + 1:
		points.append(middle + Vector2.from_angle(TAU * i / _RING_CORNERS) * radius_m)
	_draw_line(overlay, points, color, width)


func draw_rect(overlay: Control, rect: Rect2, color: Color, width: float) -> void:
	var corners: Array[Vector2] = [Vector2.ZERO, Vector2.RIGHT, Vector2.ONE, Vector2.DOWN]
	var points := PackedVector2Array([rect.position])
	for side in 4:
		for i in range(1, _PIECES_IN_A_SIDE + 1):
			var share := corners[side].lerp(corners[(side + 1) % 4], float(i) / _PIECES_IN_A_SIDE)
			points.append(rect.position + rect.size * share)
	_draw_line(overlay, points, color, width)


func _draw_line(overlay: Control, points: PackedVector2Array, color: Color, width: float) -> void:
	var segments := PackedVector2Array()
	var last := Vector2.INF
	for point in points:
		var place := _node.to_global(heights.lift(point))
		var pixel := Vector2.INF
		if not camera.is_position_behind(place):
			pixel = camera.unproject_position(place) * _get_shrink()
		if pixel.is_finite() and last.is_finite():
			segments.append_array([last, pixel])
		last = pixel
	if not segments.is_empty():
		var scaled := width * EditorInterface.get_editor_scale()
		overlay.draw_multiline(segments, Color(_SHADE, _SHADE.a * color.a), scaled + 2, true)
		overlay.draw_multiline(segments, color, scaled, true)


## 2 while the viewport is at half resolution.
func _get_shrink() -> float:
	return (camera.get_viewport().get_parent() as SubViewportContainer).stretch_shrink
