@tool
extends "designer.gd"
## After a crash: recovers the work, and then takes the level to a shared server. It is given that
## server's address and token.

const Connection := preload("res://addons/spinifex/editor/server/connection.gd")
const PrivateServer := preload("res://addons/spinifex/editor/server/private_server.gd")
const ProjectModel := preload("res://addons/spinifex/editor/level/project_model.gd")
const Server := preload("res://addons/spinifex/editor/server/server.gd")

const _ERASED_BEFORE_CRASH := Vector2(14, 14)
const _MINE := Vector2(-14, -14)
const _THEIRS := Vector2(0, 6)
const _ACROSS_OUTAGE: Array[Vector2] = [Vector2(-24, 8), Vector2(-24, -8)]

var _colleague: Connection


func play(arguments: PackedStringArray) -> void:
	await open_scene("res://main.tscn")
	await wait_for_level()
	await zoom_to(64)
	check(
		"unsaved work outlives a crash",
		[await density_at(_ERASED_BEFORE_CRASH), is_unsaved()],
		[0.0, true]
	)
	await _start_second_server()
	await _move_to_server(arguments[0], arguments[1])
	await _edit_together()
	await _lose_server()
	await _meet_silence()
	await _fall_behind()
	await _send_own_changes()
	await zoom_to(64)
	await _leave_and_return(arguments[0])
	await _expect_saved("saving writes the shared level")
	await _check_out_on_windows()
	if OS.get_environment("SPINIFEX_LONG") == "1":
		await _create_shared_level(arguments[0])


## Saving gives up waiting for a shared server that is slow, and ends later.
func _expect_saved(what: String) -> void:
	await save()
	check(what, await _is_saved())


func _is_saved() -> bool:
	var source := (await fetch_bytes("source")).get_string_from_utf8()
	return source == read_level().replace("\r\n", "\n")


## As a second editor on the project does.
func _start_second_server() -> void:
	var second := PrivateServer.new()
	add_child(second)
	await until("a second server runs", func() -> bool: return not second.url.is_empty())
	check(
		"a second editor has its own data", second.notes_folder != get_session().server.notes_folder
	)
	second.token = "another"
	var stranger := Connection.new(second)
	add_child(stranger)
	stranger.fetch("/v1/scenes")
	await expect("a private server needs its token", func() -> bool: return stranger.needs_token)
	stranger.free()
	second.free()


func _move_to_server(address: String, token: String) -> void:
	EditorInterface.get_editor_settings().set_setting(Session.AUTHOR_SETTING, "Ana María")
	plants.server_address = address
	await expect_warning("unsaved work is not left behind", "Save the scene")
	await save()
	await expect_warning("the server needs a token", "needs a token")
	await type_into(await find("Paste your token, and press Enter"), "wrong")
	await expect_warning("a wrong one is told", "does not know your token")
	await type_into(await find("Paste your token, and press Enter"), token)
	await press("Upload This Level")
	await wait_for_level()
	var look: Dictionary = (await ask("")).species["vegetation/mulga"].looks[0]
	check("the level is uploaded, with its models", look.model != null)
	var server := Server.new()
	server.is_shared = true
	server.url = address
	server.token = token
	_colleague = Connection.new(server)
	add_child(server)
	add_child(_colleague)


func _erase_as_colleague(at: Vector2) -> void:
	var circle := {"center": [at.x, at.y], "radius": 2}
	var paint := {"layer": "vegetation", "mode": "erase", "fill": {"circle": circle}}
	await _colleague.send(HTTPClient.METHOD_POST, "/v1/scenes/main/paint?author=ben", paint)


func _edit_together() -> void:
	var authors := {}
	plants.server_changed.connect(func(change: Dictionary) -> void: authors[change.author] = true)
	await until("the node shows it", func() -> bool: return not plants.get_species().is_empty())
	await use_tool("Erase")
	await drag_over([_MINE])
	check("a stroke reaches the server", await density_at(_MINE), 0.0)
	await _erase_as_colleague(_THEIRS)
	await expect(
		"each author's edits arrive", func() -> bool: return authors.has_all(["Ana María", "ben"])
	)
	await undo()
	check(
		"undo takes only one's own",
		[await density_at(_MINE), await density_at(_THEIRS)],
		[1.0, 0.0]
	)
	await _colleague.send(HTTPClient.METHOD_PUT, "/v1/scenes/main/layers/wet", {"kind": "mask"})
	await expect(
		"their layer is listed", func() -> bool: return get_session().get_layers().has("wet")
	)


## The test's other half kills the server and starts it again, when it reads these lines.
func _lose_server() -> void:
	var pixels := _ACROSS_OUTAGE.map(
		func(at: Vector2) -> Vector2: return pixel_of(plants.to_global(Vector3(at.x, 3, at.y)))
	)
	var read_ends := func() -> Array:
		return [await density_at(_ACROSS_OUTAGE[0]), await density_at(_ACROSS_OUTAGE[1])]
	await move_to(pixels[0])
	await set_button(MOUSE_BUTTON_LEFT, true)
	check("a stroke is under way", await read_ends.call(), [0.0, 1.0])
	print("Kill the server.")
	var is_away := func() -> bool:
		if not _colleague.is_busy():
			_colleague.fetch("/v1/health")
		return not _colleague.fault.is_empty()
	await until("the server is away", is_away)
	await move_to(pixels[1])
	await set_button(MOUSE_BUTTON_LEFT, false)
	await expect_warning("a server that is away is a warning", "Your changes wait for it")
	await save()
	check("saving says so, and closing would ask", has_said("not saved yet") and is_unsaved())
	print("Start the server.")
	check("the rest of the stroke arrives when it is back", await read_ends.call(), [0.0, 0.0])
	check("and is saved", await _is_saved())
	await undo()
	check("one undo takes all of it", await read_ends.call(), [1.0, 1.0])
	await expect("no warning is left", _has_no_warning)


## A network that has gone down closes no connection.
func _meet_silence() -> void:
	var listener := TCPServer.new()
	listener.listen(0, "127.0.0.1")
	var server := Server.new()
	server.is_shared = true
	server.url = "http://127.0.0.1:%d" % listener.get_local_port()
	var caller := Connection.new(server)
	caller._allowed_ms = 1
	add_child(caller)
	caller.fetch("/v1/health")
	await until("the request is sent", listener.is_connection_available)
	var first := listener.take_connection()
	await expect("a request that meets silence is sent again", listener.is_connection_available)
	check("and the user is told", "does not answer" in caller.fault)
	caller.free()
	server.free()
	first.disconnect_from_host()


func _has_no_warning() -> bool:
	return plants._get_configuration_warnings().is_empty()


## By the name of each one's node.
func _ask_objects() -> Dictionary:
	var objects := {}
	for object: Dictionary in (await ask("objects")).objects:
		objects[object.id.get_slice("-", 0)] = object
	return objects


func _ask_height() -> float:
	return snappedf((await explain(Vector2.ZERO)).height, 0.01)


## The objects' names, the road's width and the ground's height.
func _ask_parts() -> Array:
	var objects := await _ask_objects()
	objects.sort()
	return [objects.keys(), objects.Road.path.width, await _ask_height()]


## A colleague changes the road and the ground, deletes the avenue and adds a lane. This project's
## scene has none of that, and its post is not the server's.
func _fall_behind() -> void:
	var objects := await _ask_objects()
	var wider: Dictionary = objects.Road.duplicate(true)
	wider.erase("id")
	wider.path.width = 7
	var changes := {objects.Road.id: wider, objects.Avenue.id: null, "Lane-1": wider}
	await _colleague.send(HTTPClient.METHOD_PATCH, "/v1/scenes/main/objects", changes)
	var query := "?format=r32&width=2&height=2&rect=-40,-40,40,40&min=0&max=1&author=ben"
	var route: String = "/v1/scenes/main/heightmaps/" + (await ask("")).terrain[0].name + query
	var heights := PackedFloat32Array([9, 9, 9, 9]).to_byte_array()
	var theirs := await _colleague.send(HTTPClient.METHOD_PUT, route, heights)
	var named := "in the ground, Road, Avenue, Lane."
	await expect_warning("a colleague's changes to the scene's parts are told", named)
	await close_without_saving()
	await until("the level is closed", func() -> bool: return get_workspace()._stores.is_empty())
	save_post(5)
	await open_scene("res://main.tscn")
	await expect_warning("so they are on opening the scene", named)
	await expect_warning("and on the path", "another version", plants.get_node("../Road"))
	await expect("and so is another version of a model", has_said.bind("version of post.tscn"))
	await _expect_saved("a scene that is behind is saved")
	get_plugin()._build()
	await frames()
	check("opening and saving it sends nothing", (await ask("")).revision, theirs.json.revision)


func _send_own_changes() -> void:
	var ground: Node3D = plants.get_node("../Ground")
	set_property(plants.get_node("../Avenue"), &"spacing", 20.0)
	set_property(ground, &"position", ground.position + Vector3.UP)
	await save()
	check("what the user changes is sent", (await _ask_objects()).Avenue.along.every, 20.0)
	var theirs := [["Avenue", "Lane", "Road"], 7.0, 9.0]
	check("but no other path, and no ground over a colleague's", await _ask_parts(), theirs)
	await expect_warning("the rest still differs", "in the ground, Road, Lane.")
	await open_tab("Level")
	await press("Send This Scene's Parts")
	await expect("it is sent when the user says so", _has_no_warning)
	check("all of it", await _ask_parts(), [["Avenue", "Road"], 4.0, 4.0])
	await undo()
	check("one undo takes that back", await _ask_parts(), theirs)
	await expect_warning("and it differs again", "in the ground, Road, Lane.")
	await redo()
	await until("it is the same again", _has_no_warning)
	set_property(ground, &"position", ground.position + Vector3.DOWN)
	await expect("the ground follows again", func() -> bool: return await _ask_height() == 3)


func _check_out_on_windows() -> void:
	write_level_as_windows(read_level())
	var bytes := FileAccess.get_file_as_bytes(plants.level.resource_path)
	await _expect_saved("a file with CRLF and a byte-order mark is the same level")
	check("and is left as it is", FileAccess.get_file_as_bytes(plants.level.resource_path) == bytes)
	var model := ProjectModel.name_of("res://post.tscn")
	var scene := FileAccess.get_file_as_string("res://post.tscn")
	FileAccess.open("res://post.tscn", FileAccess.WRITE).store_string(scene.replace("\n", "\r\n"))
	check("a scene with CRLF is the same model", ProjectModel.name_of("res://post.tscn"), model)


func _create_shared_level(address: String) -> void:
	plants = Spinifex3D.new()
	plants.draw_mode = Spinifex3D.DrawMode.NEVER
	plants.ground = [^"../Ground"]
	plants.server_address = address
	plants.server_scene = "second"
	await select(add_node(plants, "Second"))
	var create: Button = await find("Create Level")
	await until("the biomes are listed", func() -> bool: return not create.disabled)
	await click(create)
	await wait_for_level()
	var has_parts := func() -> bool:
		return "Road" in await _ask_objects() and (await ask("")).terrain.size() == 1
	await expect("a new level on the server gets the scene's parts", has_parts)


func _leave_and_return(address: String) -> void:
	var is_shared := func() -> bool: return get_session().server.is_shared and get_session().is_open
	plants.server_address = ""
	await until("the level is private", func() -> bool: return not get_session().server.is_shared)
	await wait_for_level()
	await use_tool("Erase")
	await drag_over([_MINE])
	await save()
	var private := read_level()
	plants.server_address = address
	await expect_warning("work done apart from the server is noticed", "differs from the server's")
	check("the token was kept", is_shared.call())
	get_workspace().get_link(plants).store.save()
	check("and is not overwritten unasked", read_level(), private)
	await press("Keep the Server's")
	await expect("until the user says so", func() -> bool: return read_level() != private)
	await _erase_as_colleague(Vector2(20, 0))
