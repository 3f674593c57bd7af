extends RefCounted
## A game's side of one world: epochs, request numbers, pages of commands, and saves in chunks.
## Await one of its calls before the next.

## The world is in another epoch than this game left it in, so it may have forgotten the game's bodies and viewer.
signal lost_touch
signal refused(message: String)
signal input_applied(input: Dictionary)

const Link := preload("link.gd")
const MOST_INPUTS := 10_000
const CHUNK_BYTES := 2 << 20

## The world's clock.
var time := 0
## What the next advance will send.
var inputs: Array[Dictionary] = []
## What has come, and is yet to be carried out.
var commands: Array[Dictionary] = []

var _link: Link
var _world_id: String
var _epoch := 0
var _request_number := 0
var _unanswered := {}


func _init(link: Link, world_id: String) -> void:
	_link = link
	_world_id = world_id


func request(method: String, body := {}) -> Dictionary:
	return await _link.request("WorldService/" + method, body.merged({"worldId": _world_id}))


## Begins a new world, in place of any with its id.
func create(start_time: int, world_seed: int) -> bool:
	var deleted := await request("DeleteWorld", {"requestId": _new_id()})
	if Link.reason_of(deleted) != "WORLD_NOT_FOUND" and _is_an_error(deleted):
		return false
	var body := {"time": start_time, "seed": String.num_uint64(world_seed), "requestId": _new_id()}
	return _enter(await request("CreateWorld", body))


## Sends what has been told so far, and goes on until the world has reached the time.
func advance(to_time: int, is_a_skip := false) -> bool:
	while true:
		var was_all := not _unanswered and inputs.size() <= MOST_INPUTS
		if not _unanswered:
			_request_number += 1
			_unanswered = {"epoch": _epoch, "requestNumber": _request_number, "toTime": to_time, "skip": is_a_skip}
			_unanswered.inputs = inputs.slice(0, MOST_INPUTS)
			inputs = inputs.slice(MOST_INPUTS)
		var reply := await _send_the_advance()
		if Link.reason_of(reply) in ["STALE_EPOCH", "RESYNC_REQUIRED"]:
			return await _resync()
		if _is_an_error(reply):
			return false
		if was_all and time >= to_time:
			break
	return true


func jump(to_time: int) -> bool:
	var reply := await request("Jump", {"epoch": _epoch, "time": to_time, "requestId": _new_id()})
	return _enter(reply) and not _is_an_error(await _read_commands(reply))


## Empty if it fails.
func save() -> PackedByteArray:
	var bytes := PackedByteArray()
	var token := ""
	while token or not bytes:
		var chunk := await request("SaveWorld", {"pageToken": token})
		if _is_an_error(chunk):
			return PackedByteArray()
		bytes.append_array(Marshalls.base64_to_raw(chunk.data))
		token = chunk.get("nextPageToken", "")
	return bytes


func load_save(bytes: PackedByteArray) -> bool:
	var reply := {}
	var request_id := _new_id()
	for offset in range(0, maxi(bytes.size(), 1), CHUNK_BYTES):
		var body := {"requestId": request_id, "offset": offset, "hasMore": offset + CHUNK_BYTES < bytes.size()}
		body.data = Marshalls.raw_to_base64(bytes.slice(offset, offset + CHUNK_BYTES)) if bytes else ""
		reply = await request("LoadWorld", body)
		if _is_an_error(reply):
			return false
	inputs.clear()
	return _enter(reply)


func _send_the_advance() -> Dictionary:
	var sent: Array[Dictionary] = _unanswered.inputs
	var reply := await request("Advance", _unanswered)
	# Without an answer, the call may have been carried out, so only the same request may follow.
	if Link.reason_of(reply) not in ["NO_ANSWER", "NOT_TOWNCLOCK"]:
		_unanswered = {}
	if Link.reason_of(reply) == "STALE_EPOCH":
		inputs = sent + inputs
	if reply.has("code"):
		return reply
	time = int(reply.get("reachedTime", 0))
	var again: Array[Dictionary] = []
	for index in sent.size():
		var result: Dictionary = reply.results[index]
		match result.outcome:
			"INPUT_OUTCOME_APPLIED":
				input_applied.emit(sent[index])
			"INPUT_OUTCOME_NOT_REACHED":
				again.append(sent[index])
			"INPUT_OUTCOME_REJECTED":
				refused.emit("%s was rejected: %s" % [JSON.stringify(sent[index]).left(200), result.reason])
	inputs = again + inputs
	return await _read_commands(reply)


func _read_commands(page: Dictionary) -> Dictionary:
	commands.append_array(page.get("commands", []))
	while page.get("hasMore"):
		page = await request("ReadCommands", {"cursor": page.cursor})
		commands.append_array(page.get("commands", []))
	return page


func _resync() -> bool:
	if _enter(await request("GetWorld")):
		inputs = inputs.filter(func(input: Dictionary) -> bool: return not input.has("report"))
		lost_touch.emit()
		inputs.append({"resync": {}})
	return false


func _enter(reply: Dictionary) -> bool:
	if _is_an_error(reply):
		return false
	_epoch = int(reply.world.epoch)
	time = int(reply.world.get("time", 0))
	commands.clear()
	_unanswered = {}
	return true


func _is_an_error(reply: Dictionary) -> bool:
	if reply.has("code"):
		refused.emit(reply.message)
	return reply.has("code")


func _new_id() -> String:
	return Crypto.new().generate_random_bytes(16).hex_encode()
