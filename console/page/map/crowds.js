// Everyone on the map: dots in their places and on the roads, or a pie for a crowd.

import { headCounts, pursuitColour } from "../model/pursuits.js";
import { clamp } from "./camera.js";
import { tint } from "./land.js";
import { seedSpot, spotOf } from "./layout.js";
import { pie } from "./paint.js";
import { drawDots } from "./people.js";

/** @typedef {import("./land.js").Plate} Plate @typedef {import("./people.js").Dot} Dot */

/** In pixels. A crowd whose dots would be smaller is a pie. */
const [SMALLEST_DOT, LARGEST_DOT] = [1.1, 7];
const MOST_GLIDING = 3000;

export class Crowds {
  /** For each location, those in it. @type {number[][]} */
  inside;
  /** @type {number[]} */
  #walkers = [];
  /** Where NPCs were last drawn, on the ground. @type {Map<number, Spot>} */
  #grounds;

  /**
   * @param {Scene} scene @param {Spot[]} spots Of the locations.
   * @param {import("./roads.js").Roads} roads @param {Crowds | null} earlier Its dots glide on.
   */
  constructor(scene, spots, roads, earlier) {
    this.scene = scene;
    this.spots = spots;
    this.roads = roads;
    this.#grounds = earlier ? earlier.#grounds : new Map();
    this.inside = spots.map(() => []);
    scene.locations.forEach((place, npc) => {
      if (place >= 0) (scene.aheads[npc] < 0 ? this.inside[place] : this.#walkers).push(npc);
    });
  }

  /** On the ground. Undefined for one who is away. @param {number} npc */
  whereIs(npc) {
    const { locations, aheads } = this.scene;
    return locations[npc] >= 0 && aheads[npc] >= 0 ? this.#walkerSpot(npc, 0) : this.spots[locations[npc]];
  }

  /**
   * Walkers keep a little apart, so that a crowd on a road looks like one.
   * @param {number} npc @param {number} plate A place's radius on the ground.
   */
  #walkerSpot(npc, plate) {
    const { locations, aheads, thousandths, off_road } = this.scene;
    if (npc in off_road) return spotOf(off_road[npc]);
    const { x, y } = this.roads.along(locations[npc], aheads[npc], thousandths[npc] / 1000, plate * 1.25);
    const aside = seedSpot(npc % 7);
    return { x: x + aside.x * plate * 0.07, y: y + aside.y * plate * 0.07 };
  }

  /** @param {CanvasRenderingContext2D} pen @param {Plate} plate */
  #drawPie(pen, { spot, radius, people }) {
    const counts = headCounts(people.map((npc) => this.scene.pursuits[npc]));
    const size = Math.max(radius * 0.8, Math.min(6, 0.6 * Math.sqrt(people.length)));
    pie(
      pen,
      spot,
      size,
      counts.map(([pursuit, count]) => [pursuitColour(pursuit), count / people.length]),
    );
  }

  /**
   * Gives the dots in places, and those on the roads.
   * @param {import("./stage.js").Stage} stage @param {Plate[]} plates @param {number} radius @param {number} seconds
   */
  draw(stage, plates, radius, seconds) {
    const { pen, camera } = stage;
    const project = camera.projection();
    const radiusOnTheGround = radius / camera.scale;
    const before = this.#grounds.size <= MOST_GLIDING ? this.#grounds : new Map();
    this.#grounds = new Map();
    /** @param {number} npc @param {Spot} goal @param {number} size @returns {Dot} */
    const dotAt = (npc, goal, size) => {
      const ground = stage.glide(before.get(npc), goal, seconds);
      this.#grounds.set(npc, ground);
      return { npc, spot: project(ground), radius: size };
    };
    const inPlaces = plates.flatMap((plate) => {
      const { index, people } = plate;
      const size = Math.min(LARGEST_DOT, radius * Math.min(0.26, 0.66 / Math.sqrt(people.length)));
      if (people.length > 0 && size < SMALLEST_DOT) {
        this.#drawPie(pen, plate);
        return [];
      }
      const spread = people.length === 1 ? 0 : radiusOnTheGround * Math.min(0.3, 0.82 / Math.sqrt(people.length));
      const { x, y } = this.spots[index];
      return people.map((npc, rank) =>
        dotAt(npc, { x: x + seedSpot(rank).x * spread, y: y + seedSpot(rank).y * spread }, size),
      );
    });
    // A few walkers stay visible however far away the camera is.
    const walkerSize = clamp(radius * 0.24, clamp(12 / Math.sqrt(this.#walkers.length), 0.6, 2.5), LARGEST_DOT);
    const walkers = this.#walkers
      .map((npc) => dotAt(npc, this.#walkerSpot(npc, radiusOnTheGround), walkerSize))
      .filter(({ spot }) => camera.shows(spot, walkerSize));
    drawDots(pen, [...inPlaces, ...walkers], this.scene, tint("plate", this.scene.time));
    return { inPlaces, walkers };
  }
}
