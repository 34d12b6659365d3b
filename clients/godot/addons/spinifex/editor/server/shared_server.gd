@tool
extends "server.gd"
## A server that a team shares. Its token is in the user's editor settings, outside the project, and
## goes only to the address that it was typed for.

const _TOKENS_SETTING := "spinifex/tokens"
const _DEFAULT_PORT := 7470


func _init(address: String) -> void:
	is_shared = true
	url = url_of(address)
	notes_folder = get_cache_folder().path_join("shared-" + url.md5_text())
	token = _read_tokens().get(url, "")


## Completes an address such as [code]studio[/code] or [code]studio:7470/[/code].
static func url_of(address: String) -> String:
	var typed := address.strip_edges().rstrip("/")
	if typed.is_empty() or "://" in typed:
		return typed
	return "http://" + (typed if ":" in typed or "/" in typed else "%s:%d" % [typed, _DEFAULT_PORT])


func keep_token(typed: String) -> void:
	token = typed.strip_edges()
	var tokens := _read_tokens().merged({url: token}, true)
	EditorInterface.get_editor_settings().set_setting(_TOKENS_SETTING, tokens)
	changed.emit()


static func _read_tokens() -> Dictionary:
	var settings := EditorInterface.get_editor_settings()
	return settings.get_setting(_TOKENS_SETTING) if settings.has_setting(_TOKENS_SETTING) else {}
