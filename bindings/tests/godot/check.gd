extends SceneTree
## What the other scripts here extend. One prints "all hold" unless something has failed. Its argument may be a server's
## URL.

var town: Townclock
var faults: Array[String] = []


func _initialize() -> void:
	await process_frame
	await run()
	# A call that is under way at the end would count as a leak.
	town.set_physics_process(false)
	await town.get_save()
	for fault in faults:
		printerr(fault)
	print("all hold" if faults.is_empty() else "")
	quit()


func run() -> void:
	pass


func start(scene: Node) -> void:
	town = scene.get_node("Townclock")
	town.server_url = "".join(OS.get_cmdline_user_args())
	town.order_failed.connect(func(npc_id, why): require(false, "%s has failed: %s" % [npc_id, why]))
	town.failed.connect(func(message): require(false, message))
	root.add_child(scene)
	await town.started


func require(holds: Variant, what: String) -> void:
	if not holds:
		faults.append("%s: %s" % [town.get_clock(), what])


func frames(count: int) -> void:
	for frame in count:
		await physics_frame


## The limit only keeps a failure from hanging.
func until(is_so: Callable, what: String) -> void:
	var give_up_at := town.time + 2 * Townclock.DAY
	while not is_so.call() and town.time < give_up_at and faults.is_empty():
		await physics_frame
	require(is_so.call(), what)


func until_the_clock_shows(clock: String) -> void:
	await until(func(): return town.get_clock() == clock, "it is " + clock)
