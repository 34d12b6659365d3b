@tool
extends Node
## Keeps a level's file and its scene on the server in step.
##
## The file is overwritten only while it holds nothing that the server has not seen. Otherwise the
## user is asked. A note in the project's cache has the digest of the file that the server's scene
## grew from. On a private server the note is there only while there is unsaved work, so one that is
## found on opening means that an editor crashed.

## [member question] or the unsaved state is new.
signal changed
## The file's content has replaced the server's.
signal loaded
## The file must be imported again.
signal import_needed(path: String)

const LevelFile := preload("level_file.gd")
const LevelWriter := preload("level_writer.gd")
const ModelFolder := preload("model_folder.gd")
const Notices := preload("../notices.gd")
const Reply := preload("../server/reply.gd")
const Session := preload("session.gd")
const Step := preload("step.gd")

const _WATCH_INTERVAL_S := 0.5

var session: Session
var file: LevelFile
## What is wrong with the file, or what the user must decide. Empty if all is well.
var question := ""
## What the user may answer: a label, and what it does.
var answers: Dictionary[String, Callable] = {}

## Of the file whose content the server's scene has, or grew from.
var _base_digest := ""
## Of the file when it was last acted on.
var _seen_digest := ""
var _edit_count := 0
var _saved_edit_count := 0
var _is_comparing := false
var _is_saving := false
var _is_packing := false
## The user has not agreed to lose the unsaved work, so it is to be there at the next opening.
var _keeps_unsaved := false
var _save_fault := ""


func _init(its_session: Session, its_file: LevelFile) -> void:
	session = its_session
	file = its_file
	session.edited.connect(_count_edit)
	add_child(session)


func _ready() -> void:
	var timer := Timer.new()
	add_child(timer)
	timer.timeout.connect(_watch)
	timer.start(_WATCH_INTERVAL_S)
	_compare(_open)


func _exit_tree() -> void:
	if session.is_open and not session.server.is_shared and not _keeps_unsaved:
		DirAccess.remove_absolute(_get_note_path())


## Whether it is known to have changes that neither its file nor a shared server has.
func has_unsaved_work() -> bool:
	if session.server.is_shared:
		return session.is_open and session.edits.is_busy() and session.get_fault() != ""
	return is_edited()


## Whether closing it would lose anything. It blocks until a shared server answers or fails to.
func would_lose_work() -> bool:
	if not session.server.is_shared or not session.is_open:
		return has_unsaved_work()
	session.edits.block_while(session.edits.is_busy)
	return session.edits.is_busy()


## Whether this user has changed it since the file was written.
func is_edited() -> bool:
	return _edit_count != _saved_edit_count


## Whether it is open, with nothing about its file to be settled.
func is_in_step() -> bool:
	return session.is_open and not _is_comparing and answers.is_empty()


func keep_unsaved() -> void:
	_keeps_unsaved = true


func get_fault() -> String:
	return question if question else _save_fault


## Writes the file, and blocks until that is done, since the editor may be about to close.
func save() -> void:
	session.edits.block_while(session.edits.is_busy)
	if not session.is_open:
		return
	_watch()
	session.edits.block_while(func() -> bool: return _is_comparing)
	if not _is_saving and (is_edited() or session.server.is_shared or _seen_digest.is_empty()):
		_write(_base_digest)
	session.edits.block_while(func() -> bool: return _is_saving)
	if _is_saving:
		Notices.warn("%s is not saved yet. %s" % [_get_name(), session.get_fault()])
	_keeps_unsaved = is_edited()


## Blocks until any file that has just been written is ready to import.
func finish_packing() -> void:
	session.reads.block_while(func() -> bool: return _is_packing)


## Makes the level what the file holds, as a step that can be undone.
func load_file() -> void:
	_compare(_load.bind(Step.new(session, "Load " + _get_name()) if session.is_open else null))


func _get_name() -> String:
	return file.get_path().get_file()


func _get_note_path() -> String:
	var key := "%d %s" % [file.uid, session.scene_name]
	return session.server.notes_folder.path_join(key.md5_text())


func _read_note() -> String:
	var path := _get_note_path()
	return FileAccess.get_file_as_string(path) if FileAccess.file_exists(path) else ""


func _update_note() -> void:
	var path := _get_note_path()
	if not is_edited() and not session.server.is_shared:
		DirAccess.remove_absolute(path)
	elif LevelFile.write_draft(path, _base_digest.to_utf8_buffer()):
		LevelFile.accept_draft(path)


func _count_edit() -> void:
	_edit_count += 1
	if _edit_count == _saved_edit_count + 1:
		_update_note()
		changed.emit()


## Notes that the server's scene and the file with this digest agree.
func _agree(digest: String, edit_count: int) -> void:
	_base_digest = digest
	_seen_digest = digest
	_saved_edit_count = edit_count
	_keeps_unsaved = false
	_save_fault = ""
	_update_note()
	_ask("")


func _ask(text: String, choices: Dictionary[String, Callable] = {}) -> void:
	question = text
	answers = choices
	changed.emit()


## Runs a coroutine that compares the file with the server's scene, or loads it.
func _compare(work: Callable) -> void:
	_is_comparing = true
	await session.edits.wait_for_turn()
	_seen_digest = file.watch_digest()
	await work.call()
	_is_comparing = false


func _watch() -> void:
	if not _is_comparing and not _is_saving and file.watch_digest() != _seen_digest:
		_compare(_take_file if session.is_open else _open)


func _open() -> void:
	var found := await session.edits.fetch(session.path_of(""))
	_base_digest = _read_note()
	if found.is_ok and (session.server.is_shared or _base_digest):
		await session.open()
		if not session.server.is_shared:
			_edit_count += 1
			EditorInterface.mark_scene_as_unsaved()
			Notices.tell("Your unsaved changes to %s have been recovered." % _get_name())
		await _take_file()
	elif not session.server.is_shared:
		await session.send(HTTPClient.METHOD_DELETE, "", null, {"forever": true})
		await _load(null)
	elif found.code == "not_found":
		var text := "The server has no scene named '%s'." % session.scene_name
		_ask(text, {"Upload This Level": load_file})
	else:
		_ask(found.get_cause())


## Acts on a file that may not be the one that the server's scene grew from.
func _take_file() -> void:
	var digest := _seen_digest
	if digest == _base_digest:
		_ask("")
	elif digest.is_empty():
		_ask("%s has been deleted. Saving the scene will write it again." % _get_name())
	elif not is_edited() and not session.server.is_shared:
		await _load(null)
	elif await _equals_file():
		_agree(digest, _edit_count)
		import_needed.emit(file.get_path())
	elif session.server.is_shared:
		var text := "%s differs from the server's level, and may hold work that the server lacks."
		var keep := _write.bind(digest)
		_ask(text % _get_name(), {"Keep the Server's": keep, "Upload the File": load_file})
	else:
		var text := "%s has changed on disk, and you have unsaved changes to it."
		_ask(text % _get_name(), {"Keep Mine": _write.bind(digest), "Load the File": load_file})


func _equals_file() -> bool:
	var bytes := FileAccess.get_file_as_bytes(file.get_path())
	var trial := await session.try_edit(HTTPClient.METHOD_PUT, "source", bytes)
	return trial.is_ok and not trial.json.changed and not trial.json.wind_changed


func _load(step: Step) -> void:
	var digest := _seen_digest
	var path := file.get_path()
	if digest.is_empty():
		_ask("%s is missing." % path)
		return
	var bytes := FileAccess.get_file_as_bytes(path)
	await ModelFolder.upload(session, path)
	await session.edits.wait_for_turn()
	if not step and is_edited():
		await _take_file()
		return
	var reply: Reply
	if step:
		reply = await step.edit(HTTPClient.METHOD_PUT, "source", bytes)
	else:
		reply = await session.send(HTTPClient.METHOD_PUT, "source", bytes)
	if not reply.is_ok:
		var choices: Dictionary[String, Callable] = {}
		if session.is_open:
			choices["Overwrite the File"] = _write.bind(digest)
		_ask("%s cannot be loaded. %s" % [_get_name(), reply.get_cause()], choices)
		return
	_agree(digest, _edit_count)
	var was_open := session.is_open
	await session.open()
	loaded.emit()
	if was_open or (load(path) as SpinifexLevel).pack.is_empty():
		_have_imported(digest)


func _write(expected_digest: String) -> void:
	_is_saving = true
	await session.edits.wait_for_turn()
	var edit_count := _edit_count
	var path := file.get_path()
	var old_digest := LevelFile.digest_of(path)
	var fault := await LevelWriter.write(session, path, expected_digest)
	_is_saving = false
	if fault:
		_save_fault = "%s was not saved. %s" % [_get_name(), fault]
		Notices.warn(_save_fault)
		changed.emit()
		return
	_agree(LevelFile.digest_of(path), edit_count)
	if _base_digest != old_digest:
		_have_imported(_base_digest)


func _have_imported(digest: String) -> void:
	_is_packing = true
	await LevelWriter.offer_pack(session, digest)
	_is_packing = false
	import_needed.emit(file.get_path())
