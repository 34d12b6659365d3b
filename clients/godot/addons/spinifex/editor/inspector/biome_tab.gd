@tool
extends "tab.gd"
## Edits the level's own copy of the chosen layer's biome. The fields come from the server's schema.

const ModelList := preload("model_list.gd")
const SchemaForm := preload("schema_form.gd")

const _NEW_SPECIES := {"stratum": "shrub", "per_hectare": 50.0, "spacing": 1.0}

var _note := Controls.paragraph("A mask grows nothing. Species read it through their Masks.")
var _body := VBoxContainer.new()
var _picker := Controls.picker()
var _models := ModelList.new()
var _species_form := SchemaForm.new()
var _biome_form := SchemaForm.new()
## The layer whose biome is shown. Grass that follows another layer has that one's.
var _layer := ""
var _biome := {}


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


func _show() -> void:
	var layer: Dictionary = session.get_layers().get(state.layer, {"biome": null})
	_note.visible = layer.biome == null
	if layer.biome == null:
		_body.hide()
		return
	var holder: String = layer.link if layer.link else state.layer
	var reply := await session.read("layers/%s/biome" % holder)
	if not reply.is_ok or session.edits.is_busy() or session.biome_schema.is_empty():
		return
	_layer = holder
	_biome = reply.json
	var schema: Dictionary = SchemaForm.resolve(session.biome_schema, session.biome_schema)
	_show_species(schema.properties.species.items)
	schema.properties.erase("species")
	schema.properties.erase("$schema")
	var fields := _biome.duplicate()
	fields.erase("species")
	_biome_form.show_values(schema, fields)
	_body.show()


func _show_species(schema: Dictionary) -> void:
	var ids := _list_ids(_biome.species)
	var titles: Array = _biome.species.map(
		func(one: Dictionary) -> String: return one.get("name", one.id)
	)
	if state.species not in ids:
		state.species = ids[0] if ids else ""
	Controls.set_choices(_picker, ids, state.species, titles)
	var species := Edits.find_species(_biome, state.species)
	_models.visible = not species.is_empty()
	_models.show_models(species.get("models", []))
	_species_form.show_values(_fit_schema(schema, species) if species else {}, species)


## Adds what the schema cannot say: the defaults of this species, and the debris that it may gather.
func _fit_schema(schema: Dictionary, species: Dictionary) -> Dictionary:
	var fields: Dictionary = schema.properties
	fields.erase("models")
	var resolved := _find_resolved(species.id)
	for key: String in fields:
		if resolved.get(key) is float or resolved.get(key) is String:
			fields[key].get_or_add("default", resolved[key])
	var is_debris := func(one: Dictionary) -> bool:
		return one.stratum == "debris" and one != species
	var debris := _list_ids(_biome.species.filter(is_debris))
	if debris.is_empty():
		fields.gathers.maxItems = 0
	else:
		fields.gathers.items.properties.species.enum = debris
	fields.weights.minItems = resolved.get("variants", 1.0)
	fields.weights.maxItems = fields.weights.minItems
	return schema


## A species as the level's table has it, with its defaults filled in.
func _find_resolved(id: String) -> Dictionary:
	var layers := session.get_layers()
	for key: String in layers:
		if _layer in [key, layers[key].link] and session.scene.species.has(key + "/" + id):
			return session.scene.species[key + "/" + id]
	return {}


static func _list_ids(species: Array) -> Array:
	return species.map(func(one: Dictionary) -> String: return one.id)


func _set_species_field(key: String, value: Variant) -> void:
	Edits.set_field(session, _layer, state.species, key, value)
	if key == "id" and value not in _list_ids(_biome.species):
		state.species = value


func _add_models(paths: PackedStringArray) -> void:
	Edits.add_models(session, _layer, state.species, paths)


func _add_species(is_copy: bool) -> void:
	var original := Edits.find_species(_biome, state.species) if is_copy else {}
	var species := original.duplicate(true) if original else _NEW_SPECIES.duplicate()
	species.erase("name")
	species.id = Session.find_free_name(original.get("id", "species"), _list_ids(_biome.species))
	state.species = species.id
	Edits.add_species(session, _layer, species)


func _remove_species() -> void:
	Edits.remove_species(session, _layer, state.species)
