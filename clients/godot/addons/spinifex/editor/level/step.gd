@tool
extends RefCounted
## One action in Godot's undo history, made of any number of edits to a level.
##
## It joins the history when it is made, so Ctrl+Z means it even before the server has answered.
## The server undoes it by its revision, which leaves everyone else's edits as they are.

const Notices := preload("../notices.gd")
const Reply := preload("../server/reply.gd")
const Session := preload("session.gd")

var _session: Session
var _title: String
var _group := Session.Connection.make_key()
## Of its first edit that changed anything.
var _revision := 0
var _is_refused := false


func _init(session: Session, title: String) -> void:
	_session = session
	_title = title
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action(title, UndoRedo.MERGE_DISABLE, EditorInterface.get_edited_scene_root())
	history.add_do_method(self, &"_switch", "redo")
	history.add_undo_method(self, &"_switch", "undo")
	history.commit_action(false)


## The user is told of the step's first refusal.
func edit(method: HTTPClient.Method, path: String, body: Variant = null, query := {}) -> Reply:
	var reply := await _session.edit(method, path, body, query.merged({"group": _group}))
	if not reply.is_ok:
		refuse(reply.get_cause())
	elif _revision == 0 and reply.json.changed:
		_revision = reply.json.revision
	return reply


func refuse(cause: String) -> void:
	if not _is_refused:
		Notices.warn("%s failed. %s" % [_title, cause])
	_is_refused = true


func _switch(verb: String) -> void:
	if not is_instance_valid(_session):
		Notices.warn("Cannot %s %s. The level has been opened again since." % [verb, _title])
		return
	await _session.edits.wait_for_turn()
	if _revision == 0:
		Notices.tell("%s changed nothing." % _title)
		return
	var reply := await _session.edit(HTTPClient.METHOD_POST, verb, {"revision": _revision})
	if not reply.is_ok:
		Notices.warn("Cannot %s %s. %s" % [verb, _title, reply.get_cause()])
