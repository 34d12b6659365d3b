@tool
extends PanelContainer
## A species' models, and the place to drop more from the FileSystem dock.

signal files_added(paths: PackedStringArray)
signal model_removed(model: String)

const Controls := preload("controls.gd")
const ProjectModel := preload("../level/project_model.gd")

var _rows := VBoxContainer.new()
var _models: Variant = null


func _init() -> void:
	name = "Models"
	var frame := StyleBoxFlat.new()
	frame.bg_color = Color(Controls.color(&"accent_color"), 0.08)
	frame.border_color = Color(Controls.color(&"accent_color"), 0.5)
	frame.set_border_width_all(1)
	frame.set_corner_radius_all(4)
	frame.set_content_margin_all(4 * EditorInterface.get_editor_scale())
	add_theme_stylebox_override(&"panel", frame)
	add_child(_rows)


func _can_drop_data(_position: Vector2, data: Variant) -> bool:
	var dragged: Dictionary = data if data is Dictionary else {}
	var files: Array = dragged.get("files", [])
	return not files.is_empty() and files.all(ProjectModel.can_be_model)


func _drop_data(_position: Vector2, data: Variant) -> void:
	files_added.emit(data.files)


func show_models(models: Array) -> void:
	if _models != null and models == _models:
		return
	_models = models
	Controls.clear(_rows)
	for model: String in models:
		var origin := ProjectModel.origin_of(model)
		var remove := Controls.icon_button(
			&"Remove", "Remove this model", model_removed.emit.bind(model)
		)
		_add_row(origin.get_file() if origin else model, remove)
	var browse := Controls.icon_button(&"Load", "Choose a model", _browse)
	var hint := "Drop %s here from the FileSystem dock." % ("another" if models else "a model")
	_add_row(hint, browse).modulate.a = 0.7


func _add_row(text: String, button: Button) -> Label:
	var label := Controls.paragraph(text)
	label.size_flags_horizontal = SIZE_EXPAND_FILL
	_rows.add_child(Controls.line([label, button]))
	return label


func _browse() -> void:
	EditorInterface.popup_quick_open(_on_chosen, ProjectModel.TYPES)


func _on_chosen(path: String) -> void:
	if path:
		files_added.emit([path])
