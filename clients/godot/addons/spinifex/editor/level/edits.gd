@tool
extends RefCounted
## The changes that the panels make to a level. They are static, so each runs to its end even if its
## panel is closed meanwhile.

const GroundSync := preload("../shaping/ground_sync.gd")
const MarkerSync := preload("../shaping/marker_sync.gd")
const Notices := preload("../notices.gd")
const ProjectModel := preload("project_model.gd")
const Session := preload("session.gd")
const Step := preload("step.gd")


## One request, as a step of undo.
static func make(
	session: Session, title: String, method: HTTPClient.Method, path: String, body: Dictionary
) -> void:
	var step := Step.new(session, title)
	await step.edit(method, path, body)


## Takes on another seed, generator or biome.
static func regenerate(session: Session, title: String, changes: Dictionary) -> void:
	await _regenerate(session, Step.new(session, title), changes)


## A layer of plants comes with a layer for its grass.
static func add_layer(session: Session, layer: String, kind: String, biome: String) -> void:
	var body := {"kind": kind} if kind == "mask" else {"kind": kind, "biome": biome}
	if kind == "vegetation":
		body.grass = Session.find_free_name(layer + "-grass", session.get_layers().keys())
	await make(session, "Add Layer", HTTPClient.METHOD_PUT, "layers/" + layer, body)


static func delete_layer(session: Session, layer: String) -> void:
	var step := Step.new(session, "Delete Layer")
	await step.edit(HTTPClient.METHOD_DELETE, "layers/" + layer, null, {"with_grass": true})


## Sets one field of a species, or of the biome if [param species] is empty. Null is its default.
static func set_field(
	session: Session, layer: String, species: String, key: String, value: Variant
) -> void:
	var step := Step.new(session, "Set " + key.capitalize())
	await _change_biome(session, step, layer, _set_field.bind(species, key, value))


static func add_species(session: Session, layer: String, species: Dictionary) -> void:
	var step := Step.new(session, "Add Species")
	var add := func(biome: Dictionary) -> void: biome.species += [species]
	await _change_biome(session, step, layer, add)


static func remove_species(session: Session, layer: String, species: String) -> void:
	var step := Step.new(session, "Remove Species")
	await _change_biome(session, step, layer, _remove_species.bind(species))


## Gives a species a variant for each of these files of the project.
static func add_models(
	session: Session, layer: String, species: String, paths: PackedStringArray
) -> void:
	var step := Step.new(session, "Add Model")
	var models := []
	for path in paths:
		var reply := await ProjectModel.upload(session, path)
		if not reply.is_ok:
			step.refuse("%s: %s" % [path.get_file(), reply.get_cause()])
			return
		models.append(reply.json.name)
	await _change_biome(session, step, layer, _change_models.bind(species, models, []))


static func remove_model(session: Session, layer: String, species: String, model: String) -> void:
	var step := Step.new(session, "Remove Model")
	await _change_biome(session, step, layer, _change_models.bind(species, [], [model]))


## Takes in each model whose file in the project has changed.
static func renew_models(session: Session) -> void:
	await session.edits.wait_for_turn()
	await session.refresh_after_edits()
	var species := session.get_species()
	var renewed := {}
	var layers := {}
	for key: String in species:
		for model: String in species[key].models:
			if not species[key].kept and ProjectModel.needs_renewing(session, model):
				renewed[model] = model
				layers[session.get_biome_holder(key.get_slice("/", 0))] = true
	if renewed.is_empty():
		return
	var step := Step.new(session, "Update Models")
	for model: String in renewed:
		var reply := await ProjectModel.upload(session, ProjectModel.origin_of(model))
		if reply.is_ok:
			renewed[model] = reply.json.name
		else:
			step.refuse(reply.get_cause())
	for layer: String in layers:
		await _change_biome(session, step, layer, _rename_models.bind(renewed))


## The wind has no steps on the server, so undo sets the old value again.
static func set_wind(session: Session, key: String, value: Variant, old_value: Variant) -> void:
	var history := EditorInterface.get_editor_undo_redo()
	var root := EditorInterface.get_edited_scene_root()
	history.create_action("Set Wind " + key.capitalize(), UndoRedo.MERGE_DISABLE, root)
	history.force_fixed_history()
	history.add_do_method(session, &"set_wind", {key: value})
	history.add_undo_method(session, &"set_wind", {key: old_value})
	history.commit_action()


## Weather is only a preview. It is not saved with the level.
static func start_weather(session: Session, event: Dictionary) -> void:
	var reply := await session.send(HTTPClient.METHOD_POST, "wind/events", event)
	if not reply.is_ok:
		Notices.warn(reply.get_cause())


static func end_weather(session: Session) -> void:
	var wind := await session.edits.fetch(session.path_of("wind"))
	for event: Dictionary in wind.json.get("events", []):
		await session.send(HTTPClient.METHOD_DELETE, "wind/events/%s" % event.id)


static func remove_other_scenes(session: Session, scene_id: String) -> void:
	var step := Step.new(session, "Remove Other Scenes' Parts")
	var doomed := {}
	for object: Dictionary in await session.list_objects({}):
		var origin: String = object.get("origin", "")
		if origin.begins_with(MarkerSync.ORIGIN) and origin != MarkerSync.ORIGIN + scene_id:
			doomed[object.id] = null
	if not doomed.is_empty():
		await step.edit(HTTPClient.METHOD_PATCH, "objects", doomed)
	for heightmap: Dictionary in session.get_heightmaps():
		var title: String = heightmap.name
		var is_own := title.begins_with(GroundSync.PREFIX + scene_id)
		if title.begins_with(GroundSync.PREFIX) and not is_own:
			await step.edit(HTTPClient.METHOD_DELETE, "heightmaps/" + title)


static func _find_species(biome: Dictionary, id: String) -> Dictionary:
	for species: Dictionary in biome.get("species", []):
		if species.id == id:
			return species
	return {}


## The reply's report on what grows is not wanted, so it is asked of a square metre.
static func _regenerate(session: Session, step: Step, changes: Dictionary) -> void:
	var square := Session.corners_of(Rect2(session.get_rect().position, Vector2.ONE))
	await step.edit(HTTPClient.METHOD_POST, "regenerate", changes.merged({"rect": square}))


## The biome is read just before it is changed, so what others have done to it stands.
static func _change_biome(session: Session, step: Step, layer: String, change: Callable) -> void:
	await session.edits.wait_for_turn()
	var biome := await session.edits.fetch(session.path_of("layers/%s/biome" % layer))
	if not biome.is_ok:
		step.refuse(biome.get_cause())
		return
	change.call(biome.json)
	var own := {"biome": biome.json, "if_hash": biome.content_hash}
	await _regenerate(session, step, {"biomes": {layer: own}})


static func _set_field(biome: Dictionary, species: String, key: String, value: Variant) -> void:
	var fields := _find_species(biome, species) if species else biome
	if value == null:
		fields.erase(key)
	else:
		fields[key] = value


static func _remove_species(biome: Dictionary, id: String) -> void:
	var all: Array = biome.species
	all.erase(_find_species(biome, id))
	for species: Dictionary in all:
		var gathers: Array = species.get("gathers", [])
		gathers.assign(gathers.filter(func(one: Dictionary) -> bool: return one.species != id))


## Each model has a weight, if any has.
static func _change_models(biome: Dictionary, id: String, added: Array, removed: Array) -> void:
	var species := _find_species(biome, id)
	var old_models: Array = species.get("models", [])
	var old_weights: Array = species.get("weights", []) if old_models else []
	var weights := {}
	for i in old_models.size():
		weights[old_models[i]] = old_weights[i] if old_weights else 1.0
	for model: String in added:
		weights.get_or_add(model, 1.0)
	for model: String in removed:
		weights.erase(model)
	species.erase("models")
	species.erase("weights")
	if weights:
		species.models = weights.keys()
	if weights and old_weights:
		species.weights = weights.values()


static func _rename_models(biome: Dictionary, names: Dictionary) -> void:
	for species: Dictionary in biome.species:
		var models: Array = species.get("models", [])
		models.assign(models.map(func(old: String) -> String: return names.get(old, old)))
