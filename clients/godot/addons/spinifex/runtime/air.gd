@tool
extends RefCounted
## The wind and the trail, in the level's space, and the three textures that shaders read them from.

const Bodies := preload("bodies.gd")

## The rows of spx_frame, as frame.gdshaderinc reads them. Each is four floats.
const WIND_ROWS := 195
const PUSHER_ROWS := 18
const EYE_ROWS := 8
const TRANSFORM_ROWS := 3
const ROWS := WIND_ROWS + PUSHER_ROWS + EYE_ROWS + TRANSFORM_ROWS

const MOST_PUSHERS := 16
const TEXTURE_SIDE := 256
const JUST_LEFT := -1

var native := SpinifexNativeAir.new()
## The time of the server, or of the host, that the wind stands at.
var time := 0.0

## The instance id of the body in each pusher's slot, or 0, or JUST_LEFT.
var _slots := PackedInt64Array()
var _is_trail_new := false
var _rows := PackedFloat32Array()
var _frame: ImageTexture
var _gusts: ImageTexture
var _trail: ImageTexture


func _init() -> void:
	native.reset_wind()
	native.reset_clock()
	native.reset_trail(0, 0)
	_slots.resize(MOST_PUSHERS)


func start(document: String) -> void:
	native.reset_wind()
	set_time(0)
	parse(document)


func parse(document: String) -> void:
	native.parse(document.to_utf8_buffer())


func set_time(to: float) -> void:
	time = to
	native.set_time(to)


func get_wind_time() -> float:
	return native.get_info()["time_s"]


func has_events() -> bool:
	return native.get_info()["event_count"] > 0


## The velocity and the dust. The point's y is its height above the ground.
func sample(point: Vector3) -> Vector4:
	return native.evaluate(point)


func set_trail_recovery(seconds: float) -> void:
	native.reset_trail(0, seconds)


## Takes the pushers from the most important. A slot that changes hands stays empty until the trail
## is next laid, or that would join the two.
func set_pushers(pushers: Array[Bodies.Body]) -> void:
	var counted := pushers.slice(0, MOST_PUSHERS)
	var ids := counted.map(func(body: Bodies.Body) -> int: return body.id)
	for body: Bodies.Body in counted:
		var slot := _slots.find(body.id if body.id in _slots else 0)
		if slot >= 0:
			_slots[slot] = body.id
			native.set_pusher(slot, body.ball, body.ball_radius, body.is_airborne())
	for slot in MOST_PUSHERS:
		if _slots[slot] > 0 and not _slots[slot] in ids:
			_slots[slot] = JUST_LEFT
			native.set_pusher(slot, Vector3.ZERO, 0, false)


func lay_trail(center: Vector3, seconds: float) -> void:
	native.update_trail(center, seconds)
	_is_trail_new = true
	while JUST_LEFT in _slots:
		_slots[_slots.find(JUST_LEFT)] = 0


func give_to(material: ShaderMaterial) -> void:
	_make_textures()
	material.set_shader_parameter("spx_frame", _frame)
	material.set_shader_parameter("spxGusts", _gusts)
	material.set_shader_parameter("spxTrail", _trail)


## Nothing is uploaded unless it has changed, so that the editor can rest.
func upload(eyes: PackedFloat32Array, to_world: Transform3D) -> void:
	var rows := native.get_uniforms() + eyes
	rows.resize(4 * (ROWS - TRANSFORM_ROWS))
	var to_level := to_world.affine_inverse()
	var turn := to_level.basis.transposed()
	for axis in 3:
		var row := turn[axis] - Basis.IDENTITY[axis]
		rows.append_array([row.x, row.y, row.z, to_level.origin[axis]])
	if not _frame:
		return
	if rows != _rows:
		_rows = rows
		_frame.update(_get_frame_image())
	var has_trail := rows[4 * WIND_ROWS + 1] > 0
	if has_trail and _is_trail_new:
		_is_trail_new = false
		_trail.update(_make_square(Image.FORMAT_RG8, native.get_trail()))


func _make_textures() -> void:
	if not _frame:
		_rows.resize(4 * ROWS)
		_frame = ImageTexture.create_from_image(_get_frame_image())
		_gusts = ImageTexture.create_from_image(_make_square(Image.FORMAT_RGB8, native.get_gusts()))
		_trail = ImageTexture.create_from_image(_make_square(Image.FORMAT_RG8, native.get_trail()))


func _get_frame_image() -> Image:
	return Image.create_from_data(ROWS, 1, false, Image.FORMAT_RGBAF, _rows.to_byte_array())


static func _make_square(format: Image.Format, texels: PackedByteArray) -> Image:
	return Image.create_from_data(TEXTURE_SIDE, TEXTURE_SIDE, false, format, texels)
