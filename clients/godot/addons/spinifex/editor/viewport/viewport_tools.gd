@tool
extends Node
## The tools in the 3D viewport, for one node and its open level.

signal overlay_changed

const DensityCubes := preload("density_cubes.gd")
const Edits := preload("../level/edits.gd")
const GroundView := preload("ground_view.gd")
const HeightGrid := preload("height_grid.gd")
const Refresher := preload("../refresher.gd")
const Reply := preload("../server/reply.gd")
const Session := preload("../level/session.gd")
const Stroke := preload("stroke.gd")
const ToolState := preload("tool_state.gd")

const _Tool := ToolState.Tool
const _COLORS: Dictionary[_Tool, Color] = {
	_Tool.PAINT: Color.WHITE,
	_Tool.ERASE: Color(1.0, 0.45, 0.4),
	_Tool.SMOOTH: Color(0.5, 0.8, 1.0),
}
const _BORDER_COLOR := Color(1.0, 0.85, 0.4, 0.7)
const _RADIUS_STEP := 1.25
const _PATCH_COVER := 0.6
## The kinds of change that leave the terrain as it was.
const _ABOVE_GROUND: PackedStringArray = ["paint", "object", "layer", "regenerate"]

var node: Spinifex3D
var session: Session

var _state: ToolState
var _view: GroundView
var _viewpoint := []
var _cubes: DensityCubes
var _explainer: Refresher
## Places on the ground. Each is infinite if there is none.
var _pointer := Vector2.INF
var _fill_start := Vector2.INF
var _explained := Vector2.INF
var _stroke: Stroke
## The chosen tool, or the one that Ctrl or Shift makes of it.
var _held_tool: _Tool


func _init(its_node: Spinifex3D, its_session: Session, state: ToolState) -> void:
	node = its_node
	session = its_session
	_state = state
	_view = GroundView.new(node, HeightGrid.new(session))
	_view.heights.changed.connect(_follow_camera)
	_explainer = Refresher.new(session.reads, _list_explanation, _take_explanation)
	_cubes = DensityCubes.new(session)
	add_child(_cubes)


func _ready() -> void:
	node.server_changed.connect(_on_level_changed)
	node.connection_changed.connect(_on_level_changed.bind({"kind": "any"}).unbind(2))
	_state.changed.connect(_on_state_changed)
	_state.set_explanation({})
	_on_state_changed()


func _exit_tree() -> void:
	_end_drag()
	GroundView.show_transform_gizmo(true)
	if is_instance_valid(node):
		node.set(&"hides_plants", false)


func _process(_delta: float) -> void:
	if not _is_shown():
		return
	var placed := node.global_transform.translated_local(_cubes.corner)
	if _cubes.transform != placed:
		_cubes.transform = placed
	var viewpoint := [_view.camera.global_transform, _view.camera.size, placed]
	if viewpoint != _viewpoint:
		_viewpoint = viewpoint
		_follow_camera()


func _follow_camera() -> void:
	if not _is_shown():
		return
	overlay_changed.emit()
	var middle := _view.find_middle()
	_state.view_middle = Vector2(middle.x, middle.z)
	var is_flat := _view.camera.projection == Camera3D.PROJECTION_ORTHOGONAL
	var distance_m := _view.camera.size if is_flat else middle.distance_to(_view.get_eye())
	var cell_m: float = session.scene.cell
	var region := DensityCubes.choose_region(_state.view_middle, distance_m, cell_m)
	if region != _cubes.region:
		_cubes.region = region
		_cubes.refresh()


## Whether the event was the tools', so that the viewport must not act on it too.
func take_input(camera: Camera3D, event: InputEvent) -> bool:
	_view.camera = camera
	if _state.tool == _Tool.SELECT:
		return false
	_held_tool = _modify(_state.tool, event as InputEventWithModifiers)
	overlay_changed.emit()
	var key := event as InputEventKey
	if key:
		return key.pressed and _take_key(key.keycode)
	var mouse := event as InputEventMouse
	if not mouse:
		return false
	_pointer = _view.find_ground(mouse.position)
	var click := event as InputEventMouseButton
	if click:
		return click.button_index == MOUSE_BUTTON_LEFT and _take_click(click)
	if not mouse.button_mask & MOUSE_BUTTON_MASK_LEFT:
		_end_drag()
	elif _stroke and _pointer.is_finite():
		_stroke.add(_pointer)
	return _is_dragging()


func draw_over(overlay: Control) -> void:
	if not (_is_shown() and _view.is_drawn_on(overlay)):
		return
	_view.draw_rect(overlay, session.get_rect(), _BORDER_COLOR, 1)
	var tool := _stroke.tool if _stroke else _held_tool
	var color: Color = _COLORS.get(tool, Color.WHITE)
	if _state.tool == _Tool.EXPLAIN and _explained.is_finite():
		_view.draw_ring(overlay, _explained, 0.5, _BORDER_COLOR, 2)
	if not _pointer.is_finite():
		return
	if _fill_start.is_finite():
		_view.draw_rect(overlay, _get_fill_rect(), color, 2)
	elif _COLORS.has(_state.tool):
		var core_m := _state.radius_m * (1 - _state.softness)
		_view.draw_ring(overlay, _pointer, _state.radius_m, color, 2)
		_view.draw_ring(overlay, _pointer, core_m, Color(color, 0.6), 1)


## Fills one of a server's shapes, or the whole level if [param shape] is empty.
func fill(shape := {}, is_erasing := false) -> void:
	var paint := {"layer": _state.layer, "fill": shape}
	paint.merge({"mode": "erase"} if is_erasing else {"value": _state.density})
	if _state.is_patchy and not is_erasing:
		paint.pattern = {"noise": {"cover": _PATCH_COVER}}
	var title := "%s %s" % ["Erase" if is_erasing else "Fill", _state.layer]
	Edits.make(session, title, HTTPClient.METHOD_POST, "paint", paint)


static func _modify(tool: _Tool, event: InputEventWithModifiers) -> _Tool:
	if not event or tool == _Tool.EXPLAIN:
		return tool
	if event.is_command_or_control_pressed():
		return _Tool.ERASE
	return _Tool.SMOOTH if event.shift_pressed and tool != _Tool.FILL else tool


func _take_key(key: Key) -> bool:
	if key == KEY_ESCAPE and _fill_start.is_finite():
		_fill_start = Vector2.INF
	elif key == KEY_ESCAPE:
		_end_drag()
		_state.choose(&"tool", _Tool.SELECT)
	elif key in [KEY_BRACKETLEFT, KEY_BRACKETRIGHT]:
		var radius_m := _state.radius_m * _RADIUS_STEP ** (1 if key == KEY_BRACKETRIGHT else -1)
		radius_m = clampf(snappedf(radius_m, 0.1), ToolState.MIN_RADIUS_M, ToolState.MAX_RADIUS_M)
		_state.choose(&"radius_m", radius_m)
	else:
		return false
	return true


## Alt with the left button is left to the viewport, where it may move the camera.
func _take_click(event: InputEventMouseButton) -> bool:
	if not event.pressed:
		var was_dragging := _is_dragging()
		if _fill_start.is_finite() and _pointer.is_finite() and _get_fill_rect().has_area():
			fill({"rect": Session.corners_of(_get_fill_rect())}, _held_tool == _Tool.ERASE)
		_end_drag()
		return was_dragging or not event.alt_pressed
	if event.alt_pressed:
		return false
	if _pointer.is_finite():
		_press()
	return true


func _press() -> void:
	match _state.tool:
		_Tool.FILL:
			_fill_start = _pointer
		_Tool.EXPLAIN:
			_explained = _pointer
			_explainer.run()
		_:
			_stroke = Stroke.new(session, _state, _held_tool)
			_stroke.add(_pointer)


func _is_shown() -> bool:
	return is_instance_valid(node) and node.is_inside_tree()


func _is_dragging() -> bool:
	return _stroke != null or _fill_start.is_finite()


func _end_drag() -> void:
	if _stroke and is_instance_valid(session):
		_stroke.send()
	_stroke = null
	_fill_start = Vector2.INF


func _get_fill_rect() -> Rect2:
	return Rect2(_fill_start, Vector2.ZERO).expand(_pointer)


func _on_state_changed() -> void:
	_held_tool = _state.tool
	GroundView.show_transform_gizmo(_state.tool == _Tool.SELECT)
	_cubes.visible = _state.shows_density
	_cubes.layer = _state.layer
	if is_instance_valid(node):
		node.hides_plants = _state.shows_density
		node.previews_wind = _state.animates_wind
	_cubes.refresh()
	overlay_changed.emit()


func _on_level_changed(change: Dictionary) -> void:
	if change.kind not in _ABOVE_GROUND:
		_view.heights.refresh()
	_cubes.refresh()
	if _state.tool == _Tool.EXPLAIN and _explained.is_finite():
		_explainer.run()


func _list_explanation() -> Array:
	return [session.path_of("explain", {"at": Session.point_of(_explained)})]


func _take_explanation(replies: Array[Reply]) -> void:
	_state.set_explanation(replies[0].json if replies[0].is_ok else {})
