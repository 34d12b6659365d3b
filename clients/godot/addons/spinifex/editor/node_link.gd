@tool
extends Node
## Ties one [Spinifex3D] to its open level: the node shows the level and its faults, and the scene's
## ground, paths and clearings shape it.

## [member store], or something that the node's panel shows, is new.
signal changed

const Edits := preload("level/edits.gd")
const GroundSync := preload("shaping/ground_sync.gd")
const LevelStore := preload("level/level_store.gd")
const MarkerSync := preload("shaping/marker_sync.gd")
const Step := preload("level/step.gd")

## On a scene's root. It tells that scene's part of a level from other scenes' parts.
const _SCENE_ID_META := &"_spinifex_scene_id"
const _DIFFERS := (
	"The server's level differs from this scene in %s. A colleague may have changed that, so the"
	+ " server's is kept. Get their scene, or press Send This Scene's Parts in the Level tab."
)
const _MOST_NAMES := 6

var store: LevelStore
## The script that the node had when this was made.
var node_script: Script
var warnings := PackedStringArray()

var _node: Spinifex3D
var _level: SpinifexLevel
var _remark := ""
## The node had no level at first, and has not shaped one since.
var _is_joining: bool
## The URL, scene and token that the node has been given, if any.
var _followed := PackedStringArray()
var _ground: GroundSync
var _markers: MarkerSync


func _init(node: Spinifex3D) -> void:
	_node = node
	node_script = node.get_script()
	_is_joining = node.level == null
	_node.server_changed.connect(_on_server_changed)
	_node.scene_changed.connect(_refresh)
	_node.connection_changed.connect(_refresh.unbind(2))


func _ready() -> void:
	EditorInterface.get_resource_filesystem().filesystem_changed.connect(_renew_models)


## Whether [member store] is that of this level.
func holds(level: SpinifexLevel) -> bool:
	return store != null and level == _level


## [param remark] joins the node's warnings.
func set_store(new_store: LevelStore, remark: String) -> void:
	if new_store == store and remark == _remark:
		return
	_remark = remark
	if new_store != store:
		_change_store(new_store)
	_show()


## Gives the node back the level as it was imported.
func release() -> void:
	set_store(null, "")


## Sends what has changed in the ground and the markers.
func shape_level(markers: Array[Node3D], is_saving: bool) -> void:
	if not store.is_in_step():
		return
	if not _ground:
		_start_shaping()
	_ground.update(is_saving)
	_markers.update(markers, is_saving)


## Takes the ground again, for a terrain whose changes cannot be seen.
func refresh_ground() -> void:
	if _ground:
		_ground.refresh()


## Names what a shared server has otherwise than the scene.
func list_differing() -> Array:
	if not _ground:
		return []
	return (["the ground"] if _ground.differs else []) + _markers.differing.map(MarkerSync.name_of)


## Puts the scene's version of all that in place of the server's, as a step that can be undone.
func replace_differing() -> void:
	if not list_differing().is_empty():
		var step := Step.new(store.session, "Send This Scene's Parts")
		_ground.replace_differing(step)
		_markers.replace_differing(step)


## Removes the ground, paths and clearings that other Godot scenes have given the level.
func remove_other_scenes() -> void:
	if _ground:
		Edits.remove_other_scenes(store.session, _get_scene_id())


func _change_store(new_store: LevelStore) -> void:
	if store:
		store.changed.disconnect(_show)
		store.session.changed.disconnect(_show)
	if _ground:
		_ground.free()
		_ground = null
		_markers = null
	store = new_store
	_level = _node.level if store else null
	if store:
		store.changed.connect(_show)
		store.session.changed.connect(_show)


func _start_shaping() -> void:
	_ground = GroundSync.new(_node, store.session, _get_scene_id(), _is_joining)
	_ground.changed.connect(_show)
	store.loaded.connect(_ground.resend_on_saving)
	add_child(_ground)
	_markers = MarkerSync.new(_node, store.session, _get_scene_id(), _is_joining)
	_markers.compared.connect(_show)
	_is_joining = false
	_renew_models()


func _on_server_changed(change: Dictionary) -> void:
	if not _ground or not store.session.server.is_shared or change.kind == "paint":
		return
	_markers.needs_comparing = true
	if change.kind == "terrain":
		_ground.refresh()


func _renew_models() -> void:
	if _ground and is_instance_valid(_node) and _node.is_inside_tree():
		Edits.renew_models(store.session)


## It is made from the scene's file if it has one, so it is the same even if it never gets saved.
func _get_scene_id() -> String:
	var root := EditorInterface.get_edited_scene_root()
	if not root.has_meta(_SCENE_ID_META):
		var path := root.scene_file_path
		var text := ResourceUID.path_to_uid(path) if path else str(randi())
		root.set_meta(_SCENE_ID_META, text.md5_text().left(8))
	return root.get_meta(_SCENE_ID_META)


func _refresh() -> void:
	if store:
		store.session.refresh()


func _show() -> void:
	if not is_instance_valid(_node) or _node.get_script() != node_script:
		return
	_follow()
	var found := PackedStringArray([_remark])
	if store:
		found.append_array([store.get_fault(), store.session.get_fault()])
		found.append_array(store.session.get_warnings())
	if _ground:
		found.append_array([_ground.fault, _describe_differing()])
	found = Array(found).filter(func(text: String) -> bool: return not text.is_empty())
	if found != warnings:
		warnings = found
		_node.editor_warnings = warnings
	changed.emit()


func _describe_differing() -> String:
	var names := list_differing()
	if names.size() > _MOST_NAMES:
		names = names.slice(0, _MOST_NAMES) + ["and more"]
	return _DIFFERS % ", ".join(names) if names else ""


func _follow() -> void:
	var wanted := PackedStringArray()
	if store and store.session.is_open:
		var server := store.session.server
		if server.url.is_empty():
			return
		wanted = [server.url, store.session.scene_name, server.token]
	if wanted == _followed:
		return
	_followed = wanted
	if wanted.is_empty():
		_node.stop_following()
	else:
		_node.follow_server(wanted[0], wanted[1], wanted[2])
