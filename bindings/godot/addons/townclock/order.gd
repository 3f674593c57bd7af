extends RefCounted
## One `navigate` or `perform`, as a walk and then a stay.

const Space := preload("space.gd")

var sequence: String
## Empty for a `navigate`.
var perform := {}
## Where a `navigate` ends.
var destination_id := ""
## What is left of the walk.
var spots: Array[Vector3] = []
## The game time at which the stay ends.
var until := -INF

## To each of the spots, in units of the content a second.
var _speeds: Array[float] = []
var _space: Space


## `inside_id` is the location that the body is in, or is empty on a road.
func _init(command: Dictionary, space: Space, inside_id: String) -> void:
	sequence = command.sequence
	_space = space
	if command.has("navigate"):
		_plan_the_journey(command.navigate, inside_id)
		return
	perform = command.perform
	var steering: Dictionary = perform.get("seek", perform.get("patrol", {}))
	for point: Dictionary in perform.get("points", []):
		_add(space.inside(inside_id, point), steering.get("speed", 0.0))
	if perform.get("holds"):
		until = INF
	elif is_a_stay():
		until = int(command.get("time", 0)) + int(perform.get("expectedSeconds", 0))


func is_a_stay() -> bool:
	return perform.get("part") == "PERFORM_PART_ENDPOINT"


## In scene units a second.
func speed_from(here: Vector3) -> float:
	var left := 0.0
	for spot in spots:
		left += Space.distance(here, spot) / _space.scale
		here = spot
	var speed := _speeds[-spots.size()]
	for stride: Dictionary in perform.get("strides", []):
		speed = stride.speed
		if left > stride.get("downTo", 0.0):
			break
	return speed * _space.scale


## The map's way leads from centre to centre, and a body goes from door to door.
func _plan_the_journey(navigate: Dictionary, inside_id: String) -> void:
	destination_id = navigate.locationId
	var points: Array = navigate.get("points", [])
	var speeds: Array = navigate.get("speeds", [])
	var mean: float = navigate.get("speed", 0.0)
	if inside_id:
		_add(_space.entrance(inside_id), mean)
	for index in range(1, points.size() - 1):
		_add(_space.on_the_map(points[index]), speeds[index - 1] if speeds else mean)
	_add(_space.entrance(destination_id), speeds[-1] if speeds else mean)


## A link that takes no time has no speed.
func _add(spot: Vector3, speed: float) -> void:
	spots.append(spot)
	_speeds.append(speed if speed > 0 else 1e9)
