// What the page and the server's console module tell each other. NPCs, locations and activities are named by their index in the town's lists.

type Point = [x: number, y: number, z?: number];
interface Named {
  id: string;
  name?: string;
}
interface Fact {
  id: string;
  kind: "flag" | "number" | "text";
  values: string[];
  default: string;
  count: { location: string; what: string } | null;
}

interface Town {
  revision: number;
  stamp: string;
  units_per_metre: number;
  days_a_week: number;
  locations: (Named & { position: Point | null })[];
  links: { from: number; to: number; is_gated: boolean; bends?: Point[] }[];
  npcs: Named[];
  activities: string[];
  facts: Fact[];
}

interface Problem {
  code: string;
  severity: string;
  message: string;
  place: string;
  hint: string;
  source: [before: string, fault: string, after: string] | null;
}

interface Status {
  revision: number;
  stamp: string;
  is_watching: boolean;
  refusal: string | null;
  problem_count: number;
  problems: Problem[];
  worlds: string[];
}

interface ChangeGroup {
  names: string;
  first: { id: string; count?: number };
  rows: {
    days: string;
    times?: string;
    was: string;
    now: string;
    example?: Pick<Choice, "time" | "facts" | "seed"> | null;
  }[];
  more_rows: number;
}

interface Changes {
  /** That of the newer revision. */
  stamp: string;
  revisions: [number, number];
  summary: string[];
  groups: ChangeGroup[];
  more_groups: number;
  warnings: { title: string; problems: Problem[] }[];
}

/** A game's world, or the page's scratch one. */
type Source = { world: string } | { page: string; facts: Record<string, string>; seed: string; content?: string };
type SceneQuestion = Source & { time: number | null; npc: string | null; location: string | null };
type TimelineQuestion = Source & {
  time: number;
  is_week: boolean;
  npcs: string[];
  epoch?: number;
  is_in_advance?: boolean;
};

/** An activity's index or name, or below zero something that comes before one. */
type Pursuit = number | string;

interface Viewer {
  client: string;
  id: string;
  location: string | null;
  centre: Point | null;
  radius: number;
}

interface Scene {
  time: number;
  date: string;
  time_scale: number;
  seed: string;
  facts: Record<string, string>;
  locations: number[];
  aheads: number[];
  thousandths: number[];
  pursuits: number[];
  off_road: Record<number, Point>;
  viewers: Viewer[];
  embodied_count: number;
  misfits: { fact: string; why: string }[];
  live: { epoch: number; is_pinned: boolean; pause_milliseconds: number } | null;
  person: Person | null;
  inside: Inside | null;
}

interface Item {
  id: string;
  position: Point | null;
  tags: string[];
  has_seats: boolean;
  slot_count: number;
  held_count: number;
  /** An NPC, a player's id, or nobody. */
  holders: (number | string | null)[];
}

interface Inside {
  id: string;
  entrance: Point | null;
  plan: {
    zones?: { id?: string; polygon?: Point[]; rectangle?: [Point, Point] }[];
    routes?: { points: Point[] }[];
    waypoints?: Record<string, Point>;
  } | null;
  people: { npc: number; position: Point | null }[];
  items: Item[];
  more_items: number;
}

/** It lasts until the next one. */
type Bar = { from: number } & (
  | { gap: "unrecorded" | "jumped_over" | "pending" | "no_room" | "unforeseen" | "too_many_bars" }
  | {
      pursuit: Pursuit;
      state: string;
      location: string | null;
      motive: { kind: string; id: string } | null;
      is_forecast: boolean;
    }
);

interface Timeline {
  days: { day: number; weekday: string; date: string }[];
  /** In the order asked. Null for an NPC that the world does not have. */
  rows: (Bar[] | null)[];
  is_whole: boolean;
  /** A live world's time and epoch. */
  present: number | null;
  epoch: number | null;
  forecast_time: number | null;
}

// These are the API's own messages, in proto3 JSON.
interface Action {
  action: string;
}
interface Step {
  id: string;
  actionType: string;
  interactionTag?: string;
  chainId?: string;
  actions?: Action[];
}
interface Block {
  id: string;
  scheduleId: string;
  activity: string;
  locationId: string;
  startTime?: string;
  endTime?: string;
}

interface Npc {
  id: string;
  name?: string;
  scheduleId?: string;
  embodied?: boolean;
  clientId?: string;
  places?: Record<string, string>;
  doing: { state: string; why: string; block?: Block; needId?: string; interruptId?: string; dutyId?: string };
  placement: { locationId?: string; road?: { toLocationId: string }; carriedItemIds?: string[]; away?: boolean };
  trip?: { stops: { locationId: string; time?: string }[] };
  stepId?: string;
  chainId?: string;
  action?: Action;
  targetItemId?: string;
  claims?: { itemId: string; number: number }[];
  needs?: Record<string, number>;
  facts?: Record<string, string>;
  meta?: Record<string, string>;
  company?: { partnerNpcIds?: string[] };
  lastFailure?: { action: string; detail: string; time?: string };
  duties?: { chainId: string; verdict: string; reason: string }[];
}

interface Person {
  npc: Npc;
  steps: Step[];
  evidence: { blockId: string; sharedScheduleId?: string; verdict: string; reason: string }[];
}

// These are the page's own.

/** All that the address holds. */
interface Choice {
  view: "map" | "timeline" | "problems" | "changes";
  /** A game's world, or null for the scratch one. */
  world: string | null;
  /** The scratch world's. In a game's world it only points into the timeline, and null follows the game's clock. */
  time: number | null;
  seed: string;
  /** Only those that were switched. */
  facts: Record<string, string>;
  person: string | null;
  place: string | null;
  search: string;
  isWeek: boolean;
}

/** Why a question has no answer yet. */
interface Trouble {
  kind: "late" | "silent" | "no world" | "refused";
  message: string;
}

/** What is under the pointer. */
interface Target {
  title: string;
  choose?: () => void;
}

/** A point on a canvas, or on the ground. */
interface Spot {
  x: number;
  y: number;
}
