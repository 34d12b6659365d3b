@tool
extends "designer.gd"
## After a crash: recovers the work, and then takes the level to a shared server. It is given that
## server's address and token.

const Connection := preload("res://addons/spinifex/editor/server/connection.gd")
const PrivateServer := preload("res://addons/spinifex/editor/server/private_server.gd")
const Server := preload("res://addons/spinifex/editor/server/server.gd")

const _ERASED_BEFORE_CRASH := Vector2(14, 14)
const _MINE := Vector2(-14, -14)
const _THEIRS := Vector2(0, 6)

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
	await _leave_and_return(arguments[0])
	await save()
	check(
		"saving writes the shared level",
		read_level(),
		(await fetch_bytes("source")).get_string_from_utf8()
	)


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


func _leave_and_return(address: String) -> void:
	var is_shared := func() -> bool: return get_session().server.is_shared and get_session().is_open
	plants.server_address = ""
	await until("the level is private", func() -> bool: return not get_session().server.is_shared)
	await wait_for_level()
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
