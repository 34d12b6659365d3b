extends "play.gd"
## Has Godot read every script with its warnings as errors, and the stricter ones too.

const PREFIX := "debug/gdscript/warnings/"
const STRICTER: Array[String] = [
	"untyped_declaration",
	"unsafe_property_access",
	"unsafe_method_access",
	"unsafe_cast",
	"unsafe_call_argument",
]
const WARN := 1
const ERROR := 2


func check_scripts() -> int:
	for setting in ProjectSettings.get_property_list():
		var name: String = setting["name"]
		var is_level: bool = name.begins_with(PREFIX) and setting["type"] == TYPE_INT
		if is_level and (ProjectSettings.get_setting(name) == WARN or name.get_file() in STRICTER):
			ProjectSettings.set_setting(name, ERROR)
	ProjectSettings.set_setting(PREFIX + "directory_rules", {})
	await process_frame
	await process_frame
	var folder: String = given["folder"]
	return check_folder(folder)


func check_folder(folder: String) -> int:
	var count := 0
	for inner in DirAccess.get_directories_at(folder):
		count += check_folder(folder.path_join(inner))
	for file in DirAccess.get_files_at(folder):
		var path := folder.path_join(file)
		if file.ends_with(".gd") and not path in ["res://lint.gd", "res://play.gd"]:
			var script: GDScript = load(path)
			expect(script.reload() == OK, path + " to have no warning")
			count += 1
	return count
