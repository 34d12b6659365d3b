@tool
extends EditorImportPlugin
## Makes a [SpinifexLevel] of a source file or a pack.
##
## A file that cannot be packed gives a level with no pack, so that its scenes still open and the
## node can say what is wrong.

const LevelFile := preload("level/level_file.gd")
const ModelFolder := preload("level/model_folder.gd")
const Notices := preload("notices.gd")
const Program := preload("server/program.gd")

const PACK_EXTENSION := "spx"
const _PACK_START: PackedByteArray = [0x89, 0x53, 0x50, 0x58, 0x0D, 0x0A, 0x1A, 0x0A]

## Packs that a server has made of files about to be imported, by each file's digest. A server has
## the models prepared already, which spares seconds on each save.
static var offered_packs: Dictionary[String, PackedByteArray] = {}


func _get_importer_name() -> String:
	return "spinifex.level"


func _get_visible_name() -> String:
	return "Spinifex Level"


func _get_recognized_extensions() -> PackedStringArray:
	return [LevelFile.EXTENSION, PACK_EXTENSION]


func _get_save_extension() -> String:
	return "res"


func _get_resource_type() -> String:
	return "Resource"


func _get_preset_count() -> int:
	return 0


func _get_import_options(_path: String, _preset_index: int) -> Array[Dictionary]:
	return []


func _import(
	source_file: String,
	save_path: String,
	_options: Dictionary,
	_platform_variants: Array[String],
	_gen_files: Array[String]
) -> Error:
	var level := SpinifexLevel.new()
	if source_file.get_extension().to_lower() == PACK_EXTENSION:
		level.pack = _read_pack(source_file)
	else:
		level.pack = _make_pack(source_file, save_path + "." + PACK_EXTENSION)
	return ResourceSaver.save(level, save_path + "." + _get_save_extension())


static func _read_pack(path: String) -> PackedByteArray:
	var bytes := FileAccess.get_file_as_bytes(path)
	if bytes.slice(0, _PACK_START.size()) == _PACK_START:
		return bytes
	push_error("%s is not a Spinifex pack. If it is kept in Git LFS, run git lfs pull." % path)
	return []


static func _make_pack(source_file: String, pack_file: String) -> PackedByteArray:
	var digest := LevelFile.digest_of(source_file)
	if offered_packs.has(digest):
		var offered := offered_packs[digest]
		offered_packs.erase(digest)
		return offered
	var arguments: PackedStringArray = [
		"pack",
		ProjectSettings.globalize_path(source_file),
		ProjectSettings.globalize_path(pack_file),
	]
	if DirAccess.dir_exists_absolute(ModelFolder.PATH):
		arguments.append_array(["--models", ProjectSettings.globalize_path(ModelFolder.PATH)])
	var program := Program.new("spinifex", arguments)
	if not program.wait():
		var cause := Notices.reword(program.errors.trim_prefix("spinifex: "))
		push_error("The level %s cannot be imported. %s" % [source_file, cause])
		return []
	var pack := FileAccess.get_file_as_bytes(pack_file)
	DirAccess.remove_absolute(pack_file)
	return pack
