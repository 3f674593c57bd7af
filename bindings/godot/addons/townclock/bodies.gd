extends RefCounted
## The bodies of one [Townclock]: those that it makes for the NPCs in sight, and those that the scene has.

## An input of a time that has passed applies as its turn begins.
const LONG_AGO := -1

## By the NPC's id, those that have been placed.
var shown: Dictionary[String, TownclockNpc] = {}

## The scene's own, which the town neither makes nor frees.
var _kept: Dictionary[String, TownclockNpc] = {}
var _town: Townclock


func _init(town: Townclock) -> void:
	_town = town


func keep(npc: TownclockNpc) -> void:
	remove(npc.npc_id)
	_kept[npc.npc_id] = npc
	npc.tree_exiting.connect(_on_leaving_the_tree.bind(npc))
	# A viewer may have embodied it already, and only a new body is placed.
	_town.tell("release", {"npcId": npc.npc_id})
	_town.tell("embody", {"npcId": npc.npc_id})


func embody_the_kept() -> void:
	for npc_id in _kept:
		_town.tell("embody", {"npcId": npc_id})


func obey(command: Dictionary) -> void:
	var npc_id: String = command.npcId
	if command.has("released"):
		remove(npc_id)
	elif shown.has(npc_id):
		shown[npc_id].obey(command)
	elif command.has("place"):
		_show(npc_id, command)


func remove(npc_id: String) -> void:
	var npc: TownclockNpc = shown.get(npc_id)
	if not npc:
		return
	shown.erase(npc_id)
	_town.tell("subscribe", {"npcIds": [npc_id], "unsubscribe": true}, LONG_AGO)
	npc.set_physics_process(false)
	_town.npc_left.emit(npc)
	if _kept.get(npc_id) == npc:
		npc.body.set(&"visible", false)
	else:
		npc.body.queue_free()


func remove_all() -> void:
	for npc_id: String in shown.keys():
		remove(npc_id)


func _show(npc_id: String, place: Dictionary) -> void:
	var npc: TownclockNpc = _kept[npc_id] if _kept.has(npc_id) else _make(npc_id)
	if not npc:
		return
	shown[npc_id] = npc
	npc.body.set(&"visible", true)
	npc.set_physics_process(true)
	_town.tell("subscribe", {"npcIds": [npc_id]}, LONG_AGO)
	_introduce(npc, place)


## A server takes some frames to say who it is.
func _introduce(npc: TownclockNpc, place: Dictionary) -> void:
	npc.obey(place)
	var view: Dictionary = (await _town.request("GetNpc", {"npcId": npc.npc_id})).get("npc", {})
	if not is_instance_valid(npc) or shown.get(npc.npc_id) != npc:
		return
	npc.display_name = view.get("name", npc.npc_id)
	npc.meta = view.get("meta", {})
	npc.doing = view.get("doing", {})
	_town.npc_appeared.emit(npc)
	npc.doing_changed.emit(npc.doing)


func _make(npc_id: String) -> TownclockNpc:
	if not _town.npc_scene:
		return null
	var body := _town.npc_scene.instantiate()
	var found := body.get_children().filter(func(child: Node) -> bool: return child is TownclockNpc)
	var npc: TownclockNpc = found[0] if found else TownclockNpc.new()
	npc.npc_id = npc_id
	npc.town = _town
	if not found:
		body.add_child(npc)
	body.name = npc_id.validate_node_name()
	npc.tree_exiting.connect(_on_leaving_the_tree.bind(npc))
	(_town.npc_parent if _town.npc_parent else _town).add_child(body, true)
	return npc


## A body that the game frees would leave its orders unanswered.
func _on_leaving_the_tree(npc: TownclockNpc) -> void:
	if not is_instance_valid(_town):
		return
	if _kept.get(npc.npc_id) == npc:
		_kept.erase(npc.npc_id)
	if shown.get(npc.npc_id) == npc:
		shown.erase(npc.npc_id)
		_town.tell("release", {"npcId": npc.npc_id})
