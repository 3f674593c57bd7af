// A canvas that pans and zooms, by pointer and by keyboard, and knows what was drawn where.

import { bounds, distance } from "./layout.js";

/** @typedef {{title: string, choose?: () => void}} Target */

const PANS = new Map([
  ["ArrowLeft", [1, 0]],
  ["ArrowRight", [-1, 0]],
  ["ArrowUp", [0, 1]],
  ["ArrowDown", [0, -1]],
]);
const ZOOMS = new Map([
  ["+", 1.4],
  ["=", 1.4],
  ["-", 1 / 1.4],
]);
/** Below, above, right and left. */
export const SIDES = [
  [0, 1],
  [0, -1],
  [1, 0],
  [-1, 0],
].map(([x, y]) => ({ x, y }));
const LONGEST_LABEL = 28;
const SHORTEST_LABEL = 9;

export class Stage {
  /** On the ground. */
  centre = { x: 0, y: 0 };
  /** 1 shows everything. */
  zoom = 1;
  /** Pixels for each unit of ground. */
  scale = 1;
  width = 0;
  height = 0;
  /** Whether the view has changed since it was drawn. */
  isDirty = true;
  #isMoved = false;
  #extent = { left: 0, right: 1, bottom: 0, top: 1 };
  /** What labels must not cover. @type {(Spot & {halfWidth: number, halfHeight: number})[]} */
  #taken = [];

  /** @param {HTMLCanvasElement} canvas @param {(spot: Spot) => Target | undefined} pick */
  constructor(canvas, pick) {
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    new ResizeObserver(() => (this.isDirty = true)).observe(canvas);
    /** @param {MouseEvent} event */
    const spotOf = (event) => ({ x: event.offsetX, y: event.offsetY });
    let [pressed, last] = [
      { x: 0, y: 0 },
      { x: 0, y: 0 },
    ];
    canvas.onpointerdown = (event) => {
      pressed = last = spotOf(event);
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      const spot = spotOf(event);
      if (canvas.hasPointerCapture(event.pointerId)) this.#pan(spot.x - last.x, spot.y - last.y);
      last = spot;
      const target = pick(spot);
      canvas.title = target?.title ?? "";
      canvas.style.cursor = target?.choose ? "pointer" : "";
    };
    canvas.onclick = (event) => distance(pressed, spotOf(event)) < 5 && pick(spotOf(event))?.choose?.();
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.#zoomAt(spotOf(event), Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)));
    };
    canvas.onkeydown = (event) => this.#press(event);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const [pan, zoom] = [PANS.get(event.key), ZOOMS.get(event.key)];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (pan) this.#pan(pan[0] * 80, pan[1] * 80);
    else if (zoom) this.#zoomAt({ x: this.width / 2, y: this.height / 2 }, zoom);
    else if (event.key === "0") this.fit();
    else return;
    event.preventDefault();
  }

  /** @param {number} right @param {number} down */
  #pan(right, down) {
    this.#isMoved ||= right !== 0 || down !== 0;
    this.centre = { x: this.centre.x - right / this.scale, y: this.centre.y + down / this.scale };
    this.isDirty = true;
  }

  /** @param {Spot} spot @param {number} factor */
  #zoomAt(spot, factor) {
    const zoom = Math.min(2000, Math.max(0.5, this.zoom * factor));
    const [right, down] = [this.width / 2 - spot.x, this.height / 2 - spot.y];
    this.#pan(right, down);
    this.scale *= zoom / this.zoom;
    this.zoom = zoom;
    this.#isMoved = true;
    this.#pan(-right, -down);
  }

  /** Says what there is to show. The view follows unless the user has moved it. @param {Spot[]} spots @param {number} margin */
  frame(spots, margin) {
    const { left, right, bottom, top } = bounds(spots);
    this.#extent = { left: left - margin, right: right + margin, bottom: bottom - margin, top: top + margin };
    if (!this.#isMoved) this.fit();
  }

  fit() {
    const { left, right, bottom, top } = this.#extent;
    this.centre = { x: (left + right) / 2, y: (bottom + top) / 2 };
    this.zoom = 1;
    this.#isMoved = false;
    this.isDirty = true;
  }

  /** Starts a picture. @param {string} colour */
  clear(colour) {
    const { canvas, pen } = this;
    [this.width, this.height, this.isDirty, this.#taken] = [canvas.clientWidth, canvas.clientHeight, false, []];
    const [width, height] = [this.width, this.height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const { left, right, bottom, top } = this.#extent;
    this.scale =
      this.zoom *
      Math.min(Math.max(1, this.width - 60) / (right - left), Math.max(1, this.height - 50) / (top - bottom));
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(pen, {
      fillStyle: colour,
      lineCap: "round",
      lineJoin: "round",
      textAlign: "center",
      textBaseline: "middle",
    });
    pen.fillRect(0, 0, this.width, this.height);
  }

  /** From the ground, where y is up, to the canvas. @param {Spot} spot */
  project({ x, y }) {
    return {
      x: this.width / 2 + (x - this.centre.x) * this.scale,
      y: this.height / 2 - (y - this.centre.y) * this.scale,
    };
  }

  /** @param {Spot} spot @param {number} margin */
  shows({ x, y }, margin) {
    return x > -margin && y > -margin && x < this.width + margin && y < this.height + margin;
  }

  /** @param {Spot[]} spots @param {number} radius @param {string | null} inside @param {string} [edge] @param {number} [lineWidth] */
  discs(spots, radius, inside, edge, lineWidth = 1) {
    const { pen } = this;
    Object.assign(pen, { fillStyle: inside, strokeStyle: edge, lineWidth });
    for (const { x, y } of spots) {
      // Squares are far quicker, and at this size look the same.
      if (radius < 2.5 && inside) {
        pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
        continue;
      }
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      if (inside) pen.fill();
      if (edge) pen.stroke();
    }
  }

  /** @param {Spot[][]} paths @param {string} colour @param {number} lineWidth @param {number[]} [dashes] */
  lines(paths, colour, lineWidth, dashes = []) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: colour, lineWidth });
    pen.setLineDash(dashes);
    pen.beginPath();
    for (const path of paths) path.forEach(({ x, y }, index) => (index ? pen.lineTo(x, y) : pen.moveTo(x, y)));
    pen.stroke();
    pen.setLineDash([]);
  }

  /** Keeps labels off these. @param {Spot[]} spots @param {number} radius */
  reserve(spots, radius) {
    for (const { x, y } of spots) this.#taken.push({ x, y, halfWidth: radius, halfHeight: radius });
  }

  /**
   * Writes on the first side of the spot that is free, and nothing if none is, unless it is forced.
   * @param {string} text
   * @param {Spot} spot
   * @param {{clearance: number, colour: string, halo: string, size?: number, sides?: Spot[], isForced?: boolean}} style
   */
  label(text, spot, { clearance, colour, halo, size = 12, sides = SIDES, isForced = false }) {
    const { pen } = this;
    const letters = [...text];
    const short = letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL - 1).join("")}…` : text;
    pen.font = `500 ${size}px Inter, system-ui, sans-serif`;
    const [halfWidth, halfHeight] = [pen.measureText(short).width / 2 + 3, size / 2 + 1];
    const boxes = sides.map(({ x, y }) => ({
      x: spot.x + x * (clearance + halfWidth + 1),
      y: spot.y + y * (clearance + halfHeight + 2),
      halfWidth,
      halfHeight,
    }));
    const free = boxes.find(
      ({ x, y }) =>
        !this.#taken.some(
          (it) => Math.abs(it.x - x) < it.halfWidth + halfWidth && Math.abs(it.y - y) < it.halfHeight + halfHeight,
        ),
    );
    // In a tight spot the start of a name is better than none.
    if (!free && !isForced && letters.length > SHORTEST_LABEL + 1) {
      this.label(`${letters.slice(0, SHORTEST_LABEL).join("")}…`, spot, { clearance, colour, halo, size, sides });
    }
    const box = free ?? (isForced && boxes[0]);
    if (!box) return;
    this.#taken.push(box);
    Object.assign(pen, { fillStyle: colour, strokeStyle: halo, lineWidth: 3.5 });
    pen.strokeText(short, box.x, box.y);
    pen.fillText(short, box.x, box.y);
  }

  /** Light that fades outward. @param {Spot} spot @param {number} radius @param {string} rgb @param {number} strength */
  glow({ x, y }, radius, rgb, strength) {
    const light = this.pen.createRadialGradient(x, y, 0, x, y, radius);
    light.addColorStop(0, `rgb(${rgb} / ${strength})`);
    light.addColorStop(1, `rgb(${rgb} / 0)`);
    this.pen.fillStyle = light;
    this.pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
  }
}

/** The index of the nearest spot within reach, or -1. @param {(Spot | null)[]} spots @param {Spot} to @param {number} reach */
export function nearest(spots, to, reach) {
  let best = -1;
  spots.forEach((spot, index) => {
    if (spot && distance(spot, to) <= reach) [best, reach] = [index, distance(spot, to)];
  });
  return best;
}

/** Moves a drawn spot toward where it belongs. False once it is there. @param {Spot} spot @param {Spot} goal @param {number} seconds @param {number} scale */
export function glide(spot, goal, seconds, scale) {
  const isThere = distance(spot, goal) * scale < 0.3;
  const share = isThere ? 1 : 1 - Math.exp(-seconds / 0.12);
  spot.x += (goal.x - spot.x) * share;
  spot.y += (goal.y - spot.y) * share;
  return !isThere;
}
