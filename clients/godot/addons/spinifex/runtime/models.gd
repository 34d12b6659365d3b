@tool
extends RefCounted
## Loads the model of each variant of each species, a few at a time: its files come from the first
## source, a worker task reads them, and the main thread makes its meshes.

## Either may be null.
signal replaced(old: Model, new: Model)
signal failed(subject: String, fault: String)

const Air := preload("air.gd")
const Glb := preload("glb.gd")
const Model := preload("model.gd")
const OwnMeshes := preload("own_meshes.gd")
const Materials := preload("materials.gd")
const Source := preload("source.gd")
const Streams := preload("streams.gd")

const MOST_AT_ONCE := 4
const NO_TASK := -1
const STATUS_NOT_FOUND := 404

var _streams: Streams
var _air: Air
var _lister: SpinifexNativeLister
var _materials := Materials.new()
## By "species/variant".
var _models: Dictionary[String, Model] = {}
var _waiting: Array[Load] = []
var _loading: Array[Load] = []


func _init(streams: Streams, air: Air, lister: SpinifexNativeLister) -> void:
	_streams = streams
	_air = air
	_lister = lister
	streams.replied.connect(_on_replied)


func close() -> void:
	for each in _loading:
		each.finish_task()


func is_settled() -> bool:
	return _waiting.is_empty() and _loading.is_empty()


func make_mesh_instance(plant: SpinifexPlant) -> MeshInstance3D:
	var model: Model = _models.get("%s/%d" % [plant.species, plant.variant])
	return model.make_mesh_instance(plant) if model else null


## Loads the models that are new or have changed, and drops those that the scene no longer has.
func want(scene: Dictionary, looks: Array[SpinifexLook]) -> void:
	failed.emit("models", "")
	var wanted := _list_models(scene, looks)
	for name: String in _models.keys():
		if not name in wanted:
			replaced.emit(_models[name], null)
			_models.erase(name)
	for each in _loading:
		var model: Model = wanted.get(each.model.name)
		each.is_wanted = each.is_wanted and model and model.signature == each.model.signature
		if each.is_wanted:
			wanted.erase(each.model.name)
	_waiting.clear()
	for model: Model in wanted.values():
		if not model.name in _models or _models[model.name].signature != model.signature:
			_waiting.append(Load.new(model))


func update(deadline_usec: int) -> void:
	if is_settled():
		return
	while _waiting and _loading.size() < MOST_AT_ONCE:
		var next: Load = _waiting.pop_back()
		for path in next.model.get_paths():
			next.requests.append(_streams.fetch(path))
		_loading.append(next)
	for each: Load in _loading.duplicate():
		if each.is_done():
			_loading.erase(each)
			if each.is_wanted:
				_build(each)
			if Time.get_ticks_usec() > deadline_usec:
				return


func _list_models(scene: Dictionary, looks: Array[SpinifexLook]) -> Dictionary[String, Model]:
	var models: Dictionary[String, Model] = {}
	var table: Dictionary = scene.get("species", {})
	var unused := looks.filter(func(look: SpinifexLook) -> bool: return look and look.species)
	for key: String in table:
		var species: Dictionary = table[key]
		var variants: Array = species["looks"]
		var own: SpinifexLook = null
		for look in looks:
			if look and look.is_for(key):
				own = look
				unused.erase(look)
		for variant in variants.size():
			var model := Model.new(scene, key, variant, own)
			models[model.name] = model
	var fault := ""
	if unused and table:
		fault = "A look is for '%s', but the level's species are: %s."
		fault %= [unused[0].species, ", ".join(PackedStringArray(table.keys()))]
	failed.emit("looks", fault)
	return models


func _build(loaded: Load) -> void:
	var model := loaded.model
	if loaded.levels:
		model.take_files(loaded.levels, _materials)
	if model.look:
		OwnMeshes.apply(model, _materials)
	if model.levels.is_empty():
		failed.emit("models", "The look of %s has no visible mesh." % model.key)
		return
	model.make_lists(_lister, _air)
	replaced.emit(_models.get(model.name), model)
	_models[model.name] = model


## A server sends no model while it is lost, or once the species has gone. The scene follows then.
func _on_replied(event: Dictionary) -> void:
	for each in _loading:
		if event["request"] in each.requests:
			each.files.append(event["data"])
			each.is_wanted = each.is_wanted and event["status"] == Source.STATUS_OK
			if not event["status"] in [0, Source.STATUS_OK, STATUS_NOT_FOUND]:
				var fault := "The model %s cannot be loaded. %s"
				failed.emit("models", fault % [each.model.name, _get_cause(event)])


## A proxy's refusal is no JSON.
static func _get_cause(reply: Dictionary) -> String:
	var json := JSON.new()
	var is_problem := json.parse(Source.text_of(reply)) == OK and json.data is Dictionary
	var problem: Dictionary = json.data if is_problem else {}
	return problem.get("detail", "The server answered %d." % reply["status"])


class Load:
	var model: Model
	var is_wanted := true
	var requests := PackedInt64Array()
	## Replies come in the order of the requests.
	var files: Array[PackedByteArray] = []
	var levels: Array[Glb] = []
	var _task := NO_TASK
	var _has_started := false

	func _init(of_model: Model) -> void:
		model = of_model

	func is_done() -> bool:
		if files.size() < requests.size():
			return false
		if is_wanted and not _has_started:
			_has_started = true
			_task = WorkerThreadPool.add_task(_read, true, "Spinifex models")
		if _task != NO_TASK and WorkerThreadPool.is_task_completed(_task):
			finish_task()
		return _task == NO_TASK

	func finish_task() -> void:
		if _task != NO_TASK:
			WorkerThreadPool.wait_for_task_completion(_task)
			_task = NO_TASK

	func _read() -> void:
		for file in files:
			levels.append(Glb.new(file))
