@tool
extends RefCounted
## Writes meshes as a GLB of bare triangles, which a server reads as ground.
##
## [GLTFDocument] would also convert every material and texture, which takes seconds.

const GroundParts := preload("ground_parts.gd")

const _MAGIC := 0x46546C67
const _JSON_CHUNK := 0x4E4F534A
const _BINARY_CHUNK := 0x004E4942
const _FLOAT := 5126
const _UNSIGNED_INT := 5125

## Of all the vertices.
var bounds := AABB()

var _binary := PackedByteArray()
var _views := []
var _accessors := []
var _primitives := []


func _init(parts: Array[GroundParts.Part]) -> void:
	for part in parts:
		var mesh := part.resource as Mesh
		for surface in mesh.get_surface_count():
			if _has_triangles(mesh, surface):
				_add_surface(mesh.surface_get_arrays(surface), part.transform, mesh.get_aabb())


func to_bytes() -> PackedByteArray:
	var document := {
		"asset": {"version": "2.0"},
		"scenes": [{"nodes": [0]}],
		"nodes": [{"mesh": 0}],
		"meshes": [{"primitives": _primitives}],
		"accessors": _accessors,
		"bufferViews": _views,
		"buffers": [{"byteLength": _binary.size()}],
	}
	var text := JSON.stringify(document)
	var json := (text + " ".repeat(posmod(-text.length(), 4))).to_ascii_buffer()
	var size := 28 + json.size() + _binary.size()
	var bytes := PackedInt32Array([_MAGIC, 2, size, json.size(), _JSON_CHUNK]).to_byte_array()
	bytes.append_array(json)
	bytes.append_array(PackedInt32Array([_binary.size(), _BINARY_CHUNK]).to_byte_array())
	bytes.append_array(_binary)
	return bytes


static func _has_triangles(mesh: Mesh, surface: int) -> bool:
	if mesh is ArrayMesh:
		return (mesh as ArrayMesh).surface_get_primitive_type(surface) == Mesh.PRIMITIVE_TRIANGLES
	return mesh is not PointMesh


func _add_surface(arrays: Array, transform: Transform3D, box: AABB) -> void:
	if arrays[Mesh.ARRAY_VERTEX] is not PackedVector3Array:
		return
	bounds = bounds.merge(transform * box) if _primitives else transform * box
	var vertices: PackedVector3Array = transform * arrays[Mesh.ARRAY_VERTEX]
	var positions := _add_accessor(vertices.to_byte_array(), vertices.size(), "VEC3", _FLOAT)
	var primitive := {"attributes": {"POSITION": positions}}
	if arrays[Mesh.ARRAY_INDEX]:
		var indices: PackedInt32Array = arrays[Mesh.ARRAY_INDEX]
		primitive.indices = _add_accessor(
			indices.to_byte_array(), indices.size(), "SCALAR", _UNSIGNED_INT
		)
	_primitives.append(primitive)


func _add_accessor(bytes: PackedByteArray, count: int, type: String, component: int) -> int:
	_accessors.append(
		{"bufferView": _views.size(), "count": count, "type": type, "componentType": component}
	)
	_views.append({"buffer": 0, "byteOffset": _binary.size(), "byteLength": bytes.size()})
	_binary.append_array(bytes)
	return _accessors.size() - 1
