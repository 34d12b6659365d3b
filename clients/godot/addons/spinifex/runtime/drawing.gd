@tool
extends RefCounted
## Keeps the MultiMeshes. A worker task turns the bins into their buffers, and the main thread
## uploads those within its budget. The next task starts only when all are uploaded.

const Air := preload("air.gd")
const Model := preload("model.gd")
const Models := preload("models.gd")
const Streams := preload("streams.gd")
const View := preload("view.gd")

const NO_TASK := -1
## About how many instances are uploaded in a microsecond.
const INSTANCES_PER_USEC := 12.0
## While more bins are on their way, a bin waits this long for them, so one task lists them all.
const GATHER_MSEC := 50

var models: Models
## Eight floats for each camera.
var eyes := PackedFloat32Array()

var _node: Spinifex3D
var _streams: Streams
var _lister := SpinifexNativeLister.new()
var _lists: Dictionary[int, Model.List] = {}
## By the list's id, and the cell's x, z and side.
var _cells: Dictionary[Vector4i, Cell] = {}
var _placing := Placing.new()
var _lenses: Array[Vector4] = []
var _lens_eyes: Array[PackedFloat32Array] = []

## Calls on the lister, for the next task to make.
var _calls: Array[Callable] = []
var _calls_due_msec := 0
var _task := NO_TASK
var _listed_eyes := PackedFloat32Array()
var _listed_hidden := PackedFloat32Array()
## The task's own while it runs. The last is uploaded first.
var _uploads: Array = []
## The last frame had no time for any of them.
var _has_waited := false


func _init(node: Spinifex3D, streams: Streams, air: Air) -> void:
	_node = node
	_streams = streams
	models = Models.new(streams, air, _lister)
	models.replaced.connect(_on_model_replaced)
	streams.bin_changed.connect(_on_bin_changed)


func close() -> void:
	if _task != NO_TASK:
		WorkerThreadPool.wait_for_task_completion(_task)
	models.close()
	for cell: Cell in _cells.values():
		cell.close()


func hide() -> void:
	_place(Placing.new())


func is_settled() -> bool:
	return _task == NO_TASK and _uploads.is_empty() and _calls.is_empty() and models.is_settled()


func get_multimeshes(species: String) -> Array[RID]:
	var found: Array[RID] = []
	for cell: Cell in _cells.values():
		if not cell.list.is_for_shadows and species in ["", cell.list.species]:
			found.append(cell.multimesh)
	return found


## The numbers of MultiMeshes and of instances.
func count() -> Vector2i:
	var instance_count := 0
	for cell: Cell in _cells.values():
		instance_count += cell.instance_count
	return Vector2i(_cells.size(), instance_count)


## libspinifex checks a camera with care, so it is asked only about a new lens.
func set_eyes(views: Array[View]) -> void:
	if views:
		eyes = PackedFloat32Array()
		_lenses.resize(views.size())
		_lens_eyes.resize(views.size())
	for index in views.size():
		var view := views[index]
		if view.lens != _lenses[index]:
			_lenses[index] = view.lens
			_lens_eyes[index] = _lister.get_eye(view.describe())
		var eye := _lens_eyes[index]
		var at := view.position
		var axis := view.forward if view.is_orthographic else Vector3.ZERO
		if eye:
			eyes.append_array([at.x, at.y, at.z, eye[3], axis.x, axis.y, axis.z, eye[7]])


func upload(deadline_usec: int) -> void:
	if not _placing.is_true_of(_node):
		_place(Placing.new(_node))
	if _task != NO_TASK and WorkerThreadPool.is_task_completed(_task):
		WorkerThreadPool.wait_for_task_completion(_task)
		_task = NO_TASK
	if _task == NO_TASK and _uploads:
		_upload_until(deadline_usec)


## [param hidden] has the x and z of each plant to leave out.
func list_if_due(hidden: PackedFloat32Array) -> void:
	if _task != NO_TASK or _uploads:
		return
	var are_calls_due := _calls and (_streams.is_ready() or Time.get_ticks_msec() > _calls_due_msec)
	if are_calls_due or hidden != _listed_hidden or _have_eyes_moved():
		_listed_eyes = eyes
		_listed_hidden = hidden.duplicate()
		_task = WorkerThreadPool.add_task(_list.bind(_calls), true, "Spinifex lists")
		_calls = []


## Far enough that a cell may be due. An eye has a position, and then its lens and axis.
func _have_eyes_moved() -> bool:
	if eyes.size() != _listed_eyes.size():
		return true
	for index in eyes.size():
		var allowed := 0.25 if index % 8 < 3 else 0.002 * absf(eyes[index]) + 1e-5
		if absf(eyes[index] - _listed_eyes[index]) > allowed:
			return true
	return false


func _list(calls: Array[Callable]) -> void:
	for each in calls:
		each.call()
	_uploads = _lister.update(_listed_eyes, _listed_hidden)
	_uploads.reverse()


## One is uploaded in every other frame at least, however large it is.
func _upload_until(deadline_usec: int) -> void:
	var is_overdue := _has_waited
	_has_waited = true
	while _uploads:
		var change: Dictionary = _uploads.back()
		var instance_count: int = change["count"]
		var end_usec := Time.get_ticks_usec() + instance_count / INSTANCES_PER_USEC
		if end_usec > deadline_usec and not is_overdue:
			return
		is_overdue = false
		_has_waited = false
		_upload(change)
		_uploads.pop_back()


func _upload(change: Dictionary) -> void:
	var key := Vector4i()
	key.x = change["list"]
	key.y = change["x"]
	key.z = change["z"]
	key.w = change["side_m"]
	if change["count"] == 0:
		if key in _cells:
			_cells[key].close()
			_cells.erase(key)
	elif key.x in _lists:
		if not key in _cells:
			_cells[key] = Cell.new(_lists[key.x])
			_cells[key].place(_placing)
		_cells[key].fill(change)


func _place(placing: Placing) -> void:
	_placing = placing
	for cell: Cell in _cells.values():
		cell.place(placing)


func _on_bin_changed(source: int, event: Dictionary) -> void:
	if _calls.is_empty():
		_calls_due_msec = Time.get_ticks_msec() + GATHER_MSEC
	_calls.append(_lister.take_event.bind(source, event))


func _on_model_replaced(old: Model, new: Model) -> void:
	if old:
		for list in old.lists:
			_lists.erase(list.id)
			_calls.append(_lister.remove_list.bind(list.id))
	if new:
		for list in new.lists:
			_lists[list.id] = list
			_calls.append(_lister.add_list.bind(list.species, new.variant, list.definition))


## What every cell takes from the node.
class Placing:
	var scenario := RID()
	var transform := Transform3D.IDENTITY
	var layers := 0
	var is_visible := false
	var casts_shadows := false

	func _init(node: Spinifex3D = null) -> void:
		if node:
			scenario = node.get_world_3d().scenario
			transform = node.global_transform
			layers = node.layers
			is_visible = node.is_visible_in_tree() and not node.hides_plants
			casts_shadows = node.casts_shadows

	func is_true_of(node: Spinifex3D) -> bool:
		return (
			scenario == node.get_world_3d().scenario
			and transform == node.global_transform
			and layers == node.layers
			and is_visible == (node.is_visible_in_tree() and not node.hides_plants)
			and casts_shadows == node.casts_shadows
		)


class Cell:
	var list: Model.List
	var multimesh := RenderingServer.multimesh_create()
	var instance_count := 0
	var _instance := RenderingServer.instance_create()

	func _init(of_list: Model.List) -> void:
		list = of_list
		RenderingServer.multimesh_set_mesh(multimesh, list.mesh.get_rid())
		RenderingServer.instance_set_base(_instance, multimesh)
		var casting := RenderingServer.SHADOW_CASTING_SETTING_OFF
		if list.is_for_shadows:
			casting = RenderingServer.SHADOW_CASTING_SETTING_SHADOWS_ONLY
		RenderingServer.instance_geometry_set_cast_shadows_setting(_instance, casting)
		RenderingServer.instance_geometry_set_flag(
			_instance, RenderingServer.INSTANCE_FLAG_USE_BAKED_LIGHT, false
		)

	func close() -> void:
		RenderingServer.free_rid(_instance)
		RenderingServer.free_rid(multimesh)

	func place(placing: Placing) -> void:
		var is_wanted := placing.casts_shadows or not list.is_for_shadows
		RenderingServer.instance_set_scenario(_instance, placing.scenario)
		RenderingServer.instance_set_transform(_instance, placing.transform)
		RenderingServer.instance_set_layer_mask(_instance, placing.layers)
		RenderingServer.instance_set_visible(_instance, placing.is_visible and is_wanted)

	## With bounds given first, Godot does not work them out from every instance.
	func fill(change: Dictionary) -> void:
		var low: Vector3 = change["low"]
		var high: Vector3 = change["high"]
		var buffer: PackedFloat32Array = change["buffer"]
		instance_count = change["count"]
		RenderingServer.multimesh_allocate_data(
			multimesh, instance_count, RenderingServer.MULTIMESH_TRANSFORM_3D, true, true
		)
		RenderingServer.multimesh_set_custom_aabb(multimesh, AABB(low, high - low))
		RenderingServer.multimesh_set_buffer(multimesh, buffer)
