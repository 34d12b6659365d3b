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
static func resolve(schema: Dictionary, root: Dictionary) -> Dictionary:
	var resolved := {}
	if schema.has("$ref"):
		var named: Dictionary = root["$defs"][str(schema["$ref"]).get_file()]
		resolved = resolve(named, root)
	for key: String in schema:
		if schema[key] is not Dictionary:
			resolved[key] = schema[key]
		elif key != "$defs":
			resolved[key] = resolve(_part(schema, key), root)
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
	var unset := _part(schema, "properties").duplicate()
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


## Empty if there is no such member.
static func _part(whole: Dictionary, key: String) -> Dictionary:
	return whole.get(key, {})


static func _property(schema: Dictionary, key: String) -> Dictionary:
	return _part(_part(schema, "properties"), key)


## An empty list or map is left out, as its default.
static func _unless_empty(collection: Variant) -> Variant:
	return collection if collection else null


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
	var is_optional: bool = key not in schema.get("required", [])
	var member := _property(schema, key)
	_add_field(parent, key.capitalize(), member, members.get(key), store, is_optional)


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
	var tooltip := Notices.reword(str(schema.get("description", "")))
	var field: Control
	if _is_section(schema):
		var section := _make_section(title, schema, value, store_and_mark)
		section.tooltip_text = Controls.wrap_text(tooltip)
		section.add_title_bar_control(reset)
		field = section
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
	section.folded = not _unfolded.get(title, false)
	var on_folding := func(is_folded: bool) -> void:
		_unfolded[title] = not is_folded
		if not is_folded and section.get_child_count() == 0:
			var inside := VBoxContainer.new()
			_fill(inside, schema, value, store)
			section.add_child(inside)
	section.folding_changed.connect(on_folding)
	on_folding.call(section.folded)
	return section


func _fill(parent: Control, schema: Dictionary, value: Variant, store: Callable) -> void:
	var items: Array = value if value is Array else []
	var members: Dictionary = value if value is Dictionary else {}
	if schema.type is Array:
		_fill_band(parent, schema, items, members, store)
	elif schema.type == "array":
		_fill_list(parent, schema, items, store)
	elif schema.get("additionalProperties") is Dictionary:
		_fill_map(parent, schema, members, store)
	elif schema.get("maxProperties") == 1:
		_fill_one_of(parent, schema, members, store)
	else:
		_fill_object(parent, schema, members, store)


## The least that the schema allows.
static func _start_of(schema: Dictionary) -> Variant:
	if not schema.has("properties"):
		return ValueFields.default_of(schema)
	if schema.type is Array:
		return schema.get("default", [schema.items.minimum, schema.items.maximum])
	var members := {}
	for key: String in schema.get("required", []):
		members[key] = _start_of(_property(schema, key))
	return members


func _fill_object(parent: Control, schema: Dictionary, value: Dictionary, store: Callable) -> void:
	var least: Dictionary = _start_of(schema)
	var members := value.merged(least)
	for key: String in schema.properties:
		var store_member := func(member: Variant) -> void:
			_put(members, key, member)
			store.call(members.duplicate())
		_add_member(parent, schema, members, key, store_member)


## A band is [code][min, max][/code], or an object that has those and more.
func _fill_band(
	parent: Control, schema: Dictionary, pair: Array, members: Dictionary, store: Callable
) -> void:
	var ends: Array = pair if pair else _start_of(schema)
	var store_band := func(band: Dictionary) -> void:
		if band.size() == 2:
			store.call([band.min, band.max])
		else:
			store.call(band)
	var as_object := {"type": "object", "properties": schema.properties, "required": ["min", "max"]}
	_fill_object(parent, as_object, members.merged({"min": ends[0], "max": ends[1]}), store_band)


func _fill_one_of(parent: Control, schema: Dictionary, value: Dictionary, store: Callable) -> void:
	var chosen: String = value.keys()[0] if value else "default"
	var choose := func(key: String) -> void:
		var one := {} if key == "default" else {key: _start_of(_property(schema, key))}
		_restructure(store, _unless_empty(one))
	var keys := ["default"] + _part(schema, "properties").keys()
	parent.add_child(Controls.row("Kind", ValueFields.make_choice(keys, chosen, choose)))
	if value:
		var store_chosen := func(member: Dictionary) -> void: store.call({chosen: member})
		_fill_object(parent, _property(schema, chosen), _part(value, chosen), store_chosen)


func _fill_map(parent: Control, schema: Dictionary, value: Dictionary, store: Callable) -> void:
	var members := value.duplicate()
	var each := _part(schema, "additionalProperties")
	var store_member := func(member: Variant, key: String) -> void:
		_put(members, key, member)
		store.call(_unless_empty(members.duplicate()))
	for key: String in members:
		_add_field(parent, key, each, members[key], store_member.bind(key), true)
	var adding := LineEdit.new()
	adding.placeholder_text = "Type a name, and press Enter"
	adding.text_submitted.connect(
		func(key: String) -> void:
			if key and not members.has(key):
				_unfolded[key] = true
				_restructure(store_member.bind(key), _start_of(each))
	)
	parent.add_child(adding)


func _fill_list(parent: Control, schema: Dictionary, value: Array, store: Callable) -> void:
	var items := value.duplicate()
	var each := _part(schema, "items")
	var store_item := func(item: Variant, index: int) -> void:
		items[index] = item
		var kept := items.filter(func(one: Variant) -> bool: return one != null)
		store.call(_unless_empty(kept))
	for i in items.size():
		_add_field(parent, str(i + 1), each, items[i], store_item.bind(i), true)
	var adding := Controls.button("Add", &"Add")
	adding.disabled = items.size() >= schema.get("maxItems", INF)
	adding.pressed.connect(
		func() -> void:
			_unfolded[str(items.size() + 1)] = true
			_restructure(store, items + [_start_of(each)])
	)
	parent.add_child(adding)
