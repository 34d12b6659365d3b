@tool
extends RefCounted
## Keeps a level's objects equal to a scene's paths and clearings.
##
## These edits are no steps of undo. Godot undoes the change to the node, and the level follows.
##
## A shared server may have a colleague's newer work, so it is sent only what has changed in the
## scene since the level was opened. The rest is only compared.

## [member differing] may be new.
signal compared

const Reply := preload("../server/reply.gd")
const Session := preload("../level/session.gd")
const Step := preload("../level/step.gd")

## The start of the origin of every object that a Godot scene has placed.
const ORIGIN := "godot:"

const _STRATA: PackedStringArray = ["canopy", "shrub", "ground", "debris", "grass"]
const _CURVE_STAGES := 6
const _CURVE_TOLERANCE_DEGREES := 1.0
const _DIFFERS := "The server's level has another version of this, or none, until you change it."

## The ids of the objects that a shared server has otherwise than the scene.
var differing := []
## Set when a shared server's objects may have changed.
var needs_comparing := true

var _node: Spinifex3D
var _session: Session
var _origin: String
var _is_joining: bool
## What need not be sent, by id. An object that the server may have in any form is null.
var _settled := {}
var _has_started := false
var _is_sending := false
var _species := []
## Objects that the server has refused, by id, and why.
var _refused := {}
var _faults := {}


## [param is_joining] says that the user has just given the node its level.
func _init(node: Spinifex3D, session: Session, scene_id: String, is_joining: bool) -> void:
	_node = node
	_session = session
	_origin = ORIGIN + scene_id
	_is_joining = is_joining


## The name of the node that an object was made of.
static func name_of(id: String) -> String:
	return id.rsplit("-", true, 1)[0]


## On saving, a private server is sent all again, so that the level's file agrees with the scene's
## whatever else has changed the level.
func update(markers: Array[Node3D], is_saving: bool) -> void:
	if _is_sending and not is_saving:
		return
	var wanted := _look_over(markers)
	var is_shared := _session.server.is_shared
	_is_sending = true
	var _kept_alive := self
	if not _has_started or is_saving and not is_shared:
		await _start(wanted)
	var changes := {}
	for id: String in wanted.merged(_settled):
		if not _faults.has(id) and (not wanted.has(id) or wanted[id] != _settled.get(id)):
			changes[id] = wanted.get(id)
	await _send(changes)
	if is_shared and (is_saving or needs_comparing and changes.is_empty()):
		await _compare()
	_is_sending = false


## Sends the scene's version of each object that differs.
func replace_differing(step: Step) -> void:
	var _kept_alive := self
	if not differing.is_empty():
		await _patch(_pick(differing), step.edit)
		await _compare()


## Gives the markers their warnings and choices, and lists their objects by id.
func _look_over(markers: Array[Node3D]) -> Dictionary:
	var to_level := _node.global_transform.affine_inverse()
	var root := EditorInterface.get_edited_scene_root()
	var wanted := {}
	_species = _session.get_species().keys()
	for marker in markers:
		var id := _id_of(marker, root)
		var object := _describe(marker, to_level * marker.global_transform)
		if not object.is_empty():
			wanted[id] = object
		marker.call(&"set_editor_warning", _faults.get(id, _DIFFERS if id in differing else ""))
		if marker is SpinifexPath3D:
			(marker as SpinifexPath3D).set_species_choices(_species)
	for id: String in _faults.keys():
		if _refused[id] != [wanted.get(id), _species]:
			_faults.erase(id)
	return wanted


func _start(wanted: Dictionary) -> void:
	var held := await _list_held()
	var is_kept := _session.server.is_shared and not (_is_joining and held.is_empty())
	_settled = wanted.duplicate() if is_kept else held
	_has_started = true


## The ids of this scene's objects on the server, each with null.
func _list_held() -> Dictionary:
	var held := {}
	for object: Dictionary in await _session.list_objects({"origin": _origin}):
		held[object.id] = null
	return held


func _send(changes: Dictionary) -> void:
	for id: String in changes:
		needs_comparing = needs_comparing or id in differing
		if changes[id] == null:
			_settled.erase(id)
		else:
			_settled[id] = changes[id]
	await _patch(changes.duplicate(), _session.edit)
	for id: String in changes:
		if _faults.has(id):
			_settled[id] = null


## Says whether it changed anything. One faulty object refuses a whole request, so that is taken out
## of [param changes], and the rest are sent again.
func _patch(changes: Dictionary, edit: Callable) -> bool:
	while not changes.is_empty():
		var reply: Reply = await edit.call(HTTPClient.METHOD_PATCH, "objects", changes)
		if reply.is_ok:
			return reply.json.changed
		var culprit := str(reply.json.get("pointer", "")).get_slice("/", 1)
		for id: String in [culprit] if changes.has(culprit) else changes.keys():
			_refused[id] = [changes[id], _species]
			_faults[id] = reply.get_cause()
			changes.erase(id)
	return false


func _compare() -> void:
	needs_comparing = false
	var held := await _list_held()
	differing = await _find_differing(_settled.merged(held).keys())
	compared.emit()


## A server says only whether a request would change anything, so one that would is halved.
func _find_differing(ids: Array) -> Array:
	if not await _patch(_pick(ids), _session.try_edit):
		return []
	if ids.size() == 1:
		return ids
	var half := ids.size() >> 1
	var first := await _find_differing(ids.slice(0, half))
	return first + await _find_differing(ids.slice(half))


## The scene's version of each of these objects that has no fault, or null where it has none.
func _pick(ids: Array) -> Dictionary:
	var objects := {}
	for id: String in ids:
		if not _faults.has(id):
			objects[id] = _settled.get(id)
	return objects


## It starts with the node's name, which is what the Explain tool then shows.
func _id_of(marker: Node3D, root: Node) -> String:
	var place := "%s %s" % [_origin, root.get_path_to(marker)]
	return "%s-%s" % [Session.fit_name(marker.name, "node"), place.md5_text().left(8)]


## Empty if it has no shape yet.
func _describe(marker: Node3D, to_level: Transform3D) -> Dictionary:
	var object: Dictionary
	if marker is SpinifexPath3D:
		object = _describe_path(marker as SpinifexPath3D, to_level)
	else:
		object = _describe_outline(marker as SpinifexClearing3D, to_level)
	if object.is_empty():
		return object
	var tags: Array = marker.get(&"tags")
	if tags:
		object.tags = object.get("tags", []) + tags
	return object.merged({"origin": _origin})


static func _describe_outline(clearing: SpinifexClearing3D, to_level: Transform3D) -> Dictionary:
	var hull := Geometry2D.convex_hull(_flatten(clearing.get_corners(), to_level)).slice(0, -1)
	if hull.size() < 3:
		return {}
	return _describe_clearing(clearing).merged({"polygon": Array(hull).map(Session.point_of)})


static func _describe_path(path: SpinifexPath3D, to_level: Transform3D) -> Dictionary:
	if not path.curve or path.curve.point_count < 2:
		return {}
	var line := path.curve.tessellate(_CURVE_STAGES, _CURVE_TOLERANCE_DEGREES)
	var points := Array(_flatten(line, to_level)).map(Session.point_of)
	if path.kind != SpinifexPath3D.Kind.ROW:
		var tag := "river" if path.kind == SpinifexPath3D.Kind.RIVER else "road"
		var shape := {"points": points, "width": path.width}
		return _describe_clearing(path).merged({"path": shape, "tags": [tag]})
	if path.species.is_empty():
		return {}
	var along := {
		"points": points,
		"every": path.spacing,
		"offset": path.offset,
		"jitter": path.jitter,
		"facing": path.facing,
	}
	return {"species": path.species, "along": along}


## The fields that a road, a river and a clearing share.
static func _describe_clearing(marker: Node3D) -> Dictionary:
	var object := {"margin": marker.get(&"margin"), "soft_edge": marker.get(&"soft_edge")}
	var cleared := []
	for i in _STRATA.size():
		if marker.get(&"clears") & (1 << i):
			cleared.append(_STRATA[i])
	if cleared.size() < _STRATA.size():
		object.clears = cleared
	return object


static func _flatten(points: PackedVector3Array, to_level: Transform3D) -> PackedVector2Array:
	var flat := PackedVector2Array()
	for point in to_level * points:
		flat.append(Vector2(point.x, point.z))
	return flat
