// A canvas with a camera and a layer of labels, which knows what was drawn where.

import { byId, fill, keyed, span } from "../parts/dom.js";
import { Camera } from "./camera.js";
import { listenToGestures } from "./gestures.js";
import { FONT, placeLabels } from "./labels.js";
import { distance } from "./layout.js";

const PREFERS_STILLNESS = matchMedia("(prefers-reduced-motion: reduce)");

export class Stage {
  camera = new Camera();
  /** Whether the view has changed since it was drawn. */
  isDirty = true;
  /** @type {import("./labels.js").PlacedLabel[]} */
  #labels = [];
  #pick;

  /** @param {string} id @param {(spot: Spot, reach: number) => Target | undefined} pick */
  constructor(id, pick) {
    this.canvas = byId(id, HTMLCanvasElement);
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.#pick = pick;
    new ResizeObserver(() => (this.isDirty = true)).observe(this.canvas);
    listenToGestures(this);
  }

  /** @param {(camera: Camera) => void} change */
  move(change) {
    change(this.camera);
    this.isDirty = true;
  }

  /** @param {Spot} spot @param {number} reach */
  targetAt(spot, reach) {
    const isOn = (/** @type {import("./labels.js").PlacedLabel} */ { box }) =>
      box.left <= spot.x && spot.x <= box.right && box.top - 4 <= spot.y && spot.y <= box.bottom + 2;
    return this.#labels.find(isOn)?.target ?? this.#pick(spot, reach);
  }

  /** Starts a picture. @param {string} colour */
  clear(colour) {
    const { canvas, pen, camera } = this;
    this.isDirty = false;
    Object.assign(camera, { width: canvas.clientWidth, height: canvas.clientHeight });
    const [width, height] = [camera.width, camera.height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(pen, { fillStyle: colour, lineCap: "round", lineJoin: "round", font: FONT });
    pen.fillRect(0, 0, camera.width, camera.height);
  }

  /**
   * Gives those that had room.
   * @param {import("./labels.js").Label[]} labels @param {import("./labels.js").Thing[]} things
   */
  showLabels(labels, things) {
    this.#labels = placeLabels(labels, things, this.camera, (text) => this.pen.measureText(text).width);
    const tags = this.#labels.map(({ text, count, look, side, spot, box }) => {
      const tag = span(`tag ${look} ${side}`, span("clipped", text), count && span("count", count));
      Object.assign(tag.style, {
        translate: `${box.left.toFixed(1)}px ${box.top.toFixed(1)}px`,
        width: `${Math.round(box.right - box.left)}px`,
      });
      tag.style.setProperty("--stem", `${(spot.x - box.left).toFixed(1)}px`);
      return keyed(text, tag);
    });
    fill(byId("labels"), ...tags);
    return this.#labels;
  }

  /**
   * Moves a drawn spot toward where it belongs. Both are on the ground.
   * @param {Spot | undefined} spot @param {Spot} goal @param {number} seconds
   */
  glide(spot, goal, seconds) {
    if (!spot || PREFERS_STILLNESS.matches || distance(spot, goal) * this.camera.scale < 0.3) return goal;
    const share = 1 - Math.exp(-seconds / 0.12);
    this.isDirty = true;
    return { x: spot.x + (goal.x - spot.x) * share, y: spot.y + (goal.y - spot.y) * share };
  }
}

/**
 * The one whose edge is nearest, if that is within reach.
 * @template {{spot: Spot, radius: number}} Thing
 * @param {Thing[]} things @param {Spot} to @param {number} reach
 */
export function nearest(things, to, reach) {
  let best;
  for (const thing of things) {
    const gap = distance(thing.spot, to) - thing.radius;
    if (gap > reach) continue;
    best = thing;
    reach = gap;
  }
  return best;
}
