extends Node
## Carries RPCs as JSON, to a pack in this process or to a server.

const PATIENCE_MSEC := 60_000
const ANSWER_SECONDS := 10.0
const PAUSE_SECONDS := 0.2
const AWAY_STATUSES := [502, 503, 504]

var _host: RefCounted
var _url := ""
var _headers := PackedStringArray(["content-type: application/json"])


func _init() -> void:
	process_mode = Node.PROCESS_MODE_ALWAYS


## Gives why the pack cannot be opened, or nothing.
func open_pack(path: String) -> String:
	if not ClassDB.class_exists(&"TownclockHost"):
		return "its native library is not loaded; look for this system in addons/townclock/bin, and restart the editor"
	if not FileAccess.file_exists(path):
		return (
			"there is no pack %s; write it with `townclock build`, and add *.pack to an export's non-resource files"
			% path
		)
	_host = ClassDB.instantiate(&"TownclockHost")
	var fault: String = _host.call(&"open", FileAccess.get_file_as_bytes(path))
	return "%s: %s" % [path, fault] if fault else ""


## Gives why the address will not do, or nothing.
func open_server(url: String, token: String) -> String:
	if not (url.begins_with("http://") or url.begins_with("https://")):
		return "server_url must be such as http://127.0.0.1:50051"
	_url = url.trim_suffix("/")
	_headers.resize(1)
	if token:
		_headers.append("authorization: Bearer " + token.strip_edges())
	return ""


## The method is such as "WorldService/Advance". Only an error has the key "code".
func request(method: String, body: Dictionary) -> Dictionary:
	return JSON.parse_string(await request_text(method, JSON.stringify(body, "", true, true)))


## A pack answers at once. A server is sent the same body until it answers, which its number or id makes safe.
func request_text(method: String, body: String) -> String:
	if _host:
		return _host.call(&"call_json", "townclock.v1." + method, body)
	if not _url:
		return _error(9, "NOT_STARTED", "the town has not started")
	var give_up_at := Time.get_ticks_msec() + PATIENCE_MSEC
	while Time.get_ticks_msec() < give_up_at and is_inside_tree():
		var reply := await _post("%s/townclock.v1.%s" % [_url, method], body)
		if reply:
			return reply
		if is_inside_tree():
			await get_tree().create_timer(PAUSE_SECONDS, true, false, true).timeout
	return _error(14, "NO_ANSWER", "the server has not answered for a minute")


static func reason_of(reply: Dictionary) -> String:
	return reply.details[0].get("reason", "") if reply.get("details") else ""


## Gives nothing if the server is away.
func _post(url: String, body: String) -> String:
	var http := HTTPRequest.new()
	http.timeout = ANSWER_SECONDS
	add_child(http)
	var reply: Array = [HTTPRequest.RESULT_CANT_CONNECT]
	if http.request(url, _headers, HTTPClient.METHOD_POST, body) == OK:
		reply = await http.request_completed
	http.queue_free()
	if reply[0] != HTTPRequest.RESULT_SUCCESS or reply[1] in AWAY_STATUSES:
		return ""
	var text: String = reply[3].get_string_from_utf8()
	var json := JSON.new()
	if (
		json.parse(text) == OK
		and json.data is Dictionary
		and (reply[1] == 200 or json.data.has_all(["code", "details"]))
	):
		return text
	return _error(2, "NOT_TOWNCLOCK", "something else has answered, with HTTP %d: %s" % [reply[1], text.left(200)])


func _error(code: int, reason: String, message: String) -> String:
	return JSON.stringify({"code": code, "message": message, "details": [{"reason": reason}]})
