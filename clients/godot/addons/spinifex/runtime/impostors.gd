@tool
extends RefCounted
## Draws the impostor of a mesh of the project's own, in the layout that Spinifex's have: a square
## of frames from all round and above, with its colours in one picture and its normals in another.

const Materials := preload("materials.gd")
const Model := preload("model.gd")
const NORMALS_SHADER := preload("../shaders/normals.gdshader")

const VIEWS := 7
const FRAME_PIXELS := 64
const SIDE := VIEWS * FRAME_PIXELS


## It waits for Godot to draw a frame.
static func draw(level: Model.Level, bounds: AABB) -> Materials.Description:
	var spare := 1.0 + 2.0 / FRAME_PIXELS
	var radius := spare * Vector2(bounds.size.x, bounds.size.z).length() / 2
	var half_height := spare * maxf(bounds.size.y / 2, 0.01 * radius)
	var frames := MultiMesh.new()
	frames.transform_format = MultiMesh.TRANSFORM_3D
	frames.mesh = level.mesh
	frames.instance_count = VIEWS * VIEWS
	for row in VIEWS:
		for column in VIEWS:
			var frame := _get_frame(column, row, radius, half_height)
			frames.set_instance_transform(
				row * VIEWS + column, frame.translated_local(-bounds.get_center())
			)
	for material in level.get_materials():
		material.set_shader_parameter("spx_tint_strength", 0.0)
		material.set_shader_parameter("spx_flexibility", 0.0)
	var picture := _draw_side_by_side(frames)
	var description := Materials.Description.new()
	description.impostor = {
		"views": float(VIEWS),
		"center": bounds.get_center(),
		"radius": radius,
		"half_height": half_height,
		"has_leaves": level.get_materials().any(_is_cut_out),
	}
	description.add_texture("albedo", _cut_out(picture, 0))
	description.add_texture("normal", _cut_out(picture, SIDE))
	return description


static func _is_cut_out(material: ShaderMaterial) -> bool:
	return not material.get_shader_parameter("alpha_cutoff") in [null, 0.0]


## From the model's middle to a frame, which is 2 across, in a picture that is seen along -Z.
static func _get_frame(column: int, row: int, radius: float, half_height: float) -> Transform3D:
	var last := VIEWS - 1
	var x := column + row - last
	var z := column - row
	var toward := Vector3(x, last - absi(x) - absi(z), z).normalized()
	var right := Vector3(z, 0, -x).normalized() if x or z else Vector3.RIGHT
	var rise := half_height * Vector2(toward.x, toward.z).length() + radius * toward.y
	var depth := radius + half_height
	var to_model := Basis(right * radius, toward.cross(right) * rise, toward * depth)
	return Transform3D(to_model.inverse(), Vector3(2 * column - last, last - 2 * row, 0))


## White light from all round shows each surface's own colour.
static func _draw_side_by_side(frames: MultiMesh) -> Image:
	var world := World3D.new()
	world.environment = Environment.new()
	world.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	world.environment.ambient_light_color = Color.WHITE
	world.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	var normals_material := ShaderMaterial.new()
	normals_material.shader = NORMALS_SHADER
	var colors := RenderingServer.instance_create2(frames.get_rid(), world.scenario)
	var normals := RenderingServer.instance_create2(frames.get_rid(), world.scenario)
	RenderingServer.instance_set_transform(normals, Transform3D(Basis(), 2 * VIEWS * Vector3.RIGHT))
	RenderingServer.instance_geometry_set_material_override(normals, normals_material.get_rid())
	var camera := RenderingServer.camera_create()
	RenderingServer.camera_set_orthogonal(camera, 2 * VIEWS, 1, 3)
	RenderingServer.camera_set_transform(camera, Transform3D(Basis(), Vector3(VIEWS, 0, 2)))
	var picture := _photograph(world, camera)
	for rid: RID in [colors, normals, camera]:
		RenderingServer.free_rid(rid)
	return picture


static func _photograph(world: World3D, camera: RID) -> Image:
	var viewport := RenderingServer.viewport_create()
	RenderingServer.viewport_set_size(viewport, 2 * SIDE, SIDE)
	RenderingServer.viewport_set_transparent_background(viewport, true)
	RenderingServer.viewport_set_scenario(viewport, world.scenario)
	RenderingServer.viewport_attach_camera(viewport, camera)
	RenderingServer.viewport_set_update_mode(viewport, RenderingServer.VIEWPORT_UPDATE_ONCE)
	RenderingServer.viewport_set_active(viewport, true)
	RenderingServer.force_draw(false)
	var picture := RenderingServer.texture_2d_get(RenderingServer.viewport_get_texture(viewport))
	RenderingServer.free_rid(viewport)
	return picture


static func _cut_out(picture: Image, left: int) -> Image:
	var image := picture.get_region(Rect2i(left, 0, SIDE, SIDE))
	image.convert(Image.FORMAT_RGBA8)
	image.fix_alpha_edges()
	image.generate_mipmaps()
	return image
