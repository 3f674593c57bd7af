// The Map view: the town or one place in it, under a bar that says which.

import { choose } from "../model/history.js";
import { placeName } from "../model/names.js";
import { state, watch } from "../model/state.js";
import { byId, clipped, fill } from "../parts/dom.js";
import { ZOOM_STEP } from "./gestures.js";
import { drawInside, stage as insideStage, startInside } from "./inside.js";
import { drawTown, isLayoutInvented, startTown, stage as townStage } from "./town.js";

const stage = () => (state.place === null ? townStage : insideStage);

/** @param {number} seconds Since the last frame. */
export function drawMapView(seconds) {
  if (state.view === "map" && stage().isDirty) (state.place === null ? drawTown : drawInside)(seconds);
}

function note() {
  const { place, scene } = state;
  if (place === null)
    return isLayoutInvented() ? "Places without a position are arranged by their links, or by name." : "";
  if (scene?.asked.location !== place || !scene.inside) return "";
  return scene.inside.items.length > 0 ? "A gold ring is a seat or slot that is held." : "There are no items here.";
}

export function startMapView() {
  startTown();
  startInside();
  byId("leave").onclick = () => choose({ place: null });
  byId("map-in").onclick = () => stage().move((camera) => camera.zoomBy(ZOOM_STEP));
  byId("map-out").onclick = () => stage().move((camera) => camera.zoomBy(1 / ZOOM_STEP));
  byId("map-fit").onclick = () => stage().move((camera) => camera.fit());
  // The labels of one must not stand over the other until the next frame.
  watch(["place", "world"], () => fill(byId("labels")));
  watch(["scene", "person", "place", "view"], () => {
    const { place } = state;
    stage().isDirty = true;
    townStage.canvas.hidden = place !== null;
    insideStage.canvas.hidden = byId("leave").hidden = place === null;
    fill(byId("map-title"), place !== null && clipped(placeName(place)));
    fill(byId("map-note"), clipped(note()));
  });
}
