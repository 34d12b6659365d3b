@tool
extends RefCounted
## The level's heights on a grid, for finding the ground under the pointer with no request.
## Beyond the grid the ground is level with its edge.

signal changed

const Refresher := preload("../refresher.gd")
const Reply := preload("../server/reply.gd")
const Session := preload("../level/session.gd")

const _MAX_SAMPLES := 1025
const _LEAST_SPACING_M := 0.25
const _MAX_STEPS := 1024
const _REFINEMENTS := 12

var _session: Session
var _refresher: Refresher
## The level's rect and heightmaps, and the grid's rect and samples, as they were last asked for.
var _asked_level := []
var _asked_rect: Rect2
var _asked_samples: Vector2i
var _rect := Rect2(0, 0, 1, 1)
var _samples := Vector2i(2, 2)
var _heights := PackedFloat32Array([0, 0, 0, 0])
var _low := 0.0
var _high := 0.0
var _is_fetched := false


func _init(session: Session) -> void:
	_session = session
	_refresher = Refresher.new(session.reads, _list_paths, _take)
	session.changed.connect(_refresh_if_reshaped)
	refresh()


func refresh() -> void:
	_refresher.run()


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


func _refresh_if_reshaped() -> void:
	if _asked_level != [_session.get_rect(), _session.get_heightmaps()]:
		refresh()


func _list_paths() -> Array:
	_asked_level = [_session.get_rect(), _session.get_heightmaps()]
	var rect := _session.get_ground_rect().intersection(_session.get_rect())
	_asked_samples = Vector2i((rect.size / _LEAST_SPACING_M).ceil()).clampi(2, _MAX_SAMPLES)
	_asked_rect = rect if rect.has_area() else _session.get_rect()
	var query := {"format": "r32", "width": _asked_samples.x, "height": _asked_samples.y}
	query.rect = Session.corners_of(_asked_rect)
	return [_session.path_of("terrain", query)]


func _take(replies: Array[Reply]) -> void:
	if not replies[0].is_ok:
		return
	_rect = _asked_rect
	_samples = _asked_samples
	_heights = replies[0].bytes.to_float32_array()
	_low = INF if _session.get_heightmaps() else 0.0
	_high = -_low
	for heightmap: Dictionary in _session.get_heightmaps():
		_low = min(_low, heightmap.low)
		_high = max(_high, heightmap.high)
	_is_fetched = true
	changed.emit()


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
