@tool
extends RefCounted
## Reads something from a server again whenever it is asked to, one time after another. All calls
## made while it reads lead to one more reading.
##
## Its owner needs no coroutine, and so may be freed at any time. Godot leaks a coroutine whose
## object is freed while it waits.

const Connection := preload("server/connection.gd")
const Reply := preload("server/reply.gd")

## If this is set, each reading waits until that connection is idle.
var after: Connection

var _connection: Connection
var _list_paths: Callable
var _take: Callable
var _is_due := false
var _is_running := false


## [param list_paths] gives the paths to read, and [param take] is called with their replies.
func _init(connection: Connection, list_paths: Callable, take: Callable) -> void:
	_connection = connection
	_list_paths = list_paths
	_take = take


func run() -> void:
	_is_due = true
	if _is_running:
		return
	_is_running = true
	var _kept_alive := self
	while _is_due and is_instance_valid(_connection):
		if after:
			await after.wait_for_turn()
		_is_due = false
		var replies: Array[Reply] = []
		for path: String in _list_paths.call() if _list_paths.is_valid() else []:
			replies.append(await _connection.fetch(path))
		if _take.is_valid():
			_take.call(replies)
	_is_running = false
