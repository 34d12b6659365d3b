@tool
extends RefCounted
## Questions to the level, with positions turned between the world's space and the level's. Each
## waits for any ground that it needs grown.

const PackSource := preload("pack_source.gd")
const Shapes := preload("shapes.gd")

enum Set { PLANTS, GRASS }

## An id has its plant's x and z in these parts of a metre.
const LATTICE := 1024.0
## The ground is looked for this far above and below a point.
const GROUND_REACH := 2040.0
const FURTHEST := 100_000.0

var _node: Spinifex3D
var _get_pack: Callable


func _init(node: Spinifex3D, pack_getter: Callable) -> void:
	_node = node
	_get_pack = pack_getter


## The x and z in an id such as "vegetation~mulga~1024~-512".
static func get_place_of(id: String) -> Vector2:
	return Vector2(id.get_slice("~", 2).to_int(), id.get_slice("~", 3).to_int()) / LATTICE


## From three rows of four floats.
static func to_transform(m: PackedFloat32Array) -> Transform3D:
	return Transform3D(
		Vector3(m[0], m[4], m[8]),
		Vector3(m[1], m[5], m[9]),
		Vector3(m[2], m[6], m[10]),
		Vector3(m[3], m[7], m[11]),
	)


## Null while there is no level.
func get_pack() -> PackSource:
	return _get_pack.call()


func get_plant(id: String) -> SpinifexPlant:
	var key := "%s/%s" % [id.get_slice("~", 0), id.get_slice("~", 1)]
	var place := get_place_of(id)
	if get_pack() and key in get_pack().scene["species"]:
		for plant in _find_local(Vector3(place.x, 0, place.y), 0.1, key):
			if plant.id == id:
				return plant
	return null


func find_plants(center: Vector3, radius: float, species: String) -> Array[SpinifexPlant]:
	var found: Array[SpinifexPlant] = []
	if not get_pack():
		return found
	var local := _node.to_local(center)
	var table: Dictionary = get_pack().scene["species"] if species else {"": null}
	for key: String in table:
		if species in [key, key.get_slice("/", 1)]:
			found.append_array(_find_local(local, radius / _get_scale(), key))
	var flat := Vector3(1, 0, 1)
	found.sort_custom(
		func(a: SpinifexPlant, b: SpinifexPlant) -> bool:
			return (
				((a.transform.origin - local) * flat).length_squared()
				< ((b.transform.origin - local) * flat).length_squared()
			)
	)
	return found


## Those of one species, or with "" all but grass, within a circle in the level's space.
func list_bin(place: Vector2i, key: String, center: Vector3, radius: float) -> Array[SpinifexPlant]:
	var pack := get_pack()
	var is_grass: bool = key and pack.scene["species"][key]["set"] == "grass"
	var in_set := Set.GRASS if is_grass else Set.PLANTS
	var plants: Array[SpinifexPlant] = []
	var listed := pack.alone().list_plants(place.x, place.y, in_set, key, center, radius)
	for found: Dictionary in listed:
		plants.append(_make_plant(found))
	return plants


func cast_ray(from: Vector3, to: Vector3, meets: int) -> Dictionary:
	var pack := get_pack()
	var hit := pack.world.cast_ray(_node.to_local(from), _node.to_local(to), meets) if pack else {}
	var position: Vector3 = hit.get("position_m", _node.to_local(to))
	var normal: Vector3 = hit.get("normal", Vector3.ZERO)
	return {
		"hit": hit.get("met", 0) != 0,
		"position": _node.to_global(position),
		"normal": _node.global_basis.orthonormalized() * normal,
		"id": hit.get("id", ""),
		"species": hit.get("species", ""),
		"visibility": hit.get("visibility", 1.0),
	}


func find_overlaps(shape: Shape3D, at: Transform3D) -> PackedStringArray:
	var described := Shapes.describe(shape, _node.global_transform.affine_inverse() * at)
	if described.is_empty():
		push_error("Give a SphereShape3D, BoxShape3D, CapsuleShape3D or CylinderShape3D.")
	return get_pack().world.list_overlaps(described) if get_pack() and described else []


func get_cover(feet: Vector3, height: float) -> Dictionary:
	var pack := get_pack()
	var cover := pack.world.get_cover(_node.to_local(feet), height / _get_scale()) if pack else {}
	return {
		"hidden": cover.get("hidden", 0.0),
		"canopy": cover.get("canopy", 0.0),
		"grass_height": cover.get("grass_height_m", 0.0) * _get_scale(),
	}


## In the level's space. Where there is no ground, its y is 0.
func get_ground_under(local: Vector3) -> Vector3:
	var reach := GROUND_REACH * Vector3.UP
	var pack := get_pack()
	if pack and local.length() < FURTHEST:
		var hit := pack.world.cast_ray(local + reach, local - reach, Spinifex3D.RayMask.TERRAIN)
		if hit.get("met"):
			return hit["position_m"]
	return Vector3(local.x, 0, local.z)


func explain(point: Vector3) -> Dictionary:
	var json := get_pack().alone().explain(_node.to_local(point)) if get_pack() else ""
	return JSON.parse_string(json) if json else {}


func _get_scale() -> float:
	return _node.global_basis.x.length()


func _find_local(center: Vector3, radius: float, key: String) -> Array[SpinifexPlant]:
	var found: Array[SpinifexPlant] = []
	for place in get_pack().get_bins_near(center, radius):
		found.append_array(list_bin(place, key, center, radius))
	return found


func _make_plant(found: Dictionary) -> SpinifexPlant:
	var m: PackedFloat32Array = found["matrix"]
	var plant := SpinifexPlant.new()
	plant.id = found["id"]
	plant.species = found["species"]
	plant.variant = found["variant"]
	plant.transform = to_transform(m)
	plant.global_transform = _node.global_transform * plant.transform
	plant.vigour = m[12]
	plant.phase = m[13]
	return plant
