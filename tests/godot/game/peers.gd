extends "play.gd"

const POINT := Vector3(0, 12, 0)


func host() -> void:
	var plants := add_plants()
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip("127.0.0.1")
	peer.create_server(0)
	get_multiplayer().multiplayer_peer = peer
	var gums := plants.find_plants(Vector3.ZERO, 60, "gum")
	plants.fell(gums[0].id)
	plants.start_storm({"position": Vector3(900, 0, 0), "fade_in": 0.1, "duration": 3000})
	await until(func() -> bool: return plants.get_wind_time() > 1.5, "the host to be ahead")
	print("port ", peer.host.get_local_port())
	var words := add_words()
	expect_equal(await words.heard, "joined", "the guest's word")
	plants.fell(gums[1].id)
	plants.restore(gums[0].id)
	plants.set_wind(Vector3(0, 0, 9))
	var before := plants.get_wind_time()
	var sample: Array = await words.heard
	var time: float = sample[0]
	expect(time > before - 1 and time < plants.get_wind_time() + 1, "the guest to keep our time")
	var ours: Dictionary = JSON.parse_string(plants.save_state())
	var saved: String = sample[1]
	var theirs: Dictionary = JSON.parse_string(saved)
	for part: Dictionary in [ours["wind"], theirs["wind"]]:
		part.erase("time")
	expect_equal(theirs, ours, "the guest's wind and state")
	var welcomes := []
	plants.get_node("SpinifexPeers").connect("joined", welcomes.append)
	var started := Time.get_ticks_msec()
	words.say.rpc("pester")
	await words.heard
	var seconds := (Time.get_ticks_msec() - started) / 1000.0
	expect(welcomes.size() <= 1 + seconds, "the whole state once a second at most")
	words.say.rpc("done")
	await get_multiplayer().peer_disconnected
	expect(plants.fell(gums[2].id), "the match to go on")


## It loads its scene only once it is connected.
func guest() -> void:
	var peer := ENetMultiplayerPeer.new()
	var port: int = given["port"]
	peer.create_client("127.0.0.1", port)
	get_multiplayer().multiplayer_peer = peer
	var words := add_words()
	await get_multiplayer().connected_to_server
	var plants := add_plants()
	var gums := plants.find_plants(Vector3.ZERO, 60, "gum")
	expect_equal(await plants.plant_felled, gums[0].id, "what was felled before it joined")
	await until(func() -> bool: return plants.get_dust(POINT) > 0.5, "the host's storm")
	expect(plants.get_wind_time() > 1.4, "the host's time")
	expect(not plants.fell(gums[2].id), "a guest's felling to be refused")
	words.say.rpc("joined")
	await plants.wind_changed
	expect(plants.get_plant(gums[0].id) and not plants.get_plant(gums[1].id), "the later changes")
	await process_frame
	words.say.rpc([plants.get_wind_time(), plants.save_state()])
	await words.heard
	for turn in 50:
		plants.get_node("SpinifexPeers").rpc_id(1, "_leave")
		plants.get_node("SpinifexPeers").rpc_id(1, "_ping", Time.get_ticks_usec() / 1e6, true)
	words.say.rpc("pestered")
	await words.heard
	await process_frame
	peer.close()


func add_words() -> Words:
	var words := Words.new()
	words.name = "Words"
	root.add_child(words)
	return words


class Words:
	extends Node

	signal heard(what: Variant)

	@rpc("any_peer", "reliable")
	func say(what: Variant) -> void:
		heard.emit(what)
