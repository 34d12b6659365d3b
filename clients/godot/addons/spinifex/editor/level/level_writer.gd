@tool
extends RefCounted
## Writes a server's scene into the project.

const ImportPlugin := preload("../import_plugin.gd")
const LevelFile := preload("level_file.gd")
const ModelFolder := preload("model_folder.gd")
const Session := preload("session.gd")


## Writes the level to a file and its models to their folder, if the file there has this digest or
## is missing. Gives the reason if it fails.
static func write(from: Session, path: String, expected_digest: String) -> String:
	var source := await from.edits.fetch(from.path_of("source"))
	if not source.is_ok:
		return source.get_cause()
	if not LevelFile.write_draft(path, source.bytes):
		return "Is the disk full, or its folder read-only?"
	var draft := LevelFile.draft_of(path)
	var held := LevelFile.models_of(path)
	var fault := await ModelFolder.download(from, LevelFile.models_of(draft), held)
	var digest := LevelFile.digest_of(path)
	if not fault and digest not in [expected_digest, ""]:
		fault = "It has been changed outside this editor."
	if fault or digest == LevelFile.digest_of(draft):
		DirAccess.remove_absolute(draft)
		return fault
	if not LevelFile.accept_draft(path):
		return "Is it read-only, or open in another program?"
	var kept := LevelFile.models_of(path)
	ModelFolder.delete_unused(
		held.keys().filter(func(model: String) -> bool: return model not in kept)
	)
	return ""


## Gives the importer the server's pack, if the level is still what the file with this digest holds.
static func offer_pack(from: Session, digest: String) -> void:
	var pack := await from.read("pack")
	var source := await from.read("source")
	if pack.is_ok and source.is_ok and LevelFile.digest_of_bytes(source.bytes) == digest:
		ImportPlugin.offered_packs[digest] = pack.bytes
