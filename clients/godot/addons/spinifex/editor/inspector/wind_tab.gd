@tool
extends "tab.gd"
## Sets the level's base wind, and tries weather on it.

const SchemaForm := preload("schema_form.gd")

const _SCHEMA := {
	"required": ["direction", "speed", "gustiness"],
	"properties":
	{
		"direction":
		{
			"description": "The way that it blows to, in degrees from -Z towards +X.",
			"type": "integer",
			"minimum": 0,
			"maximum": 360,
		},
		"speed":
		{
			"description": "In metres a second, 10 m above the ground.",
			"type": "number",
			"minimum": 0,
			"maximum": 100,
		},
		"gustiness":
		{
			"description": "0 is a steady flow, and 0.5 is open country.",
			"type": "number",
			"minimum": 0,
			"maximum": 1,
		},
	},
}
const _EVENTS: PackedStringArray = ["gust", "dust_devil", "dust_storm"]

var _form := SchemaForm.new()
var _wind := {}


func _init(its_session: Session, its_state: ToolState) -> void:
	super("Wind", its_session, its_state)
	_form.edited.connect(_set_field)
	var buttons := HFlowContainer.new()
	for type in _EVENTS:
		var button := Controls.button(type.capitalize(), &"", "A preview, which is not saved.")
		button.pressed.connect(_start.bind(type))
		buttons.add_child(button)
	var calm := Controls.button("End", &"Stop", "End all weather.")
	calm.pressed.connect(func() -> void: Edits.end_weather(session))
	buttons.add_child(calm)
	add_child(_form)
	add_child(buttons)


func _list_paths() -> Array:
	return [session.path_of("wind")]


func _show(replies: Array[Reply]) -> void:
	_wind = replies[0].json
	var direction: PackedFloat64Array = _wind.direction
	var degrees := fposmod(roundf(rad_to_deg(atan2(direction[0], -direction[1]))), 360)
	_form.show_values(
		_SCHEMA, {"direction": degrees, "speed": _wind.speed, "gustiness": _wind.gustiness}
	)


func _set_field(key: String, number: float) -> void:
	var value: Variant = number
	if key == "direction":
		value = [sin(deg_to_rad(number)), -cos(deg_to_rad(number))]
	Edits.set_wind(session, key, value, _wind[key])
	_wind[key] = value


## A storm crosses the whole level. The others start where the user is looking.
func _start(type: String) -> void:
	var event := {"type": type}
	if type != "dust_storm":
		event.position = Session.point_of(state.view_middle)
	state.choose(&"animates_wind", true)
	Edits.start_weather(session, event)
