@tool
extends RefCounted
## The parts of one [Spinifex3D], and the order in which they run each frame.
##
## A level is opened when it is first needed. Its state, its wind and its bins outlast the node's
## leaving the tree.

const Air := preload("air.gd")
const Bodies := preload("bodies.gd")
const Cameras := preload("cameras.gd")
const Changes := preload("changes.gd")
const Colliders := preload("colliders.gd")
const Drawing := preload("drawing.gd")
const Dust := preload("dust.gd")
const Navigation := preload("navigation.gd")
const NearScenes := preload("near_scenes.gd")
const PackSource := preload("pack_source.gd")
const Peers := preload("peers.gd")
const Queries := preload("queries.gd")
const ServerSource := preload("server_source.gd")
const Source := preload("source.gd")
const Streams := preload("streams.gd")
const Ticker := preload("ticker.gd")
const View := preload("view.gd")

## The budget is this many times larger in the editor, and until the first view is drawn.
const LOADING_BUDGETS := 10.0
const SLOW_FRAMES := 3

var air := Air.new()
var bodies: Bodies
var changes: Changes
var colliders: Colliders
var queries: Queries
var is_view_ready := false

var _node: Spinifex3D
var _cameras: Cameras
var _dust: Dust
var _navigation: Navigation
var _near_scenes: NearScenes
var _peers := Peers.new()
var _ticker := Ticker.new(_process, _physics_process)

var _server_settings := PackedStringArray()
var _server: ServerSource
var _server_scene := {}
var _pack: PackSource
var _streams: Streams
var _drawing: Drawing

var _has_tried_level := false
var _has_started := false
var _has_been_ready := false
var _are_looks_new := false
var _faults: Dictionary[String, String] = {}
var _focus := Vector3.ZERO
var _pushers: Array[Bodies.Body] = []
var _trail_seconds := 0.0
var _turn := 0
var _is_turn_overdue := false
var _frame_usec := 0
var _physics_usec := 0


func _init(node: Spinifex3D) -> void:
	_node = node
	_cameras = Cameras.new(node)
	_dust = Dust.new(node, air)
	bodies = Bodies.new(node)
	queries = Queries.new(node, get_pack)
	colliders = Colliders.new(node)
	changes = Changes.new(node, air, queries, _peers)
	_navigation = Navigation.new(node, get_pack)
	_near_scenes = NearScenes.new(node, queries, colliders)
	changes.state_changed.connect(_on_state_changed)
	node.script_changed.connect(_on_script_changed)
	_ticker.tree_entered.connect(_enter_tree)
	_ticker.tree_exiting.connect(_exit_tree)
	node.add_child(_peers, false, Node.INTERNAL_MODE_FRONT)
	node.add_child(_ticker, false, Node.INTERNAL_MODE_FRONT)


func close() -> void:
	_stop()
	if _pack:
		_pack.finish_task()


func forget_level() -> void:
	if not is_following():
		_stop()
	if _pack:
		_pack.finish_task()
	_pack = null
	_has_tried_level = false
	if not is_following():
		air.native.reset_wind()
	_report("level", "")
	colliders.clear()
	_near_scenes.clear()


## Takes the URL, scene, token and room, or nothing to stop.
func follow(settings: PackedStringArray) -> void:
	_server_settings = PackedStringArray()
	forget_level()
	_server_settings = settings
	changes.is_following = is_following()


func is_following() -> bool:
	return not _server_settings.is_empty()


func refresh_looks() -> void:
	_are_looks_new = true


## Null if there is no level, or it cannot be opened.
func get_pack() -> PackSource:
	if _has_tried_level or not _node.level:
		return _pack
	_has_tried_level = true
	var pack := PackSource.new()
	var fault := pack.open(_node.level.pack)
	if fault:
		_report("level", "The level of %s cannot be opened. %s" % [_node.name, fault])
		return null
	_pack = pack
	if not is_following():
		air.start(pack.wind)
		_peers.start_match()
	return pack


func get_scene() -> Dictionary:
	if is_following():
		return _server_scene
	return _pack.scene if get_pack() else {}


func sample_air(point: Vector3) -> Vector4:
	var local := _node.to_local(point)
	local.y -= queries.get_ground_under(local).y
	return air.sample(local)


func get_multimeshes(species: String) -> Array[RID]:
	if _drawing:
		return _drawing.get_multimeshes(species)
	return []


func make_mesh_instance(plant: SpinifexPlant) -> MeshInstance3D:
	return _drawing.models.make_mesh_instance(plant) if _drawing and plant else null


func get_statistics() -> Dictionary:
	var drawn := _drawing.count() if _drawing else Vector2i.ZERO
	return {
		"multimeshes": drawn.x,
		"instances": drawn.y,
		"colliders": colliders.count(),
		"usec": _frame_usec,
	}


func get_warnings() -> PackedStringArray:
	var warnings := PackedStringArray(_faults.values())
	if not _node.basis.is_conformal():
		warnings.append("Scale this node by the same amount along each axis.")
	return warnings


func _enter_tree() -> void:
	_navigation.enter_tree()
	if not Engine.is_editor_hint():
		air.set_trail_recovery(_node.trail_recovery)
		bodies.enter_tree()
		_cameras.enter_tree()


func _exit_tree() -> void:
	_navigation.exit_tree()
	bodies.exit_tree()
	_cameras.exit_tree()
	colliders.clear()
	_dust.clear()
	if _drawing:
		_drawing.hide()


## A new script has a runtime of its own, or none, so the one before takes its nodes away.
func _on_script_changed() -> void:
	if _node.get("_runtime") == self:
		_peers.name = Peers.NAME
		return
	_node.script_changed.disconnect(_on_script_changed)
	close()
	_near_scenes.clear()
	_dust.close()
	for child: Node in [_peers, _ticker]:
		_node.remove_child(child)
		child.queue_free()


## Each subject has one fault at most. A game prints it, and the editor shows it on the node.
func _report(subject: String, fault: String) -> void:
	if _faults.get(subject, "") == fault:
		return
	_faults.erase(subject)
	if fault:
		_faults[subject] = fault
		if not Engine.is_editor_hint():
			push_error(fault)
	_node.update_configuration_warnings()


func _start() -> void:
	_has_started = true
	var source: Source
	if is_following():
		source = _open_server()
	else:
		source = get_pack()
	if not source:
		return
	_streams = Streams.new(source)
	_streams.told.connect(_on_told)
	if _should_draw():
		_drawing = Drawing.new(_node, _streams, air)
		_drawing.models.failed.connect(_report)
	if not is_following():
		_take_scene()


func _open_server() -> ServerSource:
	var server := ServerSource.new()
	_report("server", server.open(_server_settings))
	_server = null if _faults.has("server") else server
	return _server


func _stop() -> void:
	if _drawing:
		_drawing.close()
	_drawing = null
	_streams = null
	_server = null
	_server_scene = {}
	_faults.clear()
	_has_started = false
	_has_been_ready = false
	is_view_ready = false


func _should_draw() -> bool:
	if _node.draw_mode == Spinifex3D.DrawMode.UNLESS_HEADLESS:
		return Engine.is_editor_hint() or DisplayServer.get_name() != "headless"
	return _node.draw_mode == Spinifex3D.DrawMode.ALWAYS


func _take_scene() -> void:
	_are_looks_new = true
	_node.scene_changed.emit()


func _on_told(type: Source.Event, text: String) -> void:
	match type:
		Source.Event.CONNECTED, Source.Event.DISCONNECTED:
			_node.connection_changed.emit(type == Source.Event.CONNECTED, text)
		Source.Event.SCENE:
			_server_scene = JSON.parse_string(text)
			_take_scene()
		Source.Event.WIND:
			air.parse(text)
			_node.wind_changed.emit()
		Source.Event.CHANGE:
			_node.server_changed.emit(JSON.parse_string(text))
		Source.Event.VIEW_READY, Source.Event.VIEW_REFUSED:
			_report("view", text)


func _on_state_changed(change: Dictionary) -> void:
	colliders.refresh(change)
	_near_scenes.refresh()


func _get_deadline(budget_share: float) -> int:
	var is_playing := (_has_been_ready or not _drawing) and not Engine.is_editor_hint()
	var budget := budget_share * _node.frame_budget * (1.0 if is_playing else LOADING_BUDGETS)
	return Time.get_ticks_usec() + int(1000 * budget)


func _process(delta: float) -> void:
	var started_usec := Time.get_ticks_usec()
	if not _has_started:
		_start()
	if _streams and _node.is_inside_tree():
		_advance_time(delta)
		_trail_seconds += delta
		_load(_follow_cameras() if _drawing else null)
	_frame_usec = Time.get_ticks_usec() - started_usec + _physics_usec
	_physics_usec = 0


func _advance_time(delta: float) -> void:
	if Engine.is_editor_hint() and not _node.previews_wind:
		return
	air.set_time(_server.get_time() if _server else _peers.advance(air, delta))


## Gives the first view, or null.
func _follow_cameras() -> View:
	var views := _cameras.get_views()
	_streams.set_views(views)
	_drawing.set_eyes(views)
	_pushers = bodies.get_pushers(_focus)
	air.set_pushers(_pushers)
	air.upload(_drawing.eyes, _node.global_transform)
	return views[0] if views else null


## Polling emits signals, whose handlers may give the node another level.
func _load(view: View) -> void:
	var deadline_usec := _get_deadline(1.0)
	var streams := _streams
	streams.poll(deadline_usec)
	if streams != _streams or not _drawing:
		return
	if view:
		_update_dust_or_trail(view, deadline_usec)
	_drawing.upload(deadline_usec)
	if _are_looks_new:
		_are_looks_new = false
		_drawing.models.want(get_scene(), _node.looks)
		_near_scenes.clear()
	_drawing.models.update(deadline_usec)
	_drawing.list_if_due(_near_scenes.hidden)
	var was_ready := is_view_ready
	is_view_ready = view and _streams.is_ready() and _drawing.is_settled()
	if is_view_ready and not was_ready:
		_has_been_ready = true
		_node.view_ready.emit()


## They change slowly, so they take turns, and a turn waits a frame if the budget is spent. The
## trail is kept around the nearest pusher.
func _update_dust_or_trail(view: View, deadline_usec: int) -> void:
	_is_turn_overdue = not _is_turn_overdue and Time.get_ticks_usec() > deadline_usec
	if _is_turn_overdue:
		return
	var turn := _turn
	_turn = (turn + 1) % SLOW_FRAMES
	match turn:
		0:
			_focus = Dust.find_focus(view, _get_ground_under)
			_dust.update(view, _focus)
		1:
			air.lay_trail(_pushers[0].ball if _pushers else _focus, _trail_seconds)
			_trail_seconds = 0


## The editor does not open a level only for this.
func _get_ground_under(local: Vector3) -> Vector3:
	return queries.get_ground_under(local) if _pack else Vector3(local.x, 0, local.z)


func _physics_process(delta: float) -> void:
	var started_usec := Time.get_ticks_usec()
	if get_pack():
		var present := bodies.get_present()
		colliders.update(_pack, present, delta, _get_deadline(0.5))
		if _node.looks or _near_scenes.has_scenes():
			_near_scenes.update(_pack, present, not _drawing or _drawing.is_settled())
	_physics_usec += Time.get_ticks_usec() - started_usec
