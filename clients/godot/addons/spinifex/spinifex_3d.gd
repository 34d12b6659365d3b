@tool
@icon("spinifex_3d.svg")
class_name Spinifex3D
extends Node3D
## Grows a level's plants around the cameras, with their wind, colliders and state.
##
## Give it a [member level]. It finds the cameras and the bodies of its world by itself. Positions
## and directions are global, in and out. Call it from the main thread, while it is in the tree.
## [br][br]
## With Godot's multiplayer, the node's authority changes the wind and the state, and every peer
## that has the node at the same path follows.

# The scripts of runtime/ emit them.
@warning_ignore_start("unused_signal")
## All that the cameras see is now drawn. Hold a loading screen until the first of these.
signal view_ready
## The species or the size of the level may have changed.
signal scene_changed
## The match's state has changed. [param change] has the [code]instances[/code] and
## [code]areas[/code] that differ, with [code]null[/code] for those that were restored.
signal state_changed(change: Dictionary)
## A plant was felled, or swapped for another species.
signal plant_felled(id: String)
## A felled plant stands again.
signal plant_restored(id: String)
## The wind was steered, or an event of it was started or stopped.
signal wind_changed
## A [member SpinifexLook.near_scene] has taken a plant's place, as a child of this node.
signal near_scene_added(scene: Node3D, plant: SpinifexPlant)
## The server that it follows was reached, or lost for this [param reason].
signal connection_changed(is_up: bool, reason: String)
## The scene was edited on the server that it follows.
signal server_changed(change: Dictionary)
@warning_ignore_restore("unused_signal")

## When plants are drawn.
enum DrawMode {
	UNLESS_HEADLESS, ## A headless game has colliders, queries and wind, and loads no model.
	ALWAYS, ## Even a headless game fills its MultiMeshes.
	NEVER, ## No model is loaded.
}

## What a ray meets. Add them together.
enum RayMask {
	COLLIDERS = 1, ## Trunks, rocks and other solid plants stop it.
	TERRAIN = 2, ## The level's ground stops it.
	FOLIAGE = 4, ## Crowns lower its visibility.
	ALL = 7,
}

const _Runtime := preload("runtime/runtime.gd")

## The plants and the wind. Setting it starts a new match.
@export var level: SpinifexLevel:
	set = _set_level
## The project's own meshes, materials and scenes for some species. Set it again after you add one.
@export var looks: Array[SpinifexLook] = []:
	set = _set_looks

@export_group("Drawing")
## 2 draws all as if it were twice as large on screen, and 0.5 saves most of the triangles.
@export_range(0.25, 2.0, 0.05) var detail := 1.0
## Up to four cameras to grow plants for. With none, it takes each viewport's current one.
@export var cameras: Array[Camera3D] = []
## Whether plants cast shadows. Grass never does.
@export var casts_shadows := true
## The render layers of the plants.
@export_flags_3d_render var layers := 1
## The main thread's time in each frame for loading plants, the trail and the dust, with half as
## much again for colliders. It takes ten times this until the first [signal view_ready].
@export_range(0.1, 8.0, 0.1, "suffix:ms") var frame_budget := 0.5
## Set it before the node enters the tree.
@export var draw_mode := DrawMode.UNLESS_HEADLESS

@export_group("Bodies")
## Treats each [CharacterBody3D] as a player and a pusher, and gives each [RigidBody3D] colliders.
## Set it before the node enters the tree. See also [method add_body] and [method add_pusher].
@export var finds_bodies := true
## How far from each body plants have colliders.
@export_range(8.0, 256.0, 1.0, "suffix:m") var collider_distance := 24.0
## The physics layers of the colliders. With none, no collider is made.
@export_flags_3d_physics var collision_layer := 1
## How long trampled plants take to stand again. Set it before the node enters the tree.
@export_range(0.1, 120.0, 0.1, "suffix:s") var trail_recovery := 12.0

@export_group("Dust")
## How thick a fog the dust makes. The [Environment] resource is left as it is.
@export_range(0.0, 4.0, 0.05) var dust_fog := 1.0
## Whether clouds of dust blow around the camera.
@export var dust_clouds := true
## The colour of that fog and those clouds.
@export_color_no_alpha var dust_color := Color("c98f5a")
## Your own particles, whose [member GPUParticles3D.amount_ratio] follows the dust where they are.
@export var dust_particles: Array[GPUParticles3D] = []

@export_group("Editing")
## The nodes that plants stand on: meshes, a [HeightMapShape3D], or any colliders.
@export var ground: Array[NodePath] = []
## The distance between the heights that are taken from meshes and colliders.
@export_range(0.1, 8.0, 0.05, "suffix:m") var ground_spacing := 0.5
## A shared server to edit on, such as [code]http://host:7470[/code]. A game ignores it.
@export var server_address := ""
## The scene on that server. If it is empty, it is the name of the level's file.
@export var server_scene := ""

## More configuration warnings, from the editor's tools.
var editor_warnings: PackedStringArray:
	set(value):
		editor_warnings = value
		update_configuration_warnings()
## Draws no plants, and leaves the node's children as they are.
var hides_plants := false
## In the editor, whether the wind moves. While it does not, the node causes no redraws.
var previews_wind := true

var _runtime := _Runtime.new(self)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		_runtime.close()


func _get_configuration_warnings() -> PackedStringArray:
	return _runtime.get_warnings() + editor_warnings


#region The level


## The level's settings, such as its [code]rect[/code], [code]layers[/code] and
## [code]species[/code]. It is empty while there is no level.
func get_scene() -> Dictionary:
	return _runtime.get_scene()


## Each species' [code]height[/code], [code]crown[/code] and the rest, by its key.
func get_species() -> Dictionary:
	return get_scene().get("species", {})


## Whether all that the cameras see is drawn.
func is_view_ready() -> bool:
	return _runtime.is_view_ready


## Draws a scene on a server as it is edited, in place of the [member level]. Colliders and queries
## still come from the level. An exported game cannot follow a server.
func follow_server(url: String, scene: String, token := "", room := "") -> void:
	_runtime.follow(PackedStringArray([url, scene, token, room]))


## Goes back to the [member level].
func stop_following() -> void:
	if is_following():
		_runtime.follow(PackedStringArray())


## Whether it draws a server's scene.
func is_following() -> bool:
	return _runtime.is_following()


## The numbers of [code]multimeshes[/code], of their [code]instances[/code] and of
## [code]colliders[/code], and the main thread's time in the last frame as [code]usec[/code].
func get_statistics() -> Dictionary:
	return _runtime.get_statistics()


## The MultiMeshes that now draw a species, or all. Their transforms count from this node. An
## instance near a change of level is in two.
func get_multimeshes(species := "") -> Array[RID]:
	return _runtime.get_multimeshes(species)


#endregion

#region Plants and queries


## The plant of this id, or [code]null[/code] if none stands.
func get_plant(id: String) -> SpinifexPlant:
	return _runtime.queries.get_plant(id)


## The plants that are rooted within [param radius] of a point, along the ground, nearest first.
## [param species] is a key, or a name such as [code]mulga[/code]. With none, it is all but grass.
func find_plants(center: Vector3, radius: float, species := "") -> Array[SpinifexPlant]:
	return _runtime.queries.find_plants(center, radius, species)


## The id of the plant that was hit, or [code]""[/code]. [param hit] is a [KinematicCollision3D], a
## [RayCast3D], a [ShapeCast3D], or a result of [PhysicsDirectSpaceState3D].
func get_hit_id(hit: Variant) -> String:
	return _runtime.colliders.get_hit_id(hit)


## Casts a ray of up to 4,096 m through the level, with no need of physics. The result has
## [code]hit[/code], the [code]position[/code] at which it ended, a [code]normal[/code], the
## [code]id[/code] and [code]species[/code] of any plant that stopped it, and the
## [code]visibility[/code] through the foliage before that, from 0 to 1.
func cast_ray(from: Vector3, to: Vector3, meets: int = RayMask.ALL) -> Dictionary:
	return _runtime.queries.cast_ray(from, to, meets)


## The ids of the plants whose colliders touch a sphere, box, capsule or cylinder.
func find_overlaps(shape: Shape3D, at: Transform3D) -> PackedStringArray:
	return _runtime.queries.find_overlaps(shape, at)


## How well plants hide a person: [code]hidden[/code] from the sides and [code]canopy[/code] from
## above, each from 0 to 1, and the [code]grass_height[/code] there.
func get_cover(feet: Vector3, height := 1.8) -> Dictionary:
	return _runtime.queries.get_cover(feet, height)


## The point of the level's ground that is under or over [param point].
func get_ground_point(point: Vector3) -> Vector3:
	return to_global(_runtime.queries.get_ground_under(to_local(point)))


## Why each species does or does not grow at a point.
func explain(point: Vector3) -> Dictionary:
	return _runtime.queries.explain(point)


## A node that looks and sways as the plant does, at its origin and at scale 1: for a tree that
## falls, say. It is [code]null[/code] if the plant's model is not loaded.
func make_mesh_instance(plant: SpinifexPlant) -> MeshInstance3D:
	return _runtime.make_mesh_instance(plant)


#endregion

#region Bodies


## Gives plants colliders around any node. A player also brings out
## [member SpinifexLook.near_scene]s.
func add_body(body: Node3D, is_player := false) -> void:
	_runtime.bodies.add_body(body, is_player)


## Has a ball at a node's origin part grass and leave a trail. The 16 nearest the camera count. A
## radius of 0 stops it.
func add_pusher(body: Node3D, radius := 0.5) -> void:
	_runtime.bodies.add_pusher(body, radius)


## Forgets a body or a pusher. One that is freed is forgotten by itself.
func remove_body(body: Node3D) -> void:
	_runtime.bodies.remove(body)


#endregion

#region Wind


## The air's velocity at a point, in m/s.
func get_wind(point: Vector3) -> Vector3:
	var air := _runtime.sample_air(point)
	return global_basis.orthonormalized() * Vector3(air.x, air.y, air.z)


## The dust at a point, from 0 to 1.
func get_dust(point: Vector3) -> float:
	return _runtime.sample_air(point).w


## The wind's time in seconds, which is the same for every peer.
func get_wind_time() -> float:
	return _runtime.air.get_wind_time()


## Eases the wind to a velocity, in m/s at 10 m up. [param gustiness] is from 0 to 1.
func set_wind(velocity: Vector3, transition := 3.0, gustiness := 0.5) -> bool:
	var change := {"speed": velocity.length(), "transition": transition, "gustiness": gustiness}
	if not velocity.is_zero_approx():
		change["direction"] = velocity
	return _runtime.changes.patch_wind(change)


## Sends a dust storm over the whole level, and gives its id, or [code]""[/code] if it fails. The
## options are [code]duration[/code], [code]fade_in[/code], [code]fade_out[/code] and
## [code]starts_in[/code] in seconds; [code]speed[/code] and [code]strength[/code] in m/s;
## [code]radius[/code] and [code]height[/code] in metres; [code]dust[/code] from 0 to 1; and the
## vectors [code]direction[/code] and [code]position[/code], where its front starts.
func start_storm(options := {}) -> String:
	return _runtime.changes.start_wind_event(options.merged({"type": "dust_storm"}))


## Starts a gust, with the options of [method start_storm]. With [code]"blast": true[/code] it blows
## out from its centre, as an explosion does.
func start_gust(center: Vector3, options := {}) -> String:
	return _runtime.changes.start_wind_event(options.merged({"type": "gust", "position": center}))


## Starts a dust devil, with the options of [method start_storm].
func start_dust_devil(center: Vector3, options := {}) -> String:
	var event := options.merged({"type": "dust_devil", "position": center})
	return _runtime.changes.start_wind_event(event)


## Fades out a storm, gust or dust devil. It gives [code]false[/code] if that has ended.
func stop_wind_event(id: String) -> bool:
	return _runtime.changes.stop_wind_event(id)


## Gives the wind to a material whose shader includes [code]spinifex.gdshaderinc[/code], for a flag
## or a plant that you place yourself. [param height] is its mesh's. It bends by that and by
## [param flexibility], from 0 to 1; or if that is negative, by its wind colours.
func add_wind(material: ShaderMaterial, height: float, flexibility := 0.5) -> void:
	_runtime.air.give_to(material)
	material.set_shader_parameter("spx_height", height)
	material.set_shader_parameter("spx_flexibility", flexibility)


#endregion

#region The match's state


## Takes a plant away for this match, or swaps it for a species such as
## [code]vegetation/stump[/code]. It gives [code]false[/code] if no such plant stands.
func fell(id: String, becomes := "") -> bool:
	return _runtime.changes.fell(id, becomes)


## Stands a felled plant up again.
func restore(id: String) -> bool:
	return patch_state({"instances": {id: null}})


## Takes away all that is rooted in a circle, until [method restore_area] names it.
func cut_area(area: String, center: Vector3, radius: float) -> bool:
	return _runtime.changes.mark_circle(area, "cut", center, radius)


## Burns the grass and the ground plants of a circle, and chars its trees and shrubs.
func burn_area(area: String, center: Vector3, radius: float) -> bool:
	return _runtime.changes.mark_circle(area, "burnt", center, radius)


## Takes back a cut or a fire.
func restore_area(area: String) -> bool:
	return patch_state({"areas": {area: null}})


## Changes many [code]instances[/code] and [code]areas[/code] at once, as the server's
## [code]PATCH state[/code] does. Its shapes are in this node's own space.
func patch_state(patch: Dictionary) -> bool:
	return _runtime.changes.patch_state(patch)


## What the match has felled, cut and burnt, and its wind, as JSON for a saved game.
func save_state() -> String:
	return _runtime.changes.save()


## Goes back to what [method save_state] gave. If that is damaged, nothing changes.
func load_state(saved: String) -> bool:
	return _runtime.changes.load_saved(saved)


#endregion


func _set_level(value: SpinifexLevel) -> void:
	if level:
		level.changed.disconnect(_runtime.forget_level)
	level = value
	if level:
		level.changed.connect(_runtime.forget_level)
	_runtime.forget_level()


func _set_looks(value: Array[SpinifexLook]) -> void:
	looks = value
	for look in looks:
		if look and not look.changed.is_connected(_runtime.refresh_looks):
			look.changed.connect(_runtime.refresh_looks)
	_runtime.refresh_looks()
