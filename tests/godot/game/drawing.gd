extends "play.gd"

const ALWAYS := Spinifex3D.DrawMode.ALWAYS
const EYE := Vector3(0, 12, 0)


## Each instance within 12 m of the camera, as its species and its transform's Y, Z and origin.
func list_near() -> Array:
	var plants := add_plants(ALWAYS)
	plants.transform = Transform3D(Basis(Vector3.UP, 1).scaled(2 * Vector3.ONE), Vector3(900, 5, 0))
	add_camera(plants.to_global(Vector3(0, 12, 0)), plants.to_global(Vector3(0, 12, -1)))
	await settle(plants)
	var rows := []
	for species: String in plants.get_species():
		for transform: Transform3D in get_drawn(plants, species).values():
			if absf(transform.origin.x) < 12 and absf(transform.origin.z) < 12:
				var row := [species]
				for column: Vector3 in [transform.basis.y, transform.basis.z, transform.origin]:
					row.append([column.x, column.y, column.z])
				rows.append(row)
	return rows


## How many MultiMeshes hold each gum, by its x and z.
func count_gums(plants: Spinifex3D) -> Dictionary[Vector2, int]:
	var counts: Dictionary[Vector2, int] = {}
	for multimesh in plants.get_multimeshes("vegetation/gum"):
		var m := RenderingServer.multimesh_get_buffer(multimesh)
		for at in range(0, m.size(), 20):
			var place := Vector2(m[at + 3], m[at + 11])
			counts[place] = counts.get(place, 0) + 1
	return counts


func has_grass_near(plants: Spinifex3D, x: float) -> bool:
	return get_drawn(plants, "grass/tuft").keys().any(
		func(root_at: Vector3) -> bool: return absf(root_at.x - x) < 5
	)


func two_cameras() -> void:
	var plants := add_plants(ALWAYS)
	var gums := plants.find_plants(Vector3.ZERO, 600, "gum")
	var first := add_camera(Vector3(-450, -10, 0), Vector3(0, -10, 0))
	await settle(plants)
	expect(has_grass_near(plants, -450) and not has_grass_near(plants, 100), "one camera's grass")

	var viewport := SubViewport.new()
	root.add_child(viewport)
	var second := add_camera(Vector3(100, 60, 40), Vector3(100, 15, 0), viewport)
	second.set_orthogonal(20, 0.1, 200)
	await settle(plants)
	expect(has_grass_near(plants, -450) and has_grass_near(plants, 100), "grass for both cameras")
	var counts := count_gums(plants)
	for gum in gums:
		var at := gum.transform.origin
		var count: int = counts.get(Vector2(at.x, at.z), 0)
		# The first camera sees these in far bins, and the second holds some of them in near ones.
		if at.x > -100 and at.x < 250:
			expect(count == 1 or (count == 2 and absf(at.x - 100) < 60), "%s drawn once" % gum.id)

	viewport.free()
	first.position.x = 300
	await settle(plants)
	expect(has_grass_near(plants, 300), "grass at the camera's new place")
	expect(not has_grass_near(plants, -450) and not has_grass_near(plants, 100), "none elsewhere")


func own_looks() -> void:
	var plants := make_plants(ALWAYS)
	var look := SpinifexLook.new()
	look.species = "gum"
	look.meshes = [BoxMesh.new()]
	var texture := GradientTexture2D.new()
	var standard := StandardMaterial3D.new()
	standard.albedo_texture = texture
	(look.meshes[0] as BoxMesh).material = standard
	plants.looks = [look]
	root.add_child(plants)
	var gum := find_gum(plants)
	add_camera(gum.transform.origin + 3 * Vector3.UP, Vector3.ZERO)
	await settle(plants)
	var shown := plants.make_mesh_instance(gum)
	var material: ShaderMaterial = shown.get_active_material(0)
	expect(is_drawn(plants, gum), "the gum to be drawn")
	expect_equal(shown.mesh.get_aabb().size, Vector3.ONE, "the mesh's size")
	expect_equal(material.get_shader_parameter("albedo_texture"), texture, "the texture")
	shown.free()

	look.meshes = []
	look.scenes = [make_scene_with_levels()]
	look.material = ShaderMaterial.new()
	(look.material as ShaderMaterial).shader = preload("red.gdshader")
	await settle(plants)
	shown = plants.make_mesh_instance(gum)
	material = shown.get_active_material(0)
	expect_equal(shown.mesh.get_aabb(), AABB(Vector3(-0.5, 0.5, -0.5), Vector3.ONE), "the bounds")
	expect_equal(material.shader, preload("red.gdshader"), "the shader")
	expect(material.get_shader_parameter("spx_frame"), "the shader to have the wind")
	expect(2 in count_gums(plants).values(), "the gum to be between the two levels")
	shown.free()

	look.species = "oak"
	await settle(plants)
	shown = plants.make_mesh_instance(gum)
	expect(shown.mesh.get_aabb().size.y > 4, "the gum's own model again")
	shown.free()


func make_scene_with_levels() -> PackedScene:
	var top := Node3D.new()
	for level in 2:
		var part := MeshInstance3D.new()
		part.name = "Box_LOD%d" % level
		part.mesh = BoxMesh.new()
		part.position.y = 1 + 4 * level
		top.add_child(part)
		part.owner = top
	var scene := PackedScene.new()
	scene.pack(top)
	top.free()
	return scene


func near_scenes() -> void:
	var plants := make_plants(ALWAYS)
	var body := StaticBody3D.new()
	var look := SpinifexLook.new()
	look.species = "vegetation/gum"
	look.near_distance = 2
	look.near_scene = PackedScene.new()
	look.near_scene.pack(body)
	body.free()
	plants.looks = [look]
	root.add_child(plants)
	add_camera(EYE, EYE + Vector3.FORWARD)
	await settle(plants)
	var gum := find_gum(plants)
	var root_at := gum.transform.origin
	var player := add_player(root_at + Vector3(0, 0, 1.5))
	var added: Array = await plants.near_scene_added
	var scene: Node3D = added[0]
	expect(scene.transform.is_equal_approx(gum.transform), "the scene in the gum's place")
	expect_equal(plants.get_hit_id({"collider": scene}), gum.id, "the scene's id")
	await until(func() -> bool: return not is_drawn(plants, gum), "the gum to give way")
	expect(not is_blocked(root_at), "the scene's body in place of the collider")

	player.position.z += 2
	await scene.tree_exited
	expect(is_blocked(root_at), "the collider again")
	await until(is_drawn.bind(plants, gum), "the gum to be drawn again")

	player.position = root_at + Vector3(0, 0, 1.5)
	while added[1].id != gum.id or not is_instance_valid(added[0]):
		added = await plants.near_scene_added
	scene = added[0]
	plants.fell(gum.id)
	expect(scene.is_queued_for_deletion(), "a felled gum's scene to go")


func is_blocked(root_at: Vector3) -> bool:
	var from := root_at + Vector3(-0.7, 1, 0)
	var ray := PhysicsRayQueryParameters3D.create(from, from + 1.4 * Vector3.RIGHT)
	return not root.world_3d.direct_space_state.intersect_ray(ray).is_empty()


func follow() -> void:
	var plants := add_plants(ALWAYS)
	var url: String = given["url"]
	var gum := find_gum(plants)
	add_camera(EYE, EYE + Vector3.FORWARD).far = 60
	plants.follow_server(url, "followed")
	await settle(plants)
	expect(is_drawn(plants, gum), "the server's gum")
	expect(plants.get_wind_time() > 1e9, "the server's time")
	print("erase at %f %f" % [gum.transform.origin.x, gum.transform.origin.z])
	var change: Dictionary = await plants.server_changed
	expect_equal(change["kind"], "paint", "the change")
	await until(func() -> bool: return not is_drawn(plants, gum), "the gum to be erased")
	var fresh := add_plants(ALWAYS)
	fresh.follow_server(url, "followed")
	await settle(fresh)
	await settle(plants)
	expect(get_drawn(plants, "") == get_drawn(fresh, ""), "what a new node draws")
	fresh.free()
	plants.stop_following()
	await settle(plants)
	expect(is_drawn(plants, gum), "the level's gum")


## Nodes go at every stage of loading, and the last one is moved and given its level again.
func reload() -> void:
	add_camera(EYE, EYE + Vector3.FORWARD).far = 60
	add_player(Vector3(0, 10, 0))
	var plants: Spinifex3D
	var object_counts := []
	for frames: int in [0, 1, 3, 8, 20, 0]:
		plants = add_plants(ALWAYS)
		await ticks(frames)
		plants.free()
		await ticks(1)
		object_counts.append(Performance.get_monitor(Performance.OBJECT_COUNT))
	expect_equal(object_counts[-1], object_counts[-3], "the count of objects")

	plants = add_plants(ALWAYS)
	var gum := find_gum(plants)
	await settle(plants)
	plants.fell(gum.id, "vegetation/stump")
	var parent := Node3D.new()
	root.add_child(parent)
	plants.reparent(parent)
	await until(func() -> bool: return not is_drawn(plants, gum), "the gum to stay felled")
	await settle(plants)
	expect(gum.transform.origin in get_drawn(plants, "vegetation/stump"), "its stump")
	await ticks(2)
	expect(plants.get_statistics()["colliders"] > 0, "colliders after the move")
	plants.level = plants.level.duplicate()
	await settle(plants)
	expect(is_drawn(plants, gum), "a new match")
	var copy := plants.duplicate()
	expect_equal(copy.get_child_count(true), plants.get_child_count(true), "a copy's children")
	copy.free()


func change_script() -> void:
	add_camera(EYE, EYE + Vector3.FORWARD).far = 60
	add_player(Vector3(0, 10, 0))
	var plants := add_plants(ALWAYS)
	var level := plants.level
	var child_count := plants.get_child_count(true)
	await settle(plants)
	var script := GDScript.new()
	script.source_code = "extends Spinifex3D"
	script.reload()
	plants.set_script(script)
	plants.draw_mode = ALWAYS
	plants.level = level
	await settle(plants)
	expect(is_drawn(plants, find_gum(plants)), "the new script to draw")
	expect_equal(plants.get_child_count(true), child_count, "its children")
	var node: Node = plants
	node.set_script(null)
	await ticks(2)
	expect_equal(node.get_child_count(true), 0, "the children that are left")


func bad_levels() -> void:
	var plants := add_plants(ALWAYS)
	add_camera(EYE, EYE + Vector3.FORWARD)
	for pack: PackedByteArray in [PackedByteArray(), plants.level.pack.slice(0, 5000)]:
		plants.level.pack = pack
		await ticks(3)
		expect_equal(plants.find_plants(Vector3.ZERO, 50), [], "the plants")
		expect(not plants.cast_ray(EYE, Vector3.ZERO)["hit"], "no hit")
		expect_equal(plants.get_wind(EYE), Vector3.ZERO, "the wind")
