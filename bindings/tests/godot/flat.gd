extends "check.gd"
## The add-on in 2D, with physics bodies that go round a wall.

const SCALE := 16.0
const WALL := Rect2(Vector2(9, -4) * SCALE, Vector2(2, 8) * SCALE)


func run() -> void:
	var scene := make_the_scene()
	var player: Node2D = scene.get_node("Player")
	await start(scene)
	var ada := town.get_npc("ada")
	require(ada.body.position == Vector2(0, 2) * SCALE, "y is down the screen")
	require(
		not town.get_npc("far") and town.get_npc("dog").body == scene.get_node("Dog"), "bodies are of those in sight"
	)

	await until(func(): return ada.display_name == "Ada", "the town knows who she is")
	await until(func(): return ada.animation == "walk", "she sets out")
	# The clock waits for a server, for as many frames as that happens to take.
	if not town.server_url:
		await check_the_clock(ada)
	town.time_scale = 10
	await until(func(): return town.time_scale == 10, "the world's time scale changes")
	while ada.location_id != "mill" and faults.is_empty():
		require(not WALL.has_point(ada.body.position), "she goes round the wall")
		await physics_frame
	await until(func(): return ada.carried == PackedStringArray(["sack"]), "she picks up the sack")

	town.track("player", player, "mill")
	player.position = Vector2(22, 5) * SCALE
	var dog: Node2D = scene.get_node("Dog")
	await until(func(): return dog.position.distance_to(player.position) < 1.1 * SCALE, "the dog finds the player")
	player.position += Vector2(4, 0) * SCALE
	await until(func(): return dog.position.distance_to(player.position) < 1.1 * SCALE, "the dog follows")

	var cart := add(scene, Node2D.new(), "Cart")
	dog.reparent(cart)
	ada.body.reparent(cart)
	await town.skip(1)
	await frames(2)
	require(town.get_npc("ada") == ada and town.get_npc("dog").body == dog, "a body may change its parent")
	scene.remove_child(cart)
	await until(func(): return town.has_node("ada") and town.has_node("dog"), "those out of the tree get new bodies")
	scene.add_child(cart)
	await until(func(): return town.get_npc("dog") and town.get_npc("dog").body == dog, "the scene's own is taken back")

	var save := await town.get_save()
	var baby := {"npcs": [{"id": "baby", "schedule": "miller"}]}
	town.tell("edit_world", {"contentJson": JSON.stringify(baby)})
	town.tell("subscribe", {"npc_ids": ["ada"]})
	await until(func(): return town.get_npc("baby"), "a new NPC gets a body")
	require(town.has_node("ada"), "a body has its NPC's name")
	town.tell("despawn", {"npc_id": "ada"})
	await until(func(): return not town.has_node("ada"), "a despawned NPC loses its body")
	require(await town.load_save(save), "the save loads")
	require(town.get_npc("ada") and dog.visible, "the bodies are back")

	await check_going_away()

	player.position = Vector2(500, 0) * SCALE
	await until(func(): return town.get_npc("far") and not town.get_npc("ada"), "bodies follow the viewer")
	town.tell("edit_world", {"contentJson": JSON.stringify({"locations": [{"id": "hills", "position": [510, 0]}]})})
	await until(func(): return town.get_npc("far").body.position.x == 510 * SCALE, "a body moves with its location")
	var heard := []
	town.command_received.connect(func(command): heard.append(command.npcId))
	await town.skip_to("19:00")
	require("ada" in heard, "the game's own subscription outlasts her body")
	player.free()
	await town.skip(1)
	await frames(2)
	require(not town.get_npc("ada"), "the sight stays as it was when the viewer is gone")
	await check_mistakes()
	if town.server_url:
		await check_resuming(scene)
	else:
		root.remove_child(scene)
		require(await town.get_save(), "it saves as its scene ends")
		root.add_child(scene)


func check_the_clock(ada: TownclockNpc) -> void:
	paused = true
	await frames(2)
	var before := [town.time, ada.body.position]
	await frames(30)
	require([town.time, ada.body.position] == before, "nothing moves in a paused tree")
	paused = false
	Engine.time_scale = 3
	await frames(2)
	before = [town.time, ada.body.position]
	await frames(20)
	require(is_equal_approx(town.time - before[0], 20), "the clock follows the engine's time scale")
	require(absf(ada.body.position.distance_to(before[1]) - 2 * SCALE) < 1, "so does her walk")
	Engine.time_scale = 1


func check_going_away() -> void:
	town.set_fact("abroad", true)
	await until(func(): return not town.get_npc("ada"), "one who is away is out of a viewer's sight")
	town.set_fact("abroad", false)
	await until(func(): return town.get_npc("ada"), "she is seen again")

	var ada := town.get_npc("ada")
	town.tell("embody", {"npc_id": "ada"})
	town.set_fact("abroad", true)
	await until(func(): return ada.is_away, "she goes away")
	require(not ada.body.visible and ada.body.collision_layer == 0, "her body is hidden, and in nobody's way")
	town.set_fact("abroad", false)
	await until(func(): return not ada.is_away, "she comes back")
	require(ada.body.visible and ada.body.collision_layer == 1, "her body is as it was")
	town.tell("release", {"npc_id": "ada"})


func check_mistakes() -> void:
	var earlier := faults.size()
	town.set_fact("wether", "rain")
	town.tell("set_fact", {"fcat": "weather"})
	town.time_scale = 7
	require(not await town.save_to_file("user://" + "long".repeat(99)), "a save that cannot be written is told")
	require(town.time_scale == 7, "an input is not lost with a malformed one")
	require(not await town.load_save(PackedByteArray([1, 2, 3])), "a bad save is refused")
	require(not await town.skip_to("6 o'clock"), "a bad time is refused")
	require(await town.jump(0) and town.get_clock() == "00:00", "the clock jumps back")
	var told := "\n".join(faults.slice(earlier))
	var count := faults.size() - earlier
	faults.resize(earlier)
	var causes := ["wether", "fcat", "cannot be written", "the save", "07:00"]
	require(count == causes.size() and causes.all(func(words): return words in told), "each is told once: " + told)


func check_resuming(scene: Node) -> void:
	await town.skip_to("05:00")
	await frames(1)
	scene.free()
	scene = make_the_scene()
	scene.get_node("Townclock").resumes = true
	await start(scene)
	require(town.get_clock() == "05:00" and town.time_scale == 7, "a game goes on with the server's world")


func make_the_scene() -> Node2D:
	var scene := Node2D.new()
	var ground := NavigationMeshSourceGeometryData2D.new()
	ground.add_traversable_outline(outline(Rect2(Vector2(-10, -20) * SCALE, Vector2(600, 40) * SCALE)))
	ground.add_obstruction_outline(outline(WALL))
	var region := NavigationRegion2D.new()
	region.navigation_polygon = NavigationPolygon.new()
	NavigationServer2D.bake_from_source_geometry_data(region.navigation_polygon, ground)
	scene.add_child(region)

	var clock := add(scene, Townclock.new(), "Townclock")
	clock.pack = "res://tests/flat.pack"
	clock.start_time = "07:59"
	clock.scene_scale = SCALE
	clock.viewer = add(scene, Node2D.new(), "Player")
	clock.npc_scene = PackedScene.new()
	var villager := CharacterBody2D.new()
	villager.motion_mode = CharacterBody2D.MOTION_MODE_FLOATING
	clock.npc_scene.pack(villager)
	villager.free()

	var dog := add(scene, Node2D.new(), "Dog")
	add(dog, TownclockNpc.new(), "Npc").npc_id = "dog"
	add(dog, NavigationAgent2D.new(), "Agent").avoidance_enabled = true
	return scene


func add(parent: Node, child: Node, child_name: String) -> Node:
	child.name = child_name
	parent.add_child(child)
	return child


func outline(box: Rect2) -> PackedVector2Array:
	return [box.position, Vector2(box.end.x, box.position.y), box.end, Vector2(box.position.x, box.end.y)]
