@tool
extends RefCounted
## Runs a coroutine one call at a time. All calls made while it runs lead to one more run.

var _work: Callable
var _is_running := false
var _is_due := false


func _init(work: Callable) -> void:
	_work = work


func run() -> void:
	_is_due = true
	if _is_running:
		return
	_is_running = true
	while _is_due:
		_is_due = false
		await _work.call()
	_is_running = false
