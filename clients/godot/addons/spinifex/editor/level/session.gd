@tool
extends Node
## One level while it is being edited: a scene on a server, and the way to read and change it.
##
## A path that starts with a slash is the server's. Any other is within the scene.

## [member scene], [member is_open] or a fault is new, or an edit other than paint has ended.
signal changed
## An edit of this user's has changed the level.
signal edited

const Connection := preload("../server/connection.gd")
const Notices := preload("../notices.gd")
const Refresher := preload("../refresher.gd")
const Reply := preload("../server/reply.gd")
const Server := preload("../server/server.gd")

## The editor setting with the name that others see beside this user's edits.
const AUTHOR_SETTING := "spinifex/author"

const _NAME_LENGTH := 40

var server: Server
var scene_name: String
## Whether the server holds the level, and [member scene] describes it.
var is_open := false
## What the server last said of it: its rect, layers, species, terrain and warnings.
var scene := {}
## The library's biomes, each with its name, title and description.
var biomes: Array = []
var biome_schema := {}
## For changes, and for reads that must come after them.
var edits: Connection
var reads: Connection
## By path, the digest that each model's file in the project was last seen to have.
var model_digests: Dictionary[String, String] = {}

var _refresher: Refresher
var _read_fault := ""


func _init(its_server: Server, its_scene_name: String) -> void:
	server = its_server
	scene_name = its_scene_name
	edits = Connection.new(server)
	reads = Connection.new(server)
	for connection: Connection in [edits, reads]:
		add_child(connection)
		connection.fault_changed.connect(changed.emit)
	_refresher = Refresher.new(
		reads,
		func() -> Array: return [path_of("")],
		func(replies: Array[Reply]) -> void: _take_scene(replies[0])
	)
	server.changed.connect(changed.emit)


## Call once the server holds the level.
func open() -> void:
	biomes = (await edits.fetch("/v1/biomes")).json.get("biomes", [])
	biome_schema = (await edits.fetch("/v1/biome.schema.json")).json
	await refresh_after_edits()


func refresh() -> void:
	if is_open:
		_refresher.run()


func refresh_after_edits() -> void:
	_take_scene(await edits.fetch(path_of("")))


func path_of(path: String, query := {}) -> String:
	var whole := path
	if not path.begins_with("/"):
		whole = ("/v1/scenes/%s/%s" % [scene_name.uri_encode(), path]).trim_suffix("/")
	var parameters := PackedStringArray()
	for key: String in query:
		var values: Array = query[key] if query[key] is Array else [query[key]]
		parameters.append("%s=%s" % [key, ",".join(values.map(str)).uri_encode()])
	return whole if query.is_empty() else whole + "?" + "&".join(parameters)


func read(path: String, query := {}) -> Reply:
	return await reads.fetch(path_of(path, query))


## Sends a change that is not to count as unsaved work.
func send(method: HTTPClient.Method, path: String, body: Variant = null, query := {}) -> Reply:
	var author: String = EditorInterface.get_editor_settings().get_setting(AUTHOR_SETTING)
	var signed := query if author.is_empty() else query.merged({"author": author})
	return await edits.send(method, path_of(path, signed), body)


## Changes the level. For a change that the user can undo, use a step.
func edit(method: HTTPClient.Method, path: String, body: Variant = null, query := {}) -> Reply:
	var reply := await send(method, path, body, query)
	if reply.is_ok and reply.json.get("changed", true):
		edited.emit()
	if path != "paint":
		refresh()
	return reply


## Asks what an edit would change, and changes nothing.
func try_edit(method: HTTPClient.Method, path: String, body: Variant, query := {}) -> Reply:
	return await send(method, path, body, query.merged({"dry_run": true}))


func set_wind(fields: Dictionary) -> void:
	var reply := await edit(HTTPClient.METHOD_PUT, "wind", fields)
	if not reply.is_ok:
		Notices.warn("The wind cannot be changed. " + reply.get_cause())


## All pages of them, after the edits that have been sent.
func list_objects(query: Dictionary) -> Array:
	var objects := []
	var page := await edits.fetch(path_of("objects", query))
	while page.is_ok:
		objects += page.json.objects
		if page.json.next == null:
			break
		page = await edits.fetch(path_of(str(page.json.next)))
	return objects


func get_layers() -> Dictionary:
	return scene.get("layers", {})


## Empty if there is no such layer.
func get_layer(layer: String) -> Dictionary:
	return get_layers().get(layer, {})


## The layer that holds this one's biome. Grass that follows another layer has that one's.
func get_biome_holder(layer: String) -> String:
	var link: Variant = get_layer(layer).get("link")
	return link if link else layer


## By [code]layer/species[/code].
func get_species() -> Dictionary:
	return scene.get("species", {})


## From the bottom up.
func get_heightmaps() -> Array:
	return scene.get("terrain", [])


func get_rect() -> Rect2:
	return rect_of(scene)


## Around all of its heightmaps. It has no area if there are none.
func get_ground_rect() -> Rect2:
	var rect := Rect2()
	for heightmap: Dictionary in get_heightmaps():
		rect = rect.merge(rect_of(heightmap)) if rect.has_area() else rect_of(heightmap)
	return rect


func needs_token() -> bool:
	return edits.needs_token or reads.needs_token


## Why the server cannot be used just now, if it cannot.
func get_fault() -> String:
	for fault: String in [server.fault, edits.fault, reads.fault, _read_fault]:
		if not fault.is_empty():
			return fault
	return ""


## What the server finds amiss in the level, such as a species that cannot reach its count.
func get_warnings() -> PackedStringArray:
	var warnings: Array = scene.get("warnings", [])
	return warnings.map(Notices.reword)


## The nearest that a server takes as a name, with room for a suffix.
static func fit_name(text: String, fallback: String) -> String:
	var unfit := RegEx.create_from_string("[^A-Za-z0-9_-]+")
	var fitted := unfit.sub(text, "-", true).lstrip("_-").rstrip("-").left(_NAME_LENGTH)
	return fitted if fitted else fallback


static func find_free_name(wanted: String, taken: Array) -> String:
	var free := wanted
	var number := 1
	while free in taken:
		number += 1
		free = "%s-%d" % [wanted, number]
	return free


## Of a scene or a heightmap.
static func rect_of(described: Dictionary) -> Rect2:
	var corners: PackedFloat64Array = described.rect
	return Rect2(corners[0], corners[1], corners[2] - corners[0], corners[3] - corners[1])


static func corners_of(rect: Rect2) -> Array:
	return point_of(rect.position) + point_of(rect.end)


## To the millimetre, so that rounding in a transform does not change the level's file.
static func point_of(point: Vector2) -> Array:
	return [snappedf(point.x, 0.001), snappedf(point.y, 0.001)]


func _take_scene(reply: Reply) -> void:
	_read_fault = "" if reply.is_ok else reply.get_cause()
	if reply.is_ok and not _is_older(reply.json):
		scene = reply.json
		is_open = true
	changed.emit()


## A reply on one connection may be overtaken by a later one on the other.
func _is_older(other: Dictionary) -> bool:
	return other.uid == scene.get("uid") and other.revision < scene.revision
