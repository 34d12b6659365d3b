@tool
extends AcceptDialog
## Asks what to do when saving a level would overwrite a change to its file.

const LevelStore := preload("../level/level_store.gd")


func _init(store: LevelStore) -> void:
	title = "The Level Was Not Saved"
	dialog_text = store.question
	ok_button_text = "Decide Later"
	exclusive = false
	for label in store.answers:
		var button := add_button(label, true)
		button.pressed.connect(store.answers[label])
		button.pressed.connect(queue_free)
	confirmed.connect(queue_free)
	canceled.connect(queue_free)
	store.changed.connect(queue_free)
	store.tree_exiting.connect(queue_free)


func _ready() -> void:
	popup_centered.call_deferred()
