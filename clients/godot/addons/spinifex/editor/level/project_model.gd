@tool
extends RefCounted
## Makes a model of a scene or a mesh in the project.
##
## The model is named TITLE.UID.DIGEST after its file. So the name leads back to the file in any
## clone, and each version of the file is another model, which undo and git can tell apart.

const LevelFile := preload("level_file.gd")
const Notices := preload("../notices.gd")
const Reply := preload("../server/reply.gd")
const Session := preload("session.gd")

## The kinds of resource that can be models.
const TYPES: Array[StringName] = [&"PackedScene", &"Mesh"]

const _NAME := r"^(.+)\.([a-z0-9]{8,13})\.[0-9a-f]{8}$"
## Git may give these other line endings in each clone.
const _TEXT_EXTENSIONS: PackedStringArray = ["dae", "escn", "gltf", "obj", "tres", "tscn"]


static func can_be_model(path: String) -> bool:
	var type := EditorInterface.get_resource_filesystem().get_file_type(path)
	return TYPES.any(func(base: StringName) -> bool: return ClassDB.is_parent_class(type, base))


static func name_of(path: String) -> String:
	var uid := ResourceUID.path_to_uid(path)
	var is_text := path.get_extension().to_lower() in _TEXT_EXTENSIONS
	return ".".join(
		[
			Session.fit_name(path.get_file().get_basename(), "model"),
			uid.trim_prefix("uid://") if uid != path else "file",
			(LevelFile.digest_of(path) if is_text else FileAccess.get_md5(path)).left(8),
		]
	)


## The file that a model was made of, or nothing if the project has none.
static func origin_of(model: String) -> String:
	var parts := RegEx.create_from_string(_NAME).search(model)
	var uid := ResourceUID.text_to_id("uid://" + parts.get_string(2)) if parts else -1
	var path := ResourceUID.get_id_path(uid) if ResourceUID.has_id(uid) else ""
	return path if FileAccess.file_exists(path) else ""


## Whether the file that a model was made of has changed. It is true once for each change. On a
## shared server, a model that was not what the file held until then may be a colleague's newer one.
## That is kept, and the user is told.
static func needs_renewing(session: Session, model: String) -> bool:
	var origin := origin_of(model)
	if origin.is_empty():
		return false
	var digest := name_of(origin).get_extension()
	var last_digest: String = session.model_digests.get(origin, "")
	session.model_digests[origin] = digest
	if digest in [model.get_extension(), last_digest]:
		return false
	if not session.server.is_shared or last_digest == model.get_extension():
		return true
	var text := "The server's level keeps another version of %s. To use yours, drop it again."
	Notices.warn(text % origin.get_file())
	return false


## Stores a file on the server as a model, and tells the user what was found wrong with it. A GLB
## goes as it is, with its levels of detail and colliders, unless it needs other files.
static func upload(session: Session, path: String) -> Reply:
	var model := name_of(path)
	var route := "/v1/models/" + model
	session.model_digests[path] = model.get_extension()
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
