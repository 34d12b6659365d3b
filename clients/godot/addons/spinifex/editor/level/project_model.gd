@tool
extends RefCounted
## Makes a model of a scene or a mesh in the project.
##
## The model is named TITLE.UID.DIGEST after its file. So the name leads back to the file in any
## clone, and each version of the file is another model, which undo and git can tell apart.

const Notices := preload("../notices.gd")
const Reply := preload("../server/reply.gd")
const Session := preload("session.gd")

## The kinds of resource that can be models.
const TYPES: Array[StringName] = [&"PackedScene", &"Mesh"]

const _NAME := r"^(.+)\.([a-z0-9]{8,13})\.[0-9a-f]{8}$"


static func can_be_model(path: String) -> bool:
	var type := EditorInterface.get_resource_filesystem().get_file_type(path)
	return TYPES.any(func(base: StringName) -> bool: return ClassDB.is_parent_class(type, base))


static func name_of(path: String) -> String:
	var uid := ResourceUID.path_to_uid(path)
	return ".".join(
		[
			Session.fit_name(path.get_file().get_basename(), "model"),
			uid.trim_prefix("uid://") if uid != path else "file",
			FileAccess.get_md5(path).left(8),
		]
	)


## The file that a model was made of, or nothing if the project has none.
static func origin_of(model: String) -> String:
	var parts := RegEx.create_from_string(_NAME).search(model)
	var uid := ResourceUID.text_to_id("uid://" + parts.get_string(2)) if parts else -1
	var path := ResourceUID.get_id_path(uid) if ResourceUID.has_id(uid) else ""
	return path if FileAccess.file_exists(path) else ""


## Whether the file that a model was made of has changed since.
static func is_outdated(model: String) -> bool:
	var origin := origin_of(model)
	return origin != "" and name_of(origin).get_extension() != model.get_extension()


## Stores a file on the server as a model, and tells the user what was found wrong with it. A GLB
## goes as it is, with its levels of detail and colliders, unless it needs other files.
static func upload(session: Session, path: String) -> Reply:
	var route := "/v1/models/" + name_of(path)
	var reply: Reply
	if path.get_extension().to_lower() == "glb":
		reply = await session.edit(HTTPClient.METHOD_PUT, route, FileAccess.get_file_as_bytes(path))
	if not reply or not reply.is_ok or "external_texture" in reply.json.get("codes", []):
		reply = await session.edit(HTTPClient.METHOD_PUT, route, _convert(path))
	for warning: String in reply.json.get("warnings", []):
		Notices.warn("%s: %s" % [path.get_file(), Notices.reword(warning)])
	return reply


static func _convert(path: String) -> PackedByteArray:
	var resource := load(path)
	var root: Node
	if resource is PackedScene:
		root = (resource as PackedScene).instantiate()
	else:
		var instance := MeshInstance3D.new()
		instance.mesh = resource as Mesh
		root = instance
	root.name = "Model"
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	var is_read := document.append_from_scene(root, state) == OK
	var bytes := document.generate_buffer(state) if is_read else PackedByteArray()
	root.free()
	return bytes
