@tool
extends RefCounted
## The level's heights on a grid, for finding the ground under the pointer with no request.
## Beyond the grid the ground is level with its edge.

const Session := preload("../level/session.gd")

const _MAX_SAMPLES := 1025
const _LEAST_SPACING_M := 0.25
const _MAX_STEPS := 1024
const _REFINEMENTS := 12

var _rect := Rect2(0, 0, 1, 1)
var _samples := Vector2i(2, 2)
var _heights := PackedFloat32Array([0, 0, 0, 0])
var _low := 0.0
var _high := 0.0
var _is_fetched := false


func fetch(session: Session) -> void:
	var terrain: Array = (await session.read("heightmaps")).json.get("heightmaps", [])
	var rect := Rect2()
	var low := INF if terrain else 0.0
	var high := -low
	for heightmap: Dictionary in terrain:
		var covered := Session.rect_of(heightmap.rect).intersection(session.get_rect())
		if covered.has_area():
			rect = rect.merge(covered) if rect.has_area() else covered
		low = minf(low, heightmap.low)
		high = maxf(high, heightmap.high)
	var samples := Vector2i((rect.size / _LEAST_SPACING_M).ceil()).clampi(2, _MAX_SAMPLES)
	rect = rect if rect.has_area() else session.get_rect()
	var query := {"rect": Session.corners_of(rect), "width": samples.x, "height": samples.y}
	var reply := await session.read("terrain", query.merged({"format": "r32"}))
	if reply.is_ok:
		_rect = rect
		_samples = samples
		_heights = reply.bytes.to_float32_array()
		_low = low
		_high = high
		_is_fetched = true


## The place on the ground at this x and z. A hole is as low as the lowest ground.
func lift(at: Vector2) -> Vector3:
	var last := Vector2(_samples - Vector2i.ONE)
	var place := ((at - _rect.position) / _rect.size * last).clamp(Vector2.ZERO, last)
	var cell := Vector2i(place).min(_samples - Vector2i(2, 2))
	var within := place - Vector2(cell)
	var near := cell.y * _samples.x + cell.x
	var far := near + _samples.x
	var height := lerpf(
		lerpf(_heights[near], _heights[near + 1], within.x),
		lerpf(_heights[far], _heights[far + 1], within.x),
		within.y
	)
	return Vector3(at.x, _low if is_nan(height) else height, at.y)


## The x and z where a ray first meets the ground within [param reach], or [constant Vector2.INF].
func cast(origin: Vector3, direction: Vector3, reach: float) -> Vector2:
	if not _is_fetched:
		return Vector2.INF
	var start := 0.0
	var end := reach
	if direction.y < 0:
		start = maxf((_high + 1 - origin.y) / direction.y, 0)
		end = minf((_low - 1 - origin.y) / direction.y, reach)
	var spacing := _rect.size.x / _samples.x
	var steps := clampi(ceili((end - start) / spacing), 1, _MAX_STEPS)
	var above := start
	for i in range(1, steps + 1):
		var along := lerpf(start, end, float(i) / steps)
		if _is_under(origin + direction * along):
			return _refine(origin + direction * above, origin + direction * along)
		above = along
	return Vector2.INF


func _is_under(point: Vector3) -> bool:
	return point.y <= lift(Vector2(point.x, point.z)).y


func _refine(above: Vector3, under: Vector3) -> Vector2:
	for _i in _REFINEMENTS:
		var middle := (above + under) / 2
		if _is_under(middle):
			under = middle
		else:
			above = middle
	return Vector2(under.x, under.z)
