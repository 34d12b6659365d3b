@tool
extends Node
## A spinifexd that holds the levels being edited.

## [member url], [member token] or [member fault] is new.
@warning_ignore("unused_signal")
signal changed

## Empty while it is not running.
var url := ""
var token := ""
## Why it cannot be used at all, if it cannot.
var fault := ""
## Whether other people edit on it, so that it keeps a level after the editor has closed.
var is_shared := false
## Where this computer keeps notes about the levels on it. Set by the time that it has a URL.
var notes_folder := ""


## Keeps it running, while the editor's main loop is blocked too.
func poll() -> void:
	pass


## The add-on's own folder in the project's cache, which is neither committed nor exported.
static func get_cache_folder() -> String:
	var editor_cache := EditorInterface.get_editor_paths().get_project_settings_dir()
	return editor_cache.get_base_dir().path_join("spinifex")
