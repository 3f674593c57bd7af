extends SceneTree
## Answers each line "METHOD REQUEST" with "CODE REPLY". Its argument is a pack.

const Link := preload("res://addons/townclock/link.gd")


func _initialize() -> void:
	var link := Link.new()
	root.add_child(link)
	link.open_pack(OS.get_cmdline_user_args()[0])
	var line := OS.read_string_from_stdin(1 << 20)
	while line:
		var reply := await link.request_text(
			line.get_slice(" ", 0).trim_prefix("townclock.v1."), line.split(" ", true, 1)[1]
		)
		print("%d %s" % [JSON.parse_string(reply).get("code", 0), reply])
		line = OS.read_string_from_stdin(1 << 20)
	quit()
