@tool
extends RefCounted
## One variant of one species: its levels of detail, and the lists of instances that draw them.

const Air := preload("air.gd")
const Glb := preload("glb.gd")
const Materials := preload("materials.gd")

## A model lower than this, in metres, casts no shadow.
const LEAST_SHADOW_HEIGHT := 0.15
## Sway takes a vertex no further from its root, but for cloth. Thinned grass is twice as wide.
const SWAY_REACH := 1.2
const GRASS_REACH := 2.0

## Cells are sized for a lens of about this magnification, and for about this many triangles.
const USUAL_LENS := 0.8
const CELL_TRIANGLES := 100_000.0
const LEAST_PER_SQUARE_METRE := 0.002
const MOST_CELL_SIDE := 2048.0

static var _list_count := 0

var name: String
var key: String
var variant: int
var species: Dictionary
## The project's own, or null.
var look: SpinifexLook
## Models with equal signatures look the same.
var signature: Array
var bounds: AABB
var levels: Array[Level] = []
var lists: Array[List] = []
## If it is negative, the meshes have wind colours.
var flexibility := -1.0

var _served: Dictionary
var _bin_size: float


func _init(scene: Dictionary, of_key: String, of_variant: int, own: SpinifexLook) -> void:
	key = of_key
	variant = of_variant
	name = "%s/%d" % [key, variant]
	species = scene["species"][key]
	look = own
	_served = species["looks"][variant]
	_bin_size = scene["bin_size"]
	signature = [_served["hash"], _bin_size, species["stratum"], species["flexibility"]]
	if look:
		signature += [look.meshes.duplicate(), look.scenes.duplicate(), look.material]
		signature += [look.has_wind_colors, look.tint]


static func make_impostor(material: ShaderMaterial, screen_size: float) -> Level:
	var quad := QuadMesh.new()
	quad.size = Vector2(2, 2)
	quad.material = material
	return Level.new(quad, 2, screen_size)


## The files that it needs, by level.
func get_paths() -> PackedStringArray:
	var paths := PackedStringArray()
	var served_levels: Array = _served["levels"]
	if not (look and (look.meshes.any(is_instance_valid) or look.scenes.any(is_instance_valid))):
		for level in served_levels.size():
			paths.append("species/%s.glb?lod=%d" % [name, level])
	return paths


func take_files(files: Array[Glb], materials: Materials) -> void:
	var box: PackedFloat32Array = _served["bounds"]
	bounds = AABB(Vector3(box[0], box[1], box[2]), Vector3.ZERO).expand(
		Vector3(box[3], box[4], box[5])
	)
	for index in files.size():
		var file := files[index]
		var triangle_count: int = _served["levels"][index]["triangles"]
		var screen_size: float = _served["levels"][index]["screen_size"]
		if file.materials[0].impostor:
			levels.append(make_impostor(materials.make(file.materials[0]), screen_size))
		else:
			levels.append(Level.new(_make_mesh(file, materials), triangle_count, screen_size))


## Also gives each level's materials the wind, and the sizes on screen at which they are drawn.
func make_lists(lister: SpinifexNativeLister, air: Air) -> void:
	var casts_shadows: bool = species["set"] != "grass" and bounds.end.y >= LEAST_SHADOW_HEIGHT
	for index in levels.size():
		var level := levels[index]
		var parameters := _get_traits()
		for is_for_shadows: bool in [false, true]:
			var list := _make_list(index, is_for_shadows)
			var ramps := lister.get_range(list.definition)
			for ramp: String in ramps:
				parameters[("spx_shadow_" if is_for_shadows else "spx_") + ramp] = ramps[ramp]
			var least: float = max(ramps["own"].x, ramps["shown"].x)
			if least < ramps["finer"].y and (casts_shadows or not is_for_shadows):
				list.definition["cell_m"] = _choose_cell_side(level, least)
				lists.append(list)
		for material in level.get_materials():
			air.give_to(material)
			for parameter: String in parameters:
				material.set_shader_parameter(parameter, parameters[parameter])


func make_mesh_instance(plant: SpinifexPlant) -> MeshInstance3D:
	var instance := MeshInstance3D.new()
	instance.mesh = levels[0].mesh
	var materials := levels[0].get_materials()
	for surface in materials.size():
		var material: ShaderMaterial = materials[surface].duplicate()
		# Godot logs an error if a material goes before its instance does. Metadata goes last.
		instance.set_meta("_spinifex_material_%d" % surface, material)
		material.set_shader_parameter("spx_is_listed", false)
		material.set_shader_parameter("spx_vigour_and_phase", Vector2(plant.vigour, plant.phase))
		instance.set_surface_override_material(surface, material)
	return instance


static func _make_mesh(file: Glb, materials: Materials) -> ArrayMesh:
	var mesh := ArrayMesh.new()
	var paint_format := Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM0_SHIFT
	for surface in file.surfaces.size():
		var arrays := file.surfaces[surface]
		var flags := paint_format if arrays[Mesh.ARRAY_CUSTOM0] != null else 0
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, flags)
		mesh.surface_set_material(surface, materials.make(file.materials[surface]))
	return mesh


func _get_traits() -> Dictionary:
	return {
		"spx_is_listed": true,
		"spx_is_grass": species["set"] == "grass",
		"spx_lives": species["stratum"] != "debris" and species["flexibility"] > 0,
		"spx_height": maxf(bounds.end.y, 0.01),
		"spx_diagonal": bounds.size.length(),
		"spx_flexibility": flexibility,
		"spx_tint_strength": look.tint if look else 1.0,
	}


func _make_list(level: int, is_for_shadows: bool) -> List:
	var list := List.new()
	_list_count += 1
	list.id = _list_count
	list.species = key
	list.mesh = levels[level].mesh
	list.is_for_shadows = is_for_shadows
	var reach := GRASS_REACH if species["set"] == "grass" else SWAY_REACH
	list.definition = {
		"id": list.id,
		"level": level,
		"is_for_shadows": is_for_shadows,
		"radius_m": reach * bounds.end.abs().max(bounds.position.abs()).length(),
		"low": bounds.position,
		"high": bounds.end,
		"screen_sizes":
		PackedFloat32Array(levels.map(func(each: Level) -> float: return each.screen_size)),
	}
	return list


## Cells smaller than the level's range would only add draw calls.
func _choose_cell_side(level: Level, least_magnification: float) -> float:
	var variants: Array = species["looks"]
	var per_square_metre: float = species["per_hectare"] / 10_000.0 / variants.size()
	per_square_metre = maxf(per_square_metre, LEAST_PER_SQUARE_METRE)
	var side := sqrt(CELL_TRIANGLES / level.triangle_count / per_square_metre)
	side = maxf(side, USUAL_LENS / least_magnification)
	return clampf(nearest_po2(int(side / sqrt(2))), _bin_size, MOST_CELL_SIDE)


class Level:
	var mesh: Mesh
	var triangle_count: int
	## The share of the screen's height at which it takes over.
	var screen_size: float

	func _init(of_mesh: Mesh, triangles: int, size: float) -> void:
		mesh = of_mesh
		triangle_count = maxi(triangles, 1)
		screen_size = size

	func get_materials() -> Array[ShaderMaterial]:
		var materials: Array[ShaderMaterial] = []
		for surface in mesh.get_surface_count():
			materials.append(mesh.surface_get_material(surface))
		return materials


## The instances that may need one level, for the picture or for shadows.
class List:
	var id: int
	var species: String
	var mesh: Mesh
	var is_for_shadows: bool
	## For the lister.
	var definition: Dictionary
