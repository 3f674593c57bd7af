extends RefCounted
## Moves one body toward a spot, along its NavigationAgent's path. Where the scene has no navigation, it goes straight.

enum Step { WALKING, ARRIVED, NO_PATH, BLOCKED }

const Space := preload("space.gd")
## How long a body may be held up before it counts as near enough, and before it gives up.
const SECONDS_TO_SETTLE := 0.5
const SECONDS_TO_GIVE_UP := 5.0

## Of the last step, in scene units a second.
var velocity := Vector3.ZERO

var _body: Node
var _agent: Node
## How near a goal counts, if the body cannot get to it.
var _reach: float
var _goal := Vector3.INF
var _path: Array[Vector3] = []
var _is_path_stale := true
var _is_goal_in_reach := true
## The nearest that it has come to the path's next point, and how long ago.
var _least_gap := INF
var _blocked_seconds := 0.0
## Avoidance can wedge a body among others that stand still. It then walks through them to the path's next point.
var _is_pushing_through := false
var _safe_velocity := Vector3.INF


func _init(body: Node, agent: Node, reach: float) -> void:
	_body = body
	_agent = agent
	_reach = reach
	agent.connect(&"path_changed", _on_path_changed)
	agent.connect(&"velocity_computed", _on_velocity_computed)


func stop() -> void:
	_goal = Vector3.INF
	_is_pushing_through = false
	_blocked_seconds = 0.0
	velocity = Vector3.ZERO
	_agent.set(&"velocity", Space.for_node(_body, velocity))


## For one physics frame.
func step(goal: Vector3, speed: float, delta: float) -> Step:
	var here := Space.spot_of(_body)
	_find_the_path(goal, here)
	var next := here
	var legs_before := _path.size()
	var left := speed * delta
	while _path and Space.distance(next, _path[0]) <= left:
		left -= Space.distance(next, _path[0])
		next = _path.pop_front()
	if _path:
		next = next.lerp(_path[0], left / Space.distance(next, _path[0]))
	_move(here, next, delta)

	# Avoidance may keep a body moving and yet bring it no nearer.
	var gap := Space.distance(Space.spot_of(_body), _path[0]) if _path else 0.0
	if gap < _least_gap - 0.2 * speed * delta or _path.size() != legs_before:
		_least_gap = gap
		_blocked_seconds = 0.0
	else:
		_blocked_seconds += delta
	_is_pushing_through = _path.size() == legs_before and (_is_pushing_through or _blocked_seconds > SECONDS_TO_SETTLE)
	if _path and _blocked_seconds > SECONDS_TO_SETTLE and gap <= _reach:
		_path.pop_front()
		_least_gap = INF
	if _path:
		return Step.BLOCKED if _blocked_seconds > SECONDS_TO_GIVE_UP else Step.WALKING
	_goal = Vector3.INF
	return Step.ARRIVED if _is_goal_in_reach else Step.NO_PATH


## The agent finds the path, and this follows it, so that the pace is exact however long a frame is.
func _find_the_path(goal: Vector3, here: Vector3) -> void:
	if not _goal.is_finite() or Space.distance(goal, _goal) > _reach / 10:
		_goal = goal
		_least_gap = INF
		_agent.set(&"target_position", Space.for_node(_body, goal))
		_is_path_stale = true
	_agent.call(&"get_next_path_position")
	if not _is_path_stale:
		return
	var lift: Vector3 = Vector3.DOWN * (_agent.get(&"path_height_offset") if _body is Node3D else 0.0)
	_path.clear()
	for point: Variant in _agent.call(&"get_current_navigation_path"):
		_path.append(Space.to_spot(point) + lift)
	# A navigation map takes some frames to be built, so an empty path is asked for again.
	_is_path_stale = _path.is_empty()
	if _path.is_empty():
		_path.append(goal)
	elif _path.size() > 1 and Space.distance(here, _path[0]) < _reach / 10:
		_path.pop_front()
	if not _is_path_stale:
		_least_gap = INF
	_is_goal_in_reach = Space.distance(_path[-1], goal) <= _reach


func _move(here: Vector3, next: Vector3, delta: float) -> void:
	velocity = (next - here) / delta
	if _agent.get(&"avoidance_enabled"):
		_agent.set(&"max_speed", velocity.length())
		_agent.set(&"velocity", Space.for_node(_body, velocity))
		if _safe_velocity.is_finite() and _path and not _is_pushing_through:
			velocity = Vector3(_safe_velocity.x, velocity.y, _safe_velocity.z).limit_length(velocity.length())
		_safe_velocity = Vector3.INF
	if _body is CharacterBody2D or _body is CharacterBody3D:
		_body.set(&"velocity", Space.for_node(_body, velocity * Vector3(1, 0, 1)))
		_body.call(&"move_and_slide")
	else:
		Space.put(_body, here + velocity * delta)


func _on_path_changed() -> void:
	_is_path_stale = true


func _on_velocity_computed(safe_velocity: Variant) -> void:
	_safe_velocity = Space.to_spot(safe_velocity)
