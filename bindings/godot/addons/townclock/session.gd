extends RefCounted
## A game's side of one world: epochs, request numbers, pages of commands, and saves in chunks.
## Await one of its calls before the next.

## The world is in another epoch than this game left it in, so it may have forgotten the game's bodies and viewer.
signal lost_touch
## A server has new content.
signal content_changed
signal refused(message: String)
signal input_applied(input: Dictionary)

const Link := preload("link.gd")
const MOST_INPUTS := 10_000
const CHUNK_BYTES := 2 << 20
## An input of a time that has passed applies as its turn begins.
const LONG_AGO := -1
## The gRPC codes with which one faulty input has its whole call refused.
const CODES_OF_A_FAULTY_INPUT := [3.0, 8.0, 11.0]

var world_id := ""
## Whether the server has lost the world. Only a load brings it back.
var is_gone := false
## The world's clock.
var time := 0
## Game seconds for each real second, as of the last turn.
var time_scale := 1.0
## What the next advance will send.
var inputs: Array[Dictionary] = []
## What has come, and is yet to be carried out.
var commands: Array[Dictionary] = []

var _link: Link
var _epoch := 0
var _request_number := 0
var _unanswered := {}
var _revision := ""
## So many of the first inputs were in a call that was refused, and go one by one.
var _suspects := 0


func _init(link: Link) -> void:
	_link = link


func request(method: String, body := {}) -> Dictionary:
	return await _link.request("WorldService/" + method, body.merged({"worldId": world_id}))


## Goes on with the world of its id, or makes a new one in its place.
func begin(start_time: int, world_seed: int, resumes: bool) -> bool:
	if resumes:
		var found := await request("GetWorld")
		if Link.reason_of(found) != "WORLD_NOT_FOUND":
			# Numbers must rise within an epoch, so they go on from above those of an earlier run.
			_request_number = int(Time.get_unix_time_from_system() * 1000)
			inputs.append({"resync": {}})
			return _enter(found)
	var deleted := await request("DeleteWorld", {"requestId": _new_id()})
	if Link.reason_of(deleted) != "WORLD_NOT_FOUND" and _is_an_error(deleted):
		return false
	var body := {"time": start_time, "seed": String.num_uint64(world_seed), "requestId": _new_id()}
	return _enter(await request("CreateWorld", body))


## For the add-on's own news of an NPC, which may be gone by then.
func subscribe(npc_id: String, is_wanted: bool) -> void:
	inputs.append({"subscribe": {"npcIds": [npc_id], "unsubscribe": not is_wanted}, "at": LONG_AGO})


## Sends what has been told so far, and goes on until the world has reached the time.
func advance(to_time: int, is_a_skip := false) -> bool:
	while true:
		var is_a_trial := _suspects > 0
		var was_all := not _unanswered and not is_a_trial and inputs.size() <= MOST_INPUTS
		if not _unanswered:
			var count := 1 if is_a_trial else MOST_INPUTS
			_suspects = maxi(_suspects - 1, 0)
			_request_number += 1
			_unanswered = {"epoch": _epoch, "requestNumber": _request_number, "skip": is_a_skip}
			_unanswered.merge({"toTime": time if is_a_trial else to_time, "inputs": inputs.slice(0, count)})
			inputs = inputs.slice(count)
		var sent: Array[Dictionary] = _unanswered.inputs
		var reply := await request("Advance", _unanswered)
		if not reply.has("code"):
			reply = await _take_in(sent, reply)
		elif reply.code in CODES_OF_A_FAULTY_INPUT and sent:
			_look_for_the_faulty(sent, is_a_trial, reply.message)
			continue
		# Without an answer the call may have been carried out, so only the same request may follow.
		elif Link.reason_of(reply) not in ["NO_ANSWER", "NOT_TOWNCLOCK"]:
			_unanswered = {}
			inputs = sent + inputs
		if reply.has("code"):
			return await _recover_from(reply)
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
	var told_before := inputs.size()
	for offset in range(0, maxi(bytes.size(), 1), CHUNK_BYTES):
		var body := {"requestId": request_id, "offset": offset, "hasMore": offset + CHUNK_BYTES < bytes.size()}
		body.data = Marshalls.raw_to_base64(bytes.slice(offset, offset + CHUNK_BYTES)) if bytes else ""
		reply = await request("LoadWorld", body)
		if _is_an_error(reply):
			return false
	inputs = inputs.slice(told_before)
	_suspects = 0
	_forget_the_reports()
	return _enter(reply)


func _look_for_the_faulty(sent: Array[Dictionary], was_alone: bool, why: String) -> void:
	_unanswered = {}
	if was_alone:
		_reject(sent[0], why)
	else:
		inputs = sent + inputs
		_suspects = sent.size()


func _reject(input: Dictionary, why: String) -> void:
	if not input.has("at"):
		refused.emit("%s was rejected: %s" % [JSON.stringify(input).left(200), why])


func _take_in(sent: Array[Dictionary], reply: Dictionary) -> Dictionary:
	_unanswered = {}
	if _revision != reply.contentRevision:
		_revision = reply.contentRevision
		content_changed.emit()
	time = int(reply.get("reachedTime", 0))
	time_scale = reply.get("timeScale", time_scale)
	var again: Array[Dictionary] = []
	for index in sent.size():
		var result: Dictionary = reply.results[index]
		match result.outcome:
			"INPUT_OUTCOME_APPLIED":
				input_applied.emit(sent[index])
			"INPUT_OUTCOME_NOT_REACHED":
				again.append(sent[index])
			"INPUT_OUTCOME_REJECTED":
				_reject(sent[index], result.reason)
	inputs = again + inputs
	return await _read_commands(reply)


func _read_commands(page: Dictionary) -> Dictionary:
	commands.append_array(page.get("commands", []))
	while page.get("hasMore"):
		page = await request("ReadCommands", {"cursor": page.cursor})
		commands.append_array(page.get("commands", []))
	if page.has("code"):
		inputs.append({"resync": {}})
	return page


## Gives false, since the turn has not been made.
func _recover_from(error: Dictionary) -> bool:
	if Link.reason_of(error) == "WORLD_NOT_FOUND":
		is_gone = true
		refused.emit("the server has lost the world, so the clock stands until a save is loaded")
	elif Link.reason_of(error) not in ["STALE_EPOCH", "RESYNC_REQUIRED"]:
		refused.emit(error.message)
	elif _enter(await request("GetWorld")):
		_forget_the_reports()
		lost_touch.emit()
		inputs.append({"resync": {}})
	return false


func _forget_the_reports() -> void:
	inputs = inputs.filter(func(input: Dictionary) -> bool: return not input.has("report"))


func _enter(reply: Dictionary) -> bool:
	if _is_an_error(reply):
		return false
	_epoch = int(reply.world.epoch)
	is_gone = false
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
