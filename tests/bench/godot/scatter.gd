extends RefCounted
## The baseline: a plain scatter in typed GDScript, with a MultiMesh for each species. After a dab
## on its mask it draws each species' number of random places again, keeps those that the mask
## allows, turns and scales them, and sets each transform. It has no terrain, spacing or levels.

var count := 0

var _rect: Rect2
var _mask: Image
var _multimeshes: Array[MultiMesh] = []


func _init(scene: Dictionary) -> void:
	var corners: PackedFloat64Array = scene["rect"]
	_rect = Rect2(corners[0], corners[1], corners[2] - corners[0], corners[3] - corners[1])
	_mask = Image.create_empty(ceili(_rect.size.x), ceili(_rect.size.y), false, Image.FORMAT_R8)
	_mask.fill(Color.WHITE)
	for key: String in scene["species"]:
		var multimesh := MultiMesh.new()
		multimesh.transform_format = MultiMesh.TRANSFORM_3D
		multimesh.mesh = BoxMesh.new()
		multimesh.instance_count = scene["species"][key]["per_hectare"] * _rect.get_area() / 1e4
		multimesh.custom_aabb = AABB().grow(_rect.size.x)
		if multimesh.instance_count > 0:
			_multimeshes.append(multimesh)


func dab(at: Vector2, radius: float, value: float) -> void:
	_mask.fill_rect(Rect2(at - _rect.position, Vector2.ZERO).grow(radius), Color(value, 0, 0))
	count = 0
	for multimesh in _multimeshes:
		_refill(multimesh)


func _refill(multimesh: MultiMesh) -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var size := _rect.size - Vector2.ONE
	var kept := 0
	for index in multimesh.instance_count:
		var place := Vector2(random.randf(), random.randf()) * size
		if random.randf() < _mask.get_pixelv(place).r:
			var basis := Basis(Vector3.UP, TAU * random.randf()) * random.randf_range(0.7, 1.3)
			place += _rect.position
			multimesh.set_instance_transform(kept, Transform3D(basis, Vector3(place.x, 0, place.y)))
			kept += 1
	multimesh.visible_instance_count = kept
	count += kept
