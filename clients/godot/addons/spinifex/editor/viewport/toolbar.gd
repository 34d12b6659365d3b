@tool
extends HBoxContainer
## The tools, above the 3D viewport, while a level is being edited.

const Controls := preload("../inspector/controls.gd")
const ToolState := preload("tool_state.gd")

## For each tool, in order.
const _ICONS: Array[StringName] = [
	&"ToolSelect", &"Paint", &"Eraser", &"Blend", &"Bucket", &"Search"
]
const _TOOLTIPS: Array[String] = [
	"Select and move nodes as usual. (Esc)",
	"Drag to paint. Hold Ctrl to erase, or Shift to smooth.",
	"Drag to thin the layer, or to clear it.",
	"Drag to soften edges.",
	"Drag a rectangle to fill it. Hold Ctrl to erase it.",
	"Click the ground to see why each species grows there, or does not.",
]

var _state: ToolState
var _buttons: Array[Button] = []
var _density := Controls.button("Density", "Object", "Show the layer's paint as grey cubes.")
var _wind := Controls.button("Wind", "Play", "Let the plants move in the editor.")


func _init(state: ToolState) -> void:
	name = "SpinifexToolbar"
	_state = state
	for tool: ToolState.Tool in ToolState.Tool.values():
		var button := Controls.button(ToolState.name_of(tool), _ICONS[tool], _TOOLTIPS[tool])
		button.pressed.connect(_choose.bind(&"tool", tool))
		_buttons.append(button)
		_add_toggle(button)
	add_child(VSeparator.new())
	_add_toggle(_density)
	_add_toggle(_wind)
	_density.pressed.connect(func() -> void: _choose(&"shows_density", _density.button_pressed))
	_wind.pressed.connect(func() -> void: _choose(&"animates_wind", _wind.button_pressed))
	_state.changed.connect(_show)
	_show()


func _add_toggle(button: Button) -> void:
	button.toggle_mode = true
	button.theme_type_variation = &"FlatButton"
	button.focus_mode = FOCUS_ACCESSIBILITY
	add_child(button)


func _choose(property: StringName, value: Variant) -> void:
	_state.choose(property, value)
	_show()


func _show() -> void:
	visible = not _state.layers.is_empty()
	for tool in _buttons.size():
		_buttons[tool].set_pressed_no_signal(tool == _state.tool)
	_density.set_pressed_no_signal(_state.shows_density)
	_wind.set_pressed_no_signal(_state.animates_wind)
