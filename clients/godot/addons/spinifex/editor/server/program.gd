@tool
extends RefCounted
## A run of one of the programs that come with the add-on. Its standard input stays open for as
## long as this object lives.

const _FOLDER := "res://addons/spinifex/bin"
const _KEPT_CHARACTERS := 4096
const _RUNNABLE := (
	FileAccess.UNIX_READ_OWNER | FileAccess.UNIX_WRITE_OWNER | FileAccess.UNIX_EXECUTE_OWNER
)

## The end of what it has written on its standard output, and on its standard error.
var output := ""
var errors := ""

## 0 unless it is running.
var _pid := 0
var _stdio: FileAccess
var _stderr: FileAccess
var _exit_code := -1


func _init(program_name: String, arguments: PackedStringArray) -> void:
	var is_windows := OS.has_feature("windows")
	var path := _FOLDER.path_join(program_name + (".exe" if is_windows else ""))
	if not FileAccess.file_exists(path):
		errors = "%s is missing. Install the add-on again." % path
		return
	if not is_windows:
		# Unzipping loses the right to run it.
		var permissions := FileAccess.get_unix_permissions(path)
		if permissions & _RUNNABLE != _RUNNABLE:
			FileAccess.set_unix_permissions(path, permissions | _RUNNABLE)
	var child := OS.execute_with_pipe(ProjectSettings.globalize_path(path), arguments, false)
	if child.is_empty():
		errors = "%s cannot be run." % path
		return
	_pid = child.pid
	_stdio = child.stdio
	_stderr = child.stderr


## Takes in what it has written, so that it never waits on a full pipe. False once it has ended.
func poll() -> bool:
	if _pid == 0:
		return false
	var is_running := OS.is_process_running(_pid)
	output = (output + _read(_stdio)).right(_KEPT_CHARACTERS)
	errors = (errors + _read(_stderr)).right(_KEPT_CHARACTERS)
	if not is_running:
		_exit_code = OS.get_process_exit_code(_pid)
		_pid = 0
	return is_running


## Blocks until it ends, and says whether it succeeded.
func wait() -> bool:
	while poll():
		OS.delay_msec(5)
	return _exit_code == 0


func kill() -> void:
	if poll():
		OS.kill(_pid)
		_pid = 0


static func _read(pipe: FileAccess) -> String:
	var bytes := PackedByteArray()
	while true:
		var more := pipe.get_buffer(_KEPT_CHARACTERS)
		if more.is_empty():
			break
		bytes.append_array(more)
	return bytes.get_string_from_utf8()
