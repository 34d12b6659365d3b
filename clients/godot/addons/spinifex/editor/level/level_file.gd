@tool
extends RefCounted
## A level's source file in the project. It is known by its UID, so it may be moved while open.

const EXTENSION := "spinifex"

## A file's time is in whole seconds, so one this new may change again and keep its time.
const _FRESH_S := 2
const _MODELS_LINE := '{"models":'
## A server writes no line about models after this one.
const _END_OF_LAYERS := '{"anchor":"all terrain"}'

var uid: int

var _last_path: String
var _stamp := []
var _digest := ""


func _init(path: String) -> void:
	uid = ResourceLoader.get_resource_uid(path)
	_last_path = path


## Empty if there is no such file.
static func digest_of(path: String) -> String:
	if not FileAccess.file_exists(path):
		return ""
	return digest_of_bytes(FileAccess.get_file_as_bytes(path))


## Of text. It is the same with a byte-order mark, and with CRLF.
static func digest_of_bytes(bytes: PackedByteArray) -> String:
	return bytes.get_string_from_utf8().replace("\r\n", "\n").md5_text()


## The models that a file names. Each has a hash, and may have a choice of wind and paint colours.
static func models_of(path: String) -> Dictionary[String, Dictionary]:
	var models: Dictionary[String, Dictionary] = {}
	var file := FileAccess.open(path, FileAccess.READ)
	var parser := JSON.new()
	while file and not file.eof_reached():
		var line := file.get_line()
		if line == _END_OF_LAYERS:
			break
		if not line.begins_with(_MODELS_LINE) or parser.parse(line) != OK:
			continue
		var members: Dictionary = parser.data
		var named: Variant = members.get("value")
		for model: String in named if named is Dictionary else {}:
			var entry: Variant = named[model]
			if model.is_valid_filename():
				models[model] = entry if entry is Dictionary else {"hash": entry}
	return models


## A hidden file beside [param path], which Godot does not import.
static func draft_of(path: String) -> String:
	return path.get_base_dir().path_join(".%s.%d.tmp" % [path.get_file(), OS.get_process_id()])


## Writes the draft of [param path], whole or not at all.
static func write_draft(path: String, bytes: PackedByteArray) -> bool:
	var draft := draft_of(path)
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	var file := FileAccess.open(draft, FileAccess.WRITE)
	if not file:
		return false
	file.store_buffer(bytes)
	file.close()
	if FileAccess.get_size(draft) == bytes.size():
		return true
	DirAccess.remove_absolute(draft)
	return false


## Puts the draft of [param path] in its place.
static func accept_draft(path: String) -> bool:
	var draft := draft_of(path)
	if DirAccess.rename_absolute(draft, path) == OK:
		return true
	# On Windows, Godot has deleted the old file by now even if the draft could not be moved.
	var is_copied := not FileAccess.file_exists(path) and DirAccess.copy_absolute(draft, path) == OK
	DirAccess.remove_absolute(draft)
	return is_copied


func get_path() -> String:
	if ResourceUID.has_id(uid):
		_last_path = ResourceUID.get_id_path(uid)
	return _last_path


## Its digest, which is worked out again only if its time or size shows that it may be new.
func watch_digest() -> String:
	var path := get_path()
	if not FileAccess.file_exists(path):
		_stamp = []
		return ""
	var time_s := FileAccess.get_modified_time(path)
	var stamp := [time_s, FileAccess.get_size(path)]
	if stamp != _stamp:
		_digest = digest_of(path)
		_stamp = [] if absf(Time.get_unix_time_from_system() - time_s) < _FRESH_S else stamp
	return _digest
