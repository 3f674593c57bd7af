class_name Townclock
extends Node
## Runs one living town: its clock, who has a body, and its saves.
##
## The clock stops while the tree is paused, and follows [member Engine.time_scale]. With a pack every method is done
## when it returns. With a server, await those that give something.

## The world has been created, and its first bodies placed.
signal started
signal npc_appeared(npc: TownclockNpc)
## Its body is about to be freed, or hidden if it is the scene's own.
signal npc_left(npc: TownclockNpc)
## An order or action of an NPC with a body has failed. It will try again.
signal order_failed(npc_id: String, why: String)
## Each command, with the keys of the message WorldCommand, after its NPC has had it.
signal command_received(command: Dictionary)
## A call or an input was refused, or the town cannot start. It is in the error log too.
signal failed(message: String)
## The world has answered, and its commands have been carried out.
signal turn_ended

const GROUP := &"townclock"
const DAY := 86_400
## The clock waits for a server that is this many seconds behind, so that orders do not time out meanwhile.
const LONGEST_LEAD := 1.0
const RETRY_SECONDS := 1.0
const Bodies := preload("bodies.gd")
const Link := preload("link.gd")
const Session := preload("session.gd")
const Sight := preload("sight.gd")
const Space := preload("space.gd")

## Written by [code]townclock build[/code].
@export_file("*.pack") var pack := "res://town.pack"
## Such as http://127.0.0.1:50051. If it is set, that server runs the world, and the pack is not read.
@export var server_url := ""
## On day 0.
@export var start_time := "07:00"
## The source of all the world's randomness.
@export var world_seed := 0

@export_group("Bodies")
## A Node2D or Node3D for each NPC in sight. If it has no [TownclockNpc] as a child, it gets one.
@export var npc_scene: PackedScene
## Where those go. Without one, they are children of this node.
@export var npc_parent: Node
## The player or the camera. Without one, everyone is in sight.
@export var viewer: Node
## In units of the content.
@export var view_radius := 60.0
## Scene units for each unit of the content: in 2D, the pixels of a metre.
@export_range(0.001, 1000, 0.001, "or_greater") var scene_scale := 1.0

@export_group("Server")
@export var world_id := "game"
## Whether to go on with the server's world of that id, if it has one. Otherwise starting deletes that.
@export var resumes := false

## For a server that asks for one. It is not exported, so that it is not saved in a scene.
var token := OS.get_environment("TOWNCLOCK_TOKEN")
## Game seconds since 00:00 on day 0.
var time := 0.0
## Game seconds for each real second. Setting it changes how fast the clock goes, from the next turn on, but not how
## fast anyone walks. 0 goes back to the content's.
var time_scale: float:
	get:
		return _session.time_scale
	set(scale):
		tell("set_time_scale", {"timeScale": scale})
var space := Space.new()
var bodies: Bodies

var _link := Link.new()
var _sight := Sight.new(self)
var _session := Session.new(_link)
var _has_started := false
var _is_waiting_for_a_server := false
var _is_busy := false
var _busy_seconds := 0.0
var _seconds_to_a_retry := 0.0


func _init() -> void:
	add_to_group(GROUP)
	bodies = Bodies.new(self, _session)
	add_child(_link, false, Node.INTERNAL_MODE_FRONT)
	_session.refused.connect(_fail)
	_session.input_applied.connect(_on_input_applied)
	_session.lost_touch.connect(_on_lost_touch)
	_session.content_changed.connect(space.want_all_again)


func _ready() -> void:
	space.scale = scene_scale
	# The rest of the scene gets to connect to the signals first.
	_in_turn.call_deferred(_start)


func _physics_process(delta: float) -> void:
	_busy_seconds = _busy_seconds + delta if _is_busy else 0.0
	_seconds_to_a_retry -= delta
	if is_running():
		time += delta * time_scale
	if is_running() and not _is_busy:
		_sight.tell_what_has_moved()
		if _session.inputs or space.wanted or floori(time) > _session.time:
			_in_turn(_catch_up)
	elif _is_waiting_for_a_server and not _is_busy and _seconds_to_a_retry <= 0:
		_in_turn(_start)


## False before the start, and while a server keeps the game waiting.
func is_running() -> bool:
	return _has_started and _busy_seconds < LONGEST_LEAD and _seconds_to_a_retry <= 0


## From 0.
func get_day() -> int:
	return floori(time / DAY)


## Such as "07:05".
func get_clock() -> String:
	var minutes := floori(fposmod(time, DAY) / 60)
	return "%02d:%02d" % [floori(minutes / 60.0), minutes % 60]


## Null unless the NPC has a body.
func get_npc(npc_id: String) -> TownclockNpc:
	return bodies.shown.get(npc_id)


## Null if no body is within that many scene units of the node.
func get_nearest_npc(to: Node, within := INF) -> TownclockNpc:
	var nearest: TownclockNpc
	for npc: TownclockNpc in bodies.shown.values():
		var distance := Space.distance(Space.spot_of(to), Space.spot_of(npc.body))
		if distance <= within and npc.body != to:
			nearest = npc
			within = distance
	return nearest


## Sends any input with the next turn, as in [code]tell("despawn", {"npc_id": "brann"})[/code].
func tell(kind: String, fields := {}) -> void:
	fields = fields.duplicate(true)
	# They are whole seconds, and `time` is not.
	for key: String in ["deadline", "until"]:
		if fields.get(key) is float:
			fields[key] = floori(fields[key])
	_session.inputs.append({kind.to_snake_case(): fields})


func set_fact(fact_id: String, value: Variant) -> void:
	tell("set_fact", {"factId": fact_id, "value": str(value)})


## Keeps the world told of where a node is, for actions whose target is [code]{"object": object_id}[/code]. Call it
## again when the node enters a location, or with none when it goes outdoors.
func track(object_id: String, node: Node, location_id := "") -> void:
	_sight.track(object_id, node, location_id)


## The node that an action's target names, if the scene has it.
func find_target(target: Dictionary) -> Node:
	var npc := get_npc(target.get("npc", ""))
	return npc.body if npc else _sight.node_of(target.get("object", ""))


## Makes any call about this world, such as "Forecast", or another, such as "ScheduleService/GetTimeline". Only an error
## has the key "code". Leave Advance, Jump and LoadWorld to this node.
func request(method: String, body := {}) -> Dictionary:
	if "/" in method:
		return await _link.request(method.trim_prefix("/").trim_prefix("townclock.v1."), body)
	return await _session.request(method, body)


## Lives through the time until the clock next shows this, as for a night's sleep, and then places the bodies.
func skip_to(clock: String) -> bool:
	var seconds := _seconds_of(clock)
	return (
		seconds >= 0 and await _in_turn(func() -> bool: return await _skip(posmod(seconds - floori(time) - 1, DAY) + 1))
	)


## As [method skip_to], by game seconds.
func skip(seconds: int) -> bool:
	return await _in_turn(_skip.bind(seconds))


## Sets the clock, earlier too, without living through the time.
func jump(to_time: int) -> bool:
	return await _in_turn(_jump.bind(to_time))


## The world as bytes, for a save file of the game's own. Empty if it fails.
func get_save() -> PackedByteArray:
	var saves: Array[PackedByteArray] = [PackedByteArray()]
	await _in_turn(_save.bind(saves))
	return saves[0]


## If it fails, the world is as it was.
func load_save(bytes: PackedByteArray) -> bool:
	return await _in_turn(_load.bind(bytes))


## An earlier file is replaced only once the new one is whole.
func save_to_file(path := "user://town.save") -> bool:
	var bytes := await get_save()
	if not bytes:
		return false
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	var draft := FileAccess.open(path + ".new", FileAccess.WRITE)
	if draft:
		draft.store_buffer(bytes)
		draft.close()
		# A full disk shows only as the file is closed, which Godot does not report.
		if (
			FileAccess.get_file_as_bytes(path + ".new") == bytes
			and DirAccess.rename_absolute(path + ".new", path) == OK
		):
			return true
		DirAccess.remove_absolute(path + ".new")
	return _fail("%s cannot be written" % path)


func load_from_file(path := "user://town.save") -> bool:
	if not FileAccess.file_exists(path):
		return _fail("there is no save %s" % path)
	return await load_save(FileAccess.get_file_as_bytes(path))


## One piece of work at a time talks to the world. Its commands are carried out afterwards, so that a signal's handler
## may begin the next.
func _in_turn(work: Callable) -> bool:
	while _is_busy:
		await turn_ended
	# With a pack, a game may still save as its scene ends.
	if not is_inside_tree() and (server_url or not _has_started):
		return _fail("the Townclock node is not in the tree")
	_is_busy = true
	var had_started := _has_started
	var is_done: bool = (_has_started or await _open()) and await work.call()
	await _learn_new_locations()
	_is_busy = false
	while _session.commands:
		_carry_out(_session.commands.pop_front())
	if _has_started and not had_started:
		started.emit()
	turn_ended.emit()
	return is_done


func _open() -> bool:
	var seconds := _seconds_of(start_time)
	var fault := _link.open_server(server_url, token) if server_url else _link.open_pack(pack)
	if fault:
		return _fail(fault)
	_session.world_id = world_id
	if seconds < 0:
		return false
	_has_started = await _session.begin(seconds, world_seed, resumes)
	time = _session.time
	_seconds_to_a_retry = 0.0 if _has_started else RETRY_SECONDS
	_is_waiting_for_a_server = not _has_started and server_url != ""
	return _has_started


func _start() -> bool:
	_sight.tell_what_has_moved()
	return await _catch_up()


func _catch_up() -> bool:
	var is_done := await _session.advance(floori(time))
	_seconds_to_a_retry = 0.0 if is_done else RETRY_SECONDS
	if _session.is_gone:
		_seconds_to_a_retry = INF
	return is_done


## What was told before the sleep must not wait for the morning.
func _skip(seconds: int) -> bool:
	var to_time := floori(time) + seconds
	if not await _catch_up():
		return false
	var is_done := await _session.advance(to_time, true)
	time = maxf(time, _session.time)
	return is_done


func _jump(to_time: int) -> bool:
	if not await _catch_up():
		return false
	var waiting := _session.commands.duplicate()
	if not await _session.jump(to_time):
		return false
	_session.commands.assign(waiting + _session.commands)
	time = _session.time
	return true


func _save(saves: Array[PackedByteArray]) -> bool:
	for npc: TownclockNpc in bodies.shown.values():
		npc.tell_position()
	if await _catch_up():
		saves[0] = await _session.save()
	return not saves[0].is_empty()


func _load(bytes: PackedByteArray) -> bool:
	if not await _session.load_save(bytes):
		return false
	_on_lost_touch()
	return await _start()


func _on_lost_touch() -> void:
	time = _session.time
	space.want_all_again()
	bodies.remove_all()
	bodies.embody_the_kept()
	_sight.forget()


## The world sends no `released` for a body that the game gives up itself.
func _on_input_applied(input: Dictionary) -> void:
	var fields: Dictionary = input.get("despawn", input.get("release", {}))
	if fields:
		_session.commands.append({"npcId": fields.get("npcId", fields.get("npc_id")), "released": {}})
	elif input.has("spawn"):
		bodies.embody_the_kept()
	elif input.has("subscribe") and not input.has("at"):
		bodies.note_the_games_subscription(input.subscribe)
	elif input.has("edit_world"):
		space.want_all_again()


func _carry_out(command: Dictionary) -> void:
	bodies.obey(command)
	if command.has("actionFailed"):
		order_failed.emit(command.npcId, command.actionFailed.get("detail", ""))
	command_received.emit(command)


func _learn_new_locations() -> void:
	for command in _session.commands:
		var where: Dictionary = command.get("place", command.get("navigate", {}))
		space.want(where.get("locationId", ""))
		space.want(where.get("road", {}).get("toLocationId", ""))
		space.want(command.get("beginActivity", {}).get("block", {}).get("locationId", ""))
	if await space.learn_the_wanted(_session):
		tell("resync")


## -1 if it is no time of day.
func _seconds_of(clock: String) -> int:
	var found := RegEx.create_from_string(r"^\s*([01]?\d|2[0-3]):([0-5]\d)\s*$").search(clock)
	if not found:
		_fail('"%s" is no time of day; write it like "07:00"' % clock)
		return -1
	return int(found.strings[1]) * 3600 + int(found.strings[2]) * 60


func _fail(message: String) -> bool:
	push_error("townclock: " + message)
	failed.emit(message)
	return false
