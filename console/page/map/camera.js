// Which part of the ground is on show. Its middle never leaves what there is to see.

import { bounds } from "./layout.js";

const [LEAST_ZOOM, MOST_ZOOM] = [0.8, 2000];
/** In pixels, with room for the labels under the lowest places. */
const MARGIN = { side: 16, top: 14, bottom: 32 };

/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export class Camera {
  /** On the ground. */
  centre = { x: 0, y: 0 };
  /** 1 shows everything. */
  zoom = 1;
  width = 0;
  height = 0;
  #isMoved = false;
  #extent = { left: 0, right: 1, bottom: 0, top: 1 };

  /** Pixels for each unit of ground. */
  get scale() {
    const { left, right, bottom, top } = this.#extent;
    const [width, height] = [this.width - 2 * MARGIN.side, this.height - MARGIN.top - MARGIN.bottom];
    return this.zoom * Math.min(Math.max(1, width) / (right - left), Math.max(1, height) / (top - bottom));
  }

  /** Where on the canvas the centre is. */
  get middle() {
    return { x: this.width / 2, y: (this.height + MARGIN.top - MARGIN.bottom) / 2 };
  }

  /** From the ground, where y is up, to the canvas. It is good until the camera moves. */
  projection() {
    const { scale, middle, centre } = this;
    return (/** @type {Spot} */ { x, y }) => ({
      x: middle.x + (x - centre.x) * scale,
      y: middle.y - (y - centre.y) * scale,
    });
  }

  /** @param {Spot} spot On the canvas. @param {number} margin */
  shows({ x, y }, margin) {
    return x > -margin && y > -margin && x < this.width + margin && y < this.height + margin;
  }

  /** Says what there is to show. The view follows unless the user has moved it. @param {Spot[]} spots @param {number} margin */
  frame(spots, margin) {
    const { left, right, bottom, top } = bounds(spots);
    this.#extent = { left: left - margin, right: right + margin, bottom: bottom - margin, top: top + margin };
    if (this.#isMoved) this.lookAt(this.centre);
    else this.fit();
  }

  fit() {
    const { left, right, bottom, top } = this.#extent;
    this.centre = { x: (left + right) / 2, y: (bottom + top) / 2 };
    this.zoom = 1;
    this.#isMoved = false;
  }

  /** @param {Spot} spot On the ground. */
  lookAt({ x, y }) {
    const { left, right, bottom, top } = this.#extent;
    // The edge of the town stops a quarter of the way into the canvas.
    const inX = Math.min((right - left) / 2, this.width / 4 / this.scale);
    const inY = Math.min((top - bottom) / 2, this.height / 4 / this.scale);
    this.centre = { x: clamp(x, left + inX, right - inX), y: clamp(y, bottom + inY, top - inY) };
    this.#isMoved = true;
  }

  /** In pixels. @param {number} right @param {number} down */
  pan(right, down) {
    this.lookAt({ x: this.centre.x - right / this.scale, y: this.centre.y + down / this.scale });
  }

  /** @param {number} factor @param {Spot} spot What is there on the canvas stays there. */
  zoomBy(factor, spot = this.middle) {
    const [before, right, down] = [this.scale, spot.x - this.middle.x, spot.y - this.middle.y];
    this.zoom = clamp(this.zoom * factor, LEAST_ZOOM, MOST_ZOOM);
    const shift = 1 / before - 1 / this.scale;
    this.lookAt({ x: this.centre.x + right * shift, y: this.centre.y - down * shift });
  }
}
