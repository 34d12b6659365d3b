extends "play.gd"
## Times the add-on with a real renderer's uploads. No frame is drawn, since a software renderer
## would take every core.

const Scatter := preload("scatter.gd")

const WALK_SPEED := 5.0
const TURN_SPEED := 0.6
const DAB_RADIUS := 10.0
const DABS_IN_ROUND := 5

var plants: Spinifex3D
var camera: Camera3D
var client := HTTPClient.new()


func measure() -> Dictionary:
	stop_drawing()
	plants = add_plants()
	camera = add_camera(Vector3(0, 1.7, 0), Vector3(1, 1.7, 0))
	var result := {"frames": await walk(), "drawn": plants.get_statistics()}
	result.merge(await compare_dabs())
	return result


## The node's milliseconds in each frame of a run at 60 Hz, with colliders and a trail. The camera
## keeps turning.
func walk() -> Array[float]:
	var player := add_player(Vector3.ZERO)
	await settle(plants)
	OS.low_processor_usage_mode_sleep_usec = 0
	Engine.max_fps = 60
	var times: Array[float] = []
	var frame_count: int = 60 * given["seconds"]
	for frame in frame_count:
		player.position += WALK_SPEED / 60 * Vector3(0.8, 0, 0.6)
		camera.position = player.position + 1.7 * Vector3.UP
		camera.rotate_y(TURN_SPEED / 60)
		await process_frame
		times.append(plants.get_statistics()["usec"] / 1000.0)
	player.free()
	return times


## As in the editor, the node follows a daemon with ten times its budget, and the camera looks down.
func compare_dabs() -> Dictionary:
	var url: String = given["url"]
	plants.frame_budget *= 10
	plants.follow_server(url, "forest")
	camera.look_at_from_position(Vector3(0, 40, 40), Vector3.ZERO)
	await settle(plants)
	client.connect_to_host("127.0.0.1", url.get_slice(":", 2).to_int())
	Engine.max_fps = 1000
	var scatter := Scatter.new(plants.get_scene())
	var dabs: Array[float] = []
	var scatters: Array[float] = []
	var rounds: int = given["rounds"]
	seed(1)
	for index in rounds * DABS_IN_ROUND:
		var at := Vector2(randf_range(-30, 30), randf_range(-30, 30))
		var value := randf_range(0, 0.5)
		dabs.append(await dab(at, value))
		if index % DABS_IN_ROUND == 0:
			var started := Time.get_ticks_usec()
			scatter.dab(at, DAB_RADIUS, value)
			scatters.append((Time.get_ticks_usec() - started) / 1000.0)
	return {"dabs": dabs, "scatters": scatters, "scattered": scatter.count}


## From sending the request until every buffer that it changed is uploaded.
func dab(at: Vector2, value: float) -> float:
	await create_timer(0.3).timeout
	await until(is_client_idle, "the connection")
	var stroke := {"points": [[at.x, at.y]], "radius": DAB_RADIUS}
	var body := JSON.stringify({"layer": "vegetation", "stroke": stroke, "value": value})
	var before: int = plants.get_statistics()["instances"]
	var started := Time.get_ticks_usec()
	client.request(HTTPClient.METHOD_POST, "/v1/scenes/forest/paint", [], body)
	client.poll()
	await plants.view_ready
	var elapsed := (Time.get_ticks_usec() - started) / 1000.0
	expect(plants.get_statistics()["instances"] != before, "the dab to show")
	return elapsed


func is_client_idle() -> bool:
	client.poll()
	if client.get_status() == HTTPClient.STATUS_BODY:
		client.read_response_body_chunk()
	return client.get_status() == HTTPClient.STATUS_CONNECTED
