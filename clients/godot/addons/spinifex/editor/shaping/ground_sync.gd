@tool
extends Node
## Keeps a level's terrain equal to the ground nodes of a [Spinifex3D].
##
## These edits are no steps of undo. Godot undoes the change to the node, and the level follows.
##
## A shared server may have a colleague's newer work. It is sent the ground only when that has
## changed since it was last taken, and was the server's until then. Otherwise it is only compared.

## [member fault] or [member differs] may be new.
signal changed

const ColliderSampler := preload("collider_sampler.gd")
const GroundGlb := preload("ground_glb.gd")
const GroundParts := preload("ground_parts.gd")
const Reply := preload("../server/reply.gd")
const Session := preload("../level/session.gd")
const Step := preload("../level/step.gd")

## The start of the name of every heightmap that a Godot scene has given.
const PREFIX := "godot-"

const _MAX_MESH_SAMPLES := 2049
const _MAX_COLLIDER_SAMPLES := 1025
## A few rays show most changes to colliders that cannot be watched.
const _PROBES := Vector2i(9, 9)
const _GREATEST_HEIGHT_M := 8192.0
const _FRAME_BUDGET_MS := 6

var fault := ""
## Whether a shared server has other ground than the scene.
var differs := false

var _node: Spinifex3D
var _session: Session
var _prefix: String
var _is_joining: bool
## Of the ground that was last taken. 0 until any is.
var _hash := 0
## If this is set, the next ground that is taken is sent as part of it, whatever the server has.
var _replacement: Step
## Counts the changes that leave every node and transform as it was.
var _change_count := 0
## All that the ground is made from: when it was last looked at, and when it was last taken.
var _seen := []
var _taken := []
var _resends_on_saving := false
## The ground that is being taken, if any is.
var _parts: GroundParts
var _samplers: Array[ColliderSampler] = []
## It is being taken only to see that the level's is right, so saving need not wait for it.
var _is_only_checking := false
var _is_sending := false


## [param is_joining] says that the user has just given the node its level.
func _init(node: Spinifex3D, session: Session, scene_id: String, is_joining: bool) -> void:
	_node = node
	_session = session
	_prefix = PREFIX + scene_id
	_is_joining = is_joining


func _ready() -> void:
	var history := EditorInterface.get_editor_undo_redo()
	history.history_changed.connect(_on_action)
	history.version_changed.connect(_on_action)


func _process(_delta: float) -> void:
	if _parts and not _is_sending:
		_continue(Time.get_ticks_msec() + _FRAME_BUDGET_MS)


## The ground is taken once it has stopped changing.
func update(is_saving: bool) -> void:
	if is_saving and _resends_on_saving:
		refresh()
	var parts := GroundParts.new(_node)
	var inputs := _list_inputs(parts)
	var is_still := inputs == _seen
	_seen = inputs
	if inputs != _taken and (is_still or is_saving):
		_is_only_checking = _taken.is_empty() and not _list_held().is_empty()
		_taken = inputs
		_begin(parts)
	if is_saving and _parts and not _is_only_checking:
		_session.edits.block_while(func() -> bool: return _is_sending)
		_continue(INF)


func refresh() -> void:
	_change_count += 1
	_resends_on_saving = false


func replace_differing(step: Step) -> void:
	if differs:
		_replacement = step
		refresh()


## For when the level's terrain may have been replaced.
func resend_on_saving() -> void:
	_resends_on_saving = true


static func _is_in_tree(node: Variant) -> bool:
	var alive: Node = node if is_instance_valid(node) else null
	return alive != null and alive.is_inside_tree()


## A terrain plug-in is sculpted while it is selected, and tells nobody.
func _on_action() -> void:
	if not _is_in_tree(_node):
		return
	for chosen in GroundParts.new(_node).colliders:
		for selected in EditorInterface.get_selection().get_selected_nodes():
			if chosen == selected or chosen.is_ancestor_of(selected):
				refresh()


func _list_inputs(parts: GroundParts) -> Array:
	var inputs := [_change_count, _node.ground_spacing, parts.faults]
	if _session.server.is_shared:
		inputs.append(_session.get_heightmaps())
	for part: GroundParts.Part in parts.heightmaps + parts.meshes:
		inputs.append([part.resource, part.transform])
		if not part.resource.changed.is_connected(refresh):
			part.resource.changed.connect(refresh)
	for collider in parts.colliders:
		var probe := ColliderSampler.new(_node, collider, _get_bounds(parts, collider), _PROBES)
		probe.sample_until(INF)
		inputs.append([probe.rect, probe.heights.to_byte_array()])
	return inputs


func _get_bounds(parts: GroundParts, collider: Node) -> AABB:
	var rect := _session.get_rect()
	var corner := Vector3(rect.position.x, -_GREATEST_HEIGHT_M, rect.position.y)
	var whole := AABB(corner, Vector3(rect.size.x, 2 * _GREATEST_HEIGHT_M, rect.size.y))
	return parts.get_collider_bounds(collider, whole)


func _count_samples(bounds: AABB, most: int) -> Vector2i:
	var cells := (Vector2(bounds.size.x, bounds.size.z) / _node.ground_spacing).round()
	return (Vector2i(cells) + Vector2i.ONE).clampi(2, most)


func _begin(parts: GroundParts) -> void:
	_parts = parts
	_samplers = []
	for collider in parts.colliders:
		var bounds := _get_bounds(parts, collider)
		var samples := _count_samples(bounds, _MAX_COLLIDER_SAMPLES)
		_samplers.append(ColliderSampler.new(_node, collider, bounds, samples))


func _continue(deadline_ms: float) -> void:
	if not _is_in_tree(_node) or not _parts.colliders.all(_is_in_tree):
		_parts = null
		_taken = []
		return
	for sampler in _samplers:
		sampler.sample_until(deadline_ms)
		if not sampler.is_done():
			return
	var faults := _parts.faults.duplicate()
	var uploads := _list_uploads(faults)
	_parts = null
	_offer(uploads, faults)


## From the bottom up, by name: each heightmap's bytes and query.
func _list_uploads(faults: PackedStringArray) -> Dictionary[String, Array]:
	var uploads: Dictionary[String, Array] = {}
	for part in _parts.heightmaps:
		uploads["%s-heights-%d" % [_prefix, uploads.size()]] = _describe_shape(part)
	for i in _samplers.size():
		var sampler := _samplers[i]
		if sampler.has_hit:
			var upload := _describe_heights(sampler.heights, sampler.samples, sampler.rect, 0, 1)
			uploads["%s-colliders-%d" % [_prefix, i]] = upload
		else:
			var text := "The ground %s has no mesh, and no collider that is on in the editor."
			faults.append(text % _parts.colliders[i].name)
	if not _parts.meshes.is_empty():
		var glb := GroundGlb.new(_parts.meshes)
		var samples := _count_samples(glb.bounds, _MAX_MESH_SAMPLES)
		uploads[_prefix + "-meshes"] = [glb.to_bytes(), {"width": samples.x, "height": samples.y}]
	return uploads


static func _describe_shape(part: GroundParts.Part) -> Array:
	var shape := part.resource as HeightMapShape3D
	var transform := part.transform
	var samples := Vector2i(shape.map_width, shape.map_depth)
	var stretch := transform.basis.get_scale().abs()
	var size := Vector2(samples - Vector2i.ONE) * Vector2(stretch.x, stretch.z)
	var rect := Rect2(Vector2(transform.origin.x, transform.origin.z) - size / 2, size)
	return _describe_heights(shape.map_data, samples, rect, transform.origin.y, stretch.y)


static func _describe_heights(
	heights: PackedFloat32Array, samples: Vector2i, rect: Rect2, base_m: float, unit_m: float
) -> Array:
	var query := {
		"format": "r32",
		"width": samples.x,
		"height": samples.y,
		"rect": Session.corners_of(rect),
		"min": base_m,
		"max": base_m + unit_m,
		"voids": "hole",
	}
	return [heights.to_byte_array(), query]


func _list_held() -> Array:
	var names := _session.get_heightmaps().map(func(one: Dictionary) -> String: return one.name)
	return names.filter(func(title: String) -> bool: return title.begins_with(_prefix))


func _offer(uploads: Dictionary[String, Array], faults: PackedStringArray) -> void:
	_is_sending = true
	await _session.refresh_after_edits()
	var is_own := uploads.hash() != _hash and not differs
	if _hash == 0:
		is_own = _is_joining and _list_held().is_empty()
	_hash = uploads.hash()
	if _replacement or is_own or not _session.server.is_shared:
		var step := _replacement
		_replacement = null
		differs = false
		await _send(uploads, faults, step.edit if step else _session.edit)
	else:
		differs = await _send(uploads, faults, _session.try_edit)
	_is_sending = false
	fault = " ".join(faults)
	changed.emit()


## Says whether it changed anything. A heightmap that is replaced keeps its place, so those that are
## out of order are deleted first.
func _send(uploads: Dictionary[String, Array], faults: PackedStringArray, edit: Callable) -> bool:
	var held := _list_held()
	var names := uploads.keys()
	var replies: Array[Reply] = []
	for i in held.size():
		if held.slice(0, i + 1) != names.slice(0, i + 1):
			replies.append(await edit.call(HTTPClient.METHOD_DELETE, "heightmaps/" + held[i], null))
	for title in uploads:
		var upload := uploads[title]
		var path := "heightmaps/" + title
		var reply: Reply = await edit.call(HTTPClient.METHOD_PUT, path, upload[0], upload[1])
		replies.append(reply)
		if not reply.is_ok:
			faults.append("The ground cannot be used. " + reply.get_cause())
	return replies.any(func(reply: Reply) -> bool: return reply.json.get("changed", false))
