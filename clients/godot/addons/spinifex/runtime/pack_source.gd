@tool
extends "source.gd"
## A level's pack, grown in this process.
##
## One task at a time may ask [member world] for colliders. The main thread may cast its queries
## meanwhile, and makes every other call through [method alone], or once the task is over.

signal state_received(message: String)

const PackSource := preload("pack_source.gd")
const CACHE_BYTES := 128 << 20
const FURTHER_VIEW_CACHE_BYTES := 32 << 20
const MOST_THREADS := 4
const NO_TASK := -1

var world := SpinifexNativeWorld.new()
var scene := {}
var wind := ""
var bin_size := 0.0
## The level's x and z.
var rect := Rect2()

var _pack: PackedByteArray
var _task := NO_TASK
var _paths: Array[String] = []
var _reply_count := 0


## Gives why it failed, or nothing.
func open(pack: PackedByteArray, cache_bytes := CACHE_BYTES) -> String:
	if pack.is_empty():
		return "It is empty. See what Godot said when it imported the file."
	_pack = pack
	# One core is left to the main thread.
	var threads := clampi(OS.get_processor_count() - 1, 1, MOST_THREADS)
	var fault := world.open(pack, threads, cache_bytes)
	if not fault:
		scene = JSON.parse_string(text_of(world.poll()))
		wind = text_of(world.poll())
		bin_size = scene["bin_size"]
		var corners: PackedFloat64Array = scene["rect"]
		rect = Rect2(corners[0], corners[1], corners[2] - corners[0], corners[3] - corners[1])
	return fault


## The bins of the level that touch a rect of x and z.
func get_bins_in(area: Rect2) -> Array[Vector2i]:
	var bins: Array[Vector2i] = []
	var first := Vector2i((area.position.max(rect.position) / bin_size).floor())
	var last := Vector2i((area.end.min(rect.end - Vector2.ONE / 8) / bin_size).floor())
	for z in range(first.y, last.y + 1):
		for x in range(first.x, last.x + 1):
			bins.append(Vector2i(x, z))
	return bins


func get_bins_near(local: Vector3, radius: float) -> Array[Vector2i]:
	return get_bins_in(Rect2(local.x, local.z, 0, 0).grow(radius))


func is_busy() -> bool:
	if _task != NO_TASK and WorkerThreadPool.is_task_completed(_task):
		finish_task()
	return _task != NO_TASK


func start_task(task: Callable) -> void:
	finish_task()
	_task = WorkerThreadPool.add_task(task, true, "Spinifex colliders")


func finish_task() -> void:
	if _task != NO_TASK:
		WorkerThreadPool.wait_for_task_completion(_task)
		_task = NO_TASK


func alone() -> SpinifexNativeWorld:
	finish_task()
	return world


## Gives false if a message before this one was missed.
func receive_state(message: String) -> bool:
	var is_taken := alone().receive_state(message)
	if is_taken:
		state_received.emit(message)
	return is_taken


func set_camera(camera: Dictionary) -> bool:
	if is_busy():
		return false
	world.set_camera(camera)
	return true


func poll() -> Dictionary:
	if is_busy():
		return {}
	if _paths.is_empty():
		return world.poll()
	var path: String = _paths.pop_front()
	_reply_count += 1
	var data := world.read(path)
	var status := STATUS_OK if data else 0
	return {"type": Event.REPLY, "request": _reply_count, "status": status, "data": data}


func fetch(path: String) -> int:
	_paths.append(path)
	return _reply_count + _paths.size()


func open_another() -> Source:
	var other := PackSource.new()
	other.open(_pack, FURTHER_VIEW_CACHE_BYTES)
	other.receive_state(alone().save_state())
	state_received.connect(other.receive_state)
	return other
