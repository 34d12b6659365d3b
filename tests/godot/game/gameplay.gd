extends "play.gd"

const MOVED := Transform3D(Basis(Vector3.UP, 0.7), Vector3(300, -20, 40))


## Walks at a plant from 1.5 m away, and gives the id of what stopped it.
func walk_into(plants: Spinifex3D, player: CharacterBody3D, plant: SpinifexPlant) -> String:
	var target := plant.global_transform.origin
	player.position = target + Vector3(0, 0.1, 1.5 * plants.scale.x)
	for tick in 20:
		await physics_frame
		await process_frame
		var hit := player.move_and_collide(0.15 * plants.scale.x * Vector3.FORWARD)
		if hit:
			expect_equal(hit.get_collider(), plants, "the collider")
			return plants.get_hit_id(hit)
	return ""


func colliders() -> void:
	var plants := add_plants()
	plants.transform = MOVED
	var player := add_player(Vector3.ZERO)
	add_camera(MOVED.origin, Vector3.ZERO)
	var gum := find_gum(plants, MOVED.origin)
	expect_equal(await walk_into(plants, player, gum), gum.id, "what stopped it")
	plants.fell(gum.id)
	expect_equal(await walk_into(plants, player, gum), "", "what stopped it after the felling")
	plants.restore(gum.id)
	expect_equal(await walk_into(plants, player, gum), gum.id, "what stopped it again")

	plants.scale = 2 * Vector3.ONE
	var distant := find_gum(plants, plants.to_global(Vector3(400, 0, 0)))
	expect_equal(await walk_into(plants, player, distant), distant.id, "what stopped it far off")
	for species: String in ["gum", "rock", "log", "sign"]:
		var plant := find_alone(plants, species, distant.global_transform.origin)
		await compare_rays(plants, player, plant.global_transform * Vector3(0, 0.25, 0), plant.id)

	player.free()
	await until(func() -> bool: return plants.get_statistics()["colliders"] == 0, "none to be left")
	expect_equal(plants.get_statistics()["multimeshes"], 0, "a server's MultiMeshes")
	expect_equal(plants.make_mesh_instance(gum), null, "a server's model")


## Physics and the level's own rays meet the same surface.
func compare_rays(plants: Spinifex3D, player: Node3D, target: Vector3, id: String) -> void:
	player.position = target + 30 * Vector3.UP
	await ticks(2)
	var from := target + Vector3(3, 2, 3)
	var ray := PhysicsRayQueryParameters3D.create(from, target)
	var hit := root.world_3d.direct_space_state.intersect_ray(ray)
	var own := plants.cast_ray(from, target, Spinifex3D.RayMask.COLLIDERS)
	expect_equal([plants.get_hit_id(hit), own["id"]], [id, id], "what the rays hit")
	var gap: Vector3 = hit["position"] - own["position"]
	expect(gap.length() < 0.02, "the hits on %s to agree, and not be %s apart" % [id, gap])


func navigation() -> void:
	var region := NavigationRegion3D.new()
	region.transform = MOVED
	root.add_child(region)
	var plants := make_plants()
	region.add_child(plants)
	var gum := find_gum(plants, MOVED.origin)
	var floor_body := StaticBody3D.new()
	var holder := CollisionShape3D.new()
	holder.shape = BoxShape3D.new()
	(holder.shape as BoxShape3D).size = Vector3(8, 0.2, 8)
	floor_body.position = gum.transform.origin
	floor_body.add_child(holder)
	region.add_child(floor_body)
	region.navigation_mesh = NavigationMesh.new()
	region.navigation_mesh.filter_baking_aabb = AABB(floor_body.position, Vector3.ZERO).grow(5)
	region.bake_navigation_mesh(false)
	expect(not is_walkable(region.navigation_mesh, gum.transform.origin), "a hole at the trunk")
	plants.fell(gum.id)
	region.bake_navigation_mesh(false)
	expect(is_walkable(region.navigation_mesh, gum.transform.origin), "no hole once it is felled")


func is_walkable(mesh: NavigationMesh, point: Vector3) -> bool:
	for index in mesh.get_polygon_count():
		var corners := PackedVector2Array()
		for corner in mesh.get_polygon(index):
			corners.append(Vector2(mesh.vertices[corner].x, mesh.vertices[corner].z))
		if Geometry2D.is_point_in_polygon(Vector2(point.x, point.z), corners):
			return true
	return false


## Answers, in the level's space, for the daemon to check.
func queries() -> Dictionary:
	var plants := add_plants()
	plants.transform = MOVED
	var gum := find_gum(plants, MOVED.origin)
	var at := gum.transform.origin
	var ray := plants.cast_ray(MOVED * (at + Vector3(9, 4, 0)), MOVED * (at + Vector3(0, 1, 0)))
	var sphere := SphereShape3D.new()
	sphere.radius = 25
	var ground := plants.to_local(plants.get_ground_point(MOVED * Vector3(40, 0, 0)))
	expect(ground.distance_to(Vector3(40, 12, 0)) < 0.01, "the ground, and not %s" % ground)
	expect(plants.get_plant(gum.id).transform == gum.transform, "the same gum by its id")
	expect_equal(plants.get_plant("vegetation~gum~1~2"), null, "a plant that is not there")
	expect(plants.explain(MOVED.origin), "an explanation")
	return {
		"at": [at.x, at.y, at.z],
		"ray": [ray["id"], ray["visibility"]],
		"overlaps": plants.find_overlaps(sphere, MOVED.translated_local(at)),
		"cover": plants.get_cover(MOVED * (at + Vector3.RIGHT)),
	}


func wind_and_state() -> void:
	var plants := add_plants()
	plants.transform = MOVED
	var point := plants.get_ground_point(MOVED.origin) + 10 * Vector3.UP
	var said := []
	plants.wind_changed.connect(said.append.bind("wind"))
	plants.plant_felled.connect(said.append)
	plants.plant_restored.connect(func(id: String) -> void: said.append("restored " + id))
	var calm := plants.save_state()
	expect(plants.set_wind(Vector3(0, 0, 6), 0.1, 0), "the wind to be set")
	await until(func() -> bool: return plants.get_wind_time() > 0.6, "time to pass")
	expect(plants.get_wind(point).distance_to(Vector3(0, 0, 6)) < 0.01, "a steady wind along +Z")

	var storm := plants.start_storm({"position": point + Vector3(0, 0, 200), "fade_in": 0.1})
	await until(func() -> bool: return plants.get_dust(point) > 0.6, "dust")
	var gum := find_gum(plants, MOVED.origin)
	var other := find_gum(plants, MOVED * Vector3(200, 0, 0))
	expect(plants.fell(gum.id, "vegetation/stump") and not plants.fell(gum.id), "one felling")
	expect(plants.get_plant(gum.id.replace("gum", "stump")), "a stump")
	expect(plants.burn_area("fire", other.global_transform.origin, 5), "a fire")
	expect_equal(plants.get_plant(other.id).vigour, 0.0, "a burnt gum's vigour")
	var saved := plants.save_state()
	var wind := plants.get_wind(point)

	expect(plants.load_state(calm) and plants.get_plant(gum.id), "the gum back")
	expect_equal(plants.get_dust(point), 0.0, "the dust of the first state")
	expect(not plants.load_state(saved.left(200)), "half a state to be refused")
	expect(not plants.load_state(saved.replace("dust_storm", "rain")), "a bad wind to be refused")
	expect(plants.get_plant(gum.id), "nothing of those to be loaded")
	expect(not plants.fell(gum.id, "stump"), "an unknown species to be refused")
	expect_equal(plants.start_gust(point, {"strenth": 3}), "", "a misspelt gust")
	expect_equal(said, ["wind", "wind", gum.id, "restored " + gum.id, "wind"], "the signals")

	plants.free()
	plants = add_plants()
	plants.transform = MOVED
	expect(plants.load_state(saved) and not plants.get_plant(gum.id), "no gum in a new node")
	expect_equal(plants.get_wind(point), wind, "the saved wind")
	expect(plants.stop_wind_event(storm) and not plants.stop_wind_event("99"), "the storm to stop")
	expect(plants.cut_area("fire", other.global_transform.origin, 5), "a cut")
	expect(not plants.get_plant(other.id), "the cut gum to be gone")
	expect(plants.restore_area("fire") and plants.get_plant(other.id).vigour > 0, "it to be back")
