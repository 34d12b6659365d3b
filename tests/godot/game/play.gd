extends SceneTree
## What the scripts here share. Each is started with the name of one of its functions, and JSON for
## [member given]. A failed expectation is logged as an error, and the function's result is printed.

const Queries := preload("res://addons/spinifex/runtime/queries.gd")

## Only so that a failure has a name.
const PATIENCE_MSEC := 200_000

var given := {}


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	given = JSON.parse_string(arguments[1])
	await process_frame
	var result: Variant = await call(arguments[0])
	print("result: ", JSON.stringify(result, "", false, true))
	quit()


func expect(is_so: Variant, what: String) -> void:
	if not is_so:
		push_error("Expected: " + what)


func expect_equal(got: Variant, wanted: Variant, what: String) -> void:
	expect(got == wanted, "%s to be %s, and it is %s" % [what, wanted, got])


func until(condition: Callable, what: String) -> void:
	var deadline := Time.get_ticks_msec() + PATIENCE_MSEC
	while not condition.call() and Time.get_ticks_msec() < deadline:
		await process_frame
	expect(condition.call(), what)


func ticks(count: int) -> void:
	for tick in count:
		await physics_frame


## Waits for the camera's latest move to be drawn.
func settle(plants: Spinifex3D) -> void:
	for frame in 5:
		await process_frame
	await until(plants.is_view_ready, "the view to be ready")


func make_plants(draw_mode := Spinifex3D.DrawMode.UNLESS_HEADLESS) -> Spinifex3D:
	var plants := Spinifex3D.new()
	plants.name = "Plants"
	plants.draw_mode = draw_mode
	plants.level = SpinifexLevel.new()
	plants.level.pack = FileAccess.get_file_as_bytes("res://level.spx")
	return plants


func add_plants(draw_mode := Spinifex3D.DrawMode.UNLESS_HEADLESS) -> Spinifex3D:
	var plants := make_plants(draw_mode)
	root.add_child(plants)
	return plants


func add_camera(from: Vector3, to: Vector3, parent: Node = root) -> Camera3D:
	var camera := Camera3D.new()
	parent.add_child(camera)
	camera.look_at_from_position(from, to)
	return camera


## Its origin is at its feet.
func add_player(at: Vector3) -> CharacterBody3D:
	var player := CharacterBody3D.new()
	var holder := CollisionShape3D.new()
	holder.shape = CapsuleShape3D.new()
	holder.position.y = 1
	player.add_child(holder)
	player.position = at
	root.add_child(player)
	return player


## The transforms in the MultiMeshes of a species, each once, by their origins.
func get_drawn(plants: Spinifex3D, species: String) -> Dictionary[Vector3, Transform3D]:
	var drawn: Dictionary[Vector3, Transform3D] = {}
	for multimesh in plants.get_multimeshes(species):
		var m := RenderingServer.multimesh_get_buffer(multimesh)
		for at in range(0, m.size(), 20):
			var transform := Queries.to_transform(m.slice(at, at + 12))
			drawn[transform.origin] = transform
	return drawn


func is_drawn(plants: Spinifex3D, plant: SpinifexPlant) -> bool:
	return plant.transform.origin in get_drawn(plants, plant.species)


## The nearest that has nothing solid within 5 m of it.
func find_alone(plants: Spinifex3D, species: String, near := Vector3.ZERO) -> SpinifexPlant:
	for plant in plants.find_plants(near, 60 * plants.scale.x, species):
		if plants.find_plants(plant.global_transform.origin, 5 * plants.scale.x).size() == 1:
			return plant
	return null


func find_gum(plants: Spinifex3D, near := Vector3.ZERO) -> SpinifexPlant:
	return find_alone(plants, "gum", near)


## A software renderer is slow, so only [method photograph] draws.
func stop_drawing() -> void:
	RenderingServer.render_loop_enabled = false
	root.disable_3d = true


## Draws, and keeps the picture where [member given] says, for people to look at. Particles move on.
func photograph(title: String) -> Image:
	root.disable_3d = false
	RenderingServer.force_draw(true, 0.15)
	var picture := root.get_texture().get_image()
	root.disable_3d = true
	picture.save_png("%s-%s.png" % [given["pictures"], title])
	return picture
