@tool
extends "designer.gd"
## Follows the tutorial in docs/godot.md, and saves its pictures in the folder that it is given.

const _STORM_SCRIPT := """extends Node3D


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		$Spinifex3D.start_storm()
"""

var _folder: String


func _enter_tree() -> void:
	EditorInterface.set_plugin_enabled("spinifex", true)


func play(arguments: PackedStringArray) -> void:
	_folder = arguments[0]
	await _make_scene()
	await _create_level()
	await _paint()
	await _add_road_and_hut()
	await _show_biome()
	await _prepare_game()


func _take_picture(picture: String) -> void:
	await frames(4)
	if plants.level and not plants.hides_plants:
		await ask("")
		await until("the plants are drawn", plants.is_view_ready)
	RenderingServer.force_draw()
	var image := get_tree().root.get_texture().get_image()
	image.save_jpg(_folder.path_join("godot-%s.jpg" % picture), 0.82)
	print("ok - ", picture)


func _add_mesh(mesh_name: String, mesh: PrimitiveMesh, color: Color) -> MeshInstance3D:
	var instance: MeshInstance3D = add_node(MeshInstance3D.new(), mesh_name)
	instance.mesh = mesh
	mesh.material = StandardMaterial3D.new()
	mesh.material.albedo_color = color
	return instance


func _make_scene() -> void:
	var root := Node3D.new()
	root.name = "Main"
	EditorInterface.add_root_node(root)
	_add_mesh("Ground", PlaneMesh.new(), Color("5c3c2a")).mesh.size = Vector2(200, 200)
	var sun: DirectionalLight3D = add_node(DirectionalLight3D.new(), "DirectionalLight3D")
	sun.rotation_degrees = Vector3(-50, -30, 0)
	sun.shadow_enabled = true
	var environment := Environment.new()
	environment.background_mode = Environment.BG_SKY
	environment.sky = Sky.new()
	environment.sky.sky_material = ProceduralSkyMaterial.new()
	add_node(WorldEnvironment.new(), "WorldEnvironment").environment = environment
	EditorInterface.save_scene_as("res://main.tscn", false)
	await zoom_to(55)


func _create_level() -> void:
	plants = add_node(Spinifex3D.new(), "Spinifex3D")
	await select(plants)
	await choose_ground("Ground")
	var create: Button = await find("Create Level")
	await until("the biomes are listed", func() -> bool: return not create.disabled)
	await choose(await find("Biome", "", "OptionButton"), "Mallee")
	await _take_picture("new-level")
	await click(create)
	await wait_for_level()


func _paint() -> void:
	await type_into(await find("Radius", "SpinifexToolOptions"), "28")
	await drag_over([Vector2(-25, 22), Vector2(-35, -40), Vector2(30, -40), Vector2(0, 5)])
	await type_into(await find("Radius", "SpinifexToolOptions"), "8")
	await move_to(pixel_of(Vector3(20, 0, 20)))
	await _take_picture("paint")


func _add_road_and_hut() -> void:
	var road := SpinifexPath3D.new()
	road.curve = Curve3D.new()
	road.curve.add_point(Vector3(12, 0, 30), Vector3.ZERO, Vector3(-15, 0, -25))
	road.curve.add_point(Vector3(-30, 0, -75), Vector3(15, 0, 35))
	road.width = 7
	add_node(road, "Road")
	var hut := _add_mesh("Hut", BoxMesh.new(), Color("b9b2a4"))
	hut.mesh.size = Vector3(8, 3, 5)
	hut.position = Vector3(15, 1.5, 3)
	add_node(SpinifexClearing3D.new(), "SpinifexClearing3D", hut)
	var has_both := func() -> bool: return (await ask("objects")).objects.size() == 2
	await until("both are in the level", has_both)
	await use_tool("Explain")
	await drag_over([Vector2(4, 15)])
	await _take_picture("road")


func _show_biome() -> void:
	await use_tool("Paint")
	await use_tool("Density")
	await open_tab("Biome")
	await find("Per Hectare")
	await _take_picture("biome")


func _prepare_game() -> void:
	add_node(Camera3D.new(), "Camera3D").position = Vector3(0, 2, 20)
	FileAccess.open("res://main.gd", FileAccess.WRITE).store_string(_STORM_SCRIPT)
	EditorInterface.get_edited_scene_root().set_script(load("res://main.gd"))
	ProjectSettings.set_setting("editor/run/main_run_args", "--headless --quit-after 30")
	EditorInterface.play_current_scene()
	check("playing saves the level", is_unsaved(), false)
	await until("the game has run", func() -> bool: return not EditorInterface.is_playing_scene())
