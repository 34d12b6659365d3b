@tool
extends RefCounted
## One camera in one frame, in the level's space, and the cameras of libspinifex that stand for it.

const View := preload("view.gd")

## libspinifex's SPX_GRASS_END_M.
const GRASS_END := 160.0
## Bins are asked for a little finer than they are drawn, so that they are there in time.
const BIN_DETAIL := 1.15
## Bins are held all round a camera, so that it can turn at once. Only those that it faces are held
## for a lens narrower than this, in degrees.
const LEAST_FOV_ALL_ROUND := 40.0
## How far around a view that is not all round bins are held, for shadows and for moving.
const MARGIN := 40.0
## Bins are asked for again once a camera has moved this many metres, or has turned or zoomed by
## this share.
const MOVE := 4.0
const CHANGE := 0.04
const FURTHEST := 16000.0
const ONLY_PLANTS := 1

var camera: Camera3D
var position: Vector3
var forward: Vector3
var is_orthographic: bool
## The metres that the screen's height spans. In perspective, that is at 1 m.
var height: float
var far: float
## All of it but its place and its bearing.
var lens: Vector4

var _up: Vector3
var _aspect: float
var _detail: float


func _init(of_camera: Camera3D, to_level: Transform3D, detail: float) -> void:
	camera = of_camera
	var pose := to_level * camera.get_camera_transform()
	var projection := camera.get_camera_projection()
	var scale := to_level.basis.x.length()
	position = pose.origin
	forward = -pose.basis.z.normalized()
	is_orthographic = projection.is_orthogonal()
	height = 2.0 / absf(projection.y.y) * (scale if is_orthographic else 1.0)
	far = minf(camera.far * scale, FURTHEST)
	_up = pose.basis.y.normalized()
	_aspect = clampf(absf(projection.y.y / projection.x.x), 0.01, 100.0)
	_detail = detail
	lens = Vector4(-height if is_orthographic else height, _aspect, detail, far)


## A viewport of no size has no view.
func is_sound() -> bool:
	return is_finite(height + _aspect) and height > 0.001 and position.is_finite()


func needs_same_bins_as(other: View) -> bool:
	var zoom := (lens / other.lens - Vector4.ONE).length()
	var turn := forward.distance_to(other.forward) + _up.distance_to(other._up)
	return (
		position.distance_to(other.position) < MOVE
		and zoom < CHANGE
		and (turn < CHANGE or _is_wide())
	)


## The camera as it is.
func describe() -> Dictionary:
	return {
		"type": int(is_orthographic),
		"position_m": position,
		"target_m": position + 1000 * forward,
		"up": _up,
		"fov_y_deg": _get_fov(),
		"ortho_height_m": height,
		"aspect": _aspect,
		"far_m": far,
		"detail": _detail,
	}


## The one or two cameras whose bins it needs.
func get_requests() -> Array[Dictionary]:
	var requests: Array[Dictionary] = []
	if not is_orthographic:
		var all_round := _request(maxf(_get_fov(), LEAST_FOV_ALL_ROUND), far)
		all_round.merge({"target_m": position + 1000 * Vector3.FORWARD, "up": Vector3.UP}, true)
		all_round["plants_distance_m"] = far
		requests.append(all_round)
	if not _is_wide():
		requests.append(_request(_get_fov(), MARGIN))
	return requests


func _is_wide() -> bool:
	return not is_orthographic and _get_fov() >= LEAST_FOV_ALL_ROUND


func _get_fov() -> float:
	return clampf(rad_to_deg(2 * atan(height / 2)), 0.1, 179.0)


func _request(fov: float, margin: float) -> Dictionary:
	var detail := BIN_DETAIL * _detail
	var request := describe()
	request.merge({"fov_y_deg": fov, "margin_m": margin, "detail": detail, "far_bins": 1}, true)
	if not is_orthographic:
		request["grass_distance_m"] = GRASS_END * detail / (2 * tan(deg_to_rad(fov) / 2))
	elif height >= GRASS_END * detail:
		request["sets"] = ONLY_PLANTS
	return request
