extends "check.gd"
## The sample town's evening, with physics bodies that avoid each other, and a town that outlives its scene.


func run() -> void:
	var villager := CharacterBody3D.new()
	var shape := CollisionShape3D.new()
	shape.shape = CapsuleShape3D.new()
	var agent := NavigationAgent3D.new()
	agent.avoidance_enabled = true
	agent.radius = 0.4
	for part: Node in [shape, agent]:
		villager.add_child(part)
		part.owner = villager
	var clock := Townclock.new()
	clock.name = "Townclock"
	clock.pack = "res://tests/crowd.pack"
	clock.start_time = "17:00"
	clock.npc_scene = PackedScene.new()
	clock.npc_scene.pack(villager)
	villager.free()
	clock.npc_parent = Node3D.new()
	root.add_child(clock.npc_parent)
	var autoload := Node.new()
	autoload.add_child(clock)
	await start(autoload)

	await until_the_clock_shows("21:30")
	var count := town.bodies.shown.size()
	for npc: TownclockNpc in town.bodies.shown.values():
		require(absf(npc.body.position.y) < 0.1, npc.npc_id + " is on the ground")

	town.npc_parent.free()
	town.npc_parent = Node3D.new()
	root.add_child(town.npc_parent)
	require(await town.get_save(), "it saves without its bodies")
	await until(func(): return town.npc_parent.get_child_count() == count, "the bodies come back in the next scene")
	require(count > 15, "there is a crowd")
