// Where locations go on the map. Those without a position are laid out by their links, or else by name.

/** Past this, pushing every pair apart would take seconds. */
const MOST_TO_RELAX = 500;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** The place of one among many, packed like a sunflower's seeds about 1.8 apart. @param {number} rank */
export function seedSpot(rank) {
  const out = Math.sqrt(rank + 0.5);
  return { x: out * Math.cos(rank * GOLDEN_ANGLE), y: out * Math.sin(rank * GOLDEN_ANGLE) };
}

/** @param {Point} point */
export const spotOf = ([x, y]) => ({ x, y });

/** @param {Spot} one @param {Spot} other */
export function distance(one, other) {
  return Math.hypot(one.x - other.x, one.y - other.y);
}

/** @param {Spot[]} spots */
export function bounds(spots) {
  const box = { left: Infinity, right: -Infinity, bottom: Infinity, top: -Infinity };
  for (const { x, y } of spots.length ? spots : [{ x: 0, y: 0 }]) {
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x);
    box.bottom = Math.min(box.bottom, y);
    box.top = Math.max(box.top, y);
  }
  return box;
}

/** The top left, and the bottom right. @param {ReturnType<typeof bounds>} box */
export function cornersOf({ left, right, bottom, top }) {
  return [
    { x: left, y: top },
    { x: right, y: bottom },
  ];
}

/** The usual distance from a spot to its nearest neighbour, by a sample. @param {Spot[]} spots */
export function usualGap(spots) {
  const sample = spots.filter((_, index) => index % Math.ceil(spots.length / 100) === 0);
  const gaps = sample.map((spot) =>
    spots.reduce((least, other) => Math.min(least, distance(spot, other) || Infinity), Infinity),
  );
  const gap = gaps.sort((one, other) => one - other)[Math.floor(gaps.length / 3)];
  return Number.isFinite(gap) ? gap : 1;
}

/** @param {number} count @param {number} gap @returns {Spot[]} */
export function grid(count, gap) {
  const columns = Math.ceil(Math.sqrt(count * 0.9));
  return Array.from({ length: count }, (_, index) => ({
    x: (index % columns) * gap * 1.5,
    y: -Math.floor(index / columns) * gap,
  }));
}

/** @param {Town} town @returns {{spots: Spot[], gap: number, isInvented: boolean}} */
export function layOut({ locations, links }) {
  /** @type {Spot[]} */
  const spots = [];
  locations.forEach(({ position }, index) => position && (spots[index] = spotOf(position)));
  const known = spots.filter(Boolean);
  const gap = usualGap(known);
  const loose = [...locations.keys()].filter((index) => !spots[index]);
  /** @type {number[][]} */
  const neighbours = locations.map(() => []);
  for (const { from, to } of links) {
    neighbours[from].push(to);
    neighbours[to].push(from);
  }
  const linked = loose.filter((index) => neighbours[index].length > 0);
  growOutward(spots, linked, neighbours, gap);
  if (locations.length <= MOST_TO_RELAX) relax(spots, linked, neighbours, gap);

  const alone = loose
    .filter((index) => !spots[index])
    .sort((one, other) => locations[one].id.localeCompare(locations[other].id));
  const { left, bottom } = bounds(spots.filter(Boolean));
  grid(alone.length, gap).forEach(({ x, y }, rank) => (spots[alone[rank]] = { x: left + x, y: bottom - 2 * gap + y }));
  separateTwins(spots, gap);
  const usual = usualGap(spots);
  if (spots.length <= MOST_TO_RELAX) makeRoom(spots, usual * 0.8);
  return { spots, gap: usual, isInvented: loose.length > 0 };
}

/**
 * Rings each placed location with its unplaced neighbours. Crossroads get room of their own.
 * @param {Spot[]} spots @param {number[]} linked @param {number[][]} neighbours @param {number} gap
 */
function growOutward(spots, linked, neighbours, gap) {
  const { right } = bounds(spots.filter(Boolean));
  const room = gap * (1 + Math.sqrt(neighbours.reduce((most, all) => Math.max(most, all.length), 0)));
  let crossroads = 0;
  const ownRoom = () => {
    const { x, y } = seedSpot(crossroads++);
    return { x: right + x * room, y: y * room };
  };
  /** @param {number[]} queue */
  const spread = (queue) => {
    for (const from of queue) {
      [...new Set(neighbours[from])]
        .filter((to) => !spots[to])
        .forEach((to, rank) => {
          const { x, y } = seedSpot(rank + 2);
          spots[to] =
            neighbours[to].length > 4
              ? ownRoom()
              : { x: spots[from].x + x * gap * 0.7, y: spots[from].y + y * gap * 0.7 };
          queue.push(to);
        });
    }
  };
  spread([...neighbours.keys()].filter((index) => spots[index]));
  for (const first of linked.toSorted((one, other) => neighbours[other].length - neighbours[one].length)) {
    if (spots[first]) continue;
    spots[first] = ownRoom();
    spread([first]);
  }
}

/** Links pull, and near neighbours push. @param {Spot[]} spots @param {number[]} loose @param {number[][]} neighbours @param {number} gap */
function relax(spots, loose, neighbours, gap) {
  const placed = spots.filter(Boolean);
  const ROUNDS = 120;
  for (let round = ROUNDS; round > 0; round--) {
    for (const index of loose) {
      const spot = spots[index];
      let [x, y] = [0, 0];
      /** @param {Spot} other @param {(apart: number) => number} force */
      const feel = (other, force) => {
        const apart = distance(spot, other) / gap;
        if (apart === 0) return;
        x += ((spot.x - other.x) / apart) * force(apart);
        y += ((spot.y - other.y) / apart) * force(apart);
      };
      for (const other of placed) feel(other, (apart) => (apart < 4 ? 0.5 / apart ** 2 : 0));
      for (const other of neighbours[index]) feel(spots[other], (apart) => (1 - apart) * 0.5);
      const share = Math.min(1, (gap * round) / ROUNDS / (Math.hypot(x, y) || 1));
      spot.x += x * share;
      spot.y += y * share;
    }
  }
}

/** Nudges apart those that would be drawn over each other. @param {Spot[]} spots @param {number} least */
function makeRoom(spots, least) {
  for (let round = 0; round < 10; round++) {
    for (const one of spots) {
      for (const other of spots) {
        const apart = distance(one, other);
        if (apart === 0 || apart >= least) continue;
        const share = (least - apart) / apart / 2;
        [one.x, one.y] = [one.x + (one.x - other.x) * share, one.y + (one.y - other.y) * share];
      }
    }
  }
}

/** The floors of one house often share a position. @param {Spot[]} spots @param {number} gap */
export function separateTwins(spots, gap) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  for (const spot of spots) {
    const key = `${spot.x} ${spot.y}`;
    const rank = seen.get(key) ?? 0;
    seen.set(key, rank + 1);
    if (rank === 0) continue;
    const { x, y } = seedSpot(rank + 1);
    spot.x += x * gap * 0.5;
    spot.y += y * gap * 0.5;
  }
}
