@tool
extends EditorInspectorPlugin
## Puts the level's panel at the top of a [Spinifex3D]'s inspector.

const NodePanel := preload("node_panel.gd")
const ToolState := preload("../viewport/tool_state.gd")
const Workspace := preload("../workspace.gd")

var _workspace: Workspace
var _state: ToolState


func _init(workspace: Workspace, state: ToolState) -> void:
	_workspace = workspace
	_state = state


func _can_handle(object: Object) -> bool:
	return object is Spinifex3D


func _parse_begin(object: Object) -> void:
	add_custom_control(NodePanel.new(object as Spinifex3D, _workspace, _state))
