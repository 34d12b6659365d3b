@tool
extends Node
## Calls back each frame after the cameras have moved, and in a game each physics tick before the
## bodies do. It leaves the [Spinifex3D]'s own callbacks and priorities to the user.

## A callable does not keep its object, which must outlast a change of the node's script to tidy up.
var _callee: RefCounted
var _on_frame: Callable
var _on_tick: Callable


func _init(on_frame := Callable(), on_tick := Callable()) -> void:
	_callee = on_frame.get_object() as RefCounted
	_on_frame = on_frame
	_on_tick = on_tick
	process_priority = 1000
	process_physics_priority = -1000


func _ready() -> void:
	set_physics_process(not Engine.is_editor_hint())


func _process(delta: float) -> void:
	_on_frame.call(delta)


func _physics_process(delta: float) -> void:
	_on_tick.call(delta)
