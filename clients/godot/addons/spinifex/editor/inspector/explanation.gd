@tool
extends RichTextLabel
## Says why each species grows, or does not, at the place that was clicked with the Explain tool.

const Controls := preload("controls.gd")
const Notices := preload("../notices.gd")
const Session := preload("../level/session.gd")
const ToolState := preload("../viewport/tool_state.gd")

var _session: Session
var _state: ToolState


func _init(session: Session, state: ToolState) -> void:
	name = "Explanation"
	_session = session
	_state = state
	fit_content = true
	selection_enabled = true
	state.explanation_changed.connect(_show)
	_show()


func _show() -> void:
	clear()
	var found := _state.explanation
	if found.is_empty():
		add_text("Click the ground to see why each species grows there, or does not.")
		return
	add_text("At %.1f, %.1f: %s\n" % (found.at + [_describe_ground(found)]))
	var groups := _group_by_reason(found)
	for grows: bool in [true, false]:
		for reason: String in groups:
			if found.species[groups[reason][0]].grows == grows:
				_add_group(groups[reason], reason, grows)


static func _describe_ground(found: Dictionary) -> String:
	if found.height == null:
		return "there is no ground."
	var facts := PackedStringArray(["%.1f m high" % found.height, "%.0f° slope" % found.slope])
	for layer: String in found.layers:
		facts.append("%s %.0f%%" % [layer, 100 * found.layers[layer].density])
	return ", ".join(facts) + "."


static func _group_by_reason(found: Dictionary) -> Dictionary[String, Array]:
	var groups: Dictionary[String, Array] = {}
	for key: String in found.species:
		var group: Array = groups.get_or_add(found.species[key].reason, [])
		group.append(key)
	return groups


func _add_group(keys: Array, reason: String, grows: bool) -> void:
	var names := PackedStringArray()
	for key: String in keys:
		var title: String = _session.get_species().get(key, {"name": key}).name
		names.append(title.get_slice(" (", 0))
	push_color(Controls.color(&"success_color" if grows else &"warning_color"))
	add_text("\n" + ", ".join(names))
	pop()
	add_text("\n%s\n" % Notices.reword(reason))
