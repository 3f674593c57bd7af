extends "check.gd"
## Plays the demo by its keys for a day and a night.

var began := {}


func run() -> void:
	var village: Node = load("res://demo/village.tscn").instantiate()
	village.get_node("Townclock").npc_appeared.connect(watch)
	await start(village)
	await until_the_clock_shows("10:00")
	require(town.bodies.shown.size() == 6, "everyone has a body")
	var brann := town.get_npc("brann")
	require(
		brann.location_id == "forge" and brann.body.position.distance_to(Vector3(-15, 0, -11)) < 4,
		"Brann is in the forge"
	)

	# A chat with one who is on the way to lunch.
	await until_the_clock_shows("12:08")
	village.get_node("Player").position = brann.body.position + Vector3(1, 0, 0)
	await press(KEY_E)
	var stopped_at: Vector3 = brann.body.position
	await until_the_clock_shows("12:20")
	require(village.get_node("Speech").text == "Brann: Mind the sparks.", "he speaks")
	require(brann.doing.state == "NPC_STATE_HELD" and brann.body.position == stopped_at, "he stands still")
	require(brann.heading.is_equal_approx(Vector2.RIGHT) and brann.animation == "idle", "he faces the player")
	await press(KEY_E)
	village.get_node("Player").position = Vector3.ZERO
	await until_the_clock_shows("13:30")
	require(brann.is_seated and brann.animation == "Animation.Schedule.Eat", "he eats")

	# A save while he walks back, and a load an hour later.
	await until_the_clock_shows("14:10")
	var saved_at: Vector3 = brann.body.position
	await press(KEY_F5)
	await until_the_clock_shows("15:10")
	await press(KEY_F9)
	await until(func(): return town.time < 15 * 3600 and town.get_npc("brann"), "the save loads")
	require(town.get_clock().begins_with("14:1"), "the clock is back")
	require(town.get_npc("brann").body.position.distance_to(saved_at) < 3, "he is where he was")

	await until_the_clock_shows("23:30")
	for npc: TownclockNpc in town.bodies.shown.values():
		require(npc.is_seated and npc.animation == "Animation.Schedule.SleepLoop", npc.npc_id + " sleeps")
	await press(KEY_Z)
	await until(func(): return town.get_day() == 1, "the night is skipped")
	require(town.get_clock().begins_with("06:0"), "it is morning")
	await until_the_clock_shows("09:30")
	require(town.get_npc("tilda").location_id == "tavern", "Tilda is at work again")
	require(began.size() == 24, "every block of everyone's has begun, not %s" % [began.keys()])


func watch(npc: TownclockNpc) -> void:
	npc.activity_began.connect(func(block): began[[npc.npc_id, block.id]] = true)


func press(key: Key) -> void:
	var event := InputEventKey.new()
	event.keycode = key
	event.pressed = true
	root.push_input(event)
	await frames(2)
