@tool
extends EditorPlugin
## Joins the add-on's tools to Godot's editor.

const ClearingGizmo := preload("editor/viewport/clearing_gizmo.gd")
const ExportPlugin := preload("editor/export_plugin.gd")
const ImportPlugin := preload("editor/import_plugin.gd")
const InspectorPlugin := preload("editor/inspector/inspector_plugin.gd")
const Toolbar := preload("editor/viewport/toolbar.gd")
const ToolOptions := preload("editor/viewport/tool_options.gd")
const ToolState := preload("editor/viewport/tool_state.gd")
const ViewportTools := preload("editor/viewport/viewport_tools.gd")
const Workspace := preload("editor/workspace.gd")

var _importer := ImportPlugin.new()
var _exporter := ExportPlugin.new()
var _gizmo := ClearingGizmo.new()
var _state := ToolState.new()
var _workspace := Workspace.new()
var _inspector := InspectorPlugin.new(_workspace, _state)
var _toolbar := Toolbar.new(_state)
var _options := ToolOptions.new(_state)
var _selected: Spinifex3D
## Only while the selected node's level is open.
var _tools: ViewportTools


func _enter_tree() -> void:
	add_import_plugin(_importer)
	add_export_plugin(_exporter)
	add_node_3d_gizmo_plugin(_gizmo)
	add_inspector_plugin(_inspector)
	add_control_to_container(CONTAINER_SPATIAL_EDITOR_MENU, _toolbar)
	add_control_to_container(CONTAINER_SPATIAL_EDITOR_BOTTOM, _options)
	add_child(_workspace)
	_workspace.changed.connect(_update_tools)
	_update_tools()


func _exit_tree() -> void:
	_workspace.changed.disconnect(_update_tools)
	remove_import_plugin(_importer)
	remove_export_plugin(_exporter)
	remove_node_3d_gizmo_plugin(_gizmo)
	remove_inspector_plugin(_inspector)
	remove_control_from_container(CONTAINER_SPATIAL_EDITOR_MENU, _toolbar)
	remove_control_from_container(CONTAINER_SPATIAL_EDITOR_BOTTOM, _options)
	_toolbar.free()
	_options.free()
	# Godot reports success whatever a plug-in has said, and a build goes by the exit status.
	if _exporter.has_failed and DisplayServer.get_name() == "headless":
		get_tree().quit.call_deferred(1)


func _disable_plugin() -> void:
	_workspace.suspend()


func _get_plugin_name() -> String:
	return "Spinifex"


func _handles(object: Object) -> bool:
	return object is Spinifex3D


func _edit(object: Object) -> void:
	_selected = object as Spinifex3D
	_update_tools()


func _forward_3d_gui_input(camera: Camera3D, event: InputEvent) -> int:
	var is_taken := _tools != null and _tools.take_input(camera, event)
	return AFTER_GUI_INPUT_STOP if is_taken else AFTER_GUI_INPUT_PASS


func _forward_3d_draw_over_viewport(overlay: Control) -> void:
	if _tools:
		_tools.draw_over(overlay)


func _get_unsaved_status(for_scene: String) -> String:
	var files := _workspace.list_unsaved(for_scene)
	return "" if files.is_empty() else "Save the changes to %s?" % ", ".join(files)


## Godot calls this while it is being taken apart too, when nobody has asked to save.
func _save_external_data() -> void:
	if is_inside_tree():
		_workspace.save()


func _build() -> bool:
	_workspace.prepare_to_play()
	return true


func _update_tools() -> void:
	var is_usable := is_instance_valid(_selected) and Workspace.is_running(_selected)
	var session := _workspace.get_session(_selected) if is_usable else null
	if session and not session.is_open:
		session = null
	if _tools and (_tools.session != session or _tools.node != _selected):
		_tools.free()
		_tools = null
	if session and not _tools:
		_tools = ViewportTools.new(_selected, session, _state)
		_tools.overlay_changed.connect(update_overlays)
		_options.fill_all_pressed.connect(_tools.fill)
		add_child(_tools)
	_state.set_layers(session.get_layers() if session else {})
	update_overlays()
