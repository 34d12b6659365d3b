@tool
extends RefCounted
## What the user has chosen in the toolbar and the panels. It outlasts a change of selection.

signal changed
## The user has clicked the ground with the Explain tool, or the level has changed since.
signal explanation_changed

enum Tool { SELECT, PAINT, ERASE, SMOOTH, FILL, EXPLAIN }

const MIN_RADIUS_M := 0.5
const MAX_RADIUS_M := 128.0

var tool := Tool.SELECT
var layer := ""
## Those of the level that is being edited, as its scene lists them. Empty if none is.
var layers := {}
## A layer that is being added, to be chosen once it is among them.
var coming_layer := ""
var radius_m := 8.0
var density := 1.0
var strength := 1.0
## The share of the radius over which a stroke fades.
var softness := 0.5
## Whether a fill is laid in patches.
var is_patchy := false
var shows_density := false
var animates_wind := true
## The panel's tab, and the species in its Biome tab.
var tab := 0
var species := ""
## The level's x and z in the middle of the 3D viewport.
var view_middle := Vector2.ZERO
## The server's explanation of the place that was last clicked.
var explanation := {}


static func name_of(a_tool: Tool) -> String:
	return str(Tool.find_key(a_tool)).capitalize()


func choose(property: StringName, value: Variant) -> void:
	if get(property) != value:
		set(property, value)
		changed.emit()


## If the chosen layer is not among them, the first layer of plants is.
func set_layers(new_layers: Dictionary) -> void:
	if new_layers == layers:
		return
	layers = new_layers
	if layers.has(coming_layer):
		layer = coming_layer
		coming_layer = ""
	elif not layers.has(layer) and not layers.is_empty():
		var has_plants := func(key: String) -> bool: return layers[key].kind == "vegetation"
		layer = layers.keys()[maxi(layers.keys().find_custom(has_plants), 0)]
	changed.emit()


func set_explanation(new_explanation: Dictionary) -> void:
	explanation = new_explanation
	explanation_changed.emit()
