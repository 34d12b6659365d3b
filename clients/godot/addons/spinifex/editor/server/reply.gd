@tool
extends RefCounted
## A server's answer.

const Notices := preload("../notices.gd")

## The status of a request whose connection was closed before it was answered.
const CLOSED := 499

var status: int
var is_ok: bool
var bytes: PackedByteArray
## Empty unless the answer is JSON.
var json := {}
## The kind of refusal, such as [code]not_found[/code], if it is one.
var code := ""
## Of a biome or a model.
var content_hash: String


## [param headers] has its names in lower case.
func _init(http_status: int, headers: Dictionary, body: PackedByteArray) -> void:
	status = http_status
	is_ok = status < HTTPClient.RESPONSE_MULTIPLE_CHOICES
	bytes = body
	content_hash = str(headers.get("etag", "")).get_slice('"', 1)
	var is_json: bool = "json" in headers.get("content-type", "")
	var parser := JSON.new()
	if is_json and parser.parse(body.get_string_from_utf8()) == OK and parser.data is Dictionary:
		json = parser.data
	if not is_ok:
		code = json.get("code", "unknown")


## Why it was refused, for a designer.
func get_cause() -> String:
	if status == CLOSED:
		return "The level was closed before the server answered."
	match code:
		"forbidden_role":
			return "Your token lets you look at this level, but not change it."
		"needs_generator":
			return "That needs the newer growth rules. Take them on in the Level tab."
		"precondition_failed":
			return "Someone else changed it at the same moment. Try again."
		"unknown":
			return "What answers at that address is not a Spinifex server."
	var detail := Notices.reword(str(json.get("detail", "")))
	return detail if not detail.is_empty() else "%s." % json.get("title", "It was refused")
