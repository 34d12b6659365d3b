@tool
extends RefCounted
## Keeps a level's objects equal to a scene's paths and clearings.
##
## These edits are no steps of undo. Godot undoes the change to the node, and the level follows.

const Session := preload("../level/session.gd")

## The start of the origin of every object that a Godot scene has placed.
const ORIGIN := "godot:"

const _STRATA: PackedStringArray = ["canopy", "shrub", "ground", "debris", "grass"]
const _CURVE_STAGES := 6
const _CURVE_TOLERANCE_DEGREES := 1.0

var _node: Spinifex3D
var _session: Session
var _origin: String
## What the server has been sent, by id. An object that it had at first is not known, and is null.
var _sent := {}
var _is_listed := false
var _is_sending := false
## Objects that the server has refused, by id, and why.
var _refused := {}
var _faults := {}


func _init(node: Spinifex3D, session: Session, scene_id: String) -> void:
	_node = node
	_session = session
	_origin = ORIGIN + scene_id


## On saving all are sent again, so that the level's file agrees with the scene's whatever else has
## changed the level.
func update(markers: Array[Node3D], is_saving: bool) -> void:
	if _is_sending and not is_saving:
		return
	var to_level := _node.global_transform.affine_inverse()
	var root := EditorInterface.get_edited_scene_root()
	var species := _session.get_species().keys()
	var wanted := {}
	for marker in markers:
		var id := _id_of(marker, root)
		var object := _describe(marker, to_level * marker.global_transform)
		if not object.is_empty():
			wanted[id] = object
		if _refused.get(id) != [object, species]:
			_faults.erase(id)
		marker.call(&"set_editor_warning", _faults.get(id, ""))
		if marker is SpinifexPath3D:
			(marker as SpinifexPath3D).set_species_choices(species)
	_is_sending = true
	var _kept_alive := self
	if is_saving or not _is_listed:
		await _list()
	await _send(wanted, species)
	_is_sending = false


func _list() -> void:
	var objects := await _session.list_objects({"origin": _origin})
	_sent = {}
	for object: Dictionary in objects:
		_sent[object.id] = null
	_is_listed = true


## One faulty object refuses a whole request, so the rest are sent again without it.
func _send(wanted: Dictionary, species: Array) -> void:
	var changes := {}
	for id: String in wanted.merged(_sent):
		if not _faults.has(id) and (not wanted.has(id) or wanted[id] != _sent.get(id)):
			changes[id] = wanted.get(id)
	while not changes.is_empty():
		var reply := await _session.edit(HTTPClient.METHOD_PATCH, "objects", changes)
		if reply.is_ok:
			break
		var culprit := str(reply.json.get("pointer", "")).get_slice("/", 1)
		for id: String in [culprit] if changes.has(culprit) else changes.keys():
			_refused[id] = [changes[id], species]
			_faults[id] = reply.get_cause()
			changes.erase(id)
	for id: String in changes:
		if changes[id] == null:
			_sent.erase(id)
		else:
			_sent[id] = changes[id]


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
