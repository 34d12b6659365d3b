@tool
extends Button
## Shows what a [Spinifex3D]'s plants stand on, and opens the scene's tree to choose it.

const HINT := "The node that plants stand on. List several under Editing, in Ground."

var _node: Spinifex3D


func _init(node: Spinifex3D) -> void:
	_node = node
	clip_text = true
	auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	EditorInterface.get_editor_undo_redo().version_changed.connect(_show)
	EditorInterface.get_editor_undo_redo().history_changed.connect(_show)
	_show()


func _pressed() -> void:
	EditorInterface.popup_node_selector(_on_chosen, [&"Node3D"])


func _show() -> void:
	if not is_instance_valid(_node):
		return
	var names := PackedStringArray()
	for path in _node.ground:
		names.append(str(path).get_file())
	text = ", ".join(names) if names else "Flat. Choose..."


func _on_chosen(path: NodePath) -> void:
	if path.is_empty():
		return
	var chosen := EditorInterface.get_edited_scene_root().get_node(path)
	var ground: Array[NodePath] = [_node.get_path_to(chosen)]
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Set Ground", UndoRedo.MERGE_DISABLE, _node)
	history.add_do_property(_node, &"ground", ground)
	history.add_undo_property(_node, &"ground", _node.ground)
	history.commit_action()
