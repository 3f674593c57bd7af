class_name TownclockNpc
extends Node
## Carries out one NPC's orders with its parent, the body, which is a Node2D or Node3D.
##
## Put it in the [member Townclock.npc_scene]. Or give it an [member npc_id] in a scene that has a [Townclock], and that
## NPC has this body wherever it is.

## It is "walk", "idle", or the content's animation tag, such as "Animation.Schedule.WorkLoop".
signal animation_changed(animation: String)
## It has arrived, and its block begins. The block has the keys of the message Block, such as "activity".
signal activity_began(block: Dictionary)
## [member doing] has changed.
signal doing_changed(doing: Dictionary)
## [member heading] has changed.
signal turned(heading: Vector2)
## The item is empty for a seat that only the game knows.
signal sat_down(item_id: String)
signal stood_up
## [member is_away] has changed.
signal away_changed(is_away: bool)
## The last is the one in hand.
signal carried_changed(item_ids: PackedStringArray)

const Order := preload("order.gd")
const Space := preload("space.gd")
const Walker := preload("walker.gd")
## Between two orders, the last animation goes on for this long.
const SECONDS_BEFORE_IDLE := 0.25

## Leave it empty in the [member Townclock.npc_scene].
@export var npc_id := ""
## A NavigationAgent2D or NavigationAgent3D that is a child of the body. Without one, it takes the first, or adds one.
@export var agent: Node
## It plays each animation that it has, by the whole name or by the part after the last dot, and else "idle".
@export var animation_player: AnimationPlayer
## Whether a 3D body's -Z is turned to its heading. A 2D body is never turned: use [signal turned].
@export var turns_body := true
## How near it must get to a goal that its navigation does not reach, in units of the content.
@export var reach := 2.0

## The NPC's name for people to read, or its id.
var display_name := ""
## The designer's own strings.
var meta := {}
## What it is doing, with the keys of the message Doing, such as "state", "block" and "why".
var doing := {}
var animation := ""
## On the ground: x and y in 2D, x and z in 3D.
var heading := Vector2.DOWN
var is_seated := false
## It is out of the world, by the activity "away". Its body is hidden meanwhile, and is on no collision layer.
var is_away := false
var carried := PackedStringArray()
## Empty on a road.
var location_id := ""
var town: Townclock

var _order: Order
var _walker: Walker
var _idle_seconds := 0.0
var _is_the_scenes_own := false
var _layers_before_away := 0

@onready var body := get_parent()


func _ready() -> void:
	if not (body is Node2D or body is Node3D):
		push_error(
			"townclock: the parent of a TownclockNpc must be a Node2D or Node3D, and %s is not" % body.get_path()
		)
	elif not town:
		_join_the_town()


func _enter_tree() -> void:
	if _is_the_scenes_own:
		_join_the_town()


## A body that is only given another parent is back in the tree by then.
func _exit_tree() -> void:
	_leave_unless_in_the_tree.call_deferred()


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and is_instance_valid(town):
		town.bodies.give_up(self)


func _physics_process(delta: float) -> void:
	if not _order:
		_idle_seconds += delta
		if _idle_seconds > SECONDS_BEFORE_IDLE:
			_play("idle")
	elif delta <= 0 or not is_instance_valid(town) or not town.is_running():
		return
	elif _order.perform.has("seek"):
		_seek(delta)
	elif _order.spots:
		_walk(delta)
	elif town.time >= _order.until:
		_finish()


## Stops it for a talk, turned to the node. It keeps its seat and its progress, and goes on by itself after a game hour.
func hold(facing: Node = null) -> void:
	tell_position()
	town.tell("hold", {"npcId": npc_id})
	_drop_the_order()
	if facing and not is_seated:
		_turn_to(Space.spot_of(facing))


func unhold() -> void:
	town.tell("unhold", {"npcId": npc_id})


## Tells the world where the body is. Call it after the game has moved the body itself.
func tell_position() -> void:
	if not is_seated and body.is_inside_tree():
		town.tell("moved", town.space.as_moved(Space.spot_of(body), location_id).merged({"npcId": npc_id}))


## The [Townclock] calls it with each command for this NPC.
func obey(command: Dictionary) -> void:
	if command.has("place"):
		_place(command.place)
	elif command.has("navigate") or command.has("perform"):
		_begin(Order.new(command, town.space, location_id))
	elif command.has("cancel"):
		if _order and _order.sequence == command.cancel.sequence:
			_drop_the_order()
	elif command.has("beginActivity"):
		location_id = command.beginActivity.block.locationId
		activity_began.emit(command.beginActivity.block)
	elif command.has("activityChanged"):
		doing = command.activityChanged
		doing_changed.emit(doing)
	elif command.get("face", {}).has("lookAt") and not is_seated:
		_turn_to(town.space.inside(location_id, command.face.lookAt))


func _join_the_town() -> void:
	var nearest := get_tree().get_first_node_in_group(Townclock.GROUP) as Townclock
	if not npc_id or not nearest:
		push_error("townclock: %s needs an npc_id, and a Townclock node in the scene" % get_path())
		return
	town = nearest
	_is_the_scenes_own = true
	town.bodies.keep(self)


func _leave_unless_in_the_tree() -> void:
	if not is_inside_tree() and is_instance_valid(town):
		town.bodies.give_up(self)


func _place(placement: Dictionary) -> void:
	_drop_the_order()
	var last_id: String = placement.get("locationId", "")
	var road: Dictionary = placement.get("road", {})
	var spot := town.space.entrance(last_id)
	if road.has("mapPosition"):
		spot = town.space.on_the_map(road.mapPosition)
	elif road:
		spot = spot.lerp(town.space.entrance(road.toLocationId), road.get("progress", 0.0))
	elif placement.has("position"):
		spot = town.space.inside(last_id, placement.position)
	location_id = "" if road else last_id
	Space.put(body, spot)
	body.reset_physics_interpolation()
	_set_seated(placement.get("seated", false), placement.get("seat", {}).get("itemId", ""))
	_set_carried(placement)
	_set_away(placement.get("away", false))
	if placement.has("facing"):
		_face(placement.facing)


func _begin(order: Order) -> void:
	_drop_the_order()
	_order = order
	if order.destination_id:
		location_id = ""
	else:
		_set_carried(order.perform)
	if order.destination_id or order.perform.get("action", {}).get("action") == "dismount":
		_set_seated(false, "")
	if order.is_a_stay():
		_face_as_ordered()
		_play(order.perform.get("animationTag", "idle"))


func _walk(delta: float) -> void:
	match _step(_order.spots[0], _order.speed_from(Space.spot_of(body)), delta):
		Walker.Step.BLOCKED:
			_finish("something is in the way")
		Walker.Step.NO_PATH when _order.spots.size() == 1:
			_finish("the scene's navigation does not lead within %s units of the goal" % reach)
		Walker.Step.ARRIVED, Walker.Step.NO_PATH:
			_order.spots.pop_front()


## The world sends no new order when a target that the game can see moves.
func _seek(delta: float) -> void:
	var seek: Dictionary = _order.perform.seek
	var node := town.find_target(_order.perform.action.get("target", {}))
	if not node and not seek.has("target"):
		_play("idle")
		return
	var goal := Space.spot_of(node) if node else town.space.inside(location_id, seek.target)
	var gap: float = Space.distance(Space.spot_of(body), goal) - seek.get("stopRadius", 0.0) * town.space.scale
	var is_near := gap < 0.05 * town.space.scale
	if is_near and _order.until == INF:
		_play("idle")
	elif is_near:
		_finish()
	elif _step(goal, minf(seek.speed * town.space.scale, gap / delta), delta) != Walker.Step.WALKING:
		if _order.until != INF:
			_finish("" if gap <= reach * town.space.scale else "the target cannot be reached")


func _step(goal: Vector3, speed: float, delta: float) -> Walker.Step:
	if not _walker:
		_walker = Walker.new(body, _require_an_agent(), reach * town.space.scale)
	var step := _walker.step(goal, speed, delta)
	if not Space.flat(_walker.velocity).is_zero_approx():
		_turn(Space.flat(_walker.velocity))
		_play("walk")
	return step


func _require_an_agent() -> Node:
	var kind := "NavigationAgent2D" if body is Node2D else "NavigationAgent3D"
	if not agent:
		var found := body.find_children("", kind, false, false)
		agent = found[0] if found else ClassDB.instantiate(kind)
	if not agent.get_parent():
		body.add_child(agent)
	return agent


func _finish(failure := "") -> void:
	var perform := _order.perform
	town.tell("report", {"npcId": npc_id, "sequence": _order.sequence, "failed": failure != "", "reason": failure})
	if not failure and _order.destination_id:
		location_id = _order.destination_id
	elif not failure and not _order.is_a_stay():
		if perform.has("seatPosition"):
			Space.put(body, town.space.inside(location_id, perform.seatPosition))
		_face_as_ordered()
		if perform.has("animationTag"):
			_play(perform.animationTag)
	_drop_the_order()
	if failure:
		tell_position()
	elif perform.get("sits"):
		_set_seated(true, perform.get("itemId", ""))


func _drop_the_order() -> void:
	_order = null
	_idle_seconds = 0.0
	if _walker:
		_walker.stop()


func _face_as_ordered() -> void:
	if _order.perform.has("facing"):
		_face(_order.perform.facing)
	elif _order.perform.has("lookAt"):
		_turn_to(town.space.inside(location_id, _order.perform.lookAt))


func _face(facing: Dictionary) -> void:
	_turn(Vector2.from_angle(deg_to_rad(facing.get("degrees", 0.0))))


func _turn_to(spot: Vector3) -> void:
	_turn(Space.flat(spot - Space.spot_of(body)))


func _turn(direction: Vector2) -> void:
	if direction.is_zero_approx() or direction.normalized().dot(heading) > 0.9999:
		return
	heading = direction.normalized()
	if turns_body and body is Node3D:
		body.global_rotation.y = atan2(-heading.x, -heading.y)
	turned.emit(heading)


func _play(next: String) -> void:
	if next == animation:
		return
	animation = next
	if animation_player:
		var names := [next, next.get_extension(), "idle"].filter(animation_player.has_animation)
		if names:
			animation_player.play(names[0])
	animation_changed.emit(next)


func _set_seated(sits: bool, item_id: String) -> void:
	if sits == is_seated:
		return
	is_seated = sits
	if sits:
		sat_down.emit(item_id)
	else:
		stood_up.emit()


func _set_away(is_gone: bool) -> void:
	if is_gone == is_away:
		return
	is_away = is_gone
	body.visible = not is_gone
	if body is CollisionObject2D or body is CollisionObject3D:
		var layers: int = body.collision_layer
		body.collision_layer = 0 if is_gone else _layers_before_away
		_layers_before_away = layers
	away_changed.emit(is_away)


func _set_carried(message: Dictionary) -> void:
	var item_ids := PackedStringArray(message.get("carriedItemIds", []))
	if item_ids != carried:
		carried = item_ids
		carried_changed.emit(carried)
