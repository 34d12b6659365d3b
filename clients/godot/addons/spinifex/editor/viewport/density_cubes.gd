@tool
extends MultiMeshInstance3D
## A layer's paint around the middle of the view, as grey cubes whose side is the density.

const Session := preload("../level/session.gd")

const _SHADER := preload("density_cubes.gdshader")
const _ACROSS := 128
const _GREATEST_HEIGHT_M := 100_000.0

## The corner of the cubes that are shown, in the level's space.
var corner := Vector3.ZERO

var _material := ShaderMaterial.new()


func _init() -> void:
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


func fetch(session: Session, layer: String, region: Rect2) -> void:
	var step := region.size.x / _ACROSS
	var inside := region.intersection(session.get_rect())
	var first := (inside.position / step).floor()
	var size := Vector2i((inside.end / step).ceil() - first).clampi(2, _ACROSS)
	var rect := Rect2(first * step, Vector2(size) * step)
	var query := {
		"rect": Session.corners_of(rect), "width": size.x, "height": size.y, "format": "r8"
	}
	var densities := await session.read("layers/%s/density" % layer, query)
	query.merge({"rect": Session.corners_of(rect.grow(-step / 2)), "format": "r32"}, true)
	var heights := await session.read("terrain", query)
	if not (inside.has_area() and densities.is_ok and heights.is_ok):
		multimesh.visible_instance_count = 0
		return
	_set_texture(&"densities", size, Image.FORMAT_R8, densities.bytes)
	_set_texture(&"heights", size, Image.FORMAT_RF, heights.bytes)
	_material.set_shader_parameter(&"cell_m", step)
	corner = Vector3(rect.position.x, 0, rect.position.y)
	var extent := Vector3(rect.size.x, 2 * _GREATEST_HEIGHT_M, rect.size.y)
	custom_aabb = AABB(Vector3.DOWN * _GREATEST_HEIGHT_M, extent)
	multimesh.visible_instance_count = size.x * size.y


func _set_texture(
	uniform: StringName, size: Vector2i, format: Image.Format, bytes: PackedByteArray
) -> void:
	var image := Image.create_from_data(size.x, size.y, false, format, bytes)
	_material.set_shader_parameter(uniform, ImageTexture.create_from_image(image))
