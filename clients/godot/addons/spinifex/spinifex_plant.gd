@tool
class_name SpinifexPlant
extends RefCounted
## One plant, rock or other instance of a [Spinifex3D], as it was when it was asked for.

## The same on every machine, and for as long as the plant stands.
var id := ""
## The key of its species, such as [code]vegetation/mulga[/code].
var species := ""
## Which of the species' models it has.
var variant := 0
## Its place, turn, lean and scale within the [Spinifex3D].
var transform := Transform3D.IDENTITY
## The same in the world.
var global_transform := Transform3D.IDENTITY
## From 0 to 1. A burnt plant has 0.
var vigour := 0.0
## From 0 to 1. It sets the plant's sway apart from its neighbours'.
var phase := 0.0
