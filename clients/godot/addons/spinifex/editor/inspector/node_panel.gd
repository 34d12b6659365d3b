@tool
extends VBoxContainer
## What the inspector shows of a [Spinifex3D]'s level: its faults, and the tabs that edit it, or the
## way to make one.

const BiomeTab := preload("biome_tab.gd")
const Controls := preload("controls.gd")
const Explanation := preload("explanation.gd")
const LayersTab := preload("layers_tab.gd")
const LevelStore := preload("../level/level_store.gd")
const LevelTab := preload("level_tab.gd")
const NewLevelPanel := preload("new_level_panel.gd")
const Session := preload("../level/session.gd")
const TokenField := preload("token_field.gd")
const ToolState := preload("../viewport/tool_state.gd")
const WindTab := preload("wind_tab.gd")
const Workspace := preload("../workspace.gd")

const _TAB_STYLES: Array[StringName] = [&"tab_selected", &"tab_unselected", &"tab_hovered"]

var _node: Spinifex3D
var _workspace: Workspace
var _state: ToolState
var _status := Controls.paragraph()
var _warnings := Controls.paragraph()
var _answers := HFlowContainer.new()
var _token := TokenField.new()
var _body := VBoxContainer.new()
## What the body and the answers were made for.
var _body_inputs := []
var _answer_labels := []


func _init(node: Spinifex3D, workspace: Workspace, state: ToolState) -> void:
	name = "SpinifexPanel"
	_node = node
	_workspace = workspace
	_state = state
	_status.modulate.a = 0.7
	_warnings.add_theme_color_override(&"font_color", Controls.color(&"warning_color"))
	for control: Control in [_status, _warnings, _answers, _token, _body, HSeparator.new()]:
		add_child(control)


func _ready() -> void:
	_workspace.changed.connect(_show)
	_state.changed.connect(_show_for_tool)
	_show()


func _show() -> void:
	if not is_instance_valid(_node):
		return
	var link := _workspace.get_link(_node)
	var store := link.store if link else null
	_status.text = _describe(store)
	_status.visible = not _status.text.is_empty()
	_warnings.text = "\n".join(link.warnings) if link else ""
	_warnings.visible = not _warnings.text.is_empty()
	_token.show_for(store.session if store else null)
	_show_answers(store)
	_show_body(store.session if store and store.session.is_open else null)


func _is_editable() -> bool:
	return Workspace.is_level_node(_node, EditorInterface.get_edited_scene_root())


func _describe(store: LevelStore) -> String:
	if not Workspace.is_running(_node):
		return "Add @tool to this node's script, to see and edit its level."
	if not _is_editable():
		return "To edit this level, open the scene that its node is saved in."
	if not _node.level:
		return ""
	if not store:
		return "This level is a finished pack, which cannot be edited."
	var session := store.session
	var text := store.file.get_path().get_file()
	if session.server.is_shared:
		text = "%s on %s" % [session.scene_name, session.server.url]
	if not session.is_open:
		return "Opening %s..." % text
	return text + (" (unsaved)" if store.has_unsaved_work() else "")


func _show_answers(store: LevelStore) -> void:
	var answers: Dictionary = store.answers if store else {}
	_answers.visible = not answers.is_empty()
	if answers.keys() == _answer_labels:
		return
	_answer_labels = answers.keys()
	Controls.clear(_answers)
	for label: String in answers:
		var button := Controls.button(label)
		button.pressed.connect(func() -> void: store.answers[label].call())
		_answers.add_child(button)


func _show_body(session: Session) -> void:
	var inputs := [session.get_instance_id() if session else 0, _node.level == null]
	if inputs == _body_inputs:
		return
	_body_inputs = inputs
	for child in _body.get_children():
		_body.remove_child(child)
		child.queue_free()
	if session:
		_body.add_child(_make_tabs(session))
		_body.add_child(Explanation.new(session, _state))
		_show_for_tool()
	elif not _node.level and _is_editable():
		_body.add_child(NewLevelPanel.new(_node, _workspace, _state))


## The Explain tool's answer takes the place of the tabs.
func _show_for_tool() -> void:
	for child: Control in _body.get_children():
		if child is not NewLevelPanel:
			child.visible = (child is Explanation) == (_state.tool == ToolState.Tool.EXPLAIN)


func _make_tabs(session: Session) -> TabContainer:
	var tabs := TabContainer.new()
	tabs.add_child(LayersTab.new(session, _state))
	tabs.add_child(BiomeTab.new(session, _state))
	tabs.add_child(WindTab.new(session, _state))
	tabs.add_child(LevelTab.new(_node, _workspace, _state))
	# All four fit in an inspector of the default width.
	for style_name in _TAB_STYLES:
		var style: StyleBox = get_theme_stylebox(style_name, &"TabContainer").duplicate()
		style.content_margin_left /= 2
		style.content_margin_right /= 2
		tabs.add_theme_stylebox_override(style_name, style)
	tabs.current_tab = _state.tab
	tabs.tab_changed.connect(func(tab: int) -> void: _state.tab = tab)
	return tabs
