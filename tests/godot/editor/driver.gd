@tool
extends EditorPlugin
## Plays the scenarios that the command line names after [code]--[/code], and then quits.

## Godot reloads all scripts just after a project's first scan, which would cancel a coroutine.
const _QUIET_FRAMES := 10

var _quiet_frames := 0


func _process(_delta: float) -> void:
	var is_scanning := EditorInterface.get_resource_filesystem().is_scanning()
	_quiet_frames = 0 if is_scanning else _quiet_frames + 1
	if _quiet_frames == _QUIET_FRAMES:
		set_process(false)
		_play(OS.get_cmdline_user_args())


func _play(arguments: PackedStringArray) -> void:
	for scenario_name in arguments[0].split(","):
		var scenario: Node = load("res://addons/driver/%s.gd" % scenario_name).new()
		add_child(scenario)
		await scenario.prepare_window()
		await scenario.play(arguments.slice(1))
		await scenario.close_without_saving()
		scenario.queue_free()
	print("The scenarios ended.")
	get_tree().quit()
