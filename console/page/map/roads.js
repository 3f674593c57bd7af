// The ways between places, with their bends.

import { clamp } from "./camera.js";
import { distance, spotOf } from "./layout.js";

export class Roads {
  /** @type {Map<string, Spot[]>} */
  #courses = new Map();
  #spots;

  /** @param {Town["links"]} links @param {Spot[]} spots Of the locations. */
  constructor(links, spots) {
    this.#spots = spots;
    this.all = links.map(({ from, to, bends = [], is_gated: isGated }) => {
      const course = [spots[from], ...bends.map(spotOf), spots[to]];
      if (bends.length > 0) this.#courses.set(`${from} ${to}`, course);
      return { course, isGated };
    });
  }

  /** Where one is who has gone that share of the way, but clear of the places at its ends. @param {number} from @param {number} to @param {number} share @param {number} clearance */
  along(from, to, share, clearance) {
    const bent =
      this.#courses.size > 0 &&
      (this.#courses.get(`${from} ${to}`) ?? this.#courses.get(`${to} ${from}`)?.toReversed());
    const course = bent || [this.#spots[from], this.#spots[to]];
    const lengths = course.slice(1).map((spot, index) => distance(course[index], spot));
    const whole = lengths.reduce((sum, length) => sum + length);
    const margin = Math.min(clearance, whole / 2);
    let [leg, left] = [0, clamp(share * whole, margin, whole - margin)];
    while (leg < lengths.length - 1 && left > lengths[leg]) left -= lengths[leg++];
    const [start, end, part] = [course[leg], course[leg + 1], left / (lengths[leg] || 1)];
    return { x: start.x + (end.x - start.x) * part, y: start.y + (end.y - start.y) * part };
  }
}
