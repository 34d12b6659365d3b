extends Node
## An autoload of an exported game. Prints the game's files and its trees, and quits.


func _ready() -> void:
	await get_tree().process_frame
	var plants: Spinifex3D = get_tree().current_scene.get_node("Plants")
	var trees := plants.find_plants(Vector3.ZERO, 100, "mulga")
	var result := {
		"files": _list_files("res://"),
		"trees": trees.map(func(tree: SpinifexPlant) -> String: return tree.id),
		"looks": plants.get_species()["vegetation/mulga"].looks,
		"pack": Marshalls.raw_to_base64(load("res://finished.spx").pack.slice(0, 32)),
	}
	print("result: ", JSON.stringify(result))
	get_tree().quit()


func _list_files(folder: String) -> Array:
	var files := Array(DirAccess.get_files_at(folder)).map(folder.path_join)
	for inner in DirAccess.get_directories_at(folder):
		files.append_array(_list_files(folder.path_join(inner)))
	return files
