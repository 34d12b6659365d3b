@tool
extends "tab.gd"
## Edits the level's own copy of the chosen layer's biome. The fields come from the server's schema.

const ModelList := preload("model_list.gd")
const SchemaForm := preload("schema_form.gd")

const _NEW_SPECIES := {"id": "species", "stratum": "shrub", "per_hectare": 50.0, "spacing": 1.0}

var _note := Controls.paragraph("A mask grows nothing. Species read it through their Masks.")
var _body := VBoxContainer.new()
var _picker := Controls.picker()
var _models := ModelList.new()
var _species_form := SchemaForm.new()
var _biome_form := SchemaForm.new()
## The layer whose biome is shown, and the one whose biome is being read.
var _layer := ""
var _next_layer := ""
## That biome's, by id.
var _species := {}


func _init(its_session: Session, its_state: ToolState) -> void:
	super("Biome", its_session, its_state)
	_picker.accessibility_name = "Species"
	_picker.item_selected.connect(
		func(index: int) -> void: state.choose(&"species", _picker.get_item_metadata(index))
	)
	_models.files_added.connect(_add_models)
	_models.model_removed.connect(
		func(model: String) -> void: Edits.remove_model(session, _layer, state.species, model)
	)
	_species_form.edited.connect(_set_species_field)
	_biome_form.edited.connect(
		func(key: String, value: Variant) -> void: Edits.set_field(session, _layer, "", key, value)
	)
	var whole := FoldableContainer.new()
	whole.title = "The Whole Biome"
	whole.folded = true
	whole.add_child(_biome_form)
	for control: Control in [whole, _make_species_line(), _models, _species_form]:
		_body.add_child(control)
	for control: Control in [_note, _body]:
		control.hide()
		add_child(control)


func _make_species_line() -> HBoxContainer:
	return Controls.line(
		[
			_picker,
			Controls.icon_button(&"Add", "Add a species", _add_species.bind(false)),
			Controls.icon_button(&"Duplicate", "Copy this species", _add_species.bind(true)),
			Controls.icon_button(&"Remove", "Remove this species", _remove_species),
		]
	)


func _list_paths() -> Array:
	_next_layer = session.get_biome_holder(state.layer)
	var has_biome: bool = session.get_layer(_next_layer).get("biome") != null
	return [session.path_of("layers/%s/biome" % _next_layer)] if has_biome else []


func _show(replies: Array[Reply]) -> void:
	_note.visible = replies.is_empty()
	_body.visible = not replies.is_empty() and not session.biome_schema.is_empty()
	if not _body.visible:
		return
	var biome := replies[0].json
	_layer = _next_layer
	_species = {}
	for species: Dictionary in biome.species:
		_species[species.id] = species
	var schema := SchemaForm.resolve(session.biome_schema, session.biome_schema)
	var fields: Dictionary = schema.properties
	var species_schema: Dictionary = fields.species.items
	_show_species(species_schema)
	fields.erase("$schema")
	fields.erase("species")
	biome.erase("species")
	_biome_form.show_values(schema, biome)


func _show_species(schema: Dictionary) -> void:
	if not _species.has(state.species):
		state.species = _species.keys()[0] if _species else ""
	var title_of := func(one: Dictionary) -> String: return one.get("name", one.id)
	Controls.set_choices(_picker, _species.keys(), state.species, _species.values().map(title_of))
	var species: Dictionary = _species.get(state.species, {})
	var models: Array = species.get("models", [])
	_models.visible = not species.is_empty()
	_models.show_models(models)
	_species_form.show_values(_fit_schema(schema) if species else {}, species)


## Adds what the schema cannot say: the defaults of this species, and the debris that it may gather.
func _fit_schema(schema: Dictionary) -> Dictionary:
	var fields: Dictionary = schema.properties
	fields.erase("models")
	var resolved := _find_resolved()
	for key: String in fields:
		var field: Dictionary = fields[key]
		if resolved.get(key) is float or resolved.get(key) is String:
			field.get_or_add("default", resolved[key])
	var is_debris := func(id: String) -> bool:
		return _species[id].stratum == "debris" and id != state.species
	var debris := _species.keys().filter(is_debris)
	if debris.is_empty():
		fields.gathers.maxItems = 0
	else:
		fields.gathers.items.properties.species.enum = debris
	fields.weights.minItems = resolved.get("variants", 1.0)
	fields.weights.maxItems = fields.weights.minItems
	return schema


## The chosen species as the level's table has it, with its defaults filled in.
func _find_resolved() -> Dictionary:
	for layer: String in session.get_layers():
		var key := "%s/%s" % [layer, state.species]
		if session.get_biome_holder(layer) == _layer and session.get_species().has(key):
			return session.get_species()[key]
	return {}


func _set_species_field(key: String, value: Variant) -> void:
	Edits.set_field(session, _layer, state.species, key, value)
	if key == "id" and not _species.has(value):
		state.species = value


func _add_models(paths: PackedStringArray) -> void:
	Edits.add_models(session, _layer, state.species, paths)


func _add_species(is_copy: bool) -> void:
	var original: Dictionary = _species.get(state.species if is_copy else "", _NEW_SPECIES)
	var species := original.duplicate(true)
	species.erase("name")
	species.id = Session.find_free_name(str(original.id), _species.keys())
	state.species = species.id
	Edits.add_species(session, _layer, species)


func _remove_species() -> void:
	Edits.remove_species(session, _layer, state.species)
