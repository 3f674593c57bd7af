// Generated from proto/ by bindings/tools/generate.py.
//
// A field that is 0, false or empty is left out. `Long` is a 64-bit number, such as a time: text in a reply,
// and text or a number in a request. Bytes are base64.

/** Each RPC's request and response. */
export interface Rpcs {
  /** The active block, the arrival gate and the steps of one NPC at one moment. */
  "ScheduleService/ResolveActivity": [ResolveActivityRequest<string | number>, ResolveActivityResponse];
  /** The same for many NPCs. One bad entry does not fail the rest. */
  "ScheduleService/BatchResolveActivity": [BatchResolveActivityRequest<string | number>, BatchResolveActivityResponse];
  /** An NPC's stints and journeys between two times. */
  "ScheduleService/GetTimeline": [GetTimelineRequest<string | number>, GetTimelineResponse];
  /** One frame of seek or patrol for each of many bodies. One bad frame does not fail the rest. */
  "ScheduleService/Steer": [SteerRequest<string | number>, SteerResponse];
  /** Starts a world with every NPC placed by its schedule. */
  "WorldService/CreateWorld": [CreateWorldRequest<string | number>, CreateWorldResponse];
  /** The clock, facts and state hash. */
  "WorldService/GetWorld": [GetWorldRequest<string | number>, GetWorldResponse];
  /** In the order of their ids. */
  "WorldService/ListWorlds": [ListWorldsRequest<string | number>, ListWorldsResponse];
  /** Ends a world and its streams. */
  "WorldService/DeleteWorld": [DeleteWorldRequest<string | number>, DeleteWorldResponse];
  /** Runs to a time, applies inputs, and gives the new commands. A whole game loop needs only this. */
  "WorldService/Advance": [AdvanceRequest<string | number>, AdvanceResponse];
  /** Sets the clock, earlier too, without living through the time. Starts a new epoch. */
  "WorldService/Jump": [JumpRequest<string | number>, JumpResponse];
  /** One page of the commands after a cursor. */
  "WorldService/ReadCommands": [ReadCommandsRequest<string | number>, ReadCommandsResponse];
  /** What one NPC is doing, and why. */
  "WorldService/GetNpc": [GetNpcRequest<string | number>, GetNpcResponse];
  /** In the order of the content, then those that edits have added. */
  "WorldService/ListNpcs": [ListNpcsRequest<string | number>, ListNpcsResponse];
  /** Where many NPCs are, in few bytes. */
  "WorldService/ListPositions": [ListPositionsRequest<string | number>, ListPositionsResponse];
  /** Where locations are on the map, with this world's own edits. */
  "WorldService/ListLocations": [ListLocationsRequest<string | number>, ListLocationsResponse];
  /** What some NPCs will do if no more inputs come. */
  "WorldService/Forecast": [ForecastRequest<string | number>, ForecastResponse];
  /** Who holds what. */
  "WorldService/ListClaims": [ListClaimsRequest<string | number>, ListClaimsResponse];
  /** One instant as bytes for the game's own save file, in chunks when they are many. */
  "WorldService/SaveWorld": [SaveWorldRequest<string | number>, SaveWorldResponse];
  /** Replaces a world by a save, or creates it from one. Starts a new epoch, with nobody embodied. */
  "WorldService/LoadWorld": [LoadWorldRequest<string | number>, LoadWorldResponse];
}

/** One thing to do. The fields have the names of the content keys, with defaults filled in. */
export interface Action<Long = string> {
  /** Which action this is, such as `locate`. */
  action?: string;
  /** Which items will do. */
  item?: ItemFilter<Long>;
  /** How to face. */
  look?: string;
  /** For a seated NPC: whether to stand. */
  mount?: string;
  /** Whether to choose the target again as things change. */
  updateEachLoop?: boolean;
  /** What happens at the target. */
  endpoint?: Endpoint<Long>;
  /** An item that the action produces. */
  output?: Output<Long>;
  /** The designer's own strings. */
  meta?: Record<string, string>;
  /** `location_entrance`: whose entrance. */
  ownership?: string;
  /** The zone actions: which zone. */
  zone?: Selector<Long>;
  /** The route actions: which route. */
  route?: Selector<Long>;
  /** `seek`, `distance_check`: what to measure against. */
  target?: Target<Long>;
  /** `distance_check`: the distance within which `near` runs. */
  threshold?: number;
  /** `distance_check`: the chain for a near target. */
  near?: string;
  /** `distance_check`: the chain for a far target. */
  far?: string;
  /** `seek`, `patrol`: units for each real second. */
  speed?: number;
  /** `seek`: how near is near enough. */
  stopRadius?: number;
  /** `seek`: how fast the velocity follows each frame. */
  velLerp?: number;
  /** `seek`: whether to go on after arriving. */
  follow?: boolean;
  /** `seek`, `patrol`: whether steering gives a displacement or a velocity. */
  physics?: string;
  /** `patrol`: where to go. */
  waypoints?: Waypoint<Long>[];
  /** `patrol`: how near a waypoint counts as reached. */
  arriveRadius?: number;
  /** `patrol`: whether to start again after the last waypoint. */
  loop?: boolean;
  /** `wander`: the waypoint to return to. */
  hub?: string;
  /** `wander`: the waypoint of the store. */
  store?: string;
  /** `wander`: the one display table to shop at. `go_to_trade`: the trading table. */
  table?: string;
  /** The location where it is done, if not the block's. */
  location?: string;
  /** One item that is used up as it ends. */
  consumes?: ItemFilter<Long>;
}

/** Actions that run in order. */
export interface Chain<Long = string> {
  /** The chain's name. */
  id?: string;
  /** What is done, in order. */
  actions?: Action<Long>[];
  /** The chain to try when an action fails, or the requirement does not hold. */
  otherwise?: string;
  /** The designer's own strings. */
  meta?: Record<string, string>;
  /** Its requirement, as the JSON of its `when`. Empty if it has none. */
  whenJson?: string;
  /** Its requirement does not hold now, so pass on to `otherwise`. */
  ruledOut?: boolean;
  /** The chain to run once if this one is cut short in mid-lap, and will not go on next. */
  finally?: string;
}

/** Why one chain of a job is being done or not. */
export interface Duty<Long = string> {
  /** The block's chain, or one that it leads to by `otherwise`. */
  chainId?: string;
  /** The kind of reason. */
  verdict?: DutyVerdict;
  /** The reason as a sentence. */
  reason?: string;
  /** The facts that its `when` reads, each with its value now. */
  facts?: Record<string, string>;
}

/** Which items will do. An empty field accepts any. */
export interface ItemFilter<Long = string> {
  /** The item's name. */
  name?: string;
  /** The item's type. */
  type?: string;
  /** Matches by whole leading segments. */
  tag?: string;
  /** Whose items count. */
  ownership?: string;
  /** Whether it must be reserved. */
  reserved?: Requirement;
  /** Whether it must be in use. */
  inUse?: Requirement;
  /** Only items with a free slot. */
  needsSlot?: boolean;
  /** Only items at which this action is done. */
  pointOfInterest?: string;
}

/** What happens at the target. */
export interface Endpoint<Long = string> {
  /** The point-of-interest action. */
  action?: string;
  /** What to play. */
  animationTag?: string;
  /** In game time. 0 if the content gives none. */
  durationSeconds?: Long;
  /** A stay that is broken off goes on from where it was. A world's order has only the rest in `expected_seconds`. */
  keepsProgress?: boolean;
}

/** An item that an action produces or hands over. */
export interface Output<Long = string> {
  /** Its name. */
  name?: string;
  /** Its type. */
  type?: string;
  /** Its tags. */
  tags?: string[];
  /** No more are made while this many exist. */
  cap?: number;
}

/** A zone or route of a location. One field is set. */
export interface Selector<Long = string> {
  /** By id. */
  id?: string;
  /** By number, from 1. */
  number?: number;
}

/** Something to go to or measure against. One field is set. */
export interface Target<Long = string> {
  /** A position. */
  point?: Point<Long>;
  /** An item's id. */
  item?: string;
  /** An NPC's id. */
  npc?: string;
  /** Something that only the game knows. */
  object?: string;
}

/** A stop on a patrol. One field is set. */
export interface Waypoint<Long = string> {
  /** One of the location's waypoints. */
  name?: string;
  /** A position. */
  point?: Point<Long>;
}

/** A position. */
export interface Point<Long = string> {
  /** On the ground plane. */
  x?: number;
  /** On the ground plane. */
  y?: number;
  /** The height, as authored. */
  z?: number;
}

/** One day's occurrence of a schedule's block. */
export interface Block<Long = string> {
  /** Unique within its schedule. */
  id?: string;
  /** The schedule it belongs to. */
  scheduleId?: string;
  /** A built-in activity or a word of the content's own. `visit` is given as `social`. */
  activity?: string;
  /** With `@home` and the like resolved. */
  locationId?: string;
  /** The tag of the object to use. */
  interactionTag?: string;
  /** The designer's own strings. */
  meta?: Record<string, string>;
  /** The authored start, in game seconds. */
  startTime?: Long;
  /** The authored end, in game seconds. For an open end, when the block is over for good. */
  endTime?: Long;
  /** When this unbroken stint began: before `start_time` for an arrive-by block, after it for one that resumes. */
  activeFrom?: Long;
  /** When this stint gives way. */
  activeUntil?: Long;
  /** The built-in activity that `activity` behaves as. */
  baseActivity?: string;
  /** A spot inside the location, if the block gives one. */
  position?: Point<Long>;
  /** Room to roam around `position`. */
  radius?: number;
  /** NPCs to meet, or to travel with. */
  withNpcIds?: string[];
  /** Which needs may take the NPC away: never, critical or always. */
  yieldsToNeeds?: string;
  /** In a world it gives way once its chain has done one lap. An answer without a world cannot know whether it has. */
  once?: boolean;
}

/** A way through the town. */
export interface Route<Long = string> {
  /** From here to there, both included. */
  locationIds?: string[];
  /** In game time, with any waits. */
  travelSeconds?: Long;
  /** Where it waits for a link with `wait`, in the order of the way. */
  waits?: RouteWait<Long>[];
}

/** A wait for a link to open, as for a ferry. */
export interface RouteWait<Long = string> {
  /** Where the link starts. */
  locationId?: string;
  /** When it opens. */
  untilTime?: Long;
}

/** One stage of an activity. */
export interface Step<Long = string> {
  /** `<schedule>/<block>/<action type>`. */
  id?: string;
  /** Such as `ReserveWorkstation`. */
  actionType?: string;
  /** The tag of the object to use. */
  interactionTag?: string;
  /** What to play. */
  animationTag?: string;
  /** In game time. 0 means until done. */
  durationSeconds?: Long;
  /** Whether the object must be held. */
  requiresReservation?: boolean;
  /** Whether it must finish before the next step. True on all but the last. */
  blocking?: boolean;
  /** What is done, in order. */
  actions?: Action<Long>[];
  /** The chain that `actions` come from: the block's, or the first `otherwise` whose requirement holds. They then repeat until the block gives way. If no requirement holds, it is empty and the one action is `idle`. */
  chainId?: string;
  /** The block's chain and every chain it can lead to. */
  chains?: Chain<Long>[];
}

/** An order to begin an activity. Every poll within one stint and duty gives the identical command. */
export interface Command<Long = string> {
  /** `<npc>/<schedule>/<block>/<active_from>`. The first part is empty for a request without `npc_id`. If the block's chain has a requirement, `:<chain>` follows the block, and names the duty. */
  id?: string;
  /** The block to carry out. */
  block?: Block<Long>;
  /** Its steps. */
  steps?: Step<Long>[];
}

/** A problem in content or in a request. */
export interface Issue<Long = string> {
  /** A stable name, such as `unknown_reference`. */
  code?: string;
  /** How bad it is. */
  severity?: Severity;
  /** What is wrong. */
  message?: string;
  /** A JSON pointer into the inline schedule or entity that `file` names; without a `file`, into the request or the content. */
  pointer?: string;
  /** `schedule_json` or `json` for a problem in that field of the request, or the name of a repeatable file. */
  file?: string;
  /** From 1; 0 if it has no place in a text. */
  line?: number;
  /** In characters, from 1. */
  column?: number;
  /** What to do about it. */
  hint?: string;
}

/** What an NPC is doing, and why. */
export interface Npc<Long = string> {
  /** Its id in the content. */
  id?: string;
  /** Its name for people to read. */
  name?: string;
  /** The designer's own strings. */
  meta?: Record<string, string>;
  /** The schedule that it follows now. */
  scheduleId?: string;
  /** Whether the game carries out its orders. */
  embodied?: boolean;
  /** Its state, block and reason. */
  doing?: Doing<Long>;
  /** Where and how it is. */
  placement?: Placement<Long>;
  /** The rest of its journey, if it is on one. */
  trip?: Trip<Long>;
  /** The step that it is at. */
  stepId?: string;
  /** The chain that it is running. */
  chainId?: string;
  /** The action that it is at. */
  action?: Action<Long>;
  /** The item that the action has chosen. */
  targetItemId?: string;
  /** Every slot that it holds. */
  claims?: Slot<Long>[];
  /** Its own facts. */
  facts?: Record<string, string>;
  /** The sequence of its open order, or 0. */
  openOrder?: Long;
  /** The last action or order that failed, however long ago. */
  lastFailure?: Failure<Long>;
  /** The level of each of its needs, from 0 to 100. */
  needs?: Record<string, number>;
  /** Whom it is with. */
  company?: Company<Long>;
  /** `sprint`, `normal` or `walk`. Empty unless it is walking inside a location. */
  gait?: string;
  /** The items that its chain's variables name: `Table` and `Item`. */
  variables?: Record<string, string>;
  /** In a patrol, the waypoint ahead, from 1. Else 0. */
  waypoint?: number;
  /** The client that has its body, if that has an id. */
  clientId?: string;
  /** Its `home`, `work` and other places, as this world has them. */
  places?: Record<string, string>;
  /** The chain of its block or interrupt and the `otherwise` chains of that, if any of them has a requirement. */
  duties?: Duty<Long>[];
}

/** Whom an NPC is with. All of it is empty if the NPC is alone. */
export interface Company<Long = string> {
  /** Those that it meets, or that socialise at the same item. */
  partnerNpcIds?: string[];
  /** The one of them to face. */
  facesNpcId?: string;
  /** Where that one is. */
  lookAt?: Point<Long>;
}

/** An NPC's state and its cause. */
export interface Doing<Long = string> {
  /** What it is up to. */
  state?: NpcState;
  /** Unset in a gap, an interrupt, or while it is suspended or despawned. */
  block?: Block<Long>;
  /** The interrupt that it is following. */
  interruptId?: string;
  /** On a road, the last location that it passed. */
  locationId?: string;
  /** The item that its step holds. */
  itemId?: string;
  /** The reason as a sentence. */
  why?: string;
  /** The need that has taken it from its schedule. `block` is then the way of meeting that. */
  needId?: string;
  /** Those whom it waits to meet, or to set out with. */
  awaitedNpcIds?: string[];
  /** The chain that it has chosen, if that of its block or interrupt has a requirement. */
  dutyId?: string;
}

/** Where and how an NPC is. */
export interface Placement<Long = string> {
  /** On a road, the last location that it passed. */
  locationId?: string;
  /** Inside the location. Unset on a road, or where the content has no positions. */
  position?: Point<Long>;
  /** Set while it is between two locations. */
  road?: Road<Long>;
  /** Whether it sits or lies on something. */
  seated?: boolean;
  /** Unset if it stands, or the seat is one that only the game knows. */
  seat?: Slot<Long>;
  /** The last is the one in hand. */
  carriedItemIds?: string[];
  /** It is out of the world: hide its body until it is placed again. */
  away?: boolean;
  /** The `facing` of the seat or item that it uses. */
  facing?: Bearing<Long>;
}

/** The way that a placed NPC faces. */
export interface Bearing<Long = string> {
  /** From the x axis toward the y axis. */
  degrees?: number;
}

/** A point between two locations. */
export interface Road<Long = string> {
  /** The location ahead. */
  toLocationId?: string;
  /** From 0 to 1. */
  progress?: number;
  /** Set if the road can be drawn from its positions and `points`, or the game has said where the NPC is. */
  mapPosition?: Point<Long>;
}

/** The rest of a journey. */
export interface Trip<Long = string> {
  /** From the last location passed to the destination. */
  stops?: Stop<Long>[];
}

/** One location of a journey. */
export interface Stop<Long = string> {
  /** The location. */
  locationId?: string;
  /** When a simulated NPC is there. */
  time?: Long;
}

/** One seat or use slot of an item. */
export interface Slot<Long = string> {
  /** The item. */
  itemId?: string;
  /** From 1. */
  number?: number;
}

/** An action or order that failed. */
export interface Failure<Long = string> {
  /** The kind of reason. */
  cause?: FailureCause;
  /** The action, the step's action type, a need that could not be met, or `navigate`. */
  action?: string;
  /** The reason as a sentence. */
  detail?: string;
  /** When it failed. */
  time?: Long;
}

/** How to steer toward a target. An order has every field filled in. */
export interface Seek<Long = string> {
  /** Where the target is now. Unset if it is missing. */
  target?: Point<Long>;
  /** Units for each real second, at least 0.01. 0 means 3 m. */
  speed?: number;
  /** How near is near enough, at least 0. */
  stopRadius?: number;
  /** How fast the velocity follows each frame, from 0.01 to 1. 0 means 0.2. */
  velLerp?: number;
  /** Whether to go on after arriving. */
  follow?: boolean;
}

/** How to steer along waypoints. An order has every field filled in. */
export interface Patrol<Long = string> {
  /** Where to go. */
  waypoints?: Point<Long>[];
  /** The one ahead, from 0: as the last frame's result gave it, or 0 to start over. */
  waypointIndex?: number;
  /** Units for each real second, at least 0.01. 0 means 2 m. */
  speed?: number;
  /** How near a waypoint counts as reached, at least 0.1. 0 means 1 m. */
  arriveRadius?: number;
  /** Whether to start again after the last waypoint. */
  loop?: boolean;
}

/** One body at the start of one frame. */
export interface SteerFrame<Long = string> {
  /** Where it is. */
  position?: Point<Long>;
  /** As the last frame of this action gave it. Leave it out for a new action or after a respawn. */
  velocity?: Point<Long>;
  /** The frame's length in real seconds. */
  seconds?: number;
  /** `character` (the default) or `dynamic`. */
  physics?: string;
  /** Toward a target. */
  seek?: Seek<Long>;
  /** Along waypoints. */
  patrol?: Patrol<Long>;
}

/** What one body does in one frame. */
export interface SteerResult<Long = string> {
  /** For the next frame. A dynamic body takes it on, and its vertical part is the one that was sent. */
  velocity?: Point<Long>;
  /** How far a character moves. Unset for a dynamic body. */
  displacement?: Point<Long>;
  /** It is at the target, or has just reached a waypoint. */
  arrived?: boolean;
  /** A seek without `follow` has arrived, or a patrol without `loop` has reached its last waypoint. */
  done?: boolean;
  /** A patrol's index for the next frame. */
  waypointIndex?: number;
  /** Why it has nowhere to go. This is no error. */
  why?: string;
  /** What is wrong with the frame. If this is set, nothing else is. */
  error?: string;
}

/** Asks what one NPC should do at one moment. */
export interface ResolveActivityRequest<Long = string> {
  /** A stored NPC, with its schedule, places and speed. */
  npcId?: string;
  /** A stored schedule. */
  scheduleId?: string;
  /** The text of one `schedules` entry, checked against the stored content. */
  scheduleJson?: string;
  /** Game seconds since 00:00 on day 0. */
  time?: Long;
  /** Where the NPC is. Empty means unknown, which gives NAVIGATING with no route. */
  currentLocationId?: string;
  /** False is a dry run: the same answer without `command`. */
  issueCommand?: boolean;
  /** Fact values, read by each fact's declared type. The others keep their defaults. */
  facts?: Record<string, string>;
  /** Binds `@home` and the like, over the NPC's own: {"home": "cottage"}. */
  places?: Record<string, string>;
  /** Units for each real second. 0 means the NPC's own, or the default. */
  speed?: number;
  /** The seed for per-NPC draws. Content that draws nothing gives the same answer for every seed. */
  seed?: Long;
  /** Whether to fill `evidence`. */
  explain?: boolean;
}

/** What the NPC should do. */
export interface ResolveActivityResponse<Long = string> {
  /** Where the NPC stands with its schedule. */
  status?: ActivityStatus;
  /** True exactly when the status is READY. */
  ready?: boolean;
  /** True exactly when the status is NAVIGATING. */
  navigationRequired?: boolean;
  /** The active block, if there is one. */
  block?: Block<Long>;
  /** The way there, when NAVIGATING from a known location. */
  route?: Route<Long>;
  /** Empty unless `ready`. */
  steps?: Step<Long>[];
  /** Only if `ready` and `issue_command`. */
  command?: Command<Long>;
  /** Only if `explain`. */
  evidence?: Evidence<Long>;
  /** What is wrong with the request or its inline schedule. */
  issues?: Issue<Long>[];
  /** The answer holds until this time, unless a fact, the location or the content changes. At most 24 hours ahead. */
  nextChangeTime?: Long;
  /** The content revision that gave this answer. */
  contentRevision?: Long;
}

/** Why the answer is what it is. */
export interface Evidence<Long = string> {
  /** Every block of the schedule as listed, and then those of the schedules that are `for` the NPC. */
  blocks?: BlockEvidence<Long>[];
  /** Which link is shut, or that there is none. */
  noRouteReason?: string;
  /** Whether the NPC is early or the location closed. */
  waitingReason?: string;
  /** The active block's chain and its `otherwise` chains, if any of them has a requirement. */
  duties?: Duty<Long>[];
}

/** Why one block won or lost. */
export interface BlockEvidence<Long = string> {
  /** The block. */
  blockId?: string;
  /** The kind of reason. */
  verdict?: Verdict;
  /** The reason as a sentence. */
  reason?: string;
  /** For FACT_MISMATCH, the fact. */
  factId?: string;
  /** For OUTRANKED, the block that won. */
  outrankedByBlockId?: string;
  /** Set for a block of a schedule that is `for` the NPC. */
  sharedScheduleId?: string;
}

/** Many questions in one call. */
export interface BatchResolveActivityRequest<Long = string> {
  /** At most 10,000. */
  requests?: ResolveActivityRequest<Long>[];
}

/** The answers, all from one content revision. */
export interface BatchResolveActivityResponse<Long = string> {
  /** One for each request, in order. A bad entry is INVALID, with `issues`. */
  responses?: ResolveActivityResponse<Long>[];
}

/** Asks for an NPC's stints and journeys between two times. */
export interface GetTimelineRequest<Long = string> {
  /** A stored NPC, with its schedule, places and speed. */
  npcId?: string;
  /** A stored schedule. */
  scheduleId?: string;
  /** The text of one `schedules` entry, checked against the stored content. */
  scheduleJson?: string;
  /** The first game second of the range. */
  startTime?: Long;
  /** The game second after its last. At most 3,660 days after `start_time`. */
  endTime?: Long;
  /** Fact values, read by each fact's declared type. The others keep their defaults. */
  facts?: Record<string, string>;
  /** Binds `@home` and the like, over the NPC's own: {"home": "cottage"}. */
  places?: Record<string, string>;
  /** Units for each real second. 0 means the NPC's own, or the default. */
  speed?: number;
  /** The seed for per-NPC draws. Content that draws nothing gives the same answer for every seed. */
  seed?: Long;
  /** The most stints to return. 0 and anything above 1,000 mean 1,000. */
  pageSize?: number;
  /** The `next_page_token` of the same request. */
  pageToken?: string;
}

/** One page of a timeline. */
export interface GetTimelineResponse<Long = string> {
  /** In order, with no holes between them. */
  stints?: Stint<Long>[];
  /** What is wrong with the schedule. If any is an error there are no stints. */
  issues?: Issue<Long>[];
  /** Empty on the last page. */
  nextPageToken?: string;
  /** The content revision that gave this answer. */
  contentRevision?: Long;
}

/** An unbroken stretch of one block, or of none. */
export interface Stint<Long = string> {
  /** When it begins, cut to the range asked for. */
  startTime?: Long;
  /** When it is over, cut to the range asked for. */
  endTime?: Long;
  /** Unset in a gap. */
  block?: Block<Long>;
  /** How the NPC gets there. Unset if it is there already. */
  journey?: Journey<Long>;
}

/** The way from the last block's location to this one's. */
export interface Journey<Long = string> {
  /** Where it begins. */
  fromLocationId?: string;
  /** Where it leads. */
  toLocationId?: string;
  /** Unset if no route opens during the stint. */
  route?: Route<Long>;
  /** The first moment of the stint at which there is a route. */
  departTime?: Long;
  /** May lie past the end of the stint. Without a route, both times are the stint's end. */
  arriveTime?: Long;
}

/** Asks how bodies move. */
export interface SteerRequest<Long = string> {
  /** At most 10,000. */
  frames?: SteerFrame<Long>[];
}

/** How they move. */
export interface SteerResponse<Long = string> {
  /** One for each frame, in their order. */
  results?: SteerResult<Long>[];
}

/** What a world says to the game about one NPC. The first five kinds, `face` and `released` are for embodied NPCs, the rest for subscribers, and `traded` and `consumed` for both. */
export interface WorldCommand<Long = string> {
  /** Rises by 1 with each command that a world has for one client. */
  sequence?: Long;
  /** The game time at which it was given. */
  time?: Long;
  /** The NPC. */
  npcId?: string;
  /** The client that it is for, if that has an id. */
  clientId?: string;
  /** Be here, like this, at once. It replaces any open order. */
  place?: Placement<Long>;
  /** An order: go there, and report. */
  navigate?: Navigate<Long>;
  /** The block and its steps, as ResolveActivity gives them. It needs no report. */
  beginActivity?: Command<Long>;
  /** An order: do one part of one action. */
  perform?: Perform<Long>;
  /** Drop that order. */
  cancel?: Cancel<Long>;
  /** The NPC has set out. */
  departed?: Trip<Long>;
  /** The NPC has reached the end of a journey. */
  arrived?: Arrived<Long>;
  /** The NPC's state or block has changed. */
  activityChanged?: Doing<Long>;
  /** An action or order of the NPC's has failed. */
  actionFailed?: Failure<Long>;
  /** The NPC's company has changed: turn it. Its open order stands. */
  face?: Company<Long>;
  /** The NPC has put an item on a trading table. */
  traded?: Traded<Long>;
  /** This client no longer has the NPC's body. Its open order lapses. */
  released?: Released<Long>;
  /** The NPC begins the last step of its block. It is for those who subscribe with `stations`. */
  reachedStation?: Station<Long>;
  /** An action of the NPC's has used an item up. */
  consumed?: Consumed<Long>;
}

/** An item that an action's `consumes` has used up. */
export interface Consumed<Long = string> {
  /** It no longer exists. */
  itemId?: string;
}

/** An order to go to another location. */
export interface Navigate<Long = string> {
  /** The destination. */
  locationId?: string;
  /** The way there. */
  trip?: Trip<Long>;
  /** The order fails if it is not reported by this time. */
  deadline?: Long;
  /** The way on the map, from where the NPC is, with every bend. Empty if some of it has no positions. */
  points?: Point<Long>[];
  /** Units for each real second, as the mean over `points`. Without them, the NPC's own. */
  speed?: number;
  /** From each point to the next. They keep to the trip's times, and so reach each link while it is open. */
  speeds?: number[];
}

/** An order to do one part of one action. */
export interface Perform<Long = string> {
  /** The action, as in the content. */
  action?: Action<Long>;
  /** Which part of it. */
  part?: PerformPart;
  /** The step that it belongs to, if any. */
  stepId?: string;
  /** The item chosen. Empty if the action has none, or the game owns the place's objects: then see `action.item`. */
  itemId?: string;
  /** The seat or slot claimed, from 1, or 0. */
  slot?: number;
  /** Where to walk, in order. */
  points?: Point<Long>[];
  /** Whether to sit down at the end of the walk. */
  sits?: boolean;
  /** Where the seat is. */
  seatPosition?: Point<Long>;
  /** The mount or dismount animation of an approach; what to play at an endpoint. */
  animationTag?: string;
  /** What to face. */
  lookAt?: Point<Long>;
  /** Which way to face. */
  facing?: Facing<Long>;
  /** True for an endpoint, or a `seek` with `follow`, that lasts until it is cancelled. It needs no report. */
  holds?: boolean;
  /** How long a simulated NPC would take. For an endpoint, how long to stay. */
  expectedSeconds?: Long;
  /** The order fails if it is not reported by this time. If it holds, when its block or interrupt gives way. */
  deadline?: Long;
  /** What the NPC carries as the order begins. */
  carriedItemIds?: string[];
  /** No new order comes when a game object or an embodied NPC moves: look the target up each frame. */
  seek?: Seek<Long>;
  /** Report on reaching the waypoint at `waypoint_index`. */
  patrol?: Patrol<Long>;
  /** For any other walk, how fast to go, from its start to its end. */
  strides?: Stride<Long>[];
  /** The items that the chain's variables name: `Table` and `Item`. */
  variables?: Record<string, string>;
}

/** One gait of a walk. */
export interface Stride<Long = string> {
  /** `sprint`, `normal` or `walk`. */
  gait?: string;
  /** Units for each real second. */
  speed?: number;
  /** Go on to the next stride when less than this distance is left. */
  downTo?: number;
}

/** A sale. What it is worth, and what becomes of the item, is up to the game. */
export interface Traded<Long = string> {
  /** The item. */
  itemId?: string;
  /** The trading table that it now lies on. */
  tableItemId?: string;
}

/** A direction on the ground plane. */
export interface Facing<Long = string> {
  /** From the x axis toward the y axis. */
  degrees?: number;
}

/** An order is over without the game's say. */
export interface Cancel<Long = string> {
  /** The order. */
  sequence?: Long;
  /** Why, as a sentence. */
  reason?: string;
}

/** The end of a journey. */
export interface Arrived<Long = string> {
  /** Where. */
  locationId?: string;
  /** How long after the start of an arrive-by block. */
  lateSeconds?: Long;
}

/** The loss of a body that the client did not give up itself. */
export interface Released<Long = string> {
  /** Why, as a sentence. */
  reason?: string;
}

/** Where the work, meal or rest of a block begins. */
export interface Station<Long = string> {
  /** The block. */
  blockId?: string;
  /** Its last step. */
  stepId?: string;
  /** Its location. */
  locationId?: string;
  /** The item that its steps hold, if any. */
  itemId?: string;
}

/** Something that the game tells a world. */
export interface Input<Long = string> {
  /** When it happened, if before the request's `to_time`. 0 means at `to_time`. */
  at?: Long;
  /** From now on this client carries out the NPC's orders. Another that had its body gets `released`. */
  embody?: NpcRef<Long>;
  /** The NPC is simulated again. Its open order lapses. */
  release?: NpcRef<Long>;
  /** An order is done, or failed. */
  report?: Report<Long>;
  /** The game put an NPC, an item or an object of its own somewhere. */
  moved?: Moved<Long>;
  /** Sets a fact of the world or of one NPC. */
  setFact?: SetFact<Long>;
  /** Gives an NPC another schedule. */
  assignSchedule?: AssignSchedule<Long>;
  /** Brings a despawned NPC back, or says where one that an edit has added in this second starts. */
  spawn?: Spawn<Long>;
  /** The NPC is gone, until it is spawned. */
  despawn?: NpcRef<Long>;
  /** Frees the NPC's claims and stops its orders, until it is resumed. */
  suspend?: NpcRef<Long>;
  /** The NPC goes back to its interrupt or schedule. */
  resume?: NpcRef<Long>;
  /** Adds an item. */
  addItem?: AddItem<Long>;
  /** Removes an item. Its holders choose again. */
  removeItem?: RemoveItem<Long>;
  /** A player takes a slot. An NPC who holds it chooses again. */
  claimSlot?: PlayerSlot<Long>;
  /** A player gives a slot up. */
  freeSlot?: PlayerSlot<Long>;
  /** Takes NPCs away from their schedules. */
  interrupt?: Interrupt<Long>;
  /** Ends an interrupt before its deadline. */
  endInterrupt?: EndInterrupt<Long>;
  /** Asks for departures, arrivals, changes of activity and failures. */
  subscribe?: Subscribe<Long>;
  /** Sends `place`, `begin_activity` and the open order again for each embodied NPC. */
  resync?: Resync<Long>;
  /** One of the game's objects is gone. Those who seek it stop. */
  removeObject?: RemoveObject<Long>;
  /** Sets the level of one need of one NPC. */
  setNeed?: SetNeed<Long>;
  /** The NPC's patrols start again from their first waypoints. */
  resetPatrol?: NpcRef<Long>;
  /** Lays people, places, links, items and schedules over this world alone, or takes them away. */
  editWorld?: EditWorld<Long>;
  /** Gives an NPC another home, work or place. */
  setPlaces?: SetPlaces<Long>;
  /** Stops an NPC for a talk. It keeps its seat, its claims and its progress. */
  hold?: Hold<Long>;
  /** The NPC goes on, or follows the block that is active by now. */
  unhold?: NpcRef<Long>;
  /** Sets this world's game seconds for each real second. */
  setTimeScale?: SetTimeScale<Long>;
  /** Adds or moves a viewer, which embodies those near it. */
  setViewer?: SetViewer<Long>;
  /** Ends a viewer. */
  removeViewer?: RemoveViewer<Long>;
  /** Releases a client's bodies, and ends its viewers and subscriptions. */
  dropClient?: DropClient<Long>;
}

/** Names one NPC. */
export interface NpcRef<Long = string> {
  /** The NPC. */
  npcId?: string;
}

/** The end of an order. */
export interface Report<Long = string> {
  /** The NPC. */
  npcId?: string;
  /** The order. */
  sequence?: Long;
  /** False if it is done. */
  failed?: boolean;
  /** Why it failed, for GetNpc to show. */
  reason?: string;
}

/** Where an NPC, an item or an object now is. Name one of the three. */
export interface Moved<Long = string> {
  /** The NPC. */
  npcId?: string;
  /** The item. */
  itemId?: string;
  /** Empty if it is still in the same location. */
  locationId?: string;
  /** Inside the location. */
  position?: Point<Long>;
  /** Something of the game's that an action has as its target, such as `player`. */
  objectId?: string;
  /** For an NPC or object outdoors, in place of `location_id` and `position`. */
  mapPosition?: Point<Long>;
}

/** Names one of the game's objects. */
export interface RemoveObject<Long = string> {
  /** The object. */
  objectId?: string;
}

/** A need's new level. */
export interface SetNeed<Long = string> {
  /** The NPC. */
  npcId?: string;
  /** The need. */
  needId?: string;
  /** From 0 to 100. */
  level?: number;
}

/** A fact's new value. */
export interface SetFact<Long = string> {
  /** The fact. */
  factId?: string;
  /** Read by the fact's declared type. */
  value?: string;
  /** For one NPC's own value, which hides the world's. */
  npcId?: string;
  /** When the value from before comes back. 0 means never. */
  until?: Long;
  /** Goes back to the default, or for an NPC to the world's value. */
  clear?: boolean;
}

/** An NPC's new schedule. */
export interface AssignSchedule<Long = string> {
  /** The NPC. */
  npcId?: string;
  /** Empty goes back to the content's. */
  scheduleId?: string;
  /** When the schedule from before comes back. 0 means never. */
  until?: Long;
}

/** Where an NPC comes back. */
export interface Spawn<Long = string> {
  /** The NPC. */
  npcId?: string;
  /** Empty places it by its schedule. */
  locationId?: string;
  /** Inside the location. */
  position?: Point<Long>;
}

/** A new item. */
export interface AddItem<Long = string> {
  /** The text of one `items` entry. */
  itemJson?: string;
}

/** Names one item. */
export interface RemoveItem<Long = string> {
  /** The item. */
  itemId?: string;
}

/** A player's claim. */
export interface PlayerSlot<Long = string> {
  /** Any name of the game's. */
  playerId?: string;
  /** The item. When freeing, empty means any. */
  itemId?: string;
  /** From 1. When claiming, 0 takes a free one if there is one; when freeing, 0 means any. */
  slot?: number;
}

/** Something that outranks every block. */
export interface Interrupt<Long = string> {
  /** Any name that no running interrupt has. */
  interruptId?: string;
  /** Who takes part. */
  npcIds?: string[];
  /** An NPC follows its highest interrupt, and of equal ones the latest. */
  priority?: number;
  /** Repeats until the end. Without one, the NPCs go to the target, if any, and stay. */
  chainId?: string;
  /** With `mark_group_id`, a target of one mark for each NPC. */
  locationId?: string;
  /** A mark group of that location. */
  markGroupId?: string;
  /** A target of one of this item's slots for each NPC. */
  itemId?: string;
  /** When it ends by itself. 0 means in an hour. */
  deadline?: Long;
  /** Whoever is at one of these, or comes there while it lasts, takes part too. */
  locationIds?: string[];
  /** How fast they go: `walk`, `normal` or `sprint`. Empty is `normal`. */
  gait?: string;
}

/** The end of an interrupt. */
export interface EndInterrupt<Long = string> {
  /** The interrupt. */
  interruptId?: string;
  /** Who leaves it. Empty means everyone. */
  npcIds?: string[];
}

/** Whom to hear about. */
export interface Subscribe<Long = string> {
  /** These NPCs. */
  npcIds?: string[];
  /** Whoever is at, or has a route through, these locations. */
  locationIds?: string[];
  /** Every NPC. */
  everyone?: boolean;
  /** Takes these subscriptions back instead. */
  unsubscribe?: boolean;
  /** Asks for `reached_station` too. With `unsubscribe`, only that is taken back. */
  stations?: boolean;
}

/** Asks for the embodied NPCs' state again. */
export interface Resync<Long = string> {
}

/** A change to one world's own town. It is applied whole, or rejected with its problems. */
export interface EditWorld<Long = string> {
  /** Content with `npcs`, `locations`, `links`, `items` and `schedules`. An entry replaces the one with its id. */
  contentJson?: string;
  /** What to take away. */
  remove?: Removal<Long>[];
}

/** One thing to take away. */
export interface Removal<Long = string> {
  /** `npc`, `location`, `link`, `item` or `schedule`. */
  kind?: string;
  /** For a link, `<from>/<to>`. */
  id?: string;
  /** The NPC who gets what a removed NPC owned. Without one, that becomes anybody's. */
  heirId?: string;
}

/** An NPC's new places. */
export interface SetPlaces<Long = string> {
  /** The NPC. */
  npcId?: string;
  /** A location for `home`, `work` or any other place. An empty one takes the place away. Those not named stay. */
  places?: Record<string, string>;
}

/** A talk. */
export interface Hold<Long = string> {
  /** The NPC. */
  npcId?: string;
  /** Something of the game's to turn to, such as `player`. */
  faceObjectId?: string;
  /** When it ends by itself. 0 means in an hour. */
  deadline?: Long;
}

/** A new pace for the game's clock. */
export interface SetTimeScale<Long = string> {
  /** Game seconds for each real second. 0 goes back to the content's. */
  timeScale?: number;
}

/** Where somebody looks. Give a location, a point and a radius, or all three. */
export interface SetViewer<Long = string> {
  /** Any name. Each client has its own. */
  viewerId?: string;
  /** Those inside it are embodied. */
  locationId?: string;
  /** The centre of the radius. Without one, the location's position. */
  mapPosition?: Point<Long>;
  /** Those this near on the map are embodied, and released when a quarter further off. */
  radius?: number;
}

/** Names one of the client's viewers. */
export interface RemoveViewer<Long = string> {
  /** The viewer. */
  viewerId?: string;
}

/** Names a client that is gone. */
export interface DropClient<Long = string> {
  /** Empty is the client without an id. */
  clientId?: string;
}

/** What became of one input. */
export interface InputResult<Long = string> {
  /** The kind of result. */
  outcome?: InputOutcome;
  /** Why, if it was ignored or rejected. */
  reason?: string;
}

/** One living town. */
export interface World<Long = string> {
  /** Its name. */
  worldId?: string;
  /** Changes at a jump, a load or a restore, and never repeats. */
  epoch?: Long;
  /** Its clock. */
  time?: Long;
  /** The source of all its randomness. */
  seed?: Long;
  /** The content that it runs on. */
  contentRevision?: Long;
  /** Whether it keeps that revision when a newer one comes. */
  pinned?: boolean;
  /** What becomes of an NPC whose orders keep failing. */
  policy?: StuckPolicy;
  /** The despawned included. */
  npcCount?: number;
  /** Its last command for the client without an id. */
  cursor?: Cursor<Long>;
  /** The events that it has run. */
  eventCount?: Long;
}

/** A place in a world's commands. */
export interface Cursor<Long = string> {
  /** 0 means the current one. */
  epoch?: Long;
  /** The last command seen. 0 means none of this epoch. */
  sequence?: Long;
}

/** A new world. */
export interface CreateWorldRequest<Long = string> {
  /** Text of at most 200 bytes, without `/`, that no world has. It is trimmed, as ids in content are. */
  worldId?: string;
  /** The source of all its randomness. */
  seed?: Long;
  /** Where its clock starts. */
  time?: Long;
  /** What becomes of an NPC whose orders keep failing. */
  policy?: StuckPolicy;
  /** Game seconds that an order may run past twice its expected time. 0 means one real minute. */
  orderGraceSeconds?: Long;
  /** A content revision to keep to. 0 follows the newest. */
  pinnedRevision?: Long;
  /** Any text of up to 200 bytes that no other call has. A repeat of the call then gets the first reply. */
  requestId?: string;
}

/** The world as it starts. */
export interface CreateWorldResponse<Long = string> {
  /** The world. */
  world?: World<Long>;
}

/** Names one world. */
export interface GetWorldRequest<Long = string> {
  /** The world. */
  worldId?: string;
}

/** One world. */
export interface GetWorldResponse<Long = string> {
  /** The world. */
  world?: World<Long>;
  /** Of the game state as it would be after a save and a load, so with every body released. Equal states have equal hashes on every machine. */
  stateHash?: string;
  /** Every fact's value. */
  facts?: Record<string, string>;
  /** Game seconds for each real second. */
  timeScale?: number;
}

/** Asks for a page of worlds. */
export interface ListWorldsRequest<Long = string> {
  /** 0 and anything above 1,000 mean 1,000. */
  pageSize?: number;
  /** The `next_page_token` of the page before. */
  pageToken?: string;
}

/** A page of worlds. */
export interface ListWorldsResponse<Long = string> {
  /** The worlds. */
  worlds?: World<Long>[];
  /** Empty on the last page. */
  nextPageToken?: string;
}

/** Names one world. */
export interface DeleteWorldRequest<Long = string> {
  /** The world. */
  worldId?: string;
  /** As in AdvanceRequest. */
  epoch?: Long;
  /** Any text of up to 200 bytes that no other call has. A repeat of the call then gets the first reply. */
  requestId?: string;
}

/** The world is gone. */
export interface DeleteWorldResponse<Long = string> {
}

/** One turn of the game loop. */
export interface AdvanceRequest<Long = string> {
  /** The world. */
  worldId?: string;
  /** The request is refused unless this is the world's. 0 switches the check off. */
  epoch?: Long;
  /** Rises within an epoch. A repeat of one of the last 64 gets the first reply. 0 switches this off. */
  requestNumber?: Long;
  /** Events at this time run. At or before the world's time, only the inputs apply. */
  toTime?: Long;
  /** At most 10,000. */
  inputs?: Input<Long>[];
  /** Simulates embodied NPCs for the interval, and then places them. */
  skip?: boolean;
  /** The work budget. 0 and anything above 1,000,000 mean 1,000,000. */
  maxEvents?: Long;
  /** Up to 200 bytes that name one of several games in this world. Each has its own request numbers, commands, bodies, viewers and subscriptions. */
  clientId?: string;
}

/** What came of one turn. */
export interface AdvanceResponse<Long = string> {
  /** Short of `to_time` if the budget ran out: call again. */
  reachedTime?: Long;
  /** One for each input, in order. */
  results?: InputResult<Long>[];
  /** The client's commands since its last reply. */
  commands?: WorldCommand<Long>[];
  /** The last command given here. */
  cursor?: Cursor<Long>;
  /** Whether commands did not fit: read on from `cursor`. */
  hasMore?: boolean;
  /** The content that the world now runs on. */
  contentRevision?: Long;
  /** Game seconds for each real second, from `reached_time` on. */
  timeScale?: number;
}

/** A new time for the clock. */
export interface JumpRequest<Long = string> {
  /** The world. */
  worldId?: string;
  /** As in AdvanceRequest. */
  epoch?: Long;
  /** Earlier or later. */
  time?: Long;
  /** Any text of up to 200 bytes that no other call has. A repeat of the call then gets the first reply. */
  requestId?: string;
  /** Whose commands the reply has. */
  clientId?: string;
}

/** The world after a jump. */
export interface JumpResponse<Long = string> {
  /** With its new epoch. */
  world?: World<Long>;
  /** They place each embodied NPC. */
  commands?: WorldCommand<Long>[];
  /** The last command given here. */
  cursor?: Cursor<Long>;
  /** Whether commands did not fit: read on from `cursor`. */
  hasMore?: boolean;
}

/** Asks for a page of commands. */
export interface ReadCommandsRequest<Long = string> {
  /** The world. */
  worldId?: string;
  /** Where to read on from. */
  cursor?: Cursor<Long>;
  /** 0 means as many as fit. */
  pageSize?: number;
  /** Whose commands, as in AdvanceRequest. */
  clientId?: string;
}

/** A page of commands. */
export interface ReadCommandsResponse<Long = string> {
  /** In order, with no holes. */
  commands?: WorldCommand<Long>[];
  /** The last command given here. */
  cursor?: Cursor<Long>;
  /** Whether more are waiting. */
  hasMore?: boolean;
}

/** Names one NPC. */
export interface GetNpcRequest<Long = string> {
  /** The world. */
  worldId?: string;
  /** The NPC. */
  npcId?: string;
  /** Whether to fill `evidence`. */
  explain?: boolean;
}

/** One NPC. */
export interface GetNpcResponse<Long = string> {
  /** The NPC. */
  npc?: Npc<Long>;
  /** Why each block of its schedule won or lost. */
  evidence?: BlockEvidence<Long>[];
  /** The world's clock. */
  time?: Long;
}

/** Asks for a page of NPCs. */
export interface ListNpcsRequest<Long = string> {
  /** The world. */
  worldId?: string;
  /** Only those who are there, or on a road that they entered there. */
  locationId?: string;
  /** 0 and anything above 1,000 mean 1,000. */
  pageSize?: number;
  /** The `next_page_token` of the page before. */
  pageToken?: string;
}

/** A page of NPCs. */
export interface ListNpcsResponse<Long = string> {
  /** The NPCs. */
  npcs?: Npc<Long>[];
  /** Empty on the last page. */
  nextPageToken?: string;
  /** The world's clock. */
  time?: Long;
}

/** Asks for a page of positions: of those at a location, of those near a point, or of everyone. The despawned are left out. */
export interface ListPositionsRequest<Long = string> {
  /** The world. */
  worldId?: string;
  /** Only those who are there, or on a road that they entered there. */
  locationId?: string;
  /** With `radius`, only those near this point. One who is inside a location is where that is. */
  mapPosition?: Point<Long>;
  /** On the map. */
  radius?: number;
  /** 0 and anything above 50,000 mean 50,000. */
  pageSize?: number;
  /** The `next_page_token` of the page before. */
  pageToken?: string;
}

/** A page of positions. Each list from `npc_ids` to `activities` has one entry for each NPC, in the same order. */
export interface ListPositionsResponse<Long = string> {
  /** The NPCs. */
  npcIds?: string[];
  /** Indexes into `location_ids`. On a road, the last location that it passed. */
  locations?: number[];
  /** What its `x`, `y` and `z` mean. */
  kinds?: PositionKind[];
  /** On the ground plane. */
  x?: number[];
  /** On the ground plane. */
  y?: number[];
  /** The heights. It is empty if all are 0. */
  z?: number[];
  /** Whole degrees from the x axis toward the y axis, or -1 for one who is not moving. */
  headings?: number[];
  /** What it is up to. */
  states?: NpcState[];
  /** Indexes into `activity_ids`. */
  activities?: number[];
  /** The first is empty, for an NPC that is nowhere. */
  locationIds?: string[];
  /** The first is empty, for an NPC without a block. */
  activityIds?: string[];
  /** Empty on the last page. */
  nextPageToken?: string;
  /** The world's clock. */
  time?: Long;
}

/** Asks for a page of locations. */
export interface ListLocationsRequest<Long = string> {
  /** The world. */
  worldId?: string;
  /** Only those of these that it has. Empty means all. */
  locationIds?: string[];
  /** 0 and anything above 1,000 mean 1,000. */
  pageSize?: number;
  /** The `next_page_token` of the page before. */
  pageToken?: string;
}

/** A page of locations. */
export interface ListLocationsResponse<Long = string> {
  /** In the order of the content, then those that edits have added. */
  locations?: Location<Long>[];
  /** Empty on the last page. */
  nextPageToken?: string;
}

/** Where one location is. */
export interface Location<Long = string> {
  /** Its id in the content. */
  id?: string;
  /** Unset if the content gives it no `position`. */
  mapPosition?: Point<Long>;
  /** Inside the location, where an NPC arrives. Unset if the content gives none. */
  entrance?: Point<Long>;
}

/** Asks what some NPCs will do, with everyone simulated and no more inputs. */
export interface ForecastRequest<Long = string> {
  /** The world, which stays as it is. */
  worldId?: string;
  /** At most 1,000. */
  npcIds?: string[];
  /** At most seven days after the world's time. */
  endTime?: Long;
  /** The work budget, as in AdvanceRequest. The events of the whole town count. */
  maxEvents?: Long;
}

/** A forecast. */
export interface ForecastResponse<Long = string> {
  /** In the order of the request. */
  npcs?: NpcForecast<Long>[];
  /** The world's clock. */
  startTime?: Long;
  /** Short of `end_time` if the budget ran out, or the stints did not fit in a reply. */
  reachedTime?: Long;
}

/** What one NPC will do. */
export interface NpcForecast<Long = string> {
  /** The NPC. */
  npcId?: string;
  /** In order, with no holes, up to `reached_time`. */
  stints?: LivedStint<Long>[];
}

/** A time in which an NPC's state and its cause stay the same. */
export interface LivedStint<Long = string> {
  /** When it begins. The first begins at the world's time. */
  startTime?: Long;
  /** When the next begins. */
  endTime?: Long;
  /** As `activity_changed` would give it then. */
  doing?: Doing<Long>;
}

/** Asks for a page of claims. */
export interface ListClaimsRequest<Long = string> {
  /** The world. */
  worldId?: string;
  /** Only those on items there. */
  locationId?: string;
  /** 0 and anything above 1,000 mean 1,000. */
  pageSize?: number;
  /** The `next_page_token` of the page before. */
  pageToken?: string;
}

/** A page of claims. */
export interface ListClaimsResponse<Long = string> {
  /** In the order of the items. */
  claims?: Claim<Long>[];
  /** Empty on the last page. */
  nextPageToken?: string;
}

/** One held slot. One of `npc_id` and `player_id` is set. */
export interface Claim<Long = string> {
  /** The slot. */
  slot?: Slot<Long>;
  /** Where its item is. */
  locationId?: string;
  /** The NPC who holds it. */
  npcId?: string;
  /** The player who holds it. */
  playerId?: string;
}

/** Asks for a save, or for its next chunk. */
export interface SaveWorldRequest<Long = string> {
  /** The world. */
  worldId?: string;
  /** The `next_page_token` of the chunk before. Empty starts a save of this instant. */
  pageToken?: string;
  /** The most bytes to give at once. 0 and anything above 2 MiB mean 2 MiB. */
  pageSize?: number;
}

/** One chunk. The save is all of them, end to end. */
export interface SaveWorldResponse<Long = string> {
  /** The bytes. */
  data?: string;
  /** Empty on the last chunk. */
  nextPageToken?: string;
  /** The length of the whole save. */
  totalBytes?: Long;
  /** The world's clock at that instant. */
  time?: Long;
}

/** A save, or one chunk of it. */
export interface LoadWorldRequest<Long = string> {
  /** The world, which is created if there is none. */
  worldId?: string;
  /** As in AdvanceRequest. It is checked with the last chunk. */
  epoch?: Long;
  /** As in CreateWorldRequest. All the chunks of one save have the same. */
  requestId?: string;
  /** The bytes. */
  data?: string;
  /** How many bytes of the save come before these. */
  offset?: Long;
  /** Set on every chunk but the last. */
  hasMore?: boolean;
  /** Checks the save and reports the changes, but leaves the world as it is. */
  validateOnly?: boolean;
  /** A content revision to keep to. With 0, a world that is pinned stays so, and any other takes the newest. */
  pinnedRevision?: Long;
}

/** The outcome of a load. It is empty for every chunk but the last. */
export interface LoadWorldResponse<Long = string> {
  /** With its new epoch; under `validate_only`, with none. */
  world?: World<Long>;
  /** The first 1,000 things that the content has changed, of those that the save depends on. */
  changes?: SaveChange<Long>[];
  /** The number of all of them. */
  changeCount?: Long;
}

/** One thing that is not as it was when a save was made. */
export interface SaveChange<Long = string> {
  /** `npc`, `location`, `link`, `item`, `schedule`, `block`, `chain`, `fact`, `need` or `interrupt`. */
  kind?: string;
  /** For a block, `<schedule>/<block>`. */
  id?: string;
  /** What became of it. */
  fate?: SaveFate;
}

/** Why a duty is being done or not. */
export type DutyVerdict =
  | "DUTY_VERDICT_UNSPECIFIED"
  | "DUTY_VERDICT_CHOSEN"
  | "DUTY_VERDICT_UNMET"
  | "DUTY_VERDICT_FAILED"
  | "DUTY_VERDICT_POSSIBLE"
  | "DUTY_VERDICT_NOT_NEEDED";

/** A filter on a yes-or-no state. Unspecified accepts both. */
export type Requirement =
  | "REQUIREMENT_UNSPECIFIED"
  | "REQUIREMENT_YES"
  | "REQUIREMENT_NO";

/** How bad an issue is. */
export type Severity =
  | "SEVERITY_UNSPECIFIED"
  | "SEVERITY_ERROR"
  | "SEVERITY_WARNING";

/** What an NPC is up to. */
export type NpcState =
  | "NPC_STATE_UNSPECIFIED"
  | "NPC_STATE_IDLE"
  | "NPC_STATE_NO_ROUTE"
  | "NPC_STATE_TRAVELLING"
  | "NPC_STATE_WAITING"
  | "NPC_STATE_QUEUED"
  | "NPC_STATE_ACTIVE"
  | "NPC_STATE_RETRYING"
  | "NPC_STATE_GAVE_UP"
  | "NPC_STATE_SUSPENDED"
  | "NPC_STATE_DESPAWNED"
  | "NPC_STATE_HELD"
  | "NPC_STATE_AWAY";

/** Why an action or order failed. */
export type FailureCause =
  | "FAILURE_CAUSE_UNSPECIFIED"
  | "FAILURE_CAUSE_NO_MATCH"
  | "FAILURE_CAUSE_WRONG_ZONE"
  | "FAILURE_CAUSE_OWNERSHIP"
  | "FAILURE_CAUSE_NO_FREE_SLOT"
  | "FAILURE_CAUSE_UNREACHABLE"
  | "FAILURE_CAUSE_TIMED_OUT"
  | "FAILURE_CAUSE_REPORTED";

/** Where an NPC stands with its schedule. The first that applies is given. */
export type ActivityStatus =
  | "ACTIVITY_STATUS_UNSPECIFIED"
  | "ACTIVITY_STATUS_INVALID"
  | "ACTIVITY_STATUS_NO_ACTIVE_BLOCK"
  | "ACTIVITY_STATUS_NO_ROUTE"
  | "ACTIVITY_STATUS_NAVIGATING"
  | "ACTIVITY_STATUS_WAITING"
  | "ACTIVITY_STATUS_READY";

/** Why a block is active or not. */
export type Verdict =
  | "VERDICT_UNSPECIFIED"
  | "VERDICT_ACTIVE"
  | "VERDICT_NOT_NOW"
  | "VERDICT_WRONG_DAY"
  | "VERDICT_FACT_MISMATCH"
  | "VERDICT_OUTRANKED"
  | "VERDICT_PLACE_GONE"
  | "VERDICT_UNLUCKY"
  | "VERDICT_DONE"
  | "VERDICT_TOO_LATE";

/** An action has a walk, then a stay. A part with nothing to do is left out. */
export type PerformPart =
  | "PERFORM_PART_UNSPECIFIED"
  | "PERFORM_PART_APPROACH"
  | "PERFORM_PART_ENDPOINT";

/** Only an applied input changes anything. */
export type InputOutcome =
  | "INPUT_OUTCOME_UNSPECIFIED"
  | "INPUT_OUTCOME_APPLIED"
  | "INPUT_OUTCOME_IGNORED"
  | "INPUT_OUTCOME_REJECTED"
  | "INPUT_OUTCOME_NOT_REACHED";

/** What becomes of an embodied NPC after three failed orders. Unspecified is IDLE. */
export type StuckPolicy =
  | "STUCK_POLICY_UNSPECIFIED"
  | "STUCK_POLICY_IDLE"
  | "STUCK_POLICY_TELEPORT";

/** What a listed position is measured in. */
export type PositionKind =
  | "POSITION_KIND_UNSPECIFIED"
  | "POSITION_KIND_INSIDE"
  | "POSITION_KIND_ON_THE_MAP"
  | "POSITION_KIND_SOMEWHERE_INSIDE"
  | "POSITION_KIND_SOMEWHERE_ON_A_ROAD";

/** What became of something in a save. */
export type SaveFate =
  | "SAVE_FATE_UNSPECIFIED"
  | "SAVE_FATE_REMOVED"
  | "SAVE_FATE_EDITED"
  | "SAVE_FATE_ADDED"
  | "SAVE_FATE_PLACED";
