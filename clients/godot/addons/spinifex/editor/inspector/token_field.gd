@tool
extends LineEdit
## Asks for a shared server's token, when that needs one.

const Session := preload("../level/session.gd")
const SharedServer := preload("../server/shared_server.gd")

var _server: SharedServer


func _init() -> void:
	secret = true
	placeholder_text = "Paste your token, and press Enter"
	tooltip_text = "It is kept in your editor settings, and not in the project."
	text_submitted.connect(_submit)


func show_for(session: Session) -> void:
	_server = session.server as SharedServer if session else null
	visible = _server != null and session.needs_token()


func _submit(token: String) -> void:
	clear()
	_server.keep_token(token)
