@tool
extends "designer.gd"
## From an empty project to a saved level: the brushes, undo, the ground, paths and the biome.

const _WEST := Vector2(-12, 0)
const _EAST := Vector2(12, 0)

var _ground: MeshInstance3D


func play(_arguments: PackedStringArray) -> void:
	await _create_level()
	await _paint()
	await _fill_and_explain()
	await _change_ground()
	await _use_other_grounds()
	await _draw_paths()
	await _keep_ground_clear()
	await _edit_layers()
	await _edit_biome()
	await _drop_models()
	await _set_wind()
	await _save()


func _create_level() -> void:
	EditorInterface.add_root_node(Node3D.new())
	_ground = add_node(MeshInstance3D.new(), "Ground")
	_ground.mesh = PlaneMesh.new()
	_ground.mesh.size = Vector2(64, 64)
	_ground.position.y = 3
	plants = Spinifex3D.new()
	plants.draw_mode = Spinifex3D.DrawMode.NEVER
	add_node(plants, "Plants")
	plants.position = Vector3(2, 1, 0)
	EditorInterface.save_scene_as("res://main.tscn", false)
	await select(plants)
	await zoom_to(64)
	await choose_ground("Ground")
	var create: Button = await find("Create Level")
	await until("the biomes are listed", func() -> bool: return not create.disabled)
	await click(create)
	await wait_for_level()
	check("the level is a file beside the scene", plants.level.resource_path, "res://main.spinifex")
	await _expect_height("the ground is the mesh, in the node's space", Vector2.ZERO, 2.0)
	await expect(
		"the node shows the level", func() -> bool: return not plants.get_species().is_empty()
	)


func _expect_height(what: String, at: Vector2, height: Variant) -> void:
	var is_so := func() -> bool:
		var found: Variant = (await explain(at)).height
		return found == height or found != null and height != null and absf(found - height) < 0.01
	await expect(what, is_so)


func _paint() -> void:
	await type_into(await find("Radius", "SpinifexToolOptions"), "4")
	await drag_over([_WEST, Vector2.ZERO, _EAST])
	check("a drag paints", [await density_at(_WEST), await density_at(_EAST)], [1.0, 1.0])
	var beside := [await density_at(Vector2(0, 4.5)), await density_at(Vector2(0, -4.5))]
	check("it paints under the pointer, and no wider than the brush", beside, [0.0, 0.0])
	check(
		"the node stays selected", EditorInterface.get_selection().get_selected_nodes()[0], plants
	)
	await undo()
	check("Ctrl+Z takes all of it", [await density_at(_WEST), await density_at(_EAST)], [0.0, 0.0])
	await redo()
	check("redo brings it back", await density_at(_EAST), 1.0)
	await drag_over([_EAST], KEY_CTRL)
	check("Ctrl erases", [await density_at(_WEST), await density_at(_EAST)], [1.0, 0.0])
	await press_key(KEY_BRACKETRIGHT)
	check("] widens the brush", (await find("Radius", "SpinifexToolOptions")).value, 5.0)
	await use_tool("Smooth")
	await drag_over([Vector2(-6, 4)])
	check("smoothing spreads the edge", await density_at(Vector2(-6, 4.3)) > 0)
	await use_tool("Density")
	var cubes: MultiMeshInstance3D = get_tree().root.find_child("SpinifexDensityCubes", true, false)
	await expect(
		"cubes are shown", func() -> bool: return cubes.multimesh.visible_instance_count > 0
	)
	check("they take the plants' place", plants.hides_plants)
	await use_tool("Density")


func _fill_and_explain() -> void:
	await use_tool("Fill")
	await type_into(await find("Density", "SpinifexToolOptions"), "0.5")
	await drag_over([Vector2(-10, 10), Vector2(10, 20)])
	var found := [await density_at(Vector2(9, 11)), await density_at(Vector2(11, 11))]
	check("a fill covers its rectangle", found, [0.5, 0.0])
	await use_tool("Explain")
	await drag_over([Vector2(0, -15)])
	var text: RichTextLabel = await find("Explanation")
	var is_explained := func() -> bool: return "is not painted here" in text.get_parsed_text()
	await expect("a click explains bare ground", is_explained)
	await press_key(KEY_ESCAPE)
	await open_tab("Level")
	await press("Fit to Ground")
	check("the level fits its ground", (await ask("")).rect, [-34.0, -32.0, 30.0, 32.0])
	await use_tool("Fill")
	await type_into(await find("Density", "SpinifexToolOptions"), "1")
	await press("Fill Whole Level", "SpinifexToolOptions")
	check("the whole level is filled", await density_at(Vector2(-30, 30)), 1.0)


func _change_ground() -> void:
	set_property(_ground, &"position", Vector3(0, 5, 0))
	await _expect_height("the ground follows its node", Vector2.ZERO, 4.0)
	var trees: Array = (await ask("instances", {"species": "vegetation/mulga"})).instances
	check("plants stand on it", absf(trees[0].position[1] - 4) < 0.01)
	await undo()
	await _expect_height("and follows Godot's undo", Vector2.ZERO, 2.0)
	_ground.mesh.center_offset.y = 1
	await _expect_height("and a change to the mesh", Vector2.ZERO, 3.0)


func _use_other_grounds() -> void:
	var body := add_node(StaticBody3D.new(), "Terrain")
	var holder: CollisionShape3D = add_node(CollisionShape3D.new(), "Shape", body)
	var slope := HeightMapShape3D.new()
	slope.map_width = 3
	slope.map_data = [0, 1, 2, 4, 5, 6]
	holder.shape = slope
	holder.transform = Transform3D(Basis.from_scale(Vector3.ONE * 8), Vector3(2, 2, 0))
	plants.ground = [^"../Terrain"]
	await _expect_height("a HeightMapShape3D is ground", Vector2(4, 2), 37.0)
	holder.rotate_y(PI / 2)
	await _expect_height("so is one that is turned", Vector2(2, -4), 37.0)

	holder.transform = Transform3D(Basis.IDENTITY, Vector3(2, 1, 0))
	holder.shape = SphereShape3D.new()
	holder.shape.radius = 5
	var roof := add_node(StaticBody3D.new(), "Roof")
	var tiles: CollisionShape3D = add_node(CollisionShape3D.new(), "Shape", roof)
	tiles.shape = BoxShape3D.new()
	tiles.position = Vector3(5, 5.8, 0)
	await _expect_height("any collider is ground, whatever is above it", Vector2(3, 0), 4.0)
	await _expect_height("beside it there is none", Vector2(4.5, 4.5), null)

	body.free()
	roof.free()
	await expect_warning(
		"a ground node that has gone is a warning", "../Terrain is not in the scene"
	)
	plants.ground = [^"../Ground"]
	await _expect_height("the mesh is the ground again", Vector2(20, 20), 3.0)
	check("no other heightmap is left", (await ask("")).terrain.size(), 1)


func _expect_cleared(what: String, at: Vector2, by: String) -> void:
	var is_so := func() -> bool:
		var id: Variant = (await explain(at)).species["vegetation/mulga"].cleared_by
		return (id.get_slice("-", 0) if id else "") == by
	await expect(what, is_so)


func _add_path(path_name: String, z: float) -> SpinifexPath3D:
	var path := SpinifexPath3D.new()
	path.curve = Curve3D.new()
	path.curve.add_point(Vector3(-18, 0, z))
	path.curve.add_point(Vector3(22, 0, z))
	return add_node(path, path_name)


func _draw_paths() -> void:
	var road := _add_path("Road", 10)
	await _expect_cleared("a path is a road", Vector2(0, 10), "Road")
	set_property(road, &"position", Vector3(0, 0, 10))
	await _expect_cleared("it moves with its node", Vector2(0, 20), "Road")
	await _expect_cleared("and plants come back", Vector2(0, 10), "")

	var row := _add_path("Avenue", -20)
	row.kind = SpinifexPath3D.Kind.ROW
	row.spacing = 10
	row.species = "vegetation/gum"
	road.kind = SpinifexPath3D.Kind.RIVER
	await expect_warning("a row of an unknown species says so", "vegetation/gum", row)
	var objects: Array = (await ask("objects")).objects
	check(
		"that holds up no other path",
		objects.map(func(one: Dictionary) -> Array: return one.tags),
		[["river"]]
	)
	row.species = "vegetation/mulga"
	var has_row := func() -> bool:
		var found: Array = (await ask("instances", {"rect": [-21, -20.1, 21, -19.9]})).instances
		return found.filter(func(one: Dictionary) -> bool: return one.has("object")).size() == 5
	await expect("a row places its plants", has_row)
	await expect("its warning goes", func() -> bool: return not has_warning("gum", row))

	var fence := _add_path("Fence", -26)
	await _expect_cleared("another path is added", Vector2(0, -26), "Fence")
	fence.kind = SpinifexPath3D.Kind.ROW
	fence.species = "vegetation/gum"
	await expect_warning("and then refused", "vegetation/gum", fence)
	fence.free()
	await _expect_cleared("it still goes with its node", Vector2(0, -26), "")


func _keep_ground_clear() -> void:
	var hut: MeshInstance3D = add_node(MeshInstance3D.new(), "Hut")
	hut.mesh = BoxMesh.new()
	hut.mesh.size = Vector3(16, 3, 2)
	hut.position = Vector3(2, 4, -5)
	hut.rotate_y(PI / 2)
	add_node(SpinifexClearing3D.new(), "Yard", hut)
	await _expect_cleared("a clearing covers its parent", Vector2(0, -12), "Yard")
	await _expect_cleared("and no more", Vector2(4, -5), "")
	hut.free()
	await _expect_cleared("it goes with its node", Vector2(0, -12), "")


func _edit_layers() -> void:
	await open_tab("Layers")
	await type_into(await find("New layer's name"), "dry creek")
	var wanted := ["dry-creek", "dry-creek-grass", "grass", "vegetation"]
	check("a new layer comes with its grass", (await ask("")).layers.keys(), wanted)
	await undo()
	check("one undo takes both", (await ask("")).layers.keys(), ["grass", "vegetation"])
	await choose(await find("Add"), "Mask")
	await until("the mask is listed", func() -> bool: return get_session().get_layers().has("mask"))
	await use_tool("Paint")
	await drag_over([_EAST])
	check("a new mask is the layer that is painted", await density_at(_EAST, "mask"), 1.0)
	await press("Delete the chosen layer")
	await until(
		"the mask has gone", func() -> bool: return not get_session().get_layers().has("mask")
	)
	await press("Delete the chosen layer")
	await expect("a layer that a row needs stays", has_said.bind("Delete Layer failed"))
	check("and so does its grass", (await ask("")).layers.keys(), ["grass", "vegetation"])


func _ask_mulga() -> Dictionary:
	return (await ask("layers/vegetation/biome")).species[0]


func _edit_biome() -> void:
	var before := await ask("layers/vegetation/biome")
	await open_tab("Biome")
	await type_into(await find("Per Hectare"), "90")
	before.species[0].per_hectare = 90.0
	check("a field changes the biome, and only that", await ask("layers/vegetation/biome"), before)
	await undo()
	var is_undone := func() -> bool: return (await find("Per Hectare")).value == 120
	await expect("undo shows in the field", is_undone)
	var schema: Dictionary = get_session().biome_schema["$defs"].species.properties
	var shown := (await find_tab("Biome")).find_children("*", "Control", true, false).map(
		func(control: Control) -> String:
			return control.title if control is FoldableContainer else control.accessibility_name
	)
	var is_missing := func(key: String) -> bool: return key.capitalize() not in shown
	check("each field of the schema is in the form", schema.keys().filter(is_missing), ["models"])
	var tab := await find_tab("Biome")
	for section: FoldableContainer in tab.find_children("*", "FoldableContainer", true, false):
		section.expand()
		if section.title != "Slope":
			section.fold()
	await frames()
	await type_into(await find("Max"), "30")
	check("a band is set by its ends", (await _ask_mulga()).get("slope"), [0.0, 30.0])
	await type_into(await find("Min"), "40")
	await expect("a faulty value is refused in words", has_said.bind("Set Slope failed"))
	await expect("and its field goes back", func() -> bool: return (await find("Min")).value == 0)
	await press("Reset Slope")
	check("a field is reset", (await _ask_mulga()).has("slope"), false)


func _drop(path: String) -> void:
	var dock := EditorInterface.get_file_system_dock()
	var target := await reveal(await find("Models"))
	await move_to(dock.get_global_rect().get_center())
	dock.force_drag({"type": "files", "files": PackedStringArray([path])}, Label.new())
	await move_to(target)
	await set_button(MOUSE_BUTTON_LEFT, false)


func _drop_models() -> void:
	await _drop("res://art/sign post.glb")
	var looks := await ask_looks()
	check("a dropped GLB is the species' model", looks[0].model.begins_with("sign-post."))
	save_post(3)
	await _drop("res://post.tscn")
	await expect_post("so is a dropped scene", 3)
	await save()
	get_plugin()._build()
	save_post(4)
	await expect_post("a model follows its file", 4)
	await save()
	var copies := Array(DirAccess.get_files_at("res://spinifex_models"))
	var names := (await ask_looks()).map(
		func(look: Dictionary) -> String: return look.model + ".glb"
	)
	names.reverse()
	check(
		"the project has a copy of the models in use",
		copies.filter(func(file: String) -> bool: return file != ".gdignore"),
		names
	)


func _set_wind() -> void:
	await open_tab("Wind")
	await type_into(await find("Speed"), "12")
	check(
		"the wind is set, and is unsaved work",
		[(await ask("wind")).speed, is_unsaved()],
		[12.0, true]
	)
	await undo()
	check("that is undone", (await ask("wind")).speed, 5.0)
	await redo()
	await press("Dust Storm")
	check("a storm is previewed", (await ask("wind")).events.size(), 1)
	await press("End")


func _save() -> void:
	await use_tool("Erase")
	await drag_over([_WEST])
	await save()
	var saved := read_level()
	check(
		"saving writes the level, to its last stroke",
		saved,
		(await fetch_bytes("source")).get_string_from_utf8()
	)
	check("nothing is left unsaved", is_unsaved(), false)
	await drag_over([Vector2(0, -8)])
	get_plugin()._build()
	var imported: SpinifexLevel = ResourceLoader.load(
		"res://main.spinifex", "", ResourceLoader.CACHE_MODE_IGNORE
	)
	check(
		"Play has the last stroke",
		read_level() != saved and imported.pack == await fetch_bytes("pack")
	)
	await save()
	check("the node has no warning", plants._get_configuration_warnings(), PackedStringArray())
