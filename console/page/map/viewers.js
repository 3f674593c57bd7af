// What a game's viewers can see, as rings on the map.

import { indexOf } from "../model/names.js";
import { state } from "../model/state.js";
import { spotOf } from "./layout.js";
import { discs } from "./paint.js";

const VIEWER = "#8fdcf0";

/**
 * Gives their labels.
 * @param {import("./stage.js").Stage} stage @param {Scene} scene @param {Spot[]} spots @param {number} plateRadius
 * @returns {import("./labels.js").Label[]}
 */
export function drawViewers({ pen, camera }, scene, spots, plateRadius) {
  return scene.viewers.flatMap(({ id, location, centre, radius }) => {
    const place = spots[indexOf(state.town.locations, location)];
    const rings = [
      ...(radius > 0 && (centre || place)
        ? [{ ground: centre ? spotOf(centre) : place, radius: radius * camera.scale }]
        : []),
      ...(place ? [{ ground: place, radius: plateRadius + 3 }] : []),
    ].map(({ ground, radius }) => ({ spot: camera.projection()(ground), radius }));
    discs(pen, rings, `${VIEWER}14`);
    discs(pen, rings, null, VIEWER, 1.5);
    return rings
      .slice(-1)
      .map((ring) => ({ ...ring, text: `viewer ${id}`, look: "viewer", sides: ["above", "below"], mayCover: 0 }));
  });
}
