@tool
extends Node
## Uses Godot's editor as a person does, by input events, and prints a line for each check.

const _WINDOW := Vector2i(1600, 900)
## It is there only so that a failure has a name.
const _PATIENCE_MS := 120_000
## What one notch of the wheel multiplies the camera's distance by.
const _NOTCH := 1.08 * 1.08

var _pointer := Vector2.ZERO
var _buttons := 0


func check(what: String, found: Variant, expected: Variant = true) -> void:
	if typeof(found) == typeof(expected) and found == expected:
		print("ok - ", what)
	else:
		print("not ok - %s: found %s, and expected %s" % [what, found, expected])


## Asks until the answer is true. If it never is, the rest of the scenario means nothing.
func until(what: String, ask: Callable) -> void:
	var deadline_ms := Time.get_ticks_msec() + _PATIENCE_MS
	while not await ask.call():
		if Time.get_ticks_msec() > deadline_ms:
			print("not ok - It never came about that ", what)
			OS.kill(OS.get_process_id())
		OS.delay_msec(20)
		await frames()


func expect(what: String, ask: Callable) -> void:
	await until(what, ask)
	print("ok - ", what)


func frames(count := 2) -> void:
	for _i in count:
		await get_tree().process_frame


func prepare_window() -> void:
	get_tree().root.size = _WINDOW
	get_tree().root.notification(NOTIFICATION_WM_MOUSE_ENTER)
	EditorInterface.set_main_screen_editor("3D")
	await frames()


func close_without_saving() -> void:
	for _root in EditorInterface.get_open_scene_roots():
		EditorInterface.close_scene()
		await frames()


func move_to(pixel: Vector2, modifier := KEY_NONE) -> void:
	var event := InputEventMouseMotion.new()
	event.relative = pixel - _pointer
	_pointer = pixel
	await _push_mouse(event, modifier)


func set_button(button: MouseButton, is_down: bool, modifier := KEY_NONE) -> void:
	var event := InputEventMouseButton.new()
	event.button_index = button
	event.pressed = is_down
	_buttons = 1 << (button - 1) if is_down else 0
	await _push_mouse(event, modifier)


func drag(pixels: Array, modifier := KEY_NONE, button := MOUSE_BUTTON_LEFT) -> void:
	await move_to(pixels[0], modifier)
	await set_button(button, true, modifier)
	for pixel: Vector2 in pixels.slice(1):
		await move_to(pixel, modifier)
	await set_button(button, false, modifier)


func click(control: Control) -> void:
	await drag([await reveal(control)])


## Scrolls the inspector to a control, and gives the pixel at its middle.
func reveal(control: Control) -> Vector2:
	await frames()
	if EditorInterface.get_inspector().is_ancestor_of(control):
		EditorInterface.get_inspector().ensure_control_visible(control)
		await frames()
	return control.get_screen_transform() * (control.size / 2)


## [param key] may have masks, such as [constant KEY_MASK_CTRL].
func press_key(key: int, character := "") -> void:
	for is_down: bool in [true, false]:
		var event := InputEventKey.new()
		event.keycode = (key & KEY_CODE_MASK) as Key
		event.unicode = character.unicode_at(0) if character else 0
		event.ctrl_pressed = key & KEY_MASK_CTRL != 0
		event.shift_pressed = key & KEY_MASK_SHIFT != 0
		event.pressed = is_down
		get_tree().root.push_input(event)
	if not character:
		await frames()


func type_into(field: Control, text: String) -> void:
	await click(field)
	await frames()
	await press_key(KEY_MASK_CTRL | KEY_A)
	for character in text:
		press_key(KEY_NONE, character)
	await press_key(KEY_ENTER)


func undo() -> void:
	await press_key(KEY_MASK_CTRL | KEY_Z)


func redo() -> void:
	await press_key(KEY_MASK_CTRL | KEY_MASK_SHIFT | KEY_Z)


## As Ctrl+S does, but for the thumbnail, which a headless editor logs an error for.
func save() -> void:
	EditorInterface.save_scene_as(EditorInterface.get_edited_scene_root().scene_file_path, false)
	await frames()


## Waits for a control in sight with this text, name or hint, in the inspector or in the part of the
## main screen that has that name.
func find(label: String, within := "", type := "Control") -> Control:
	var found := []
	var search := func() -> bool:
		var holder: Node = EditorInterface.get_inspector()
		if within:
			holder = EditorInterface.get_editor_main_screen().find_child(within, true, false)
		for control: Control in holder.find_children("*", type, true, false):
			if control.is_visible_in_tree() and _has_label(control, label):
				found.append(control)
		return not found.is_empty()
	await until("'%s' can be seen" % label, search)
	return found[0]


func press(label: String, within := "") -> void:
	await click(await find(label, within, "BaseButton"))


## Picks an item of a drop-down list or a menu.
func choose(button: Button, item: String) -> void:
	var menu: PopupMenu = button.get_popup()
	for index in menu.item_count:
		if menu.get_item_text(index) == item:
			menu.index_pressed.emit(index)
			await frames()
			return
	check("the list has " + item, false)


func select(node: Node) -> void:
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	EditorInterface.edit_node(node)
	await frames()


## Changes a property as the inspector or a gizmo would.
func set_property(object: Object, property: StringName, value: Variant) -> void:
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Set " + property)
	history.add_do_property(object, property, value)
	history.add_undo_property(object, property, object.get(property))
	history.commit_action()


func add_node(node: Node, node_name: String, parent: Node = null) -> Node:
	var root := EditorInterface.get_edited_scene_root()
	node.name = node_name
	(parent if parent else root).add_child(node)
	node.owner = root
	return node


func get_camera() -> Camera3D:
	return EditorInterface.get_editor_viewport_3d().get_camera_3d()


func pixel_of(place: Vector3) -> Vector2:
	var container: Control = get_camera().get_viewport().get_parent()
	return container.global_position + get_camera().unproject_position(place)


## Turns the wheel until the camera is about so far from the origin.
func zoom_to(distance_m: float) -> void:
	var notches := roundi(log(distance_m / get_camera().global_position.length()) / log(_NOTCH))
	await move_to(pixel_of(Vector3.ZERO))
	for _i in absi(notches):
		for is_down: bool in [true, false]:
			set_button(MOUSE_BUTTON_WHEEL_DOWN if notches > 0 else MOUSE_BUTTON_WHEEL_UP, is_down)
	var last := [Vector3.INF]
	var is_still := func() -> bool:
		await frames()
		last.append(get_camera().global_position)
		return last[-1] == last[-2]
	await until("the camera is still", is_still)


func has_said(text: String) -> bool:
	var labels := EditorInterface.get_editor_toaster().find_children("*", "Label", true, false)
	return labels.any(func(label: Label) -> bool: return text in label.text)


static func _has_label(control: Control, label: String) -> bool:
	if control is Label:
		return false
	var texts := [control.name, control.accessibility_name]
	for property: String in ["text", "title", "label", "placeholder_text"]:
		texts.append(control.get(property))
	return label in texts.map(str)


func _push_mouse(event: InputEventMouse, modifier: Key) -> void:
	event.position = _pointer
	event.global_position = _pointer
	event.button_mask = _buttons
	event.ctrl_pressed = modifier == KEY_CTRL
	event.shift_pressed = modifier == KEY_SHIFT
	get_tree().root.push_input(event)
	await frames(1)
