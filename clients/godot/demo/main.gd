extends Node3D
## The demo's rules. The host decides, and Spinifex3D takes its wind and its stumps to everyone.

const Player := preload("player.gd")
const PLAYER_SCENE := preload("player.tscn")
const PORT := 7471
const AXE_REACH := 2.5
const CAMERA_OFFSET := Vector3(30, 32, 30)

@onready var _plants: Spinifex3D = $Plants
@onready var _players: Node3D = $Players
@onready var _camera: Camera3D = $Camera
@onready var _marker: Node3D = $Marker
@onready var _status: Label = $Status


func _ready() -> void:
	multiplayer.peer_connected.connect(_add_player)
	multiplayer.peer_disconnected.connect(_remove_player)
	multiplayer.server_disconnected.connect(_play_alone, CONNECT_DEFERRED)
	multiplayer.connection_failed.connect(_play_alone, CONNECT_DEFERRED)
	_add_player(multiplayer.get_unique_id())
	# Compatibility makes a light that has shadows far brighter than the other renderers do.
	if RenderingServer.get_current_rendering_method() == "gl_compatibility":
		($Sun as Light3D).light_energy = 0.4


func _physics_process(_delta: float) -> void:
	var player := get_player(multiplayer.get_unique_id())
	if player:
		_camera.position = player.position + CAMERA_OFFSET
		var tree := _find_tree(player)
		_marker.visible = tree != null
		if tree:
			_marker.position = tree.global_transform.origin


func _unhandled_key_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	match (event as InputEventKey).physical_keycode:
		KEY_E:
			_swing_axe.rpc_id(1)
		KEY_T:
			_raise_storm.rpc_id(1)
		KEY_H:
			host(PORT)
		KEY_J:
			var arguments := OS.get_cmdline_user_args()
			join(arguments[0] if arguments else "127.0.0.1", PORT)


func get_player(peer: int) -> Player:
	return _players.get_node_or_null(str(peer))


func host(port: int, address := "*") -> void:
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip(address)
	if _is_alone() and peer.create_server(port) == OK:
		multiplayer.multiplayer_peer = peer
		_status.text = "Hosting on port %d" % peer.host.get_local_port()


func join(address: String, port: int) -> void:
	var peer := ENetMultiplayerPeer.new()
	if _is_alone() and peer.create_client(address, port) == OK:
		get_player(1).free()
		multiplayer.multiplayer_peer = peer
		_status.text = "A guest of %s" % address


func _is_alone() -> bool:
	return multiplayer.multiplayer_peer is OfflineMultiplayerPeer


func _play_alone() -> void:
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	get_tree().reload_current_scene()


func _add_player(peer: int) -> void:
	if multiplayer.is_server():
		var player := PLAYER_SCENE.instantiate()
		player.name = str(peer)
		_players.add_child(player)


func _remove_player(peer: int) -> void:
	if multiplayer.is_server():
		get_player(peer).queue_free()


func _find_tree(player: Player) -> SpinifexPlant:
	for plant in _plants.find_plants(player.position, AXE_REACH):
		if _plants.get_species()[plant.species]["stratum"] == "canopy":
			return plant
	return null


@rpc("any_peer", "call_local", "reliable")
func _swing_axe() -> void:
	var player := get_player(multiplayer.get_remote_sender_id())
	var tree := _find_tree(player)
	if tree:
		_topple.rpc(tree.id, player.position)
		_plants.fell(tree.id, "vegetation/stump")


@rpc("any_peer", "call_local", "reliable")
func _raise_storm() -> void:
	var upwind := get_player(multiplayer.get_remote_sender_id()).position + 40 * Vector3.LEFT
	_plants.start_storm({"position": upwind, "direction": Vector3.RIGHT, "duration": 40})


## Only for show. It comes just before the felling, so the tree is still there to be copied.
@rpc("authority", "call_local", "reliable")
func _topple(id: String, away_from: Vector3) -> void:
	var tree := _plants.get_plant(id)
	var shown := _plants.make_mesh_instance(tree)
	if not shown:
		return
	var pivot := Node3D.new()
	pivot.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	pivot.position = tree.global_transform.origin
	shown.basis = tree.global_transform.basis
	pivot.add_child(shown)
	add_child(pivot)
	var fallen := Quaternion(Vector3.UP.cross(pivot.position - away_from).normalized(), 1.4)
	var tween := pivot.create_tween().set_ease(Tween.EASE_IN).set_trans(Tween.TRANS_CUBIC)
	tween.tween_property(pivot, "quaternion", fallen, 1.6)
	tween.tween_property(pivot, "position:y", -4.0, 2.0).set_delay(4.0)
	tween.tween_callback(pivot.queue_free)
