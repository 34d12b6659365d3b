@tool
extends Node
## The levels that are open in this editor, and the nodes that show them.
##
## A level opens with the first scene that has a node for it, and is the same for all such nodes. It
## closes with the last of those scenes, and not with its node, whose deletion can be undone.

## A node has another level, or something that its panel shows is new.
signal changed

const LevelFile := preload("level/level_file.gd")
const LevelStore := preload("level/level_store.gd")
const NodeLink := preload("node_link.gd")
const Notices := preload("notices.gd")
const PrivateServer := preload("server/private_server.gd")
const QuestionDialog := preload("inspector/question_dialog.gd")
const Reimporter := preload("reimporter.gd")
const Server := preload("server/server.gd")
const Session := preload("level/session.gd")
const SharedServer := preload("server/shared_server.gd")

const _LEAST_INTERVAL_MS := 100
const _MOST_INTERVAL_MS := 2000
## A scene with much to look over is looked over less often, to keep to this share of the time.
const _TIME_SHARE := 0.03

## By URL. The private one has none.
var _servers: Dictionary[String, Server] = {}
## By the UID of each one's file.
var _stores: Dictionary[int, LevelStore] = {}
## For each of those, the scenes that have used it: the id of each one's root, and its path.
var _users: Dictionary[int, Dictionary] = {}
## By the id of each one's node.
var _links: Dictionary[int, NodeLink] = {}
## The add-on's nodes in the scene that is being edited, which is the only one in the tree, and
## the script that each was last seen to have.
var _nodes: Dictionary[Node, Script] = {}
var _reimporter := Reimporter.new()
var _next_update_ms := 0


func _ready() -> void:
	# A headless editor is there to import or export, and must not touch a shared server.
	set_process(DisplayServer.get_name() != "headless")
	_add_author_setting()
	add_child(_reimporter)
	get_tree().node_added.connect(_track)
	get_tree().node_removed.connect(_forget)
	var root := EditorInterface.get_edited_scene_root()
	for node: Node in [root] + root.find_children("*", "", true, false) if root else []:
		_track(node)


func _process(_delta: float) -> void:
	var start_ms := Time.get_ticks_msec()
	if start_ms >= _next_update_ms:
		_update(false)
		var spent_ms := Time.get_ticks_msec() - start_ms
		var interval_ms := roundi(spent_ms / _TIME_SHARE)
		_next_update_ms = start_ms + clampi(interval_ms, _LEAST_INTERVAL_MS, _MOST_INTERVAL_MS)


func get_link(node: Spinifex3D) -> NodeLink:
	return _links.get(node.get_instance_id())


func get_session(node: Spinifex3D) -> Session:
	var link := get_link(node)
	return link.store.session if link and link.store else null


## The private server, if [param address] is empty. That starts when it is first asked for.
func get_server(address: String) -> Server:
	var url := SharedServer.url_of(address)
	if not _servers.has(url):
		if url.is_empty():
			_servers[url] = PrivateServer.new()
		else:
			_servers[url] = SharedServer.new(url)
		add_child(_servers[url])
	return _servers[url]


## The names of the files with unsaved work that this scene uses, or that any does if it is empty.
func list_unsaved(scene_path: String) -> PackedStringArray:
	var names := PackedStringArray()
	for uid in _stores:
		var is_used := scene_path.is_empty() or scene_path in _users[uid].values()
		if is_used and _stores[uid].would_lose_work():
			names.append(_stores[uid].file.get_path().get_file())
	return names


func save() -> void:
	_update(true)
	for store: LevelStore in _stores.values():
		store.save()
		if store.is_edited() and not store.answers.is_empty():
			add_child(QuestionDialog.new(store))


## Saves and imports each level, so that the game has what the editor shows.
func prepare_to_play() -> void:
	save()
	for store: LevelStore in _stores.values():
		store.finish_packing()
	_reimporter.import_now()


## For when the plug-in is turned off: unsaved work will be there when it is turned on again.
func suspend() -> void:
	for store: LevelStore in _stores.values():
		store.keep_unsaved()
	for link: NodeLink in _links.values():
		link.release()


## Godot runs no part of a node whose script extends ours and lacks [code]@tool[/code].
static func is_running(node: Node) -> bool:
	var script: Script = node.get_script()
	return script != null and script.is_tool()


## Whether it is a [Spinifex3D] that is saved in this scene, and not in one that this has within it.
static func is_level_node(node: Node, root: Node) -> bool:
	return node is Spinifex3D and (node == root or node.owner == root and not node.scene_file_path)


static func _add_author_setting() -> void:
	var settings := EditorInterface.get_editor_settings()
	if not settings.has_setting(Session.AUTHOR_SETTING):
		var login := OS.get_environment("USERNAME" if OS.has_feature("windows") else "USER")
		settings.set_setting(Session.AUTHOR_SETTING, login)


func _track(node: Node) -> void:
	if node is Spinifex3D or node is SpinifexPath3D or node is SpinifexClearing3D:
		_nodes[node] = null


func _forget(node: Node) -> void:
	_nodes.erase(node)


func _update(is_saving: bool) -> void:
	var root := EditorInterface.get_edited_scene_root()
	var markers: Array[Node3D] = []
	var level_nodes: Array[Spinifex3D] = []
	for node in _nodes:
		if not root or not (node == root or root.is_ancestor_of(node)):
			continue
		_check_script(node)
		if is_running(node) and is_level_node(node, root):
			level_nodes.append(node)
		elif is_running(node) and (node is SpinifexPath3D or node is SpinifexClearing3D):
			markers.append(node)
	var leaders: Dictionary[int, Spinifex3D] = {}
	for node in level_nodes:
		_update_node(node, leaders, markers, is_saving)
	if not is_saving:
		_close_unused()


## A node with another script has forgotten all that it was told.
func _check_script(node: Node) -> void:
	if _nodes[node] == node.get_script():
		return
	_nodes[node] = node.get_script()
	var link: NodeLink = _links.get(node.get_instance_id())
	if link and link.node_script != node.get_script():
		_links.erase(node.get_instance_id())
		link.free()
		changed.emit()
	if node.get_script() and not is_running(node):
		Notices.warn("Add @tool to the script of %s, or Spinifex cannot use it." % node.name)


## Of the nodes in a scene that have one level, the first is its leader, and shapes it.
func _update_node(
	node: Spinifex3D, leaders: Dictionary[int, Spinifex3D], markers: Array[Node3D], is_saving: bool
) -> void:
	var link := get_link(node)
	if not link:
		link = NodeLink.new(node)
		link.changed.connect(changed.emit)
		_links[node.get_instance_id()] = link
		add_child(link)
	var path := node.level.resource_path if node.level else ""
	if path.get_extension().to_lower() != LevelFile.EXTENSION:
		link.set_store(null, "")
		return
	var uid: int = link.store.file.uid if link.holds(node.level) else LevelFile.new(path).uid
	var leader: Spinifex3D = leaders.get_or_add(uid, node)
	var remark := ""
	if leader != node:
		remark = "This shows the same level as %s, whose ground and paths shape it." % leader.name
	elif not _stores.has(uid):
		_open(LevelFile.new(path), node)
	elif not _is_on_its_server(_stores[uid], node) and not _is_typing():
		if _stores[uid].has_unsaved_work():
			remark = "Save the scene, and the level will move to the other server."
		else:
			_close(uid)
			_open(LevelFile.new(path), node)
	var root := EditorInterface.get_edited_scene_root()
	_users[uid][root.get_instance_id()] = root.scene_file_path
	link.set_store(_stores[uid], remark)
	if leader == node:
		link.shape_level(markers, is_saving)


## A half-typed address is not one to connect to.
func _is_typing() -> bool:
	var field := EditorInterface.get_inspector().get_viewport().gui_get_focus_owner() as LineEdit
	return field != null and field.is_editing()


func _is_on_its_server(store: LevelStore, node: Spinifex3D) -> bool:
	var session := store.session
	return (
		session.server == _servers.get(SharedServer.url_of(node.server_address))
		and session.scene_name == _get_scene_name(store.file, node)
	)


static func _get_scene_name(file: LevelFile, node: Spinifex3D) -> String:
	if SharedServer.url_of(node.server_address).is_empty():
		return "level-%d" % file.uid
	return shared_name_of(node, file.get_path())


static func shared_name_of(node: Spinifex3D, level_path: String) -> String:
	var typed := node.server_scene.strip_edges()
	return typed if typed else Session.fit_name(level_path.get_file().get_basename(), "level")


func _open(file: LevelFile, node: Spinifex3D) -> void:
	var session := Session.new(get_server(node.server_address), _get_scene_name(file, node))
	var store := LevelStore.new(session, file)
	store.import_needed.connect(_reimporter.add)
	_stores[file.uid] = store
	_users.get_or_add(file.uid, {})
	add_child(store)


func _close(uid: int) -> void:
	var store := _stores[uid]
	if store.session.server.is_shared and store.session.is_open:
		store.session.edits.block_while(store.session.edits.is_busy)
	remove_child(store)
	for link: NodeLink in _links.values():
		if link.store == store:
			link.set_store(null, "")
	_stores.erase(uid)
	store.free()


func _close_unused() -> void:
	for id: int in _links.keys():
		if not is_instance_id_valid(id):
			_links[id].free()
			_links.erase(id)
	var open_paths := EditorInterface.get_open_scenes()
	for uid: int in _stores.keys():
		var users := _users[uid]
		# A scene that Godot has reloaded has a new root and the same path.
		for id: int in users.keys():
			if is_instance_id_valid(id):
				users[id] = (instance_from_id(id) as Node).scene_file_path
			elif not users[id] or users[id] not in open_paths:
				users.erase(id)
		if users.is_empty():
			_close(uid)
			_users.erase(uid)
