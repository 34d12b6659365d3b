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
var _rows := PackedFloat32Array()
var _to_world := Transform3D.IDENTITY
var _transform_rows := PackedFloat32Array()
var _frame_image := Image.new()
var _frame: ImageTexture
var _gusts: ImageTexture
var _trail: ImageTexture


func _init() -> void:
	native.reset_wind()
	native.reset_clock()
	native.reset_trail(0, 0)
	_slots.resize(MOST_PUSHERS)
	_transform_rows.resize(4 * TRANSFORM_ROWS)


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
	var unclaimed := _slots.duplicate()
	for index in mini(pushers.size(), MOST_PUSHERS):
		var body := pushers[index]
		var slot := _slots.find(body.id if body.id in _slots else 0)
		if slot >= 0:
			_slots[slot] = body.id
			unclaimed[slot] = 0
			native.set_pusher(slot, body.ball, body.ball_radius, body.is_airborne())
	for slot in MOST_PUSHERS:
		if unclaimed[slot] > 0:
			_slots[slot] = JUST_LEFT
			native.set_pusher(slot, Vector3.ZERO, 0, false)


func lay_trail(center: Vector3, seconds: float) -> void:
	if native.update_trail(center, seconds) and _trail:
		_trail.update(_make_square(Image.FORMAT_RG8, native.get_trail()))
	while JUST_LEFT in _slots:
		_slots[_slots.find(JUST_LEFT)] = 0


func give_to(material: ShaderMaterial) -> void:
	_make_textures()
	material.set_shader_parameter("spx_frame", _frame)
	material.set_shader_parameter("spxGusts", _gusts)
	material.set_shader_parameter("spxTrail", _trail)


## Nothing is uploaded unless it has changed, so that the editor can rest.
func upload(eyes: PackedFloat32Array, to_world: Transform3D) -> void:
	if not _frame:
		return
	if to_world != _to_world:
		_to_world = to_world
		_transform_rows = _get_rows_of(to_world.affine_inverse())
	var rows := native.get_uniforms()
	rows.append_array(eyes)
	rows.resize(4 * (ROWS - TRANSFORM_ROWS))
	rows.append_array(_transform_rows)
	if rows != _rows:
		_rows = rows
		_frame.update(_get_frame_image())


## Less the identity, so that zeros stand for that.
static func _get_rows_of(transform: Transform3D) -> PackedFloat32Array:
	var rows := PackedFloat32Array()
	var turn := transform.basis.transposed()
	for axis in 3:
		var row := turn[axis] - Basis.IDENTITY[axis]
		rows.append_array([row.x, row.y, row.z, transform.origin[axis]])
	return rows


func _make_textures() -> void:
	if not _frame:
		_rows.resize(4 * ROWS)
		_frame = ImageTexture.create_from_image(_get_frame_image())
		_gusts = ImageTexture.create_from_image(_make_square(Image.FORMAT_RGB8, native.get_gusts()))
		_trail = ImageTexture.create_from_image(_make_square(Image.FORMAT_RG8, native.get_trail()))


func _get_frame_image() -> Image:
	_frame_image.set_data(ROWS, 1, false, Image.FORMAT_RGBAF, _rows.to_byte_array())
	return _frame_image


static func _make_square(format: Image.Format, texels: PackedByteArray) -> Image:
	return Image.create_from_data(TEXTURE_SIDE, TEXTURE_SIDE, false, format, texels)
