extends RefCounted
## Keeps the world told of where the viewer and the game's own objects are.

const Space := preload("space.gd")
## In units of the content: the farthest that it allows, and the least move that is worth telling.
const EVERYWHERE := 1e9
const LEAST_MOVE := 0.25

var _town: Townclock
var _has_had_a_viewer := false
## By id: the node, and the location that it is in.
var _objects: Dictionary[String, Dictionary] = {}
## By the viewer's or object's id: the spot, and whatever else was sent.
var _told: Dictionary[String, Array] = {}


func _init(town: Townclock) -> void:
	_town = town


func track(object_id: String, node: Node, location_id: String) -> void:
	_objects[object_id] = {"node": node, "location_id": location_id}
	_town.space.want(location_id)


func node_of(object_id: String) -> Node:
	var node: Variant = _objects.get(object_id, {}).get("node")
	return node if is_instance_valid(node) and node.is_inside_tree() else null


## For a world that has forgotten it all.
func forget() -> void:
	_told.clear()


func tell_what_has_moved() -> void:
	var has_a_viewer := is_instance_valid(_town.viewer) and _town.viewer.is_inside_tree()
	var centre := Space.spot_of(_town.viewer) if has_a_viewer else Vector3.ZERO
	var radius := _town.view_radius if has_a_viewer else EVERYWHERE
	# Between two scenes the viewer is gone, which must not bring everyone into sight.
	_has_had_a_viewer = _has_had_a_viewer or has_a_viewer
	if _town.npc_scene and has_a_viewer == _has_had_a_viewer and _is_news("", centre, radius):
		_town.tell("set_viewer", {"viewerId": "viewer", "mapPosition": _town.space.to_point(centre), "radius": radius})
	for object_id: String in _objects.keys():
		var node := node_of(object_id)
		var location_id: String = _objects[object_id].location_id
		if not node:
			_objects.erase(object_id)
			_told.erase(object_id)
			_town.tell("remove_object", {"objectId": object_id})
		elif not _town.space.wanted.has(location_id) and _is_news(object_id, Space.spot_of(node), location_id):
			_town.tell("moved", _town.space.as_moved(Space.spot_of(node), location_id).merged({"objectId": object_id}))


func _is_news(id: String, spot: Vector3, detail: Variant) -> bool:
	var last: Array = _told.get(id, [])
	if last and last[1] == detail and Space.distance(last[0], spot) < LEAST_MOVE * _town.space.scale:
		return false
	_told[id] = [spot, detail]
	return true
