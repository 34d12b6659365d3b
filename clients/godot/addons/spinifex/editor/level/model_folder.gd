@tool
extends RefCounted
## The folder of the project that has a copy of each model that its levels name. A level's file and
## this folder are all that its pack is made from. Godot neither imports nor exports the folder.

const LevelFile := preload("level_file.gd")
const Session := preload("session.gd")

const PATH := "res://spinifex_models"


static func path_of(model: String) -> String:
	return PATH.path_join(model + ".glb")


## Gives the server the models of a level's file. A shared server keeps any that it has by the same
## name, since other levels may use them.
static func upload(session: Session, level_path: String) -> void:
	var models := LevelFile.models_of(level_path)
	for model in models:
		var route := "/v1/models/" + model.uri_encode()
		if not FileAccess.file_exists(path_of(model)):
			continue
		if session.server.is_shared and (await session.edits.fetch(route)).is_ok:
			continue
		var colors := models[model].duplicate()
		colors.erase("hash")
		var bytes := FileAccess.get_file_as_bytes(path_of(model))
		await session.send(HTTPClient.METHOD_PUT, route, bytes, colors)


## Copies in the models of [param wanted] that the folder lacks, or that are not as in [param held].
## Gives the reason if it fails.
static func download(session: Session, wanted: Dictionary, held: Dictionary) -> String:
	for model: String in wanted:
		var path := path_of(model)
		if FileAccess.file_exists(path) and held.get(model) == wanted[model]:
			continue
		var reply := await session.edits.fetch("/v1/models/" + model.uri_encode())
		if not reply.is_ok:
			return reply.get_cause()
		if not (_write(PATH.path_join(".gdignore"), []) and _write(path, reply.bytes)):
			return "%s cannot be written." % path
	return ""


## Deletes those of these models that no level in the project names.
static func delete_unused(models: Array) -> void:
	if models.is_empty():
		return
	var used := _find_used("res://")
	for model: String in models:
		if not used.has(model):
			DirAccess.remove_absolute(path_of(model))


static func _find_used(folder: String) -> Dictionary:
	var used := {}
	for file in DirAccess.get_files_at(folder):
		if file.get_extension().to_lower() == LevelFile.EXTENSION:
			used.merge(LevelFile.models_of(folder.path_join(file)))
	for inner in DirAccess.get_directories_at(folder):
		if not inner.begins_with("."):
			used.merge(_find_used(folder.path_join(inner)))
	return used


static func _write(path: String, bytes: PackedByteArray) -> bool:
	return LevelFile.write_draft(path, bytes) and LevelFile.accept_draft(path)
