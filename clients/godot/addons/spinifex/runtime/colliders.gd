@tool
extends RefCounted
## One static body for each bin that is near a body. Bins are fetched by a task and built within the
## budget, ahead of need. One that a body could touch in this tick is made at once.

const Bodies := preload("bodies.gd")
const PackSource := preload("pack_source.gd")
const Queries := preload("queries.gd")
const Shapes := preload("shapes.gd")

## How far a collider, such as a log's, may reach from its root, with room for a body's size.
const REACH := 6.0
## A bin is kept until it is this many times further than it was made.
const KEPT_DISTANCES := 1.5
const TICKS_BETWEEN_SURVEYS := 10

var _node: Spinifex3D
var _bins: Dictionary[Vector2i, Bin] = {}
var _wanted: Array[Vector2i] = []
var _unwanted: Array[Vector2i] = []
## It is being fetched or built.
var _next: Bin
## The ids of plants whose near scenes have bodies of their own.
var _disabled: Dictionary[String, bool] = {}
var _bin_size := 1.0
var _transform := Transform3D.IDENTITY
var _layer := 0
var _tick := 0
## It rises whenever a bin goes, or grows stale.
var _version := 0


func _init(node: Spinifex3D) -> void:
	_node = node


func clear() -> void:
	for place: Vector2i in _bins.keys():
		_drop(place)
	_abandon_next()
	_wanted.clear()
	_version += 1


func count() -> int:
	var total := 0
	for bin: Bin in _bins.values():
		total += bin.ids.size()
	return total


## Marks the bins that a change of state may have touched. They stay until they are made again.
func refresh(change: Dictionary) -> void:
	var touched: Array[Vector2i] = []
	for id: String in change["instances"]:
		touched.append(_get_bin_of(id))
	for bin: Bin in _bins.values():
		bin.is_stale = bin.is_stale or bin.place in touched or change["areas"]
	_abandon_next()
	_tick = 0
	_version += 1


func set_disabled(id: String, is_disabled: bool) -> void:
	_disabled.erase(id)
	if is_disabled:
		_disabled[id] = true
	var bin: Bin = _bins.get(_get_bin_of(id))
	if bin and id in bin.ids:
		PhysicsServer3D.body_set_shape_disabled(bin.body, bin.ids.find(id), is_disabled)


func get_hit_id(hit: Variant) -> String:
	var found := _describe_hit(hit)
	for bin: Bin in _bins.values():
		if bin.body == found.get("rid"):
			return bin.ids[found["shape"]]
	var collider: Object = found.get("collider")
	var holder := collider as Node
	while holder and not holder.has_meta("spinifex_plant"):
		holder = holder.get_parent()
	var plant: SpinifexPlant = holder.get_meta("spinifex_plant") if holder else null
	return plant.id if plant else ""


func update(pack: PackSource, bodies: Array[Bodies.Body], delta: float, deadline_usec: int) -> void:
	_bin_size = pack.bin_size
	_follow_node()
	if _layer == 0:
		return
	if _tick % TICKS_BETWEEN_SURVEYS == 0:
		_survey(pack, bodies)
	elif _unwanted:
		_drop(_unwanted[-1])
	elif _next or _wanted:
		_make_ahead(pack, deadline_usec)
	_tick += 1
	var scale := _get_scale()
	for body in bodies:
		if body.has_colliders:
			var reach := minf(REACH + 2 * delta * body.get_speed(), _node.collider_distance)
			var area := Rect2(body.position.x, body.position.z, 0, 0).grow(reach / scale)
			if body.covered_version != _version or not body.covered.encloses(area):
				_cover(pack, body, area)


static func _describe_hit(hit: Variant) -> Dictionary:
	if hit is Dictionary:
		return hit
	if hit is KinematicCollision3D:
		var touch: KinematicCollision3D = hit
		var shape := touch.get_collider_shape_index()
		return {"rid": touch.get_collider_rid(), "shape": shape, "collider": touch.get_collider()}
	if hit is RayCast3D:
		var ray: RayCast3D = hit
		if ray.is_colliding():
			var shape := ray.get_collider_shape()
			return {"rid": ray.get_collider_rid(), "shape": shape, "collider": ray.get_collider()}
	elif hit is ShapeCast3D:
		var cast: ShapeCast3D = hit
		if cast.is_colliding():
			return cast.collision_result[0]
	return {}


func _get_scale() -> float:
	return _transform.basis.x.length()


func _get_bin_of(id: String) -> Vector2i:
	return Vector2i((Queries.get_place_of(id) / _bin_size).floor())


func _needs(place: Vector2i) -> bool:
	return not place in _bins or _bins[place].is_stale


## Physics takes no scaled body, so a new scale takes new shapes.
func _follow_node() -> void:
	var now := _node.global_transform
	if _layer != _node.collision_layer or not is_equal_approx(now.basis.x.length(), _get_scale()):
		clear()
	elif now == _transform:
		return
	_transform = now
	_layer = _node.collision_layer
	for bin: Bin in _bins.values():
		bin.move_to(now)


func _survey(pack: PackSource, bodies: Array[Bodies.Body]) -> void:
	var distance := _node.collider_distance / _get_scale()
	var kept: Dictionary[Vector2i, bool] = {}
	_wanted.clear()
	for body in bodies:
		if body.has_colliders:
			_wanted.append_array(pack.get_bins_near(body.position, distance).filter(_needs))
			for place in pack.get_bins_near(body.position, KEPT_DISTANCES * distance):
				kept[place] = true
	_unwanted.assign(_bins.keys().filter(func(place: Vector2i) -> bool: return not place in kept))
	for place: Vector2i in _bins.keys():
		if _bins[place].is_stale and not place in _wanted and not place in _unwanted:
			_unwanted.append(place)


func _cover(pack: PackSource, body: Bodies.Body, area: Rect2) -> void:
	for place in pack.get_bins_in(area):
		if _needs(place):
			_make_at_once(pack, place)
	body.covered.position = (area.position / _bin_size).floor() * _bin_size
	body.covered.end = (area.end / _bin_size).ceil() * _bin_size
	body.covered_version = _version


func _make_at_once(pack: PackSource, place: Vector2i) -> void:
	var bin := Bin.new(place)
	bin.fetch(pack.world)
	bin.build(_get_scale(), INF)
	_add(bin)


func _make_ahead(pack: PackSource, deadline_usec: int) -> void:
	if pack.is_busy():
		return
	if _next:
		if _next.build(_get_scale(), deadline_usec):
			_add(_next)
			_next = null
		return
	while _wanted and not _next:
		var place: Vector2i = _wanted.pop_back()
		if _needs(place):
			var bin := Bin.new(place)
			var world := pack.world
			_next = bin
			# The lambda keeps the bin, in case that is abandoned meanwhile.
			pack.start_task(func() -> void: bin.fetch(world))


func _abandon_next() -> void:
	if _next:
		_next.close()
	_next = null


func _add(bin: Bin) -> void:
	_drop(bin.place)
	_bins[bin.place] = bin
	if _next and _next.place == bin.place and _next != bin:
		_abandon_next()
	PhysicsServer3D.body_attach_object_instance_id(bin.body, _node.get_instance_id())
	PhysicsServer3D.body_set_collision_layer(bin.body, _layer)
	bin.move_to(_transform)
	for id: String in _disabled.keys():
		set_disabled(id, true)
	PhysicsServer3D.body_set_space(bin.body, _node.get_world_3d().space)


func _drop(place: Vector2i) -> void:
	_unwanted.erase(place)
	if place in _bins:
		_bins[place].close()
		_bins.erase(place)
		_version += 1


class Bin:
	var place: Vector2i
	var body := PhysicsServer3D.body_create()
	## Of each shape of the body.
	var ids := PackedStringArray()
	var is_stale := false
	var _shapes: Array[RID] = []
	var _colliders: Array = []

	func _init(at: Vector2i) -> void:
		place = at
		PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_STATIC)
		PhysicsServer3D.body_set_collision_mask(body, 0)

	func close() -> void:
		PhysicsServer3D.free_rid(body)
		for shape in _shapes:
			PhysicsServer3D.free_rid(shape)

	func fetch(world: SpinifexNativeWorld) -> void:
		_colliders = world.list_colliders(place.x, place.y)

	## Gives true once it is whole.
	func build(scale: float, deadline_usec: float) -> bool:
		while _colliders:
			var collider: Dictionary = _colliders.pop_back()
			var id: String = collider["id"]
			var at := Shapes.get_transform(collider)
			at.origin *= scale
			ids.append(id)
			_shapes.append(Shapes.make_physics_shape(collider, scale))
			PhysicsServer3D.body_add_shape(body, _shapes[-1], at)
			if Time.get_ticks_usec() > deadline_usec:
				break
		return _colliders.is_empty()

	func move_to(transform: Transform3D) -> void:
		var unscaled := transform.orthonormalized()
		PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM, unscaled)
