// What the server's console module sends. NPCs, locations and activities are named by their index in the town's lists.

type Point = [x: number, y: number, z?: number];
interface Named {
  id: string;
  name: string | null;
}
interface Fact {
  id: string;
  kind: "flag" | "number" | "text";
  values: string[];
  default: string;
  is_counted: boolean;
}

interface Town {
  revision: number;
  stamp: string;
  time_scale: number;
  units_per_metre: number;
  locations: (Named & { position: Point | null })[];
  links: { from: number; to: number; is_gated: boolean }[];
  npcs: Named[];
  activities: { id: string; kind: string }[];
  facts: Fact[];
}

interface Problem {
  code: string;
  severity: string;
  message: string;
  file: string;
  line: number;
  column: number;
  hint: string;
}

interface Status {
  revision: number;
  stamp: string;
  is_watching: boolean;
  refusal: string | null;
  problem_count: number;
  problems: { problem: Problem; source: [before: string, fault: string, after: string] | null }[];
  worlds: string[];
}

interface Scene {
  revision: number;
  stamp: string;
  time: number;
  date: string;
  first_day: number;
  weekdays: string[];
  seed: string;
  facts: Record<string, string>;
  locations: number[];
  aheads: number[];
  thousandths: number[];
  pursuits: number[];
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
  plan: {
    entrance?: Point;
    zones?: { id?: string; polygon?: Point[]; rectangle?: [Point, Point] }[];
    routes?: { points: Point[] }[];
    waypoints?: Record<string, Point>;
  } | null;
  people: { npc: number; position: Point | null }[];
  items: Item[];
  more_items: number;
}

interface Span {
  from: number;
  pursuit: number;
  location: string | null;
  block: string | null;
  why: string | null;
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

interface Person {
  npc: {
    id: string;
    name?: string;
    embodied?: boolean;
    doing: { why: string; block?: Block; needId?: string };
    placement: { locationId?: string; road?: { toLocationId: string }; carriedItemIds?: string[] };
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
  };
  steps: Step[];
  evidence: { blockId: string; sharedScheduleId?: string; verdict: string; reason: string }[];
}

/** A point on a canvas, or on the ground. */
interface Spot {
  x: number;
  y: number;
}
