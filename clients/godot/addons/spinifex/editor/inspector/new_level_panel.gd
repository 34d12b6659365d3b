@tool
extends VBoxContainer
## Offers the biomes to a node that has no level, and makes it one.

const Controls := preload("controls.gd")
const GroundButton := preload("ground_button.gd")
const LevelCreator := preload("../level/level_creator.gd")
const Session := preload("../level/session.gd")
const TokenField := preload("token_field.gd")
const ToolState := preload("../viewport/tool_state.gd")
const Workspace := preload("../workspace.gd")

const _FIRST_BIOME := "mulga"

var _node: Spinifex3D
var _workspace: Workspace
var _state: ToolState
## For listing the biomes, on the private server.
var _library: Session
var _biomes := Controls.picker()
var _about := Controls.paragraph("Starting...")
var _token := TokenField.new()
var _create := Controls.button("Create Level", &"Add")


func _init(node: Spinifex3D, workspace: Workspace, state: ToolState) -> void:
	_node = node
	_workspace = workspace
	_state = state
	_about.modulate.a = 0.7
	_token.hide()
	_create.disabled = true
	_create.tooltip_text = "If the node names a scene on a shared server, this fetches that."
	_create.pressed.connect(_create_level)
	add_child(Controls.paragraph("Choose the ground and what grows on it, and then paint."))
	add_child(Controls.row("Ground", GroundButton.new(node), GroundButton.HINT))
	for control: Control in [Controls.row("Biome", _biomes), _about, _token, _create]:
		add_child(control)


func _ready() -> void:
	_library = Session.new(_workspace.get_server(""), "")
	_library.changed.connect(_show_fault.bind(_library))
	add_child(_library)
	_show_fault(_library)
	var biomes: Array = (await _library.read("/v1/biomes")).json.get("biomes", [])
	if biomes.is_empty():
		return
	Controls.set_biomes(_biomes, biomes, _FIRST_BIOME)
	var describe := func(index: int) -> void: _about.text = biomes[index].description
	_biomes.item_selected.connect(describe)
	describe.call(_biomes.selected)
	_create.disabled = false


func _show_fault(session: Session) -> void:
	if session.get_fault():
		_about.text = session.get_fault()
	_token.show_for(session)


func _create_level() -> void:
	var path := LevelCreator.suggest_path(EditorInterface.get_edited_scene_root())
	var server := _workspace.get_server(_node.server_address)
	var scene_name := Workspace.shared_name_of(_node, path)
	if not server.is_shared:
		scene_name = Session.Connection.make_key()
	var session := Session.new(server, scene_name)
	session.changed.connect(_show_fault.bind(session))
	var creator := LevelCreator.new(_node, path)
	creator.tree_exited.connect(_create.set_disabled.bind(false))
	_create.disabled = true
	_state.choose(&"tool", ToolState.Tool.PAINT)
	# One that waits for a server that never answers goes with this panel.
	tree_exiting.connect(creator.abandon_if_waiting)
	_workspace.add_child(creator)
	creator.create(session, str(_biomes.get_selected_metadata()))
