@tool
@icon("spinifex_3d.svg")
class_name SpinifexLook
extends Resource
## The project's own meshes, material or scene for one species. Add it to [member Spinifex3D.looks].
##
## It changes how the species is drawn, and not where it grows or what it blocks. A model stands on
## its origin, with Y up, and should be about as large as its species says.

## The species, as [code]mulga[/code], or as [code]vegetation/mulga[/code] for one layer's alone.
@export var species := "":
	set(value):
		species = value
		emit_changed()

## Meshes to draw. The species' variants take these and then [member scenes] in turn.
@export var meshes: Array[Mesh] = []:
	set(value):
		meshes = value
		emit_changed()

## Scenes whose visible [MeshInstance3D]s are drawn. One that has [code]LOD0[/code],
## [code]LOD1[/code] and so on in its name, or in a parent's, is drawn at that level of detail.
@export var scenes: Array[PackedScene] = []:
	set(value):
		scenes = value
		emit_changed()

## Replaces the material of every surface. A [StandardMaterial3D] keeps its textures and gains the
## wind. A [ShaderMaterial] gains it by including [code]spinifex.gdshaderinc[/code].
@export var material: Material:
	set(value):
		material = value
		emit_changed()

## Whether the vertex colours of your meshes are wind colours. If not, they bend by their height.
@export var has_wind_colors := false:
	set(value):
		has_wind_colors = value
		emit_changed()

## How far each plant's colour varies with its vigour, its height and the gusts.
@export_range(0.0, 1.0, 0.01) var tint := 1.0:
	set(value):
		tint = value
		emit_changed()

@export_group("Near the player")

## A scene that takes a plant's place while a player is near, such as one that can be harvested. Its
## root is a [Node3D], and gets the metadata [code]spinifex_plant[/code], a [SpinifexPlant]. If it
## has a [PhysicsBody3D], that replaces the plant's collider.
@export var near_scene: PackedScene

## How near a player comes before [member near_scene] appears.
@export_range(0.5, 32.0, 0.1, "suffix:m") var near_distance := 8.0


## Whether it is for the species of this key, such as [code]vegetation/mulga[/code].
func is_for(key: String) -> bool:
	return species == key or species == key.get_slice("/", 1)
