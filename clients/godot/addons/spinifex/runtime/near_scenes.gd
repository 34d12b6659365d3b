@tool
extends RefCounted
## Puts a [member SpinifexLook.near_scene] in the place of each plant that a player is near. A scene
## that is left stays until its plant is drawn again, so nothing blinks.

const Bodies := preload("bodies.gd")
const Colliders := preload("colliders.gd")
const PackSource := preload("pack_source.gd")
const Queries := preload("queries.gd")

## A scene is kept until players are this many times further than brought it out.
const KEPT_DISTANCES := 1.25
const TICKS_BETWEEN_SURVEYS := 6
const MOST_ADDED_AT_ONCE := 4
## While the camera moves, drawing may never settle.
const MOST_LEAVING_TICKS := 20

## The x and z of each plant that a scene stands for.
var hidden := PackedFloat32Array()

var _node: Spinifex3D
var _queries: Queries
var _colliders: Colliders
## For each species, the plants of each bin that is near a player.
var _plants: Dictionary[Array, Array] = {}
## By the plant's id.
var _scenes: Dictionary[String, Shown] = {}
var _leaving: Array[Shown] = []
var _tick := 0


func _init(node: Spinifex3D, queries: Queries, colliders: Colliders) -> void:
	_node = node
	_queries = queries
	_colliders = colliders


func clear() -> void:
	for id: String in _scenes.keys():
		_remove(id)
	while _leaving:
		_free(_leaving[-1])
	_plants.clear()


func has_scenes() -> bool:
	return not (_scenes.is_empty() and _leaving.is_empty())


## After a change of state. The scenes of plants that have gone go at once.
func refresh() -> void:
	_plants.clear()
	for id: String in _scenes.keys():
		if not _queries.get_plant(id):
			_remove(id)
			_free(_leaving[-1])


func update(pack: PackSource, bodies: Array[Bodies.Body], is_drawn: bool) -> void:
	_tick += 1
	for shown: Shown in _leaving.duplicate():
		if (is_drawn and _tick > shown.left_at + 2) or _tick > shown.left_at + MOST_LEAVING_TICKS:
			_free(shown)
	if _tick % TICKS_BETWEEN_SURVEYS == 1 and not pack.is_busy():
		_survey(pack, bodies)


func _survey(pack: PackSource, bodies: Array[Bodies.Body]) -> void:
	var known := _plants
	_plants = {}
	var near: Dictionary[String, Shown] = {}
	for look in _node.looks:
		for key: String in pack.scene["species"]:
			if look and look.near_scene and look.is_for(key):
				for body in bodies:
					if body.is_player:
						_find_near(pack, body.position, key, look, known, near)
	for id: String in _scenes.keys():
		if not id in near:
			_remove(id)
	var added := near.keys().filter(func(id: String) -> bool: return not id in _scenes)
	for id: String in added.slice(0, MOST_ADDED_AT_ONCE):
		_add(near[id])


func _find_near(
	pack: PackSource,
	player: Vector3,
	key: String,
	look: SpinifexLook,
	known: Dictionary[Array, Array],
	near: Dictionary[String, Shown],
) -> void:
	var distance := look.near_distance / _node.global_basis.x.length()
	for place in pack.get_bins_near(player, KEPT_DISTANCES * distance):
		var name := [key, place]
		if not name in known:
			known[name] = _queries.list_bin(place, key, player, INF)
		_plants[name] = known[name]
		for plant: SpinifexPlant in known[name]:
			var allowed := distance * (KEPT_DISTANCES if plant.id in _scenes else 1.0)
			if plant.transform.origin.distance_to(player) <= allowed:
				near[plant.id] = Shown.new(plant, look.near_scene)


func _add(shown: Shown) -> void:
	var root := shown.scene.instantiate()
	_scenes[shown.plant.id] = shown
	if not root is Node3D:
		push_error("The root of the near scene %s must be a Node3D." % shown.scene.resource_path)
		root.free()
		return
	shown.root = root
	shown.plant.global_transform = _node.global_transform * shown.plant.transform
	shown.root.transform = shown.plant.transform * shown.root.transform
	root.set_meta("spinifex_plant", shown.plant)
	if root is PhysicsBody3D or root.find_children("*", "PhysicsBody3D", true, false):
		_colliders.set_disabled(shown.plant.id, true)
	_list_hidden()
	_node.add_child(root)
	_node.near_scene_added.emit(root, shown.plant)


func _remove(id: String) -> void:
	_scenes[id].left_at = _tick
	_leaving.append(_scenes[id])
	_scenes.erase(id)
	_colliders.set_disabled(id, false)
	_list_hidden()


## A scene that the game has moved elsewhere is the game's.
func _free(shown: Shown) -> void:
	_leaving.erase(shown)
	if is_instance_valid(shown.root) and shown.root.get_parent() == _node:
		shown.root.queue_free()


func _list_hidden() -> void:
	hidden.clear()
	for shown: Shown in _scenes.values():
		hidden.append_array([shown.plant.transform.origin.x, shown.plant.transform.origin.z])


class Shown:
	var plant: SpinifexPlant
	var scene: PackedScene
	var root: Node3D
	var left_at := 0

	func _init(of_plant: SpinifexPlant, of_scene: PackedScene) -> void:
		plant = of_plant
		scene = of_scene
