@tool
extends RefCounted
## Reads a model in the one form that Spinifex serves. [GLTFDocument] would drop its paint, and call
## the RenderingServer, which a worker thread must not wait for.

const Materials := preload("materials.gd")

enum Component { U8 = 5121, U16 = 5123, U32 = 5125, F32 = 5126 }

const JSON_START := 20
const CHUNK_HEADER_SIZE := 8
const NEAREST := 9728
const CLAMP_TO_EDGE := 33071

## For [method ArrayMesh.add_surface_from_arrays]. Any paint is in CUSTOM0.
var surfaces: Array[Array] = []
var materials: Array[Materials.Description] = []

var _file: PackedByteArray
var _json: Dictionary
var _data_start: int
var _images: Dictionary[int, Image] = {}


func _init(file: PackedByteArray) -> void:
	_file = file
	var json_end := JSON_START + file.decode_u32(JSON_START - CHUNK_HEADER_SIZE)
	_json = JSON.parse_string(file.slice(JSON_START, json_end).get_string_from_utf8())
	_data_start = json_end + CHUNK_HEADER_SIZE
	for primitive: Dictionary in _item("meshes", 0)["primitives"]:
		var arrays := _read_arrays(primitive)
		var material := _read_material(_item("materials", primitive["material"]))
		if arrays[Mesh.ARRAY_CUSTOM0] != null:
			material.defines.append("SPX_PAINT CUSTOM0.rgb")
		surfaces.append(arrays)
		materials.append(material)


func _item(list: String, index: Variant) -> Dictionary:
	var position: int = index
	return _json[list][position]


func _read_view(index: Variant) -> PackedByteArray:
	var view := _item("bufferViews", index)
	var start: int = _data_start + view["byteOffset"]
	var end: int = start + view["byteLength"]
	return _file.slice(start, end)


## The bytes of its numbers as floats. Integers stand for 0 to 1.
func _read_floats(index: Variant) -> PackedByteArray:
	var accessor := _item("accessors", index)
	var bytes := _read_view(accessor["bufferView"])
	if accessor["componentType"] == Component.F32:
		return bytes
	var floats := PackedFloat32Array()
	if accessor["componentType"] == Component.U8:
		for byte in bytes:
			floats.append(byte / 255.0)
	else:
		for at in range(0, bytes.size(), 2):
			floats.append(bytes.decode_u16(at) / 65535.0)
	return floats.to_byte_array()


## Godot's front faces are clockwise.
func _read_indices(index: Variant) -> PackedInt32Array:
	var accessor := _item("accessors", index)
	var bytes := _read_view(accessor["bufferView"])
	var indices := PackedInt32Array()
	if accessor["componentType"] == Component.U32:
		indices = bytes.to_int32_array()
	else:
		for at in range(0, bytes.size(), 2):
			indices.append(bytes.decode_u16(at))
	indices.reverse()
	return indices


func _read_arrays(primitive: Dictionary) -> Array:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_INDEX] = _read_indices(primitive["indices"])
	var attributes: Dictionary = primitive["attributes"]
	for name: String in attributes:
		var floats := _read_floats(attributes[name])
		match name:
			"POSITION":
				arrays[Mesh.ARRAY_VERTEX] = floats.to_vector3_array()
			"NORMAL":
				arrays[Mesh.ARRAY_NORMAL] = floats.to_vector3_array()
			"TANGENT":
				arrays[Mesh.ARRAY_TANGENT] = floats.to_float32_array()
			"TEXCOORD_0":
				arrays[Mesh.ARRAY_TEX_UV] = floats.to_vector2_array()
			"TEXCOORD_1":
				arrays[Mesh.ARRAY_TEX_UV2] = floats.to_vector2_array()
			"COLOR_0":
				arrays[Mesh.ARRAY_COLOR] = floats.to_color_array()
			"COLOR_1":
				arrays[Mesh.ARRAY_CUSTOM0] = floats.to_float32_array()
	return arrays


func _read_image(texture: Dictionary) -> Image:
	var index: int = texture["source"]
	if not index in _images:
		var source := _item("images", index)
		var image := Image.new()
		if source["mimeType"] == "image/png":
			image.load_png_from_buffer(_read_view(source["bufferView"]))
		else:
			image.load_jpg_from_buffer(_read_view(source["bufferView"]))
		image.convert(Image.FORMAT_RGBA8)
		image.generate_mipmaps()
		_images[index] = image
	return _images[index]


## Gives the object that names the texture, or an empty one.
func _add_texture(
	to: Materials.Description, name: String, holder: Dictionary, key: String
) -> Dictionary:
	var use: Dictionary = holder.get(key, {})
	if use:
		var is_on_uv2: bool = use.get("texCoord", 0) == 1
		to.add_texture(name, _read_image(_item("textures", use["index"])), is_on_uv2)
	return use


static func _read_color(holder: Dictionary, key: String, fallback: Array) -> Color:
	var parts: PackedFloat32Array = holder.get(key, fallback)
	var alpha := parts[3] if parts.size() > 3 else 1.0
	return Color(parts[0], parts[1], parts[2], alpha).linear_to_srgb()


func _read_material(json: Dictionary) -> Materials.Description:
	var material := Materials.Description.new()
	var pbr: Dictionary = json.get("pbrMetallicRoughness", {})
	var extras: Dictionary = json.get("extras", {})
	material.impostor = extras.get("impostor", {})
	material.is_two_sided = json.get("doubleSided", false)
	var albedo := _add_texture(material, "albedo", pbr, "baseColorTexture")
	var normal := _add_texture(material, "normal", json, "normalTexture")
	_add_texture(material, "roughness", pbr, "metallicRoughnessTexture")
	_add_texture(material, "metallic", pbr, "metallicRoughnessTexture")
	_add_texture(material, "ao", json, "occlusionTexture")
	_add_texture(material, "emission", json, "emissiveTexture")
	var is_opaque: bool = json.get("alphaMode", "OPAQUE") == "OPAQUE"
	material.parameters.merge(
		{
			"albedo": _read_color(pbr, "baseColorFactor", [1, 1, 1]),
			"emission": _read_color(json, "emissiveFactor", [0, 0, 0]),
			"roughness": pbr.get("roughnessFactor", 1.0),
			"metallic": pbr.get("metallicFactor", 1.0),
			"normal_scale": normal.get("scale", 1.0),
			"alpha_cutoff": 0.0 if is_opaque else json.get("alphaCutoff", 0.5),
		}
	)
	var texture := _item("textures", albedo["index"]) if albedo else {}
	var sampler := _item("samplers", texture["sampler"]) if "sampler" in texture else {}
	material.is_pixelated = sampler.get("magFilter", 0) == NEAREST
	material.repeats = sampler.get("wrapS", 0) != CLAMP_TO_EDGE
	return material
