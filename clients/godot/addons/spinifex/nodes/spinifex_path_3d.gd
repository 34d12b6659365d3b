@tool
class_name SpinifexPath3D
extends Path3D
## A road, a river or a row of plants, in the level of every [Spinifex3D] in its scene.
##
## It shapes those levels in the editor, and is saved in them. In a game it is only a [Path3D].
## Heights are not used: the line is laid on the ground from above.

enum Kind {
	## Keeps its width clear, and has the tag [code]road[/code].
	ROAD,
	## Keeps its width clear, and has the tag [code]river[/code], which reeds grow near.
	RIVER,
	## Places one species at even steps, as an avenue or a fence.
	ROW,
}

const _ROW_PROPERTIES: PackedStringArray = ["species", "spacing", "offset", "jitter", "facing"]
const _ROAD_PROPERTIES: PackedStringArray = ["width", "margin", "soft_edge", "clears"]

@export var kind := Kind.ROAD:
	set(value):
		kind = value
		notify_property_list_changed()
		update_configuration_warnings()
## From one side to the other.
@export_range(0.1, 64, 0.1, "or_greater", "suffix:m") var width := 4.0
## More ground that is kept clear on each side.
@export_range(0, 32, 0.1, "suffix:m") var margin := 0.0
## Beyond the margin, growth returns over this distance.
@export_range(0, 32, 0.1, "suffix:m") var soft_edge := 1.0
## What it keeps out.
@export_flags("Canopy", "Shrub", "Ground", "Debris", "Grass") var clears := 0b11111
## What the row is made of, as [code]layer/species[/code].
@export var species := "":
	set(value):
		species = value
		update_configuration_warnings()
## From one plant to the next.
@export_range(0.05, 64, 0.05, "or_greater", "suffix:m") var spacing := 8.0
## Moves the row to the right of the line.
@export_range(-32, 32, 0.1, "or_greater", "or_less", "suffix:m") var offset := 0.0
## How far each plant may stray.
@export_range(0, 32, 0.1, "suffix:m") var jitter := 0.0
## Turns each plant along the line, as a fence's panels are.
@export var facing := false
## More names for a species' Near rules to measure from.
@export var tags: PackedStringArray = []

var _species_choices := ""
var _editor_warning := ""


func _ready() -> void:
	if not curve:
		curve = Curve3D.new()


func _validate_property(property: Dictionary) -> void:
	if property.name in (_ROAD_PROPERTIES if kind == Kind.ROW else _ROW_PROPERTIES):
		property.usage &= ~PROPERTY_USAGE_EDITOR
	elif property.name == "species":
		property.hint = PROPERTY_HINT_ENUM_SUGGESTION
		property.hint_string = _species_choices


func _get_configuration_warnings() -> PackedStringArray:
	if kind == Kind.ROW and species.is_empty():
		return ["Choose the species that the row is made of."]
	return [_editor_warning] if _editor_warning else []


## For the editor's tools: the species that the inspector offers.
func set_species_choices(keys: PackedStringArray) -> void:
	if _species_choices != ",".join(keys):
		_species_choices = ",".join(keys)
		notify_property_list_changed()


## For the editor's tools: why the level cannot take it.
func set_editor_warning(warning: String) -> void:
	if _editor_warning != warning:
		_editor_warning = warning
		update_configuration_warnings()
