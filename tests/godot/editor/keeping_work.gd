@tool
extends "designer.gd"
## All that may happen to a saved level and its file. It ends with a crash, amid unsaved work.

## Each is painted in the saved level.
const _PLACES: Array[Vector2] = [Vector2(14, 14), Vector2(-14, 14), Vector2(14, -14)]


func play(_arguments: PackedStringArray) -> void:
	await until("no level is open", func() -> bool: return get_workspace()._stores.is_empty())
	await open_scene("res://main.tscn")
	await wait_for_level()
	await zoom_to(64)
	await _expect_saved("opening a scene changes nothing")
	await use_tool("Erase")
	await _change_file()
	await _break_file()
	await _kill_server()
	await _use_two_scenes()
	await _duplicate_node()
	await _extend_script()
	await _turn_off_plugin()
	await _move_file()
	await drag_over([_PLACES[0]])
	check("there is unsaved work", [await density_at(_PLACES[0]), is_unsaved()], [0.0, true])
	print("The server was at ", get_session().server.url)
	OS.kill(OS.get_process_id())


## Saving brings the ground and the paths up to date first.
func _expect_saved(what: String) -> void:
	var before := read_level()
	await save()
	check(what, [read_level() == before, (await ask("")).revision], [true, 1.0])


func _with_seed(text: String, number: int) -> String:
	return RegEx.create_from_string(r'("setting":"seed","value":)\d+').sub(text, "${1}%d" % number)


func _expect_seed(what: String, number: int) -> void:
	await expect(what, func() -> bool: return (await ask("")).seed == number)


func _change_file() -> void:
	var clean := _with_seed(read_level(), 1)
	write_level_as_windows(clean)
	await _expect_seed("a change on disk is picked up, as Windows writes it", 1)
	await drag_over([_PLACES[0]])
	write_level(clean)
	var store := get_workspace().get_link(plants).store
	store._watch()
	await ask("")
	check("other line endings are no change", [store.is_in_step(), is_unsaved()], [true, true])
	var theirs := _with_seed(clean, 2)
	write_level(theirs)
	await save()
	check("saving leaves a file that has changed", read_level(), theirs)
	check("and the unsaved work", await density_at(_PLACES[0]), 0.0)
	await expect_warning("the node says so", "has changed on disk")
	var dialog: AcceptDialog = get_workspace().get_child(-1)
	for button: Button in dialog.find_children("*", "Button", true, false):
		if button.text == "Load the File":
			await click(button)
	await _expect_seed("the dialog loads the file", 2)
	check("in place of the work", await density_at(_PLACES[0]), 1.0)
	await undo()
	await expect_density("which undo brings back", _PLACES[0], 0.0)
	await undo()
	write_level(_with_seed(read_level(), 3))
	await press("Keep Mine")
	await expect(
		"Keep Mine writes the file", func() -> bool: return '"seed","value":1}' in read_level()
	)


func _break_file() -> void:
	var whole := read_level()
	get_plugin()._build()
	write_level(whole.replace('{"anchor":"all layers"}', "<<<<<<< HEAD"))
	await expect_warning("a merge conflict is a warning", "cannot be loaded. Line")
	await drag_over([_PLACES[1]])
	await get_session().edits.wait_for_turn()
	get_workspace().get_link(plants).store.save()
	check("and is not overwritten", "<<<<<<<" in read_level())
	write_level(whole)
	await expect("the warning goes with it", func() -> bool: return not has_warning("Line"))
	DirAccess.remove_absolute("res://main.spinifex")
	await expect_warning("a deleted file is a warning", "has been deleted")
	await save()
	check(
		"saving writes it again", read_level(), (await fetch_bytes("source")).get_string_from_utf8()
	)


func _kill_server() -> void:
	await drag_over([_PLACES[2]])
	await get_session().edits.wait_for_turn()
	get_session().server._program.kill()
	await undo()
	check("work and undo outlive a crash of the server", await density_at(_PLACES[2]), 1.0)
	var changes := []
	plants.server_changed.connect(changes.append)
	var speck := {"layer": "vegetation", "fill": {"rect": [0, 0, 1, 1]}}
	var is_followed := func() -> bool:
		await get_session().edit(HTTPClient.METHOD_POST, "paint", speck)
		return not changes.is_empty()
	await expect("the node follows the new one", is_followed)
	await save()


func _use_two_scenes() -> void:
	var other := PackedScene.new()
	var root := Node3D.new()
	root.name = "Other"
	root.add_child(Spinifex3D.new())
	root.get_child(0).name = "Plants"
	root.get_child(0).draw_mode = plants.draw_mode
	root.get_child(0).owner = root
	root.get_child(0).level = plants.level
	other.pack(root)
	root.free()
	ResourceSaver.save(other, "res://other.tscn")
	await drag_over([_PLACES[2]])
	await open_scene("res://other.tscn")
	await wait_for_level()
	check(
		"another scene has the same level, unsaved work and all", await density_at(_PLACES[2]), 0.0
	)
	get_workspace()._update(true)
	var found := [(await ask("objects")).objects.size(), (await ask("")).terrain.size()]
	check("it leaves the first one's paths and ground", found, [2, 1])
	var question: String = get_plugin()._get_unsaved_status("res://other.tscn")
	check("closing it would ask", question, "Save the changes to main.spinifex?")
	for _i in 2:
		EditorInterface.close_scene()
		await frames()
	await until("the level is closed", func() -> bool: return get_workspace()._stores.is_empty())
	await open_scene("res://main.tscn")
	await wait_for_level()
	check("closing without saving drops the work", await density_at(_PLACES[2]), 1.0)


func _duplicate_node() -> void:
	var first := plants
	plants = add_node(first.duplicate(), "Copy")
	await expect_warning("a duplicated node says that it shares the level", "same level as Plants")
	await select(plants)
	await open_tab("Level")
	await press("Make a Copy")
	await expect("it can have its own", func() -> bool: return plants.level != first.level)
	await until(
		"that is open", func() -> bool: return get_session() != get_workspace().get_session(first)
	)
	await wait_for_level()
	check(
		"which is a copy", [await density_at(_PLACES[1]), await density_at(_PLACES[2])], [0.0, 1.0]
	)
	await select(first)
	plants.free()
	plants = first


func _extend_script() -> void:
	FileAccess.open("res://extended.gd", FileAccess.WRITE).store_line("extends Spinifex3D")
	var node := Node3D.new()
	node.set_script(load("res://extended.gd"))
	node.set(&"level", plants.level)
	await select(add_node(node, "Scripted"))
	await expect("a script that lacks @tool is told of", has_said.bind("Add @tool"))
	await select(plants)
	node.free()


func _turn_off_plugin() -> void:
	await drag_over([_PLACES[0]])
	await ask("")
	await frames()
	set_process(false)
	EditorInterface.set_plugin_enabled("spinifex", false)
	check("without the plug-in, the node shows the imported level", plants.is_following(), false)
	EditorInterface.set_plugin_enabled("spinifex", true)
	join_plugin()
	await wait_for_level()
	check("with it again, the unsaved work is back", await density_at(_PLACES[0]), 0.0)
	await select(plants)
	await use_tool("Paint")
	await drag_over([_PLACES[0]])
	await use_tool("Erase")


## As the FileSystem dock does it.
func _move_file() -> void:
	await drag_over([_PLACES[2]])
	DirAccess.make_dir_absolute("res://levels")
	for file: String in ["main.spinifex", "main.spinifex.import"]:
		DirAccess.rename_absolute("res://" + file, "res://levels/" + file)
	plants.level.take_over_path("res://levels/main.spinifex")
	EditorInterface.get_resource_filesystem().scan()
	await EditorInterface.get_resource_filesystem().filesystem_changed
	await frames()
	await save()
	var source := (await fetch_bytes("source")).get_string_from_utf8()
	check("a file that was moved is saved in its new place", read_level() == source)
	check(
		"with the work",
		[await density_at(_PLACES[2]), FileAccess.file_exists("res://main.spinifex")],
		[0.0, false]
	)
