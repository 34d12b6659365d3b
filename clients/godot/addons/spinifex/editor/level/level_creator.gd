@tool
extends Node
## Gives a node a new level file: a bare one, a copy of its own, or a shared server's scene. It
## frees itself when that is done.

const LevelFile := preload("level_file.gd")
const LevelWriter := preload("level_writer.gd")
const Notices := preload("../notices.gd")
const Session := preload("session.gd")

var _session: Session
var _node: Spinifex3D
var _path: String


## The node gets the file once Godot has imported it.
func _init(node: Spinifex3D, path: String) -> void:
	_node = node
	_path = path


func _ready() -> void:
	set_process(false)


func _process(_delta: float) -> void:
	var files := EditorInterface.get_resource_filesystem()
	if files.is_scanning():
		return
	set_process(false)
	files.update_file(_path)
	files.reimport_files([_path])
	if is_instance_valid(_node):
		_assign(load(_path) as SpinifexLevel)
	queue_free()


## A path beside the scene's that no file has.
static func suggest_path(root: Node) -> String:
	var scene := root.scene_file_path
	var stem := scene.get_basename() if scene else "res://level"
	var path := "%s.%s" % [stem, LevelFile.EXTENSION]
	var number := 1
	while FileAccess.file_exists(path):
		number += 1
		path = "%s_%d.%s" % [stem, number, LevelFile.EXTENSION]
	return path


## Makes the scene of a session that is this object's to own. A shared server may have it already.
func create(session: Session, biome: String) -> void:
	_session = session
	add_child(session)
	if not (await session.edits.fetch(session.path_of(""))).is_ok:
		var made := await session.send(HTTPClient.METHOD_PUT, "", {"biome": biome})
		if not made.is_ok:
			_import_unless(made.get_cause())
			return
	var fault := await _write(session)
	if not session.server.is_shared:
		await session.send(HTTPClient.METHOD_DELETE, "", null, {"forever": true})
	_import_unless(fault)


func copy(from: Session) -> void:
	await from.edits.wait_for_turn()
	_import_unless(await _write(from))


func abandon_if_waiting() -> void:
	if _session.get_fault():
		queue_free()


func _write(from: Session) -> String:
	var fault := await LevelWriter.write(from, _path, "")
	if not fault:
		await LevelWriter.offer_pack(from, LevelFile.digest_of(_path))
	return fault


func _import_unless(fault: String) -> void:
	if fault:
		Notices.warn("The level was not made. " + fault)
		queue_free()
	else:
		set_process(true)


func _assign(level: SpinifexLevel) -> void:
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Set Level", UndoRedo.MERGE_DISABLE, _node)
	history.add_do_property(_node, &"level", level)
	history.add_undo_property(_node, &"level", _node.level)
	history.commit_action()
