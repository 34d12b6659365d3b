@tool
extends VBoxContainer
## A tab of the level's panel. While it is in sight, it is shown again whenever the level or the
## user's choices change.

const Controls := preload("controls.gd")
const Edits := preload("../level/edits.gd")
const Refresher := preload("../refresher.gd")
const Reply := preload("../server/reply.gd")
const Session := preload("../level/session.gd")
const ToolState := preload("../viewport/tool_state.gd")

var session: Session
var state: ToolState

var _refresher: Refresher


func _init(title: String, its_session: Session, its_state: ToolState) -> void:
	name = title
	session = its_session
	state = its_state
	_refresher = Refresher.new(session.reads, _list_paths, _take)
	_refresher.after = session.edits


func _ready() -> void:
	for changed: Signal in [session.changed, state.changed, visibility_changed]:
		changed.connect(_refresh)
	_refresh()


## What must be read from the server, besides the scene.
func _list_paths() -> Array:
	return []


## Brings the controls up to date, given the replies for those paths.
func _show(_replies: Array[Reply]) -> void:
	pass


func _refresh() -> void:
	if is_visible_in_tree():
		_refresher.run()


## What the user has just set stays in its field until the server has answered.
func _take(replies: Array[Reply]) -> void:
	if session.edits.is_busy():
		_refresh()
	elif replies.all(func(reply: Reply) -> bool: return reply.is_ok):
		_show(replies)
