@tool
extends RefCounted
## A source for each camera that bins are wanted for, and their events. The first source also gives
## the scene, the wind and the models.

signal bin_changed(source: int, event: Dictionary)
signal replied(event: Dictionary)
signal told(type: Source.Event, text: String)

const Source := preload("source.gd")
const View := preload("view.gd")

## A source is given its camera again once that has moved this far, in metres, or has turned or
## zoomed by about this share.
const MOVE := 4.0
const CHANGE := 0.04

## It sees nothing. A source that is not needed keeps it, so that it can be used again at once.
const IDLE_CAMERA := {
	"position_m": Vector3(0, 1e5, 0),
	"target_m": Vector3(0, 2e5, 1),
	"fov_y_deg": 1.0,
	"aspect": 1.0,
	"ortho_height_m": 1.0,
	"far_m": 1.0,
}

var _streams: Array[Stream] = []


func _init(first: Source) -> void:
	_streams.append(Stream.new(first))


func fetch(path: String) -> int:
	return _streams[0].source.fetch(path)


func is_ready() -> bool:
	return _streams.all(func(stream: Stream) -> bool: return stream.is_ready)


func set_views(views: Array[View]) -> void:
	if views.is_empty():
		return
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
		var event := _streams[index].source.poll()
		while event:
			_pass_on(index, event)
			event = _streams[index].source.poll() if Time.get_ticks_usec() < deadline_usec else {}


func _pass_on(index: int, event: Dictionary) -> void:
	var type: Source.Event = event["type"]
	if type == Source.Event.LOAD or type == Source.Event.DROP:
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

	func _init(of_source: Source) -> void:
		source = of_source

	func set_camera(camera: Dictionary) -> void:
		if _differs_from(camera):
			is_ready = false
			if source.set_camera(camera):
				_camera = camera

	func _differs_from(camera: Dictionary) -> bool:
		if camera.size() != _camera.size():
			return true
		for key: String in camera:
			if not _camera.has(key) or _is_far(key, camera[key], _camera[key]):
				return true
		return false

	## A target is 1,000 m from its camera.
	static func _is_far(key: String, now: Variant, then: Variant) -> bool:
		if now is Vector3:
			var offset: Vector3 = now - then
			var allowed: float = {"position_m": MOVE, "target_m": 1000 * CHANGE}.get(key, CHANGE)
			return offset.length() > allowed
		var difference: float = now - then
		return absf(difference) > CHANGE * now
