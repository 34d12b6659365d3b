@tool
extends "user.gd"
## Uses the add-on's tools, and asks the level's server what came of that.

const Plugin := preload("res://addons/spinifex/plugin.gd")
const Session := preload("res://addons/spinifex/editor/level/session.gd")
const Workspace := preload("res://addons/spinifex/editor/workspace.gd")

var plants: Spinifex3D

var _workspace: Workspace


func _ready() -> void:
	join_plugin()


## Frames that only wait for the server would use much of the tests' time.
func _process(_delta: float) -> void:
	var session := get_session() if is_instance_valid(plants) else null
	if session and (session.edits.is_busy() or session.reads.is_busy()):
		OS.delay_msec(10)


## A headless editor opens no level by itself.
func join_plugin() -> void:
	_workspace = get_plugin().get_child(0)
	_workspace.set_process(true)
	set_process(true)


func get_workspace() -> Workspace:
	return _workspace


func get_plugin() -> EditorPlugin:
	var is_it := func(node: Node) -> bool: return node.get_script() == Plugin
	return get_parent().get_parent().get_children().filter(is_it)[0]


func get_session() -> Session:
	return get_workspace().get_session(plants)


func open_scene(path: String) -> void:
	EditorInterface.open_scene_from_path(path)
	await frames()
	plants = EditorInterface.get_edited_scene_root().get_node("Plants")
	await select(plants)


func wait_for_level() -> void:
	await until("the level is open", func() -> bool: return get_session() and get_session().is_open)


func open_tab(title: String) -> void:
	var tabs: TabContainer = (await find_tab(title)).get_parent()
	var bar := tabs.get_tab_bar()
	var rect := bar.get_tab_rect(tabs.get_tab_idx_from_control(tabs.get_node(title)))
	await drag([await reveal(bar) - bar.size / 2 + rect.get_center()])


func find_tab(title: String) -> Control:
	await wait_for_level()
	await frames()
	return EditorInterface.get_inspector().find_child(title, true, false)


## Picks a child of the scene's root, in the dialog that the panel's Ground button opens.
func choose_ground(node_name: String) -> void:
	await press("Ground")
	await frames()
	var dialog: ConfirmationDialog = get_last_exclusive_window()
	var tree: Tree = dialog.find_children("*", "Tree", true, false)[0]
	for item in tree.get_root().get_children():
		if item.get_text(0) == node_name:
			item.select(0)
	await click(dialog.get_ok_button())
	await frames()


func use_tool(tool: String) -> void:
	await press(tool, "SpinifexToolbar")


## Drags over these places on the ground, each an x and a z of the level.
func drag_over(points: Array[Vector2], modifier := KEY_NONE) -> void:
	var pixels := []
	for point in points:
		var height: float = (await explain(point)).height
		pixels.append(pixel_of(plants.to_global(Vector3(point.x, height, point.y))))
	await get_session().edits.wait_for_turn()
	await get_session().reads.wait_for_turn()
	await drag(pixels, modifier)


## After all that the editor has sent.
func ask(path: String, query := {}) -> Dictionary:
	var session := get_session()
	await session.edits.wait_for_turn()
	return (await session.reads.fetch(session.path_of(path, query))).json


func explain(at: Vector2) -> Dictionary:
	return await ask("explain", {"at": [at.x, at.y]})


func density_at(at: Vector2, layer := "vegetation") -> float:
	return snappedf((await explain(at)).layers[layer].painted, 0.01)


func ask_looks() -> Array:
	return (await ask("")).species["vegetation/mulga"].looks


func expect_post(what: String, height_m: float) -> void:
	var is_so := func() -> bool:
		var looks := await ask_looks()
		return looks.size() == 2 and is_equal_approx(looks[1].bounds[4], height_m)
	await expect(what, is_so)


func save_post(height_m: float) -> void:
	var post := MeshInstance3D.new()
	post.name = "Post"
	post.mesh = BoxMesh.new()
	post.mesh.size = Vector3(0.2, height_m, 0.2)
	post.position.y = height_m / 2
	var scene := PackedScene.new()
	scene.pack(post)
	post.free()
	ResourceSaver.save(scene, "res://post.tscn")


func is_unsaved() -> bool:
	return not get_workspace().list_unsaved("").is_empty()


func has_warning(text: String, node: Node = plants) -> bool:
	return text in "\n".join(node._get_configuration_warnings())


func expect_warning(what: String, text: String, node: Node = plants) -> void:
	await expect(what, has_warning.bind(text, node))


func expect_density(what: String, at: Vector2, density: float) -> void:
	await expect(what, func() -> bool: return await density_at(at) == density)


func read_level() -> String:
	return FileAccess.get_file_as_string(plants.level.resource_path)


func write_level(text: String) -> void:
	FileAccess.open(plants.level.resource_path, FileAccess.WRITE).store_string(text)


## Gives the level's file a byte-order mark and CRLF.
func write_level_as_windows(text: String) -> void:
	var bytes := PackedByteArray([0xEF, 0xBB, 0xBF]) + text.replace("\n", "\r\n").to_utf8_buffer()
	FileAccess.open(plants.level.resource_path, FileAccess.WRITE).store_buffer(bytes)


func fetch_bytes(path: String) -> PackedByteArray:
	await get_session().edits.wait_for_turn()
	return (await get_session().read(path)).bytes
