@tool
extends RefCounted
## Fields for the values of a JSON schema that fit on one line. Each calls [code]store[/code] with
## its new value once the user has finished changing it.

const Controls := preload("controls.gd")

## A range up to this wide gets a slider.
const _WIDEST_SLIDER := 400.0
const _STEP := 0.001
const _COLUMNS := 3


## A list of numbers whose length is fixed.
static func is_tuple(schema: Dictionary) -> bool:
	var is_fixed: bool = schema.has("minItems") and schema.minItems == schema.get("maxItems")
	return is_fixed and not schema.has("properties")


## What a field shows while it has no value.
static func default_of(schema: Dictionary) -> Variant:
	if schema.has("default"):
		return schema.default
	if schema.has("enum"):
		return schema.enum[0]
	if is_tuple(schema):
		var each: Dictionary = schema.items
		return range(schema.minItems).map(func(_i: int) -> Variant: return default_of(each))
	match schema.get("type"):
		"number", "integer":
			return clamp(1.0, schema.get("minimum", -INF), schema.get("maximum", INF))
		"boolean":
			return false
		"string":
			return "#808080" if _is_color(schema) else ""
	return null


static func make(schema: Dictionary, value: Variant, store: Callable) -> Control:
	if value == null:
		value = default_of(schema)
	if schema.has("enum") or schema.has("examples"):
		var keys: Array = schema.get("enum", schema.get("examples"))
		return make_choice(keys, str(value), store)
	if is_tuple(schema):
		return _make_tuple(schema, value, store)
	if _is_color(schema):
		return _make_color(str(value), store)
	match schema.get("type"):
		"number", "integer":
			return _make_number(schema, value, store)
		"boolean":
			return _make_check(value, store)
		"string":
			return _make_text(str(value), store)
	return _make_json(value, store)


static func make_choice(keys: Array, value: String, store: Callable) -> OptionButton:
	var list := Controls.picker()
	var all := keys if value in keys else keys + [value]
	Controls.set_choices(
		list, all, value, all.map(func(key: String) -> String: return key.capitalize())
	)
	list.item_selected.connect(func(index: int) -> void: store.call(all[index]))
	return list


static func _is_color(schema: Dictionary) -> bool:
	return str(schema.get("pattern")).begins_with("^#")


static func _make_number(schema: Dictionary, value: Variant, store: Callable) -> EditorSpinSlider:
	var slider := EditorSpinSlider.new()
	slider.editing_integer = schema.type == "integer"
	var least: float = schema.get("minimum", 0)
	var step := least if least > 0 and least < _STEP else _STEP
	slider.step = 1.0 if slider.editing_integer else step
	slider.min_value = schema.get("minimum", schema.get("exclusiveMinimum", -1e9) + slider.step)
	slider.max_value = schema.get("maximum", 1e9)
	if slider.max_value - slider.min_value > _WIDEST_SLIDER:
		slider.control_state = EditorSpinSlider.CONTROL_STATE_HIDE
	slider.value = value
	slider.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	# A drag is stored once, at its end.
	var drag := {"start": null}
	slider.grabbed.connect(func() -> void: drag.start = slider.value)
	slider.ungrabbed.connect(
		func() -> void:
			if drag.start != null and drag.start != slider.value:
				store.call(slider.value)
			drag.start = null
	)
	slider.value_focus_entered.connect(func() -> void: drag.start = null)
	slider.value_changed.connect(
		func(number: float) -> void:
			if drag.start == null:
				store.call(number)
	)
	return slider


## One number may stand for all of them.
static func _make_tuple(schema: Dictionary, value: Variant, store: Callable) -> GridContainer:
	var numbers: Array = range(schema.minItems).map(
		func(i: int) -> float: return value[i] if value is Array else value
	)
	var each: Dictionary = schema.items
	var grid := GridContainer.new()
	grid.columns = mini(numbers.size(), _COLUMNS)
	for i in numbers.size():
		var store_one := func(number: float) -> void:
			numbers[i] = number
			store.call(numbers.duplicate())
		var field := _make_number(each, numbers[i], store_one)
		field.control_state = EditorSpinSlider.CONTROL_STATE_HIDE
		grid.add_child(field)
	return grid


static func _make_check(value: Variant, store: Callable) -> CheckBox:
	var check := CheckBox.new()
	check.text = "On"
	check.button_pressed = value
	check.toggled.connect(store)
	return check


static func _make_color(value: String, store: Callable) -> ColorPickerButton:
	var button := ColorPickerButton.new()
	button.edit_alpha = false
	button.edit_intensity = false
	button.color = Color.html(value)
	var stored := {"html": button.color.to_html(false)}
	button.popup_closed.connect(
		func() -> void:
			if button.color.to_html(false) != stored.html:
				stored.html = button.color.to_html(false)
				store.call("#" + stored.html)
	)
	return button


static func _make_text(value: String, store: Callable) -> LineEdit:
	var field := LineEdit.new()
	field.text = value
	var stored := {"text": value}
	var finish := func() -> void:
		if field.text != stored.text:
			stored.text = field.text
			store.call(field.text)
	field.text_submitted.connect(finish.unbind(1))
	field.focus_exited.connect(finish)
	return field


## Text that is not JSON is stored as a string.
static func _make_json(value: Variant, store: Callable) -> LineEdit:
	var store_parsed := func(text: String) -> void:
		var parser := JSON.new()
		store.call(null if text.is_empty() else parser.data if parser.parse(text) == OK else text)
	return _make_text("" if value == null else JSON.stringify(value), store_parsed)
