@tool
extends MultiMeshInstance3D
## A layer's paint around the middle of the view, as grey cubes whose side is the density.

const Refresher := preload("../refresher.gd")
const Reply := preload("../server/reply.gd")
const Session := preload("../level/session.gd")

const _SHADER := preload("density_cubes.gdshader")
const _ACROSS := 128
const _GREATEST_HEIGHT_M := 100_000.0

## The corner of the cubes that are shown, in the level's space.
var corner := Vector3.ZERO
var layer := ""
var region := Rect2()

var _session: Session
var _refresher: Refresher
var _material := ShaderMaterial.new()
## The cells that were last asked for.
var _rect: Rect2
var _size: Vector2i


func _init(session: Session) -> void:
	_session = session
	_refresher = Refresher.new(session.reads, _list_paths, _take)
	name = "SpinifexDensityCubes"
	_material.shader = _SHADER
	material_override = _material
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = BoxMesh.new()
	multimesh.instance_count = _ACROSS * _ACROSS
	multimesh.visible_instance_count = 0
	var identities := PackedFloat32Array([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0])
	while identities.size() < 12 * multimesh.instance_count:
		identities += identities
	multimesh.buffer = identities


## The square to show for a view of this middle and distance. It moves in whole steps, so the cubes
## stay put while the camera moves a little.
static func choose_region(middle: Vector2, distance_m: float, cell_m: float) -> Rect2:
	var cells := nearest_po2(maxi(ceili(2 * distance_m / _ACROSS / cell_m), 1))
	var side := _ACROSS * cells * cell_m
	return Rect2((middle - Vector2.ONE * side / 2).snappedf(side / 8), Vector2.ONE * side)


func refresh() -> void:
	if visible and region.has_area():
		_refresher.run()


func _list_paths() -> Array:
	var inside := region.intersection(_session.get_rect())
	if not inside.has_area():
		return []
	var step := region.size.x / _ACROSS
	var first := (inside.position / step).floor()
	_size = Vector2i((inside.end / step).ceil() - first).clampi(2, _ACROSS)
	_rect = Rect2(first * step, Vector2(_size) * step)
	var grid := {"width": _size.x, "height": _size.y}
	var cells := grid.merged({"rect": Session.corners_of(_rect), "format": "r8"})
	var middles := grid.merged({"rect": Session.corners_of(_rect.grow(-step / 2)), "format": "r32"})
	return [
		_session.path_of("layers/%s/density" % layer, cells), _session.path_of("terrain", middles)
	]


func _take(replies: Array[Reply]) -> void:
	if replies.is_empty() or not (replies[0].is_ok and replies[1].is_ok):
		multimesh.visible_instance_count = 0
		return
	_set_texture(&"densities", Image.FORMAT_R8, replies[0].bytes)
	_set_texture(&"heights", Image.FORMAT_RF, replies[1].bytes)
	_material.set_shader_parameter(&"cell_m", _rect.size.x / _size.x)
	corner = Vector3(_rect.position.x, 0, _rect.position.y)
	var extent := Vector3(_rect.size.x, 2 * _GREATEST_HEIGHT_M, _rect.size.y)
	custom_aabb = AABB(Vector3.DOWN * _GREATEST_HEIGHT_M, extent)
	multimesh.visible_instance_count = _size.x * _size.y


func _set_texture(uniform: StringName, format: Image.Format, bytes: PackedByteArray) -> void:
	var image := Image.create_from_data(_size.x, _size.y, false, format, bytes)
	_material.set_shader_parameter(uniform, ImageTexture.create_from_image(image))
