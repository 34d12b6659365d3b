@tool
@abstract
extends RefCounted
## Where one view's bins come from: a pack or a server. Events are those of libspinifex.

enum Event {
	LOAD = 1,
	DROP,
	VIEW_READY,
	CONNECTED,
	DISCONNECTED,
	SCENE,
	WIND,
	CHANGE,
	REPLY,
	VIEW_REFUSED,
}

const Source := preload("source.gd")
const STATUS_OK := 200


## Takes the members of an [code]spx_camera_t[/code]. False means to ask again later.
@abstract func set_camera(camera: Dictionary) -> bool


## The next event, or an empty one.
@abstract func poll() -> Dictionary


## Asks for a file of the scene. Gives the [code]request[/code] that its reply will have.
@abstract func fetch(path: String) -> int


## A source of the same plants, for another view.
@abstract func open_another() -> Source


static func text_of(event: Dictionary) -> String:
	var data: PackedByteArray = event["data"]
	return data.get_string_from_utf8()
