@tool
extends RefCounted
## One drag of a brush. It is sent in pieces under one id, so plants appear during the drag.
## Each piece starts on the point where the last one ended.

const Session := preload("../level/session.gd")
const Step := preload("../level/step.gd")
const ToolState := preload("tool_state.gd")

## Points closer than this share of the radius add nothing.
const _LEAST_STEP := 0.05
## While the server is slow, points gather. A piece is sent anyway once it has so many.
const _MOST_POINTS := 1000
const _MODES: Dictionary[ToolState.Tool, String] = {
	ToolState.Tool.PAINT: "set",
	ToolState.Tool.ERASE: "erase",
	ToolState.Tool.SMOOTH: "smooth",
}

var tool: ToolState.Tool

var _step: Step
var _paint: Dictionary
var _radius_m: float
var _id := Session.Connection.make_key()
var _points: Array[Vector2] = []
var _has_unsent_points := false
var _pieces_under_way := 0


func _init(session: Session, state: ToolState, its_tool: ToolState.Tool) -> void:
	tool = its_tool
	_radius_m = state.radius_m
	_paint = {
		"layer": state.layer,
		"mode": _MODES[tool],
		"strength": state.strength,
		"soft_edge": _radius_m * state.softness,
	}
	if tool == ToolState.Tool.PAINT:
		_paint.value = state.density
	_step = Step.new(session, "%s %s" % [ToolState.name_of(tool), state.layer])


func add(point: Vector2) -> void:
	if not _points.is_empty() and _points[-1].distance_to(point) < _LEAST_STEP * _radius_m:
		return
	_points.append(point)
	_has_unsent_points = true
	if _pieces_under_way == 0 or _points.size() >= _MOST_POINTS:
		send()


## Sends the points that have gathered. Call it last, too.
func send() -> void:
	if not _has_unsent_points:
		return
	var stroke := {"id": _id, "radius": _radius_m, "points": _points.map(Session.point_of)}
	_points = [_points[-1]]
	_has_unsent_points = false
	_pieces_under_way += 1
	var _kept_alive := self
	await _step.edit(HTTPClient.METHOD_POST, "paint", _paint.merged({"stroke": stroke}))
	_pieces_under_way -= 1
	send()
