@tool
extends RefCounted
## Messages for the designer.

## What only a programmer could act on: a route, a query, an option or a piece of JSON.
const _FOR_PROGRAMMERS := r'\b(GET|PUT|POST|PATCH|DELETE|curl)\b|\?\w+=|\s--\w|\{"'
const _FIELD := r"'?\b(per_hectare|root_aversion|soil_affinity|soft_edge|model_scale)\b'?"


static func tell(message: String) -> void:
	_push(message, EditorToaster.SEVERITY_INFO)


static func warn(message: String) -> void:
	_push(message, EditorToaster.SEVERITY_WARNING)


## A server's message, without its sentences about the protocol, and with fields named as the
## inspector names them.
static func reword(message: String) -> String:
	var for_programmers := RegEx.create_from_string(_FOR_PROGRAMMERS)
	var text := ""
	for sentence in RegEx.create_from_string(r".+?([.?](\s+|$)|$)").search_all(message):
		if not for_programmers.search(sentence.get_string()):
			text += sentence.get_string()
	for field in RegEx.create_from_string(_FIELD).search_all(text):
		text = text.replace(field.get_string(), field.get_string(1).capitalize())
	return text.strip_edges()


## The toaster may have gone before a request is refused at the editor's end.
static func _push(message: String, severity: EditorToaster.Severity) -> void:
	var toaster := EditorInterface.get_editor_toaster()
	if toaster.is_inside_tree():
		toaster.push_toast(message, severity)
