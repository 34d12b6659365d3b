@tool
extends VBoxContainer
## A form for the members of a JSON object, made from its schema.
##
## A member with no value shows its default, dimmed. Each part of the form has a [code]store[/code]
## function that takes that part's new value, or null to take it away, and passes the whole up.

## One member has a new value, which is null if it is to have its default.
signal edited(key: String, value: Variant)

const Controls := preload("controls.gd")
const Notices := preload("../notices.gd")
const ValueFields := preload("value_fields.gd")

const _UNSET_ALPHA := 0.6

var _schema := {}
var _values := {}
## The titles of the sections that the user has opened.
var _unfolded := {}


## Replaces each [code]$ref[/code] with what it names in [param root].
static func resolve(schema: Variant, root: Dictionary) -> Variant:
	if schema is not Dictionary:
		return schema
	var resolved := {}
	if schema.has("$ref"):
		resolved = resolve(root["$defs"][schema["$ref"].get_file()], root)
	for key: String in schema:
		if key not in ["$ref", "$defs"]:
			resolved[key] = resolve(schema[key], root)
	return resolved


## Makes the form again only if it would differ, so the field that is being used is left alone.
func show_values(schema: Dictionary, values: Dictionary) -> void:
	var has_new_defaults := _list_unset(schema) != _list_unset(_schema)
	_schema = schema
	if has_new_defaults or JSON.stringify(values) != JSON.stringify(_values):
		_values = values.duplicate(true)
		_rebuild()


## The schemas of the members that have no value, and so show their defaults.
func _list_unset(schema: Dictionary) -> Dictionary:
	var unset: Dictionary = schema.get("properties", {}).duplicate()
	for key: String in _values:
		unset.erase(key)
	return unset


func _rebuild() -> void:
	Controls.clear(self)
	var values := _values
	for key: String in _schema.get("properties", {}):
		var store := func(value: Variant) -> void:
			# A field of an earlier form may lose the focus after that form has been replaced.
			if is_same(values, _values):
				_put(_values, key, value)
				edited.emit(key, value)
		_add_member(self, _schema, _values, key, store)


static func _put(members: Dictionary, key: String, value: Variant) -> void:
	if value == null:
		members.erase(key)
	else:
		members[key] = value


## For a change that adds or removes fields.
func _restructure(store: Callable, value: Variant) -> void:
	store.call(value)
	_rebuild.call_deferred()


func _add_member(
	parent: Control, schema: Dictionary, members: Dictionary, key: String, store: Callable
) -> void:
	var member: Dictionary = schema.properties[key]
	var is_optional: bool = key not in schema.get("required", [])
	_add_field(
		parent, member.get("title", key.capitalize()), member, members.get(key), store, is_optional
	)


func _add_field(
	parent: Control,
	title: String,
	schema: Dictionary,
	value: Variant,
	store: Callable,
	is_optional: bool
) -> void:
	var reset := Controls.icon_button(
		&"ReloadSmall", "Reset " + title, _restructure.bind(store, null)
	)
	reset.visible = is_optional and value != null
	var store_and_mark := func(new_value: Variant) -> void:
		reset.visible = is_optional and new_value != null
		store.call(new_value)
	var tooltip := Notices.reword(schema.get("description", ""))
	var field: Control
	if _is_section(schema):
		field = _make_section(title, schema, value, store_and_mark)
		field.tooltip_text = Controls.wrap_text(tooltip)
		field.add_title_bar_control(reset)
	else:
		field = Controls.row(title, ValueFields.make(schema, value, store_and_mark), tooltip, reset)
	# A section's fields are dimmed by themselves.
	var tint := ^"self_modulate:a" if field is FoldableContainer else ^"modulate:a"
	var dim := func() -> void:
		field.set_indexed(tint, _UNSET_ALPHA if is_optional and not reset.visible else 1.0)
	reset.visibility_changed.connect(dim)
	dim.call()
	parent.add_child(field)


static func _is_section(schema: Dictionary) -> bool:
	var types: Array = schema.type if schema.get("type") is Array else [schema.get("type")]
	return "object" in types or "array" in types and not ValueFields.is_tuple(schema)


## Its fields are made when it is first opened.
func _make_section(
	title: String, schema: Dictionary, value: Variant, store: Callable
) -> FoldableContainer:
	var section := FoldableContainer.new()
	section.title = title
	section.folded = not _unfolded.has(title)
	var on_folding := func(is_folded: bool) -> void:
		_put(_unfolded, title, null if is_folded else true)
		if not is_folded and section.get_child_count() == 0:
			var inside := VBoxContainer.new()
			_fill(inside, schema, value, store)
			section.add_child(inside)
	section.folding_changed.connect(on_folding)
	on_folding.call(section.folded)
	return section


func _fill(parent: Control, schema: Dictionary, value: Variant, store: Callable) -> void:
	if schema.type is Array:
		_fill_band(parent, schema, value, store)
	elif schema.type == "array":
		_fill_list(parent, schema, value if value else [], store)
	elif schema.get("additionalProperties") is Dictionary:
		_fill_map(parent, schema, value if value else {}, store)
	elif schema.get("maxProperties") == 1:
		_fill_one_of(parent, schema, value if value else {}, store)
	else:
		_fill_object(parent, schema, value if value else {}, store)


## The least that the schema allows.
static func _start_of(schema: Dictionary) -> Variant:
	if not schema.has("properties"):
		return ValueFields.default_of(schema)
	if schema.type is Array:
		return schema.get("default", [schema.items.minimum, schema.items.maximum])
	var members := {}
	for key: String in schema.get("required", []):
		members[key] = _start_of(schema.properties[key])
	return members


func _fill_object(parent: Control, schema: Dictionary, value: Dictionary, store: Callable) -> void:
	var members := value.merged(_start_of(schema))
	for key: String in schema.properties:
		var store_member := func(member: Variant) -> void:
			_put(members, key, member)
			store.call(members.duplicate())
		_add_member(parent, schema, members, key, store_member)


## A band is [code][min, max][/code], or an object that has those and more.
func _fill_band(parent: Control, schema: Dictionary, value: Variant, store: Callable) -> void:
	var whole: Array = _start_of(schema)
	var ends: Array = value if value is Array else whole
	var members: Dictionary = value if value is Dictionary else {}
	var store_band := func(band: Dictionary) -> void:
		store.call([band.min, band.max] if band.size() == 2 else band)
	var as_object := {"type": "object", "properties": schema.properties, "required": ["min", "max"]}
	_fill_object(parent, as_object, members.merged({"min": ends[0], "max": ends[1]}), store_band)


func _fill_one_of(parent: Control, schema: Dictionary, value: Dictionary, store: Callable) -> void:
	var chosen: String = value.keys()[0] if value else "default"
	var choose := func(key: String) -> void:
		_restructure(store, {key: _start_of(schema.properties[key])} if key != "default" else null)
	var kinds := ValueFields.make_choice(["default"] + schema.properties.keys(), chosen, choose)
	parent.add_child(Controls.row("Kind", kinds))
	if value:
		var store_chosen := func(member: Dictionary) -> void: store.call({chosen: member})
		_fill_object(parent, schema.properties[chosen], value[chosen], store_chosen)


func _fill_map(parent: Control, schema: Dictionary, value: Dictionary, store: Callable) -> void:
	var members := value.duplicate()
	var store_member := func(member: Variant, key: String) -> void:
		_put(members, key, member)
		store.call(members.duplicate() if members else null)
	for key: String in members:
		_add_field(
			parent, key, schema.additionalProperties, members[key], store_member.bind(key), true
		)
	var adding := LineEdit.new()
	adding.placeholder_text = "Type a name, and press Enter"
	adding.text_submitted.connect(
		func(key: String) -> void:
			if key and not members.has(key):
				_unfolded[key] = true
				_restructure(store_member.bind(key), _start_of(schema.additionalProperties))
	)
	parent.add_child(adding)


func _fill_list(parent: Control, schema: Dictionary, value: Array, store: Callable) -> void:
	var items := value.duplicate()
	var store_item := func(item: Variant, index: int) -> void:
		items[index] = item
		var kept := items.filter(func(one: Variant) -> bool: return one != null)
		store.call(kept if kept else null)
	for i in items.size():
		_add_field(parent, str(i + 1), schema.items, items[i], store_item.bind(i), true)
	var adding := Controls.button("Add", &"Add")
	adding.disabled = items.size() >= schema.get("maxItems", INF)
	adding.pressed.connect(
		func() -> void:
			_unfolded[str(items.size() + 1)] = true
			_restructure(store, items + [_start_of(schema.items)])
	)
	parent.add_child(adding)
