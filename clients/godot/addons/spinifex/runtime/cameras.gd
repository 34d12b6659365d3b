@tool
extends RefCounted
## Finds the cameras that see a [Spinifex3D].

const View := preload("view.gd")

## libspinifex's SPX_EYES, and the number of the editor's viewports.
const MOST_VIEWS := 4

var _node: Spinifex3D
var _in_tree: Array[Camera3D] = []


func _init(node: Spinifex3D) -> void:
	_node = node


func enter_tree() -> void:
	var tree := _node.get_tree()
	for camera in tree.root.find_children("*", "Camera3D", true, false):
		_on_node_added(camera)
	tree.node_added.connect(_on_node_added)
	tree.node_removed.connect(_on_node_removed)


func exit_tree() -> void:
	var tree := _node.get_tree()
	if tree.node_added.is_connected(_on_node_added):
		tree.node_added.disconnect(_on_node_added)
		tree.node_removed.disconnect(_on_node_removed)
	_in_tree.clear()


func get_views() -> Array[View]:
	var views: Array[View] = []
	var to_level := _node.global_transform.affine_inverse()
	var found := _find_in_editor() if Engine.is_editor_hint() else _find_in_game()
	for camera in found:
		var view := View.new(camera, to_level, _node.detail)
		if view.is_sound() and views.size() < MOST_VIEWS:
			views.append(view)
	return views


func _find_in_game() -> Array[Camera3D]:
	var found: Array[Camera3D] = []
	for camera in _node.cameras:
		if is_instance_valid(camera) and camera.is_inside_tree():
			found.append(camera)
	if _node.cameras:
		return found
	for camera in _in_tree:
		var sees_plants := camera.cull_mask & _node.layers != 0
		if camera.is_current() and sees_plants and camera.get_world_3d() == _node.get_world_3d():
			found.append(camera)
	return found


## A game has no EditorInterface, so that cannot be named here.
func _find_in_editor() -> Array[Camera3D]:
	var found: Array[Camera3D] = []
	var editor := Engine.get_singleton("EditorInterface")
	for index in MOST_VIEWS:
		var viewport: SubViewport = editor.call("get_editor_viewport_3d", index)
		if index == 0 or (viewport.get_parent() as Control).is_visible_in_tree():
			found.append(viewport.get_camera_3d())
	return found


func _on_node_added(added: Node) -> void:
	var camera := added as Camera3D
	if camera and camera.is_inside_tree() and not camera in _in_tree:
		_in_tree.append(camera)


func _on_node_removed(removed: Node) -> void:
	if removed is Camera3D:
		_in_tree.erase(removed)
