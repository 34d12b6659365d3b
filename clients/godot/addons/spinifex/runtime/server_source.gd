@tool
extends "source.gd"
## A scene on a server.

const ServerSource := preload("server_source.gd")

var _client := SpinifexNativeClient.new()
var _settings: PackedStringArray


## Takes the URL, scene, token and room. Gives why it failed, or nothing.
func open(settings: PackedStringArray) -> String:
	_settings = settings
	return _client.open(settings[0], settings[1], settings[2], settings[3])


func get_time() -> float:
	return _client.get_time()


func set_camera(camera: Dictionary) -> bool:
	_client.set_camera(camera)
	return true


func poll() -> Dictionary:
	return _client.poll()


func fetch(path: String) -> int:
	return _client.fetch(path)


func open_another() -> Source:
	var other := ServerSource.new()
	other.open(_settings)
	return other
