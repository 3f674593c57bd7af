extends RefCounted
## The bodies of one [Townclock]: those that it makes for the NPCs in sight, and those that the scene has.

const Session := preload("session.gd")

## By the NPC's id, those that have been placed.
var shown: Dictionary[String, TownclockNpc] = {}

## The scene's own, which the town neither makes nor frees.
var _kept: Dictionary[String, TownclockNpc] = {}
## Whom the game has subscribed to itself.
var _followed: Dictionary[String, bool] = {}
var _town: Townclock
var _session: Session


func _init(town: Townclock, session: Session) -> void:
	_town = town
	_session = session


func keep(npc: TownclockNpc) -> void:
	if _kept.get(npc.npc_id) == npc:
		return
	remove(npc.npc_id)
	_kept[npc.npc_id] = npc
	# A viewer may have embodied it already, and only a new body is placed.
	_town.tell("release", {"npcId": npc.npc_id})
	_town.tell("embody", {"npcId": npc.npc_id})


func embody_the_kept() -> void:
	for npc_id in _kept:
		_town.tell("embody", {"npcId": npc_id})


func note_the_games_subscription(fields: Dictionary) -> void:
	for npc_id: String in fields.get("npcIds", fields.get("npc_ids", [])):
		_followed[npc_id] = not fields.get("unsubscribe", false)
		if shown.has(npc_id):
			_session.subscribe(npc_id, true)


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
	_stop_showing(npc)
	_town.npc_left.emit(npc)
	if _kept.get(npc_id) == npc:
		npc.body.set(&"visible", false)
	else:
		npc.body.queue_free()


## For a body that the game has freed or taken out of the tree, which would leave its orders unanswered.
func give_up(npc: TownclockNpc) -> void:
	var was_kept: bool = _kept.get(npc.npc_id) == npc
	if was_kept:
		_kept.erase(npc.npc_id)
	if was_kept or shown.get(npc.npc_id) == npc:
		_stop_showing(npc)
		_town.tell("release", {"npcId": npc.npc_id})


func remove_all() -> void:
	for npc_id: String in shown.keys():
		remove(npc_id)


func _show(npc_id: String, place: Dictionary) -> void:
	var npc: TownclockNpc = _kept[npc_id] if _kept.has(npc_id) else _make(npc_id)
	if not npc:
		return
	_set_passing_through(npc.body, true)
	shown[npc_id] = npc
	npc.body.set(&"visible", true)
	npc.set_physics_process(true)
	_session.subscribe(npc_id, true)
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
	if not (body is Node2D or body is Node3D):
		push_error("townclock: the root of npc_scene must be a Node2D or Node3D, not a " + body.get_class())
		body.free()
		return null
	var found := body.get_children().filter(func(child: Node) -> bool: return child is TownclockNpc)
	var npc: TownclockNpc = found[0] if found else TownclockNpc.new()
	npc.npc_id = npc_id
	npc.town = _town
	if not found:
		body.add_child(npc)
	body.name = npc_id.validate_node_name()
	(_town.npc_parent if is_instance_valid(_town.npc_parent) else _town).add_child(body, true)
	return npc


## The world puts housemates on one spot, from which physics would throw them.
func _set_passing_through(body: Variant, passes: bool) -> void:
	if not is_instance_valid(body) or not body.has_method(&"add_collision_exception_with"):
		return
	for other: TownclockNpc in shown.values():
		if is_instance_valid(other.body) and other.body.has_method(&"add_collision_exception_with"):
			if passes:
				body.add_collision_exception_with(other.body)
			else:
				other.body.remove_collision_exception_with(body)


func _stop_showing(npc: TownclockNpc) -> void:
	shown.erase(npc.npc_id)
	npc.set_physics_process(false)
	_set_passing_through(npc.body, false)
	if not _followed.get(npc.npc_id):
		_session.subscribe(npc.npc_id, false)
