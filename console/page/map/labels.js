// Where labels go. Each touches what it names and points at it, lies wholly on the canvas, and covers no other label.

import { clamp } from "./camera.js";

/**
 * @typedef {"below" | "above" | "right" | "left"} Side
 * @typedef {{left: number, top: number, right: number, bottom: number, weight?: number}} Box
 * @typedef {{spot: Spot, radius: number, weight?: number}} Thing Its weight is how bad it is to cover it.
 * @typedef {object} Label
 * @property {string} text
 * @property {string} [count] A figure after the text.
 * @property {string} look A class of the style sheet.
 * @property {Spot} spot On the canvas.
 * @property {number} radius That of what it names.
 * @property {Side[]} sides The first that is free is taken.
 * @property {number} [mayCover] If no side is free, it covers the edges of things, and their middles up to this weight.
 * @property {Target} [target]
 * @typedef {Label & {box: Box, side: Side}} PlacedLabel
 */

// These agree with `.tag` in the style sheet.
export const FONT = "500 12px system-ui, sans-serif";
const [HEIGHT, PADDING, STEM, CORNER] = [18, 6, 4, 11];
/** In pixels. One that may cover things is cut to the shorter if it has no room otherwise. */
const TEXT_WIDTHS = [190, 56];
const CELL = 48;

/** Boxes, filed by the cells of a grid that they touch. */
class Boxes {
  /** @type {Map<number, Box[]>} */
  #cells = new Map();

  /** @param {number} width @param {number} height Nothing beyond these is filed. */
  constructor(width, height) {
    this.width = width;
    this.height = height;
  }

  /** @param {Box} box */
  *#cellsOf({ left, top, right, bottom }) {
    const [lastX, lastY] = [Math.min(right, this.width) / CELL, Math.min(bottom, this.height) / CELL];
    for (let x = Math.floor(Math.max(0, left) / CELL); x <= lastX; x++)
      for (let y = Math.floor(Math.max(0, top) / CELL); y <= lastY; y++) yield x * 4096 + y;
  }

  /** @param {Box} box */
  add(box) {
    for (const cell of this.#cellsOf(box)) if (!this.#cells.get(cell)?.push(box)) this.#cells.set(cell, [box]);
  }

  /** That of all the boxes that it touches. @param {Box} box */
  weightUnder(box) {
    /** @param {Box} it */
    const overlaps = (it) => it.left < box.right && box.left < it.right && it.top < box.bottom && box.top < it.bottom;
    const under = new Set([...this.#cellsOf(box)].flatMap((cell) => this.#cells.get(cell)?.filter(overlaps) ?? []));
    return [...under].reduce((sum, { weight = 1 }) => sum + weight, 0);
  }
}

/** @param {Thing} thing */
function boxAround({ spot: { x, y }, radius, weight }) {
  return { left: x - radius, top: y - radius, right: x + radius, bottom: y + radius, weight };
}

/** @param {Box} box @param {number} by */
const grown = ({ left, top, right, bottom }, by) => ({
  left: left - by,
  top: top - by,
  right: right + by,
  bottom: bottom + by,
});

/**
 * Where a label of that width could go, the best first. Above or below, it may slide as far as still points at its spot.
 * @param {Label} label @param {number} width @param {number} canvasWidth
 */
function choicesFor({ spot: { x, y }, radius, sides }, width, canvasWidth) {
  const out = radius + STEM;
  const slides = [0, -0.5, 0.5, -1, 1].map((share) => x - width / 2 + share * Math.max(0, width / 2 - CORNER));
  const lefts = slides.map((left) => clamp(left, 1, canvasWidth - width - 1));
  return sides.flatMap((side) => {
    const corners = {
      below: lefts.map((left) => [left, y + out]),
      above: lefts.map((left) => [left, y - out - HEIGHT]),
      right: [[x + out, y - HEIGHT / 2]],
      left: [[x - out - width, y - HEIGHT / 2]],
    }[side];
    return corners.map(([left, top]) => ({ side, box: { left, top, right: left + width, bottom: top + HEIGHT } }));
  });
}

/**
 * @param {Label[]} labels The most wanted first.
 * @param {Thing[]} things What they should keep off.
 * @param {{width: number, height: number}} canvas
 * @param {(text: string) => number} measure
 */
export function placeLabels(labels, things, { width, height }, measure) {
  const [taken, occupied] = [new Boxes(width, height), new Boxes(width, height)];
  const [tags, middles] = [new Boxes(width, height), new Boxes(width, height)];
  for (const thing of things) {
    occupied.add(boxAround({ ...thing, radius: thing.radius * 0.85 }));
    middles.add(boxAround({ ...thing, radius: thing.radius * 0.4 }));
  }
  /** @type {PlacedLabel[]} */
  const placed = [];
  for (const label of labels) {
    const { x, y } = label.spot;
    const isHidden = tags.weightUnder(boxAround({ ...label, radius: label.radius * 0.4 })) > 0;
    if (isHidden || x < PADDING || x > width - PADDING) continue;
    const countWidth = label.count ? measure(label.count) + PADDING : 0;
    /** @param {number} longestText */
    const choicesUpTo = (longestText) => {
      const ownWidth = Math.ceil(Math.min(longestText, measure(label.text)) + countWidth) + 2 * PADDING + 2;
      return choicesFor(label, ownWidth, width)
        .filter(({ box }) => box.left >= 0 && box.right <= width && box.top >= 0 && box.bottom <= height)
        .filter(({ box }) => taken.weightUnder(grown(box, 2)) === 0)
        .map((choice) => ({ ...choice, harm: occupied.weightUnder(choice.box) }))
        .sort((one, other) => one.harm - other.harm);
    };
    const choices = TEXT_WIDTHS.slice(0, label.mayCover === undefined ? 1 : undefined).flatMap(choicesUpTo);
    /** @param {number} weight */
    const covering = (weight) => choices.find(({ box }) => middles.weightUnder(box) <= weight);
    const choice =
      label.mayCover === undefined ? choices.find(({ harm }) => harm === 0) : (covering(0) ?? covering(label.mayCover));
    if (!choice) continue;
    placed.push({ ...label, ...choice });
    taken.add(choice.box);
    // The chosen person stands on a place or a seat, which needs its own label too.
    if (label.look === "chosen") continue;
    tags.add(choice.box);
    taken.add(boxAround({ spot: { x, y }, radius: label.radius * 0.7 }));
  }
  return placed;
}
