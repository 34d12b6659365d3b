@tool
extends "server.gd"
## A spinifexd of this editor's own, on a free loopback port and with a random token.
##
## It stops when its input closes, so it ends with the editor however that ends. Each edit is on
## disk before it is answered, so neither's crash loses one. A second editor on the project finds
## the first data folder locked, and takes the next.

const Program := preload("program.gd")

const _READY := "listening on "
const _LOCKED := "Another spinifexd is using"
const _MAX_QUICK_FAILURES := 4
const _QUICK_MS := 10_000
const _MODEL_HISTORY_BYTES := 64 << 20

var _program: Program
var _folder_number := 1
var _started_ms := 0
var _quick_failures := 0
var _token_file := get_cache_folder().path_join("token-%d" % OS.get_process_id())


func _ready() -> void:
	token = Crypto.new().generate_random_bytes(24).hex_encode()
	_start()


func _process(_delta: float) -> void:
	poll()


func _exit_tree() -> void:
	_program.kill()
	DirAccess.remove_absolute(_token_file)


func poll() -> void:
	if not fault.is_empty():
		return
	if not _program.poll():
		_on_ended()
	elif url.is_empty() and "\n" in _program.output:
		url = _program.output.get_slice("\n", 0).trim_prefix(_READY).strip_edges()
		notes_folder = _get_folder().path_join("unsaved")
		DirAccess.remove_absolute(_token_file)
		changed.emit()


func _get_folder() -> String:
	return get_cache_folder().path_join("editor-%d" % _folder_number)


func _start() -> void:
	DirAccess.make_dir_recursive_absolute(_get_folder())
	_write_token_file()
	var arguments: PackedStringArray = ["--stop-with-input", "--listen", "127.0.0.1:0"]
	arguments.append_array(["--log-level", "error"])
	arguments.append_array(["--limit", "model_history_bytes=%d" % _MODEL_HISTORY_BYTES])
	arguments.append_array(["--token-file", ProjectSettings.globalize_path(_token_file)])
	arguments.append_array(["--data", ProjectSettings.globalize_path(_get_folder() + "/data")])
	_program = Program.new("spinifexd", arguments)
	_started_ms = Time.get_ticks_msec()


## If this fails, spinifexd says so and does not start.
func _write_token_file() -> void:
	var file := FileAccess.open(_token_file, FileAccess.WRITE_READ)
	if not file:
		return
	if not OS.has_feature("windows"):
		var private := FileAccess.UNIX_READ_OWNER | FileAccess.UNIX_WRITE_OWNER
		FileAccess.set_unix_permissions(_token_file, private)
	file.store_line("edit " + token)


func _on_ended() -> void:
	url = ""
	var holds_levels := not notes_folder.is_empty()
	if _LOCKED in _program.errors and not holds_levels:
		_folder_number += 1
	elif Time.get_ticks_msec() - _started_ms < _QUICK_MS:
		_quick_failures += 1
	else:
		_quick_failures = 0
	if _quick_failures < _MAX_QUICK_FAILURES:
		_start()
	else:
		var cause := _program.errors.strip_edges().get_slice("\n", 0)
		fault = "Spinifex's tools cannot start. %s Then reload the project." % cause
	changed.emit()
