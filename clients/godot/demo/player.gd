extends CharacterBody3D
## A walker, named for the peer that steers it. It knows nothing of Spinifex, which finds it.

const SPEED := 5.0
const BOUNDS := Vector3(100, 0, 100)


func _enter_tree() -> void:
	set_multiplayer_authority(name.to_int())


func _physics_process(_delta: float) -> void:
	if not is_multiplayer_authority():
		return
	var keys := Vector3(_read_axis(KEY_A, KEY_D), 0, _read_axis(KEY_W, KEY_S))
	var arrows := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	var heading := (keys + Vector3(arrows.x, 0, arrows.y)).limit_length()
	velocity = SPEED * heading.rotated(Vector3.UP, PI / 4)
	move_and_slide()
	position = position.clamp(-BOUNDS, BOUNDS)


static func _read_axis(less: Key, more: Key) -> int:
	return int(Input.is_physical_key_pressed(more)) - int(Input.is_physical_key_pressed(less))
