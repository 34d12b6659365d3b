@tool
extends "tab.gd"
## The level's extent and seed, and what is done to it as a whole.

const GroundButton := preload("ground_button.gd")
const LevelCreator := preload("../level/level_creator.gd")
const NodeLink := preload("../node_link.gd")
const SchemaForm := preload("schema_form.gd")
const Workspace := preload("../workspace.gd")

const _CORNER := {
	"description": "A corner of the level, as X and Z. Paint beyond it is hidden, and not lost.",
	"type": "array",
	"minItems": 2,
	"maxItems": 2,
	"items": {"type": "integer", "minimum": -131072, "maximum": 131072},
}
const _SEED := {
	"description": "Another seed puts every plant somewhere else.",
	"type": "integer",
	"minimum": 0,
	"maximum": 4294967295,
}
const _SCHEMA := {
	"required": ["from", "to", "seed"],
	"properties": {"from": _CORNER, "to": _CORNER, "seed": _SEED},
}

var _node: Spinifex3D
var _workspace: Workspace
var _link: NodeLink
var _form := SchemaForm.new()
var _fit: Button
var _send: Button
var _upgrade: Button


func _init(node: Spinifex3D, workspace: Workspace, its_state: ToolState) -> void:
	super("Level", workspace.get_session(node), its_state)
	_node = node
	_workspace = workspace
	_link = workspace.get_link(node)
	_form.edited.connect(_set_field)
	add_child(Controls.row("Ground", GroundButton.new(node), GroundButton.HINT))
	add_child(_form)
	_fit = _add_action("Fit to Ground", "Make the level as large as its ground.", _fit_to_ground)
	_add_action("Refresh Ground", "Take the ground from its nodes again.", _link.refresh_ground)
	_add_action(
		"Revert to Saved", "Load the level's file. This can be undone.", _link.store.load_file
	)
	_add_action("Make a Copy", "Give this node a level of its own, in a new file.", _copy)
	_add_action(
		"Remove Other Scenes' Parts",
		"Remove the ground, paths and clearings that other Godot scenes have given this level.",
		_link.remove_other_scenes
	)
	_send = _add_action(
		"Send This Scene's Parts",
		"Replace the server's ground, paths and clearings with this scene's. This can be undone.",
		_link.replace_differing
	)
	_upgrade = _add_action(
		"Take On Newer Growth Rules", "Plants will move.", _take_newest_generator
	)


func _add_action(text: String, tooltip: String, action: Callable) -> Button:
	var button := Controls.button(text, &"", Controls.wrap_text(tooltip))
	button.pressed.connect(action)
	add_child(button)
	return button


func _show(_replies: Array[Reply]) -> void:
	var corners: Array = session.scene.rect
	var values := {"from": corners.slice(0, 2), "to": corners.slice(2), "seed": session.scene.seed}
	_form.show_values(_SCHEMA, values)
	_fit.disabled = session.get_heightmaps().is_empty()
	_send.visible = session.server.is_shared
	_upgrade.visible = session.scene.generator < session.scene.newest_generator


func _set_field(key: String, value: Variant) -> void:
	if key == "seed":
		Edits.regenerate(session, "Set Seed", {"seed": value})
		return
	var corner: Array = value
	var corners: Array = session.scene.rect
	_resize(corner + corners.slice(2) if key == "from" else corners.slice(0, 2) + corner)


func _resize(corners: Array) -> void:
	Edits.make(session, "Resize Level", HTTPClient.METHOD_PATCH, "", {"rect": corners})


func _fit_to_ground() -> void:
	var rect := session.get_ground_rect()
	_resize(Session.point_of(rect.position.floor()) + Session.point_of(rect.end.ceil()))


func _copy() -> void:
	var path := LevelCreator.suggest_path(EditorInterface.get_edited_scene_root())
	var creator := LevelCreator.new(_node, path)
	_workspace.add_child(creator)
	creator.copy(session)


func _take_newest_generator() -> void:
	Edits.regenerate(session, "Take On Newer Rules", {"generator": session.scene.newest_generator})
