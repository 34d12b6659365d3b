@tool
extends RefCounted
## The nodes that plants have colliders near, turn into scenes for, and are pushed aside by.

var _node: Spinifex3D
## By instance id, since a node may be freed at any time.
var _bodies: Dictionary[int, Body] = {}


func _init(node: Spinifex3D) -> void:
	_node = node


func enter_tree() -> void:
	if _node.finds_bodies:
		for body in _node.get_tree().root.find_children("*", "PhysicsBody3D", true, false):
			_on_node_added(body)
		_node.get_tree().node_added.connect(_on_node_added)


func exit_tree() -> void:
	if _node.get_tree().node_added.is_connected(_on_node_added):
		_node.get_tree().node_added.disconnect(_on_node_added)


func add_body(node: Node3D, is_player: bool) -> void:
	var body := _get_body(node)
	body.has_colliders = true
	body.is_player = is_player


func add_pusher(node: Node3D, radius: float) -> void:
	_get_body(node).push_radius = radius


func remove(node: Node3D) -> void:
	_bodies.erase(node.get_instance_id())


## Those that are in the node's world, each with its position brought up to date.
func get_present() -> Array[Body]:
	var present: Array[Body] = []
	var to_level := _node.global_transform.affine_inverse()
	var world := _node.get_world_3d()
	for body: Body in _bodies.values():
		if body.find_in(world, to_level):
			present.append(body)
		elif not is_instance_valid(body.node):
			_bodies.erase(body.id)
	return present


## From the nearest to a point of the level.
func get_pushers(focus: Vector3) -> Array[Body]:
	var pushers: Array[Body] = []
	var to_level := _node.global_transform.affine_inverse()
	var world := _node.get_world_3d()
	for body: Body in _bodies.values():
		if body.push_radius > 0 and body.find_in(world, to_level):
			body.place_ball(to_level.basis.x.length())
			pushers.append(body)
	if pushers.size() > 1:
		pushers.sort_custom(
			func(a: Body, b: Body) -> bool:
				return a.ball.distance_squared_to(focus) < b.ball.distance_squared_to(focus)
		)
	return pushers


func _get_body(node: Node3D) -> Body:
	var id := node.get_instance_id()
	if not id in _bodies:
		_bodies[id] = Body.new(node)
	return _bodies[id]


func _on_node_added(added: Node) -> void:
	var moves := added is CharacterBody3D or added is RigidBody3D
	if moves and not added.get_instance_id() in _bodies:
		var body := _get_body(added as Node3D)
		body.has_colliders = true
		body.is_player = added is CharacterBody3D
		body.push_radius = 0.5 if body.is_player else 0.0


class Body:
	const MOST_BALL_RADIUS := 16.0
	## How often a character's shape is looked at again, as it may crouch.
	const FEET_FRAMES := 10

	var node: Node3D
	var id: int
	var has_colliders := false
	var is_player := false
	var push_radius := 0.0
	## These three are in the level's space.
	var position := Vector3.ZERO
	var ball := Vector3.ZERO
	var ball_radius := 0.0
	## The x and z, in the level's space, within which all colliders were there when it last looked.
	var covered := Rect2()
	var covered_version := -1

	var _feet_height := 0.0
	var _feet_due_frame := 0

	func _init(of_node: Node3D) -> void:
		node = of_node
		id = node.get_instance_id()

	## Whether it is in that world. If so, its position is brought up to date.
	func find_in(world: World3D, to_level: Transform3D) -> bool:
		if not (is_instance_valid(node) and node.is_inside_tree() and node.get_world_3d() == world):
			return false
		position = to_level * node.global_position
		return position.is_finite()

	func get_speed() -> float:
		if node is CharacterBody3D:
			return (node as CharacterBody3D).velocity.length()
		return (node as RigidBody3D).linear_velocity.length() if node is RigidBody3D else 0.0

	## A character that another peer moves is on no floor, and has no velocity either.
	func is_airborne() -> bool:
		var character := node as CharacterBody3D
		return character and not character.is_on_floor() and character.velocity.y != 0

	func place_ball(to_level_scale: float) -> void:
		ball_radius = clampf(push_radius * to_level_scale, 0.01, MOST_BALL_RADIUS)
		ball = position
		if node is CharacterBody3D:
			if Engine.get_process_frames() >= _feet_due_frame:
				_feet_due_frame = Engine.get_process_frames() + FEET_FRAMES
				_feet_height = _get_height_of_feet()
			ball.y += _feet_height * to_level_scale + 0.6 * ball_radius

	## A character's origin may be at its feet, or in the middle of its capsule.
	func _get_height_of_feet() -> float:
		for child in node.get_children():
			var holder := child as CollisionShape3D
			if holder and holder.shape and "height" in holder.shape:
				return holder.position.y - holder.shape.get("height") / 2.0
		return 0.0
