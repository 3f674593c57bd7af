extends RefCounted
## Between the content's positions and the scene's.
##
## In content, x and y lie on the ground and z is up. A *spot* is a position as a 3D scene has it, with y up, and in the
## scene's units. A 2D scene's x and y are a spot's x and z.

const Session := preload("session.gd")
const PAGE := 1000

## Scene units for each unit of the content.
var scale := 1.0

## The ids of the locations to ask the world about.
var wanted: Dictionary[String, bool] = {}

## By id, as ListLocations gives them.
var _locations: Dictionary[String, Dictionary] = {}


static func spot_of(node: Node) -> Vector3:
	return to_spot(node.get(&"global_position"))


static func put(node: Node, spot: Vector3) -> void:
	node.set(&"global_position", for_node(node, spot))


static func to_spot(vector: Variant) -> Vector3:
	return Vector3(vector.x, 0, vector.y) if vector is Vector2 else vector


## A Vector2 for a 2D node, and else a Vector3.
static func for_node(node: Node, spot: Vector3) -> Variant:
	if node is Node2D:
		return flat(spot)
	return spot


static func flat(spot: Vector3) -> Vector2:
	return Vector2(spot.x, spot.z)


## Heights are never measured.
static func distance(from: Vector3, to: Vector3) -> float:
	return flat(to - from).length()


func want(location_id: String) -> void:
	if location_id and not _locations.has(location_id):
		wanted[location_id] = true


## After an edit or a load, which may have moved them.
func want_all_again() -> void:
	for location_id in _locations:
		wanted[location_id] = true


## Gives whether one that was known has moved.
func learn_the_wanted(session: Session) -> bool:
	var has_moved := false
	while wanted:
		var ids := wanted.keys().slice(0, PAGE)
		var reply := await session.request("ListLocations", {"locationIds": ids})
		if reply.has("code"):
			break
		for location_id: String in ids:
			wanted.erase(location_id)
			_locations.get_or_add(location_id, {})
		for location: Dictionary in reply.get("locations", []):
			has_moved = has_moved or _locations[location.id] not in [{}, location]
			_locations[location.id] = location
	return has_moved


func on_the_map(point: Dictionary) -> Vector3:
	return Vector3(point.get("x", 0.0), point.get("z", 0.0), point.get("y", 0.0)) * scale


## A position inside a location is measured from the location's own.
func inside(location_id: String, point: Dictionary) -> Vector3:
	return on_the_map(_locations.get(location_id, {}).get("mapPosition", {})) + on_the_map(point)


func entrance(location_id: String) -> Vector3:
	return inside(location_id, _locations.get(location_id, {}).get("entrance", {}))


## The fields of a `moved` input. Without a location, the spot is outdoors.
func as_moved(spot: Vector3, location_id: String) -> Dictionary:
	if location_id:
		return {"locationId": location_id, "position": to_point(spot - inside(location_id, {}))}
	return {"mapPosition": to_point(spot)}


func to_point(spot: Vector3) -> Dictionary:
	return {"x": spot.x / scale, "y": spot.z / scale, "z": spot.y / scale}
