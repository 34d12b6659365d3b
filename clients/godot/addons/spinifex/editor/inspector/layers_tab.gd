@tool
extends "tab.gd"
## Lists the layers, adds and deletes them, and chooses each one's biome.

## For each kind of layer: what the menu calls it, and its icon.
const _TITLES: Dictionary[String, String] = {
	"vegetation": "Plants, with Their Grass", "grass": "Grass Alone", "mask": "Mask"
}
const _ICONS: Dictionary[String, StringName] = {
	"vegetation": &"Paint", "grass": &"Line", "mask": &"Texture2D"
}

var _list := ItemList.new()
var _new_name := LineEdit.new()
var _biomes := Controls.picker()
var _biome_row := Controls.row(
	"Biome", _biomes, "Choosing one replaces any changes made to the last."
)
var _replaces := MenuButton.new()
var _replaces_row := Controls.row("Replaces", _replaces, "Layers that thin where this is painted.")


func _init(its_session: Session, its_state: ToolState) -> void:
	super("Layers", its_session, its_state)
	_list.auto_height = true
	_list.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	_list.item_selected.connect(
		func(index: int) -> void: state.choose(&"layer", _list.get_item_metadata(index))
	)
	_biomes.item_selected.connect(_set_biome)
	_replaces.flat = false
	_replaces.clip_text = true
	_replaces.alignment = HORIZONTAL_ALIGNMENT_LEFT
	_replaces.get_popup().index_pressed.connect(_toggle_replaced)
	_new_name.placeholder_text = "New layer's name"
	_new_name.size_flags_horizontal = SIZE_EXPAND_FILL
	_new_name.text_submitted.connect(_add_layer.bind(0).unbind(1))
	var delete := Controls.icon_button(&"Remove", "Delete the chosen layer", _delete_layer)
	var adding := Controls.line([_new_name, _make_add_menu(), delete])
	for control: Control in [_list, _biome_row, _replaces_row, adding]:
		add_child(control)


func _make_add_menu() -> MenuButton:
	var menu := MenuButton.new()
	menu.text = "Add"
	menu.icon = Controls.icon(&"Add")
	for kind in _TITLES:
		menu.get_popup().add_icon_item(Controls.icon(_ICONS[kind]), _TITLES[kind])
	menu.get_popup().index_pressed.connect(_add_layer)
	return menu


func _show(_replies: Array[Reply]) -> void:
	var layers := session.get_layers()
	_list.clear()
	for key: String in layers:
		var layer: Dictionary = layers[key]
		var text := "%s  (%s)" % [key, _describe(layer)]
		var index := _list.add_item(text, Controls.icon(_ICONS[str(layer.kind)]))
		_list.set_item_metadata(index, key)
		if key == state.layer:
			_list.select(index)
	var chosen: Dictionary = layers.get(state.layer, {"biome": null})
	_biome_row.visible = chosen.biome != null and chosen.link == null
	_replaces_row.visible = _biome_row.visible
	if _biome_row.visible:
		Controls.set_biomes(_biomes, session.biomes, str(chosen.biome))
		_show_replaced(layers, chosen)


static func _describe(layer: Dictionary) -> String:
	if layer.link:
		return "follows " + layer.link
	return layer.biome if layer.biome else layer.kind


func _show_replaced(layers: Dictionary, chosen: Dictionary) -> void:
	var replaced: PackedStringArray = chosen.replaces
	var menu := _replaces.get_popup()
	menu.clear()
	for key: String in layers:
		if key != state.layer and layers[key].kind == chosen.kind:
			menu.add_check_item(key)
			menu.set_item_checked(-1, key in replaced)
	_replaces_row.visible = menu.item_count > 0
	_replaces.text = ", ".join(replaced) if replaced else "Nothing"


func _add_layer(kind_index: int) -> void:
	var kind: String = _TITLES.keys()[kind_index]
	var typed := Session.fit_name(_new_name.text, kind)
	var layer := Session.find_free_name(typed, session.get_layers().keys())
	_new_name.clear()
	state.coming_layer = layer
	var names := session.biomes.map(func(one: Dictionary) -> String: return one.name)
	var biome: String = names[maxi(names.find(session.get_layer(state.layer).get("biome")), 0)]
	Edits.add_layer(session, layer, kind, biome)


func _delete_layer() -> void:
	Edits.delete_layer(session, state.layer)


func _set_biome(index: int) -> void:
	Edits.regenerate(
		session, "Set Biome", {"biomes": {state.layer: _biomes.get_item_metadata(index)}}
	)


func _toggle_replaced(index: int) -> void:
	var other := _replaces.get_popup().get_item_text(index)
	var before: Array = session.get_layer(state.layer).replaces
	var replaced := before.duplicate()
	if other in replaced:
		replaced.erase(other)
	else:
		replaced.append(other)
	var path := "layers/" + state.layer
	Edits.make(session, "Set Replaces", HTTPClient.METHOD_PUT, path, {"replaces": replaced})
