@tool
extends RefCounted
## Gives a model the meshes and the material of a [SpinifexLook], and an impostor to match.

const Impostors := preload("impostors.gd")
const Materials := preload("materials.gd")
const Model := preload("model.gd")

## One is kept for the impostor.
const MOST_LEVELS := 7
## Each level takes over at this share of the size of the one before.
const LEVEL_STEP := 0.4
## A mesh with no more triangles than this is cheap enough at any distance.
const LEAST_IMPOSTOR_TRIANGLES := 64


static func apply(model: Model, materials: Materials) -> void:
	var look := model.look
	var sources := (Array(look.meshes) + Array(look.scenes)).filter(is_instance_valid)
	if sources:
		var source: Resource = sources[model.variant % sources.size()]
		_take_meshes(model, _list_parts(source), materials)
	elif look.material:
		model.levels = model.levels.filter(
			func(level: Model.Level) -> bool: return level.mesh is ArrayMesh
		)
		for level in model.levels:
			for surface in level.mesh.get_surface_count():
				level.mesh.surface_set_material(surface, materials.convert(look.material, true))
	if (sources or look.material) and model.levels and model.levels.size() <= MOST_LEVELS:
		_add_impostor(model, materials)


static func _list_parts(source: Resource) -> Array[Part]:
	var parts: Array[Part] = []
	if source is Mesh:
		var instance := MeshInstance3D.new()
		instance.mesh = source
		_add_parts(instance, Transform3D.IDENTITY, -1, parts)
		instance.free()
	else:
		var root := (source as PackedScene).instantiate()
		_add_parts(root, Transform3D.IDENTITY, -1, parts)
		root.free()
	return parts


static func _add_parts(node: Node, transform: Transform3D, level: int, parts: Array[Part]) -> void:
	var named := RegEx.create_from_string("(?i)lod(\\d+)").search(node.name)
	if named:
		level = named.get_string(1).to_int()
	if node is Node3D:
		if not (node as Node3D).visible and not named:
			return
		transform *= (node as Node3D).transform
	var instance := node as MeshInstance3D
	if instance and instance.mesh:
		for surface in instance.mesh.get_surface_count():
			parts.append(Part.new(instance, surface, transform, level))
	for child in node.get_children():
		_add_parts(child, transform, level, parts)


static func _take_meshes(model: Model, parts: Array[Part], materials: Materials) -> void:
	var numbers: Array[int] = []
	for part in parts:
		if part.level >= 0 and not part.level in numbers:
			numbers.append(part.level)
	numbers.sort()
	if numbers.is_empty() and parts:
		numbers.append(0)
	for number: int in numbers.slice(0, MOST_LEVELS):
		var level := _join(parts, number, model.look, materials)
		level.screen_size = pow(LEVEL_STEP, model.levels.size())
		model.levels.append(level)
	if model.levels:
		model.bounds = model.levels[0].mesh.get_aabb()
	if not model.look.has_wind_colors:
		model.flexibility = model.species["flexibility"]


## The parts of one level as a mesh with one surface for each material.
static func _join(
	parts: Array[Part], number: int, look: SpinifexLook, materials: Materials
) -> Model.Level:
	var tools: Dictionary[Material, SurfaceTool] = {}
	for part in parts:
		if part.level < 0 or part.level == number:
			var material := look.material if look.material else part.material
			if not material in tools:
				tools[material] = SurfaceTool.new()
			tools[material].append_from(part.mesh, part.surface, part.transform)
	var mesh := ArrayMesh.new()
	var corner_count := 0
	for material: Material in tools:
		tools[material].set_material(materials.convert(material, look.has_wind_colors))
		tools[material].commit(mesh)
		var last := mesh.get_surface_count() - 1
		var index_count := mesh.surface_get_array_index_len(last)
		corner_count += index_count if index_count > 0 else mesh.surface_get_array_len(last)
	return Model.Level.new(mesh, roundi(corner_count / 3.0), 1.0)


static func _add_impostor(model: Model, materials: Materials) -> void:
	var last := model.levels[-1]
	if last.triangle_count <= LEAST_IMPOSTOR_TRIANGLES or DisplayServer.get_name() == "headless":
		return
	var description := Impostors.draw(model.levels[0], model.bounds)
	description.impostor["flexibility"] = model.species["flexibility"]
	var screen_size := clampf(0.0015 * sqrt(model.levels[0].triangle_count), 0.02, 0.06)
	screen_size = minf(screen_size, LEVEL_STEP * last.screen_size)
	model.levels.append(Model.make_impostor(materials.make(description), screen_size))


## One surface of one node.
class Part:
	var mesh: Mesh
	var surface: int
	var material: Material
	var transform: Transform3D
	## Negative if it is in every level.
	var level: int

	func _init(instance: MeshInstance3D, index: int, at: Transform3D, of_level: int) -> void:
		mesh = instance.mesh
		surface = index
		material = instance.get_active_material(index)
		transform = at
		level = of_level
