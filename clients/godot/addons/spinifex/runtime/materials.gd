@tool
extends RefCounted
## Makes the materials of plants, with one shader for each set of features that is in use.

const PLANT_SHADER := preload("../shaders/plant.gdshaderinc")
const IMPOSTOR_SHADER := preload("../shaders/impostor.gdshader")

## By [enum BaseMaterial3D.TextureChannel].
const CHANNELS: Array[Vector4] = [
	Vector4(1, 0, 0, 0),
	Vector4(0, 1, 0, 0),
	Vector4(0, 0, 1, 0),
	Vector4(0, 0, 0, 1),
	Vector4(1, 1, 1, 0) / 3,
]

var _shaders: Dictionary[String, Shader] = {}


func make(description: Description) -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = IMPOSTOR_SHADER if description.impostor else _get_shader(description)
	var textures: Dictionary[Image, ImageTexture] = {}
	for name in description.parameters:
		var value: Variant = description.parameters[name]
		if value is Image:
			var image: Image = value
			if not image in textures:
				textures[image] = ImageTexture.create_from_image(image)
			value = textures[image]
		material.set_shader_parameter(name, value)
	for name: String in description.impostor:
		var value: Variant = description.impostor[name]
		if value is Array:
			var xyz: PackedFloat32Array = value
			value = Vector3(xyz[0], xyz[1], xyz[2])
		material.set_shader_parameter("impostor_" + name, value)
	return material


## A material for one level of one model, from one of the project's or from none.
func convert(own: Material, has_wind_colors: bool) -> ShaderMaterial:
	if own is ShaderMaterial:
		return own.duplicate()
	var standard := own as BaseMaterial3D
	var description := _describe(standard if standard else StandardMaterial3D.new())
	if standard and standard.vertex_color_use_as_albedo and not has_wind_colors:
		var is_srgb := standard.vertex_color_is_srgb
		description.defines.append(
			"SPX_PAINT " + ("pow(COLOR.rgb, vec3(2.2))" if is_srgb else "COLOR.rgb")
		)
	return make(description)


static func _describe(own: BaseMaterial3D) -> Description:
	var made := Description.new()
	var orm := own.orm_texture if own is ORMMaterial3D else null
	var is_opaque := own.transparency == BaseMaterial3D.TRANSPARENCY_DISABLED
	made.is_two_sided = own.cull_mode == BaseMaterial3D.CULL_DISABLED
	made.is_unshaded = own.shading_mode == BaseMaterial3D.SHADING_MODE_UNSHADED
	made.is_pixelated = own.texture_filter % 2 == BaseMaterial3D.TEXTURE_FILTER_NEAREST
	made.repeats = own.texture_repeat
	made.parameters = {
		"albedo": own.albedo_color,
		"roughness": own.roughness,
		"metallic": own.metallic,
		"normal_scale": own.normal_scale,
		"alpha_cutoff": 0.0 if is_opaque else own.alpha_scissor_threshold,
		"uv_scale": own.uv1_scale,
		"uv_offset": own.uv1_offset,
	}
	made.add_texture("albedo", own.albedo_texture)
	made.add_texture("normal", own.normal_texture if own.normal_enabled else null)
	made.add_texture("roughness", orm if orm else own.roughness_texture)
	made.add_texture("metallic", orm if orm else own.metallic_texture)
	if own.ao_enabled:
		made.add_texture("ao", orm if orm else own.ao_texture, own.ao_on_uv2)
	if not orm:
		made.parameters["roughness_channel"] = CHANNELS[own.roughness_texture_channel]
		made.parameters["metallic_channel"] = CHANNELS[own.metallic_texture_channel]
		made.parameters["ao_channel"] = CHANNELS[own.ao_texture_channel]
	if own.emission_enabled:
		var is_added := own.emission_texture and own.emission_operator == own.EMISSION_OP_ADD
		made.parameters["emission"] = Color.WHITE if is_added else own.emission
		made.parameters["emission_energy"] = own.emission_energy_multiplier
		made.add_texture("emission", own.emission_texture, own.emission_on_uv2)
	return made


func _get_shader(description: Description) -> Shader:
	var filter := "filter_nearest_mipmap" if description.is_pixelated else "filter_linear_mipmap"
	var repeat := "repeat_enable" if description.repeats else "repeat_disable"
	var code := "shader_type spatial;\nrender_mode "
	code += "cull_disabled" if description.is_two_sided else "cull_back"
	code += ", unshaded;\n" if description.is_unshaded else ", diffuse_lambert;\n"
	code += "#define SPX_SAMPLING %s, %s\n" % [filter, repeat]
	for define in description.defines:
		code += "#define %s\n" % define
	code += '#include "%s"\n' % PLANT_SHADER.resource_path
	if not code in _shaders:
		_shaders[code] = Shader.new()
		_shaders[code].code = code
	return _shaders[code]


## A material as plain data, which any thread may make.
class Description:
	## The uniforms of plant.gdshaderinc. An [Image] stands for its texture.
	var parameters: Dictionary[String, Variant] = {}
	var defines := PackedStringArray()
	## As in the [code]extras[/code] of an impostor's material. It is empty for any other.
	var impostor := {}
	var is_two_sided := false
	var is_unshaded := false
	var is_pixelated := false
	var repeats := true

	func add_texture(name: String, texture: Resource, is_on_uv2 := false) -> void:
		if texture:
			parameters[name + "_texture"] = texture
			defines.append("SPX_%s_UV %s" % [name.to_upper(), "UV2" if is_on_uv2 else "UV"])
