@tool
extends RefCounted
## A source for each camera that bins are wanted for, and their events. The first source also gives
## the scene, the wind and the models.

signal bin_changed(source: int, event: Dictionary)
signal replied(event: Dictionary)
signal told(type: Source.Event, text: String)

const Source := preload("source.gd")
const View := preload("view.gd")

## It sees nothing. A source that is not needed keeps it, so that it can be used again at once.
const IDLE_CAMERA := {
	"position_m": Vector3(0, 1e5, 0),
	"target_m": Vector3(0, 2e5, 1),
	"fov_y_deg": 1.0,
	"far_m": 1.0,
}

var _streams: Array[Stream] = []
## Those that the sources were last given.
var _views: Array[View] = []


func _init(first: Source) -> void:
	_streams.append(Stream.new(first))


func fetch(path: String) -> int:
	return _streams[0].source.fetch(path)


func is_ready() -> bool:
	for stream in _streams:
		if not stream.is_ready:
			return false
	return true


func set_views(views: Array[View]) -> void:
	if views.is_empty() or _are_near_last(views):
		return
	_views = views
	var cameras: Array[Dictionary] = []
	var further: Array[Dictionary] = []
	for view in views:
		var requests := view.get_requests()
		cameras.append(requests[0])
		further.append_array(requests.slice(1))
	cameras.append_array(further)
	while _streams.size() < cameras.size():
		_streams.append(Stream.new(_streams[0].source.open_another()))
	for index in _streams.size():
		_streams[index].set_camera(cameras[index] if index < cameras.size() else IDLE_CAMERA)


## Each source gives one event at least, however late it is.
func poll(deadline_usec: int) -> void:
	for index in _streams.size():
		var event := _streams[index].poll()
		while event:
			_pass_on(index, event)
			event = _streams[index].poll() if Time.get_ticks_usec() < deadline_usec else {}


func _are_near_last(views: Array[View]) -> bool:
	var are_near := views.size() == _views.size()
	for index in views.size():
		are_near = are_near and views[index].needs_same_bins_as(_views[index])
	return are_near


func _pass_on(index: int, event: Dictionary) -> void:
	var type: Source.Event = event["type"]
	if type == Source.Event.LOAD or type == Source.Event.DROP:
		_streams[index].is_ready = false
		bin_changed.emit(index, event)
	elif type == Source.Event.REPLY:
		replied.emit(event)
	elif type == Source.Event.VIEW_READY or type == Source.Event.VIEW_REFUSED:
		_streams[index].is_ready = true
		told.emit(type, Source.text_of(event))
	elif index == 0:
		told.emit(type, Source.text_of(event))


class Stream:
	var source: Source
	var is_ready := false
	var _camera := {}
	var _is_camera_new := false

	func _init(of_source: Source) -> void:
		source = of_source

	func set_camera(camera: Dictionary) -> void:
		if camera != _camera:
			_camera = camera
			_is_camera_new = true
			is_ready = false

	func poll() -> Dictionary:
		if _is_camera_new:
			_is_camera_new = not source.set_camera(_camera)
		return {} if _is_camera_new else source.poll()
