@tool
extends RefCounted
## Controls in the editor's style.

## Beside a field of width 1.
const _LABEL_WIDTH := 1.15


static func icon(icon_name: StringName) -> Texture2D:
	return EditorInterface.get_editor_theme().get_icon(icon_name, &"EditorIcons")


static func color(color_name: StringName) -> Color:
	return EditorInterface.get_editor_theme().get_color(color_name, &"Editor")


static func button(text: String, icon_name := &"", tooltip := "") -> Button:
	var made := Button.new()
	made.text = text
	made.tooltip_text = tooltip
	if icon_name:
		made.icon = icon(icon_name)
	return made


static func icon_button(icon_name: StringName, tooltip: String, on_pressed: Callable) -> Button:
	var made := button("", icon_name, tooltip)
	made.accessibility_name = tooltip
	made.theme_type_variation = &"FlatButton"
	made.pressed.connect(on_pressed)
	return made


## Text that wraps.
static func paragraph(text := "") -> Label:
	var made := Label.new()
	made.text = text
	made.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	made.custom_minimum_size.x = 100
	return made


## A drop-down list that takes the room it is given, however long its choices are.
static func picker() -> OptionButton:
	var made := OptionButton.new()
	made.fit_to_longest_item = false
	made.clip_text = true
	made.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	made.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	made.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	return made


## Each item's metadata is its key. Its text is its title, or else its key.
static func set_choices(list: OptionButton, keys: Array, chosen: Variant, titles := []) -> void:
	if list.get_meta(&"choices", []) != [keys, titles]:
		list.set_meta(&"choices", [keys, titles])
		list.clear()
		for i in keys.size():
			list.add_item(str(titles[i] if titles else keys[i]))
			list.set_item_metadata(i, keys[i])
	list.select(keys.find(chosen))


## Offers the library's biomes, as a server lists them.
static func set_biomes(list: OptionButton, biomes: Array, chosen: String) -> void:
	var names := biomes.map(func(biome: Dictionary) -> String: return biome.name)
	var titles := biomes.map(
		func(biome: Dictionary) -> String: return biome.title if biome.title else biome.name
	)
	if chosen not in names:
		names.append(chosen)
		titles.append(chosen)
	set_choices(list, names, chosen, titles)
	for i in biomes.size():
		list.set_item_tooltip(i, wrap_text(str(biomes[i].description)))


## A label and a field: side by side, unless the field is a grid of several. [param extra] goes
## at the end of the label.
static func row(title: String, field: Control, tooltip := "", extra: Control = null) -> Control:
	var label := Label.new()
	label.text = title
	label.tooltip_text = wrap_text(tooltip if tooltip else title)
	label.mouse_filter = Control.MOUSE_FILTER_PASS
	label.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	var heading := line([label])
	if extra:
		heading.add_child(extra)
	for control: Control in [label, heading, field]:
		control.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	heading.size_flags_stretch_ratio = _LABEL_WIDTH
	field.accessibility_name = title
	var made := BoxContainer.new()
	made.vertical = field is GridContainer
	made.add_child(heading)
	made.add_child(field)
	return made


static func line(controls: Array[Control]) -> HBoxContainer:
	var made := HBoxContainer.new()
	for control in controls:
		made.add_child(control)
	return made


## Tooltips do not wrap by themselves.
static func wrap_text(text: String) -> String:
	return RegEx.create_from_string(r"(.{1,60})(\s+|$)").sub(text, "$1\n", true).strip_edges()


static func clear(container: Node) -> void:
	for child: Control in container.get_children():
		child.hide()
		child.queue_free()
