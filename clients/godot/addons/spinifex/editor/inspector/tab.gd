@tool
extends VBoxContainer
## A tab of the level's panel. While it is in sight, it is shown again whenever the level or the
## user's choices change.

const Controls := preload("controls.gd")
const Edits := preload("../level/edits.gd")
const Refresher := preload("../refresher.gd")
const Session := preload("../level/session.gd")
const ToolState := preload("../viewport/tool_state.gd")

var session: Session
var state: ToolState

var _refresher := Refresher.new(_show_if_in_sight)


func _init(title: String, its_session: Session, its_state: ToolState) -> void:
	name = title
	session = its_session
	state = its_state


func _ready() -> void:
	for changed: Signal in [session.changed, state.changed, visibility_changed]:
		changed.connect(_refresher.run)
	_refresher.run()


## Brings the controls up to date. It may be a coroutine.
func _show() -> void:
	pass


## What the user has just set stays in its field until the server has answered.
func _show_if_in_sight() -> void:
	if is_visible_in_tree() and is_instance_valid(session):
		await session.edits.wait_for_turn()
		await call(&"_show")
