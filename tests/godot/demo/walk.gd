extends "play.gd"
## Plays the demo by its keys.

const Main := preload("res://main.gd")

var main: Main
var plants: Spinifex3D


func start() -> void:
	stop_drawing()
	change_scene_to_file("res://main.tscn")
	await scene_changed
	main = current_scene
	plants = main.get_node("Plants")


func set_key(key: Key, is_down: bool) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = key
	event.pressed = is_down
	Input.parse_input_event(event)


func tap(key: Key) -> void:
	set_key(key, true)
	set_key(key, false)


func host() -> void:
	await start()
	await settle(plants)
	var player := main.get_player(1)
	var tree := plants.find_plants(Vector3.ZERO, 40, "mulga")[0]
	player.position = tree.global_transform.origin + Vector3(-9, 0, 9).limit_length(9)
	set_key(KEY_D, true)
	await until(func() -> bool: return player.get_slide_collision_count() > 0, "a trunk")
	set_key(KEY_D, false)
	expect_equal(plants.get_hit_id(player.get_slide_collision(0)), tree.id, "what stopped it")
	await settle(plants)
	photograph("walk")

	tap(KEY_E)
	expect_equal(await plants.plant_felled, tree.id, "what was felled")
	await create_timer(1.3).timeout
	await settle(plants)
	photograph("felled")
	main.host(0, "127.0.0.1")
	var peer: ENetMultiplayerPeer = get_multiplayer().multiplayer_peer
	print("port ", peer.host.get_local_port())
	await until(func() -> bool: return plants.get_dust(Vector3.ZERO) > 0.7, "the guest's storm")
	# Particles move only in frames that are drawn.
	for frame in 10:
		await process_frame
		photograph("storm")
	await until(func() -> bool: return get_multiplayer().get_peers().is_empty(), "the guest to go")


func guest() -> void:
	await start()
	var port: int = given["port"]
	main.join("127.0.0.1", port)
	var id: String = await plants.plant_felled
	expect(plants.get_plant(id.replace("mulga", "stump")), "the host's stump")
	await until(main.get_player.bind(get_multiplayer().get_unique_id()), "a player")
	tap(KEY_T)
	await until(func() -> bool: return plants.get_dust(Vector3.ZERO) > 0.75, "the storm")
	get_multiplayer().multiplayer_peer.close()
	get_multiplayer().multiplayer_peer = OfflineMultiplayerPeer.new()
