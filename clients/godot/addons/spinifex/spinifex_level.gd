@tool
@icon("spinifex_3d.svg")
class_name SpinifexLevel
extends Resource
## A level of vegetation and wind, for a [Spinifex3D] to grow.
##
## Godot makes one from each [code].spinifex[/code] or [code].spx[/code] file in the project. For a
## level that a game downloads, set [member pack] to the bytes of its [code].spx[/code] file.

## The level with its models, as [code]spinifex pack[/code] writes it.
@export_storage var pack: PackedByteArray:
	set(value):
		pack = value
		emit_changed()
