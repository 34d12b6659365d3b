@tool
extends EditorExportPlugin
## Keeps the editor's tools out of an exported game, and reports levels that would be bare in it.

const ImportPlugin := preload("import_plugin.gd")
const LevelFile := preload("level/level_file.gd")

const _EDITOR_ONLY: PackedStringArray = [
	"res://addons/spinifex/editor/",
	"res://addons/spinifex/plugin.",
]

## Whether a level has been exported with no plants.
var has_failed := false


## Export plug-ins run in the order of their names. This one must skip a script before the one named
## GDScript compiles it.
func _get_name() -> String:
	return "Add-on Spinifex"


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	for start in _EDITOR_ONLY:
		if path.begins_with(start):
			skip()
	if path.get_extension().to_lower() in [LevelFile.EXTENSION, ImportPlugin.PACK_EXTENSION]:
		var level := load(path) as SpinifexLevel
		if not level or level.pack.is_empty():
			has_failed = true
			get_export_platform().add_message(
				EditorExportPlatform.EXPORT_MESSAGE_ERROR,
				"Spinifex",
				"%s could not be imported, so it has no plants. Reimport it to see why." % path
			)
