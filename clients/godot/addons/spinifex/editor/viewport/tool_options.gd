@tool
extends HFlowContainer
## The chosen tool's options, under the 3D viewport.

signal fill_all_pressed

const Controls := preload("../inspector/controls.gd")
const ToolState := preload("tool_state.gd")

const _Tool := ToolState.Tool
const _BRUSHES := [_Tool.PAINT, _Tool.ERASE, _Tool.SMOOTH]
const _SLIDER_WIDTH := 130

var _state: ToolState
var _layers := OptionButton.new()
var _sliders: Dictionary[StringName, EditorSpinSlider] = {}
## The tools that each control is for.
var _uses: Dictionary[Control, Array] = {}


func _init(state: ToolState) -> void:
	name = "SpinifexToolOptions"
	_state = state
	_layers.tooltip_text = "The layer to paint."
	_layers.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	_layers.item_selected.connect(
		func(index: int) -> void: _state.choose(&"layer", _layers.get_item_text(index))
	)
	add_child(_layers)
	var radius := _add_slider(&"radius_m", "Radius", _BRUSHES, "[ and ] change it too.")
	radius.min_value = ToolState.MIN_RADIUS_M
	radius.max_value = ToolState.MAX_RADIUS_M
	radius.step = 0.1
	radius.exp_edit = true
	radius.suffix = "m"
	_add_slider(&"density", "Density", [_Tool.PAINT, _Tool.FILL], "How thickly the biome grows.")
	_add_slider(&"strength", "Strength", _BRUSHES, "How much of the change one stroke makes.")
	_add_slider(&"softness", "Softness", _BRUSHES, "The share of the radius that fades.")
	_add_fill_options()
	_show()
	for property in _sliders:
		_sliders[property].value_changed.connect(
			func(value: float) -> void: _state.choose(property, value)
		)
	_state.changed.connect(_show)


func _add_slider(
	property: StringName, label: String, tools: Array, hint: String
) -> EditorSpinSlider:
	var slider := EditorSpinSlider.new()
	slider.label = label
	slider.tooltip_text = hint
	slider.max_value = 1
	slider.step = 0.01
	slider.custom_minimum_size.x = _SLIDER_WIDTH * EditorInterface.get_editor_scale()
	_sliders[property] = slider
	_uses[slider] = tools
	add_child(slider)
	return slider


func _add_fill_options() -> void:
	var patchy := CheckBox.new()
	patchy.text = "In Patches"
	patchy.toggled.connect(func(is_on: bool) -> void: _state.choose(&"is_patchy", is_on))
	var whole := Controls.button("Fill Whole Level", "Bucket")
	whole.pressed.connect(fill_all_pressed.emit)
	for control: Control in [patchy, whole]:
		_uses[control] = [_Tool.FILL]
		add_child(control)


func _show() -> void:
	visible = not _state.layers.is_empty()
	Controls.set_choices(_layers, _state.layers.keys(), _state.layer)
	for property in _sliders:
		var value: float = _state.get(property)
		_sliders[property].set_value_no_signal(value)
		_sliders[property].queue_redraw()
	for control in _uses:
		control.visible = _state.tool in _uses[control]
