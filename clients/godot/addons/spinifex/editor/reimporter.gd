@tool
extends Node
## Imports levels again, at a moment when Godot is importing nothing else.

var _paths: Dictionary[String, bool] = {}
var _is_importing := false


func _ready() -> void:
	var files := EditorInterface.get_resource_filesystem()
	files.resources_reimporting.connect(_set_importing.bind(true).unbind(1))
	files.resources_reimported.connect(_set_importing.bind(false).unbind(1))


func _process(_delta: float) -> void:
	if not EditorInterface.get_resource_filesystem().is_scanning():
		import_now()


func add(path: String) -> void:
	_paths[path] = true


func import_now() -> void:
	if _paths.is_empty() or _is_importing:
		return
	var files := EditorInterface.get_resource_filesystem()
	var paths := _paths.keys().filter(FileAccess.file_exists)
	_paths.clear()
	for path: String in paths:
		files.update_file(path)
	files.reimport_files(paths)


func _set_importing(is_importing: bool) -> void:
	_is_importing = is_importing
