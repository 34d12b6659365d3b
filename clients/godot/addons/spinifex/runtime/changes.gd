@tool
extends RefCounted
## Changes the wind and the match's state: at the game's word on the authority, and at the
## authority's on every other peer. Both ways end in the node's signals.

signal state_changed(change: Dictionary)

const Air := preload("air.gd")
const PackSource := preload("pack_source.gd")
const Peers := preload("peers.gd")
const Queries := preload("queries.gd")

var is_following := false

var _node: Spinifex3D
var _air: Air
var _queries: Queries
var _peers: Peers


func _init(node: Spinifex3D, air: Air, queries: Queries, peers: Peers) -> void:
	_node = node
	_air = air
	_queries = queries
	_peers = peers
	peers.joined.connect(_welcome)
	peers.wind_received.connect(_receive_wind)
	peers.state_received.connect(_receive_state)


func patch_wind(change: Dictionary) -> bool:
	return _may_change() and _tell_wind(_air.native.patch(_to_json(change)))


func start_wind_event(event: Dictionary) -> String:
	if not _may_change():
		return ""
	var rect := _queries.get_pack().rect
	var least := Vector3(rect.position.x, 0, rect.position.y)
	var id := _air.native.start_event(_to_json(event), least, Vector3(rect.end.x, 0, rect.end.y))
	_tell_wind(id != "")
	return id


func stop_wind_event(id: String) -> bool:
	return _may_change() and _tell_wind(_air.native.stop_event(id))


func fell(id: String, becomes: String) -> bool:
	if not _may_change() or not _queries.get_plant(id):
		return false
	if becomes and not becomes in _queries.get_pack().scene["species"]:
		push_error("The level has no species '%s'. Give a key of get_species()." % becomes)
		return false
	var entry: Variant = "removed"
	if becomes:
		entry = {"species": becomes}
	return patch_state({"instances": {id: entry}})


func mark_circle(area: String, effect: String, center: Vector3, radius: float) -> bool:
	var local := _node.to_local(center)
	var circle := {"center": [local.x, local.z], "radius": radius / _node.global_basis.x.length()}
	return patch_state({"areas": {area: {"effect": effect, "circle": circle}}})


func patch_state(patch: Dictionary) -> bool:
	return _may_change() and _tell_state(_queries.get_pack().alone().patch_state(_stringify(patch)))


func save() -> String:
	var pack := _queries.get_pack()
	if not pack:
		return ""
	return '{"plants": %s, "wind": %s}' % [pack.alone().save_state(), _air.native.save()]


func load_saved(saved: String) -> bool:
	if not _may_change():
		return false
	var json := JSON.new()
	var parts: Dictionary = json.data if json.parse(saved) == OK and json.data is Dictionary else {}
	if not parts.has_all(["plants", "wind"]):
		push_error("This is no saved state. Give the whole text that save_state() gave.")
		return false
	var wind := _stringify(parts["wind"])
	var trial := Air.new()
	trial.start(_queries.get_pack().wind)
	return (
		trial.native.patch(wind)
		and _tell_state(_queries.get_pack().alone().load_state(_stringify(parts["plants"])))
		and _tell_wind(_air.native.patch(wind))
	)


static func _stringify(value: Variant) -> String:
	return JSON.stringify(value, "", false, true)


## Turns a global position and direction into the level's x and z.
func _to_json(body: Dictionary) -> String:
	var local := body.duplicate()
	var to_level := _node.global_transform.affine_inverse()
	for key: String in ["position", "direction"]:
		if body.get(key) is Vector3:
			var vector: Vector3 = body[key]
			vector = to_level * vector if key == "position" else to_level.basis * vector
			local[key] = [vector.x, vector.z]
	return _stringify(local)


func _may_change() -> bool:
	if is_following:
		push_error("The wind and the state are the server's while the node follows one.")
	elif _peers.is_guest():
		push_error("Only the node's multiplayer authority changes it. Ask that by an RPC of yours.")
	elif not _queries.get_pack():
		push_error("The node has no level to change.")
	else:
		return true
	return false


func _tell_wind(has_changed: bool) -> bool:
	if has_changed:
		_peers.send_wind(_air.native.save())
		_node.wind_changed.emit()
	return has_changed


## An empty message is that of a change that was refused.
func _tell_state(message: String) -> bool:
	if message:
		_queries.get_pack().state_received.emit(message)
		_peers.send_state(message)
		_announce(message)
	return message != ""


func _announce(message: String) -> void:
	var parsed: Dictionary = JSON.parse_string(message)
	var instances: Dictionary = parsed["instances"]
	var change := {"instances": instances, "areas": parsed["areas"]}
	if instances.is_empty() and not change["areas"]:
		return
	state_changed.emit(change)
	for id: String in instances:
		(_node.plant_restored if instances[id] == null else _node.plant_felled).emit(id)
	_node.state_changed.emit(change)


func _welcome(peer: int) -> void:
	var pack := _queries.get_pack()
	if pack:
		_peers.welcome(peer, _air.native.save(), pack.alone().save_state())


func _receive_wind(document: String) -> void:
	if _queries.get_pack():
		_air.parse(document)
		_node.wind_changed.emit()


## Loading a whole state gives what differs from this peer's. Receiving it then sets the revision.
func _receive_state(message: String, is_whole: bool) -> void:
	var pack := _queries.get_pack()
	if not pack:
		return
	var change := pack.alone().load_state(message) if is_whole else message
	if not pack.receive_state(message):
		_peers.start_over()
	elif change:
		_announce(change)
