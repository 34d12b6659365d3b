@tool
extends RefCounted
## Shows the dust around the first camera, as fog and as clouds that blow with the wind. Fog is set
## in the RenderingServer alone, so no resource is changed, or saved changed.

const Air := preload("air.gd")
const View := preload("view.gd")
const MOTION_SHADER := preload("../shaders/dust_motion.gdshader")
const CLOUD_SHADER := preload("../shaders/dust_cloud.gdshader")

const LEAST_DUST := 0.004
const EYE_HEIGHT := 2.0
## Full dust hides about half of what is this far away, or of the ground from a distant camera.
const SIGHT := 22.0
const CLOUD_COUNT := 900
const CLOUD_REACH := 80.0

var _node: Spinifex3D
var _air: Air
## The environment whose fog is overruled.
var _fogged: Environment
var _clouds: GPUParticles3D


func _init(node: Spinifex3D, air: Air) -> void:
	_node = node
	_air = air


## The point of the ground that a view is mostly of.
static func find_focus(view: View, get_ground_under: Callable) -> Vector3:
	var under: Vector3 = get_ground_under.call(view.position)
	var height := maxf(view.position.y - under.y, 0)
	var distance := height / maxf(-view.forward.y, 0.1 if view.is_orthographic else 0.6)
	return get_ground_under.call(view.position + distance * view.forward)


func clear() -> void:
	if _fogged:
		_fogged.fog_enabled = _fogged.fog_enabled
	_fogged = null


func close() -> void:
	if _clouds:
		_clouds.queue_free()


func update(view: View, focus: Vector3) -> void:
	var is_shown := _node.is_visible_in_tree() and not _node.hides_plants
	var dust := _air.sample(Vector3(focus.x, EYE_HEIGHT, focus.z)).w if is_shown else 0.0
	_update_fog(view, dust * _node.dust_fog, maxf(SIGHT, view.position.distance_to(focus)))
	_update_clouds(focus, is_shown and (dust > LEAST_DUST or _air.has_events()))
	if Engine.is_editor_hint():
		return
	for particles in _node.dust_particles:
		if is_instance_valid(particles) and particles.is_inside_tree():
			particles.amount_ratio = _node.get_dust(particles.global_position)


func _find_environment(camera: Camera3D) -> Environment:
	var world := _node.get_world_3d()
	if camera.environment or world.environment:
		return camera.environment if camera.environment else world.environment
	if not world.fallback_environment and not Engine.is_editor_hint():
		world.fallback_environment = Environment.new()
	return world.fallback_environment


func _update_fog(view: View, dust: float, sight: float) -> void:
	var environment := _find_environment(view.camera) if dust > LEAST_DUST else null
	if environment != _fogged:
		clear()
		_fogged = environment
	if not environment:
		return
	var is_exponential := environment.fog_mode == Environment.FOG_MODE_EXPONENTIAL
	var own := environment.fog_density if environment.fog_enabled and is_exponential else 0.0
	var added := 0.7 * dust / sight / _node.global_basis.x.length()
	var share := added / (added + own)
	var sky := lerpf(environment.fog_sky_affect if own > 0 else 0.0, 1.0, minf(1.5 * dust, 1.0))
	RenderingServer.environment_set_fog(
		environment.get_rid(),
		true,
		environment.fog_light_color.lerp(_node.dust_color, share),
		environment.fog_light_energy,
		environment.fog_sun_scatter,
		own + added,
		environment.fog_height,
		environment.fog_height_density if environment.fog_enabled else 0.0,
		environment.fog_aerial_perspective * (1 - share),
		sky,
		RenderingServer.ENV_FOG_MODE_EXPONENTIAL,
	)


func _update_clouds(focus: Vector3, is_dusty: bool) -> void:
	var is_moving := _node.previews_wind or not Engine.is_editor_hint()
	var is_wanted := is_dusty and is_moving and _node.dust_clouds
	if is_wanted and not _clouds:
		_make_clouds()
	if _clouds:
		_clouds.emitting = is_wanted
		_clouds.layers = _node.layers
	if is_wanted:
		_clouds.position = focus
		var material: ShaderMaterial = _clouds.material_override
		material.set_shader_parameter("dust_color", _node.dust_color)


func _make_clouds() -> void:
	var motion := ShaderMaterial.new()
	motion.shader = MOTION_SHADER
	_air.give_to(motion)
	var material := ShaderMaterial.new()
	material.shader = CLOUD_SHADER
	_clouds = GPUParticles3D.new()
	_clouds.amount = CLOUD_COUNT
	_clouds.lifetime = 2.0
	_clouds.fixed_fps = 0
	_clouds.process_material = motion
	_clouds.draw_pass_1 = QuadMesh.new()
	_clouds.material_override = material
	_clouds.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	_clouds.visibility_aabb = AABB().grow(CLOUD_REACH)
	_clouds.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	_node.add_child(_clouds, false, Node.INTERNAL_MODE_BACK)
