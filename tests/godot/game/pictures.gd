extends "play.gd"
## Draws with a real renderer. Time stands still but for [method pass_time].

const EYE := Vector3(0, 12, 6)
const SKY := Color(0.1, 0.2, 1.0)

var plants: Spinifex3D
var camera: Camera3D
var stage := Node3D.new()
var environment := Environment.new()


func draw_all() -> void:
	stop_drawing()
	Engine.time_scale = 0
	set_stage()
	await check_shadows()
	var first := photograph("grove")
	expect(share_of(first, is_plant) > 0.15, "plants in the picture")
	await check_transform(first)
	await check_motion(first)
	await check_levels("own", is_plant)
	var look := SpinifexLook.new()
	look.species = "gum"
	look.material = ShaderMaterial.new()
	(look.material as ShaderMaterial).shader = preload("red.gdshader")
	plants.looks = [look]
	await check_levels("red", is_red)
	await check_own_mesh(look)
	plants.looks = []
	await check_dust()


## The ground is as blue as the sky.
func set_stage() -> void:
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = SKY
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	environment.ambient_light_color = Color(0.5, 0.5, 0.5)
	root.world_3d.environment = environment
	root.add_child(stage)
	plants = make_plants()
	stage.add_child(plants)
	camera = add_camera(EYE, Vector3(0, 10.5, -4), stage)
	camera.far = 150
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-40, 60, 0)
	sun.shadow_enabled = true
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	sun.directional_shadow_max_distance = 50
	stage.add_child(sun)
	var material := StandardMaterial3D.new()
	material.albedo_color = SKY
	var ground := MeshInstance3D.new()
	ground.mesh = PlaneMesh.new()
	ground.material_override = material
	ground.transform = Transform3D(Basis(Vector3.BACK, atan(0.05)), 10 * Vector3.UP)
	ground.scale = 96 * Vector3.ONE
	stage.add_child(ground)


func pass_time(seconds: float) -> void:
	var end := plants.get_wind_time() + seconds
	Engine.time_scale = 1
	await until(func() -> bool: return plants.get_wind_time() > end, "time to pass")
	Engine.time_scale = 0
	await settle(plants)


func is_plant(color: Color) -> bool:
	return color.b < color.g or is_red(color)


func is_red(color: Color) -> bool:
	return color.r > 3 * maxf(color.g, color.b) + 0.1


func share_of(picture: Image, test: Callable) -> float:
	var count := 0
	for y in picture.get_height():
		for x in picture.get_width():
			count += 1 if test.call(picture.get_pixel(x, y)) else 0
	return count / float(picture.get_width() * picture.get_height())


## The mean difference, from 0 to 255.
func compare(one: Image, other: Image) -> float:
	return one.compute_image_metrics(other, false)["mean"]


## Mobile's first frames have none.
func check_shadows() -> void:
	plants.casts_shadows = false
	await settle(plants)
	var plain := photograph("no-shadows")
	plants.casts_shadows = true
	await until(func() -> bool: return compare(plain, photograph("grove")) > 0.5, "shadows")


func check_transform(first: Image) -> void:
	stage.transform = Transform3D(Basis(Vector3.UP, 2), Vector3(70, -30, 20))
	await settle(plants)
	var difference := compare(first, photograph("moved"))
	expect(difference < 1.5, "the same picture once all is moved, and not %f off" % difference)
	stage.transform = Transform3D.IDENTITY


func check_motion(first: Image) -> void:
	await pass_time(0.5)
	expect(compare(first, photograph("wind")) > 1, "the wind to move the plants")
	plants.set_wind(Vector3.ZERO, 0.1)
	await pass_time(0.7)
	var calm := photograph("calm")
	await pass_time(0.2)
	expect(compare(calm, photograph("calm")) < 0.05, "nothing to move in a calm")
	var boot := Node3D.new()
	boot.position = Vector3(0, 10.3, 3)
	stage.add_child(boot)
	plants.add_pusher(boot, 1.5)
	await settle(plants)
	boot.free()
	await settle(plants)
	expect(compare(calm, photograph("trail")) > 0.5, "a trail to be left")


## One gum against the sky covers as much at each level of detail, and in each fade between two.
func check_levels(title: String, test: Callable) -> void:
	var gum := find_gum(plants)
	var others := {}
	for plant in plants.find_plants(gum.transform.origin, 30):
		if plant.id != gum.id:
			others[plant.id] = "removed"
	plants.patch_state({"instances": others})
	var center := gum.transform.origin + 3.8 * Vector3.UP
	camera.look_at_from_position(center + Vector3(0, 0, 10), center)
	camera.set_orthogonal(6, 5, 15)
	var shares := PackedFloat32Array()
	for detail: float in [1.0, 0.3, 0.15, 0.08, 0.055, 0.05, 0.045, 0.015]:
		plants.detail = detail
		await settle(plants)
		shares.append(share_of(photograph("%s-%s" % [title, detail]), test))
		var ratio := shares[-1] / shares[0]
		expect(shares[0] > 0.02 and ratio > 0.7 and ratio < 1.4, "even cover: %s" % shares)
	plants.detail = 1


## Its impostor is drawn here, and must be shaped, coloured and lit as the mesh is.
func check_own_mesh(look: SpinifexLook) -> void:
	var material := StandardMaterial3D.new()
	material.albedo_color = Color(0.9, 0.6, 0.2)
	var cone := CylinderMesh.new()
	cone.top_radius = 0.2
	cone.bottom_radius = 3
	cone.height = 11
	look.material = material
	look.meshes = [cone]
	look.tint = 0
	plants.casts_shadows = false
	await settle(plants)
	var near := photograph("cone")
	plants.detail = 0.005
	await settle(plants)
	var difference := compare(near, photograph("cone-impostor"))
	expect(difference > 0 and difference < 3, "an impostor like the mesh, not %f off" % difference)
	plants.detail = 1


func check_dust() -> void:
	camera.look_at_from_position(EYE, Vector3(0, 10.5, -4))
	camera.set_perspective(75, 0.05, 150)
	await settle(plants)
	var clear := photograph("clear")
	var front := {"position": 300 * Vector3.RIGHT, "direction": Vector3.RIGHT}
	var storm := plants.start_storm(front.merged({"fade_in": 0.1, "fade_out": 0.1}))
	await pass_time(0.6)
	var is_dusty := func(color: Color) -> bool: return color.r > color.b
	expect(share_of(photograph("storm"), is_dusty) > share_of(clear, is_dusty) + 0.3, "fog")
	expect(not environment.fog_enabled, "the Environment to be left as it was")
	plants.dust_fog = 0
	await settle(plants)
	var before := photograph("clouds")
	for frame in 10:
		photograph("clouds")
	expect(compare(before, photograph("clouds")) > 2, "clouds of dust")
	plants.dust_fog = 1
	plants.stop_wind_event(storm)
	await pass_time(0.6)
	for frame in 15:
		photograph("cleared")
	expect(share_of(photograph("cleared"), is_dusty) < share_of(clear, is_dusty) + 0.1, "no dust")
